//! Four projectiles against six targets, and shots that only just miss or hit.

use crate::kit::*;

const SPEEDS: [f32; 3] = [12.0, 50.0, 200.0];
const SHOTS: u64 = 100;
/// Half the side of a wall, a mesh or a plate, in metres.
const OUTLINE: f32 = 1.0;

#[derive(Clone, Copy, Debug)]
enum Projectile {
    Ball,
    Pellet,
    Cube,
    Rod,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Target {
    Wall,
    Mesh,
    Plate,
    FlyingPlate,
    Pin,
    Twin,
}

impl Projectile {
    fn def(self, random: &mut Random) -> BodyDef {
        let rotation = random.rotation();
        let (collider, mass, spin) = match self {
            Self::Ball => (ball(0.11), 2.0, 0.0),
            Self::Pellet => (ball(0.02), 0.1, 0.0),
            Self::Cube => (block([0.1; 3]), 1.0, 0.0),
            Self::Rod => (block([1.0, 0.02, 0.02]), 0.5, 30.0),
        };
        let def = BodyDef::dynamic().collider(collider).mass(mass).rotation(rotation);
        def.angular_velocity(rotation * Vec3::Z * spin)
    }
}

impl Target {
    fn def(self, projectile: Projectile, speed: f32, random: &mut Random) -> BodyDef {
        let sheet = || block([2.0 * OUTLINE, 0.04, 2.0 * OUTLINE]);
        let head_on = Vec3::Y * -speed;
        match self {
            Self::Wall => BodyDef::fixed().collider(sheet()),
            Self::Mesh => BodyDef::fixed().collider(terrain(1, 2.0 * OUTLINE, |_, _| 0.0)),
            Self::Plate => body(sheet(), Vec3::ZERO).mass(20.0),
            Self::FlyingPlate => body(sheet(), Vec3::ZERO).mass(20.0).linear_velocity(head_on),
            Self::Pin => body(block([0.38, 0.04, 0.04]), Vec3::ZERO).mass(1.5),
            Self::Twin => projectile.def(random).linear_velocity(head_on),
        }
    }
}

/// Shoots along Y. The offsets are so small that every shot's exact path meets its target.
fn passes(projectile: Projectile, target: Target, speed: f32, random: &mut Random) -> bool {
    let mut world = space();
    let spread = if target == Target::Mesh { 0.5 } else { 0.01 };
    let distance = 1.5 + random.range(0.0, 4.0 * speed * DT);
    let start = Vec3 { y: -distance, ..random.vector() * spread };
    let velocity = Vec3::Y * speed;
    let shot = world.add(projectile.def(random).position(start).linear_velocity(velocity));
    let goal = world.add(target.def(projectile, speed, random));

    let (mut last, mut is_through) = (start, false);
    for _ in 0..(distance / (speed * DT)) as u32 + 10 {
        world.step();
        let now = world.get(goal).pose().inverse() * world.get(shot).position();
        assert!(now.is_finite());
        if (last.y < 0.0) != (now.y < 0.0) {
            let crossing = last.lerp(now, last.y / (last.y - now.y));
            is_through = now.y >= 0.0 && most([crossing.x.abs(), crossing.z.abs()]) < OUTLINE;
        }
        last = now;
    }
    match target {
        Target::Pin | Target::Twin => !is_deflected(world.get(shot), velocity),
        _ => is_through,
    }
}

pub fn is_deflected(body: Body, velocity: Vec3) -> bool {
    (body.linear_velocity() - velocity).length() > 1e-3 * velocity.length()
}

fn nothing_passes(target: Target) {
    let mut failures = Vec::new();
    for projectile in [Projectile::Ball, Projectile::Pellet, Projectile::Cube, Projectile::Rod] {
        for speed in SPEEDS {
            let passed = |&seed: &u64| passes(projectile, target, speed, &mut Random(seed));
            let describe = |seed| format!("{projectile:?} at {speed} m/s, seed {seed}");
            failures.extend((0..SHOTS).filter(passed).map(describe));
        }
    }
    none_of(&format!("passes, {target:?}"), 1200, &failures);
}

#[test]
fn nothing_passes_a_thin_wall() {
    nothing_passes(Target::Wall);
}

#[test]
fn nothing_passes_a_mesh() {
    nothing_passes(Target::Mesh);
}

#[test]
fn nothing_passes_a_free_plate() {
    nothing_passes(Target::Plate);
}

#[test]
fn nothing_passes_a_plate_that_flies_at_it() {
    nothing_passes(Target::FlyingPlate);
}

#[test]
fn nothing_passes_a_pin() {
    nothing_passes(Target::Pin);
}

#[test]
fn nothing_passes_its_twin() {
    nothing_passes(Target::Twin);
}

/// The shots over a box's top edge whose being deflected is not as `expected`.
fn surprises(clearance: f32, expected: bool) -> Vec<String> {
    let mut failures = Vec::new();
    for (speed, seed) in SPEEDS.into_iter().flat_map(|speed| (0..SHOTS).map(move |n| (speed, n))) {
        let (mut world, mut random) = (space(), Random(seed));
        let rotation = degrees(Vec3::Z, if seed % 2 == 0 { 0.0 } else { random.range(0.0, 90.0) });
        let up = rotation.inverse() * Vec3::Y;
        world.add(BodyDef::fixed().rotation(rotation).collider(block([1.0; 3])));
        let distance = 1.5 + random.range(0.0, 4.0 * speed * DT);
        let height = 0.5 * (up.x.abs() + up.y.abs()) + 0.11 + clearance;
        let velocity = Vec3::X * speed;
        let shot = body(ball(0.11), [-distance, height, 0.0]).mass(2.0).linear_velocity(velocity);
        let shot = world.add(shot);
        world.run((2.0 * distance / (speed * DT)) as u32 + 2);
        if is_deflected(world.get(shot), velocity) != expected {
            failures.push(format!("{speed} m/s, seed {seed}"));
        }
    }
    failures
}

#[test]
fn a_near_miss_deflects_nothing() {
    none_of("ghost hits", 300, &surprises(0.01, false));
}

#[test]
fn a_graze_is_never_missed() {
    none_of("grazes missed", 300, &surprises(-0.02, true));
}
