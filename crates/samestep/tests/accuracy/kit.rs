//! What the scenes are built from, and how they are measured.

use std::ops::RangeInclusive;

pub use samestep::{Body, BodyDef, BodyId, Collider, Event, Quat, Settings, Shape, Vec3, World};

pub use crate::random::Random;

pub const GRAVITY: f32 = 9.81;
pub const FRICTION: f32 = 0.4;
pub const DT: f32 = 1.0 / 60.0;

fn world(gravity: f32, sleep: bool) -> World {
    let mut settings = Settings::default();
    (settings.gravity, settings.sleep) = (Vec3::Y * -gravity, sleep);
    World::new(settings).unwrap()
}

pub fn earth() -> World {
    world(GRAVITY, true)
}

pub fn sleepless_earth() -> World {
    world(GRAVITY, false)
}

pub fn space() -> World {
    world(0.0, true)
}

pub fn solid(shape: Shape) -> Collider {
    Collider::new(shape).friction(FRICTION)
}

pub fn ball(radius: f32) -> Collider {
    solid(Shape::sphere(radius).unwrap())
}

/// A box, by its full size.
pub fn block(size: impl Into<Vec3>) -> Collider {
    solid(Shape::cuboid(size.into() * 0.5).unwrap())
}

/// A body of 1 kg.
pub fn body(collider: Collider, position: impl Into<Vec3>) -> BodyDef {
    BodyDef::dynamic().position(position).mass(1.0).collider(collider)
}

pub fn cube(position: impl Into<Vec3>) -> BodyDef {
    body(block([1.0; 3]), position)
}

/// A slab whose top is at y = 0.
pub fn slab() -> Collider {
    block([200.0, 2.0, 200.0]).pose([0.0, -1.0, 0.0])
}

/// A square mesh around the origin.
pub fn terrain(cells: u32, cell: f32, height: impl Fn(f32, f32) -> f32) -> Collider {
    let at = |i: u32| (i as f32 - 0.5 * cells as f32) * cell;
    let row = cells + 1;
    let vertex = |x, z| Vec3::new(x, height(x, z), z);
    let vertices: Vec<_> = (0..row * row).map(|i| vertex(at(i % row), at(i / row))).collect();
    let triangles: Vec<_> = (0..cells * cells)
        .map(|i| i / cells * row + i % cells)
        .flat_map(|v| [[v, v + row, v + 1], [v + 1, v + row, v + row + 1]])
        .collect();
    solid(Shape::mesh(&vertices, &triangles).unwrap())
}

pub fn degrees(axis: impl Into<Vec3>, angle: f32) -> Quat {
    Quat::from_axis_angle(axis, angle.to_radians())
}

/// The world's methods, for calls that cannot fail.
pub trait Scene {
    fn add(&mut self, def: BodyDef) -> BodyId;
    fn fix(&mut self, collider: Collider) -> BodyId;
    fn get(&self, id: BodyId) -> Body<'_>;
    fn run(&mut self, ticks: u32);
    /// Takes a measurement of a body after each of some ticks.
    fn watch<T>(&mut self, id: BodyId, ticks: u32, measure: impl Fn(Body) -> T) -> Vec<T>;
}

impl Scene for World {
    fn add(&mut self, def: BodyDef) -> BodyId {
        self.add_body(def).unwrap()
    }

    fn fix(&mut self, collider: Collider) -> BodyId {
        self.add(BodyDef::fixed().collider(collider))
    }

    fn get(&self, id: BodyId) -> Body<'_> {
        self.body(id).unwrap()
    }

    fn run(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.step());
    }

    fn watch<T>(&mut self, id: BodyId, ticks: u32, measure: impl Fn(Body) -> T) -> Vec<T> {
        let tick = |_| {
            self.step();
            measure(self.get(id))
        };
        (0..ticks).map(tick).collect()
    }
}

/// Steps until all the bodies sleep, for 20 s at most, and returns the time.
pub fn time_to_sleep(world: &mut World, ids: &[BodyId]) -> f32 {
    while world.tick() < 1200 && !ids.iter().all(|&id| world.get(id).is_asleep()) {
        world.step();
    }
    world.tick() as f32 / 60.0
}

pub fn center(body: Body) -> Vec3 {
    body.pose() * body.center_of_mass()
}

/// About the centre of mass.
pub fn angular_momentum(body: Body) -> Vec3 {
    let (moments, frame) = body.inertia();
    let frame = body.rotation() * frame;
    let spin = frame.inverse() * body.angular_velocity();
    frame * Vec3::new(moments.x * spin.x, moments.y * spin.y, moments.z * spin.z)
}

pub fn kinetic_energy(body: Body) -> f32 {
    let spin = angular_momentum(body).dot(body.angular_velocity());
    0.5 * (body.mass() * body.linear_velocity().length_squared() + spin)
}

/// The largest value, or NaN if there is one.
pub fn most(values: impl IntoIterator<Item = f32>) -> f32 {
    values.into_iter().reduce(|a, b| if a > b || a.is_nan() { a } else { b }).unwrap()
}

pub fn least(values: impl IntoIterator<Item = f32>) -> f32 {
    -most(values.into_iter().map(|value| -value))
}

/// How far a value is from the exact one, in percent.
pub fn error(value: f32, exact: f32) -> f32 {
    100.0 * (value / exact - 1.0).abs()
}

/// Prints a figure and checks it.
#[track_caller]
pub fn within(what: &str, figure: f32, allowed: RangeInclusive<f32>) {
    println!("{what}: {figure} (allowed {allowed:?})");
    assert!(allowed.contains(&figure), "{what} is {figure}, outside {allowed:?}");
}

#[track_caller]
pub fn at_most(what: &str, figure: f32, limit: f32) {
    println!("{what}: {figure} (at most {limit})");
    assert!(figure <= limit, "{what} is {figure}, over {limit}");
}

/// Prints how many of some cases failed, and checks that none did.
#[track_caller]
pub fn none_of(what: &str, cases: usize, failures: &[String]) {
    println!("{what}: {} of {cases}", failures.len());
    assert!(failures.is_empty(), "{what}:\n{}", failures[..failures.len().min(8)].join("\n"));
}
