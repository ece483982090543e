//! What spins fast keeps to the textbook, and so does what is carried round.

use std::f32::consts::{FRAC_PI_2, PI};

use samestep::JointDef;

use super::{FRICTION, brick, floor, near, whole_kinetic_energy};
use crate::kit::*;
use crate::rig::{Rig, frame, motor, new_world};
use crate::walls::hollow;

/// How fast a body's axis circles the vertical over 5 s, and the most that its tilt changes, in degrees.
fn precession(world: &mut World, id: BodyId) -> (f32, f32) {
    let axis = |world: &World| world.get(id).rotation() * Vec3::Y;
    let tilt = |axis: Vec3| libm::acosf(axis.y).to_degrees();
    let (start, mut turned, mut nod) = (tilt(axis(world)), 0.0, 0.0);
    for _ in 0..300 {
        let before = axis(world).reject_from(Vec3::Y);
        world.pass(1);
        let after = axis(world).reject_from(Vec3::Y);
        turned += libm::atan2f(before.cross(after).y, before.dot(after));
        nod = most([nod, (tilt(axis(world)) - start).abs()]);
    }
    (turned / 5.0, nod)
}

#[test]
fn a_top_of_any_size_precesses() {
    for (size, spin) in [(2.0, 75.0), (0.1, 100.0), (0.03, 150.0), (0.03, 300.0), (0.02, 600.0)] {
        let (mut world, lean) = (new_world(GRAVITY, true), degrees(Vec3::Z, 15.0));
        world.fix(floor());
        let (cone, up) = (Shape::tapered_cylinder(size, 0.0, size).unwrap(), lean * Vec3::Y);
        let def = body(solid(cone), up * (0.5 * size)).angular_velocity(up * spin);
        let top = world.add(def.rotation(lean * Quat::from_axis_angle(Vec3::X, PI)));
        let (momentum, across) = (0.3 * size * size * spin, 0.75 * size * size * up.y);
        let root = (momentum * momentum - 4.0 * across * GRAVITY * 0.75 * size).sqrt();
        let exact = (momentum - root) / (2.0 * across);
        let (rate, nod) = precession(&mut world, top);
        near(&format!("precession of {size} m at {spin} rad/s"), rate, exact, 0.03 * exact);
        at_most("its nod", nod, 10.0);
        near("its spin", world.get(top).angular_velocity().length(), spin, 0.05 * spin);
    }
}

#[test]
fn a_gyroscope_on_a_ball_joint_precesses() {
    for (radius, spin) in [(1.0, 60.0), (0.3, 100.0), (0.04, 300.0), (0.04, 800.0)] {
        let mut world = new_world(GRAVITY, true);
        let def = body(solid(Shape::cylinder(radius, 0.25 * radius).unwrap()), Vec3::X * radius);
        let def = def.rotation(Quat::from_axis_angle(Vec3::Z, FRAC_PI_2));
        let wheel = world.add(def.angular_velocity(Vec3::X * spin));
        world.join(None, wheel, Vec3::ZERO.into(), JointDef::ball);
        let (exact, (rate, nod)) = (2.0 * GRAVITY / (radius * spin), precession(&mut world, wheel));
        near(&format!("precession of {radius} m at {spin} rad/s"), rate, exact, 0.02 * exact);
        at_most("its nod", nod, 5.0);
    }
}

#[test]
fn a_pencil_rolls_straight_at_any_speed() {
    for (radius, speed) in [(0.005, 1.0), (0.005, 3.0), (0.03, 8.0), (0.1, 30.0)] {
        for length in [2.0 * radius, 30.0 * radius] {
            for shape in [Shape::capsule(radius, length), Shape::cylinder(radius, length)] {
                let mut world = new_world(GRAVITY, true);
                world.fix(solid(Shape::plane()));
                let def =
                    body(solid(shape.unwrap()), Vec3::Y * radius).rotation(degrees(Vec3::X, 90.0));
                let def = def.linear_velocity(Vec3::X * speed);
                let id = world.add(def.angular_velocity(Vec3::Z * (-speed / radius)));
                let hop = world.peak(180, |world| world.get(id).position().y / radius - 1.0);
                let what = format!("speed of {radius} × {length} m");
                near(&what, world.get(id).linear_velocity().x, speed, 0.02 * speed);
                at_most("its hop, in radii", hop, 0.05);
            }
        }
    }
}

#[test]
fn a_crate_stays_in_its_place_on_a_turntable() {
    for (out, spin) in [(0.3, 1.0), (0.3, 3.0), (4.0, 1.0), (4.0, 0.1)] {
        for is_kinematic in [true, false] {
            let mut world = new_world(GRAVITY, true);
            let def =
                if is_kinematic { BodyDef::kinematic() } else { BodyDef::dynamic().mass(500.0) };
            let def = def.position(Vec3::Y * -0.1).angular_velocity(Vec3::Y * spin);
            let table = world.add(def.collider(brick([10.0, 0.2, 10.0])));
            if !is_kinematic {
                world.join(None, table, frame(Vec3::ZERO, Vec3::Y), |a, on_a, b, on_b| {
                    JointDef::hinge(a, on_a, b, on_b).drive(motor(spin, 1e6))
                });
            }
            let place = Vec3::new(out, 0.1, 0.0);
            let def = body(brick([0.2; 3]), place).angular_velocity(Vec3::Y * spin);
            let id = world.add(def.linear_velocity(Vec3::Y.cross(place) * spin));
            world.pass(1200);
            let now = world.get(table).rotation().inverse() * world.get(id).position();
            let creep = (now - place).length() / (20.0 * spin * out);
            at_most(&format!("creep {out} m out at {spin} rad/s, of the way"), creep, 0.001);
        }
    }
}

#[test]
fn a_crate_stays_in_its_place_in_a_centrifuge() {
    for spin in [0.5, 2.0, 6.0] {
        let mut world = new_world(0.0, true);
        let def = BodyDef::kinematic().center_of_mass(Vec3::ZERO).angular_velocity(Vec3::Z * spin);
        let arm = world.add(def.collider(brick([4.0, 0.2, 4.0]).pose([0.0, -2.1, 0.0])));
        let place = Vec3::new(0.2, -1.85, 0.0);
        let def = body(brick([0.3; 3]), place).angular_velocity(Vec3::Z * spin);
        let id = world.add(def.linear_velocity(Vec3::Z.cross(place) * spin));
        world.pass(600);
        let now = world.get(arm).rotation().inverse() * world.get(id).position();
        let creep = (now - place).length() / (10.0 * spin * place.length());
        at_most(&format!("creep at {spin} rad/s, of the way"), creep, 0.003);
    }
}

#[test]
fn a_ball_circles_on_a_turntable_at_its_own_speed() {
    for (radius, spin) in [(0.1, 0.5), (0.1, 2.0), (0.02, 2.0), (0.1, 7.0), (0.5, 4.0)] {
        for table in [brick([20.0, 0.2, 20.0]), solid(Shape::cylinder(10.0, 0.2).unwrap())] {
            let mut world = new_world(GRAVITY, true);
            let def = BodyDef::kinematic().position(Vec3::Y * -0.1).collider(table);
            world.add(def.angular_velocity(Vec3::Y * spin));
            let (place, velocity) = (Vec3::new(0.3, radius, 0.0), Vec3::Z * 0.2);
            let rolling = Vec3::Y.cross(velocity - Vec3::Y.cross(place) * spin) / radius;
            let def = body(ball(radius).friction(FRICTION), place).linear_velocity(velocity);
            let id = world.add(def.angular_velocity(rolling));
            world.pass(1200);
            let speed = world.get(id).linear_velocity().length();
            near(&format!("speed of {radius} m at {spin} rad/s"), speed, 0.2, 0.002);
        }
    }
}

#[test]
fn cargo_neither_drives_nor_brakes_its_tumbling_container() {
    let mut random = Random(1);
    for (half, spin) in
        [(0.03, 5.0), (0.03, 25.0), (0.5, 2.0), (0.5, 10.0), (0.5, 25.0), (5.0, 3.0)]
    {
        let (size, place) = (0.4 * half, Vec3::splat(0.8 * half));
        let cargoes =
            [block([size; 3]), ball(0.5 * size), solid(Shape::cylinder(0.5 * size, size).unwrap())];
        for (cargo, share) in
            cargoes.iter().flat_map(|it| [0.03, 0.3, 1.0].map(|share| (it, share)))
        {
            let (mut world, spin) = (new_world(0.0, true), random.direction() * spin);
            let def = BodyDef::dynamic().mass(100.0).angular_velocity(spin);
            world.add(hollow(half, 0.2 * half).into_iter().fold(def, BodyDef::collider));
            let def = body(cargo.clone(), place).mass(100.0 * share);
            world.add(def.angular_velocity(spin).linear_velocity(spin.cross(place)));
            let (start, what) =
                (whole_kinetic_energy(&world), format!("{half} m, {spin}, a share of {share}"));
            let early = world.peak(240, whole_kinetic_energy);
            if share < 0.1 {
                at_most(
                    &format!("loss in 4 s, {what}"),
                    1.0 - whole_kinetic_energy(&world) / start,
                    0.05,
                );
            }
            at_most(
                &format!("gain, {what}"),
                most([early, world.peak(960, whole_kinetic_energy)]) / start - 1.0,
                0.02,
            );
        }
    }
}

#[test]
fn what_resists_rolling_stays_on_the_floor_of_a_habitat() {
    let radius = 0.25;
    let shapes = [Shape::sphere(radius), Shape::capsule(radius, 0.5), Shape::cylinder(radius, 0.5)];
    let shapes = shapes.map(Result::unwrap);
    for (shape, out) in shapes.iter().flat_map(|it| [(it, 5.0), (it, 30.0)]) {
        let (mut world, spin) = (new_world(0.0, true), Vec3::Z * (GRAVITY / out).sqrt());
        let floor = brick([0.8 * out, 0.04 * out, out]).pose(Vec3::Y * (-1.02 * out));
        let def = BodyDef::kinematic().center_of_mass(Vec3::ZERO).angular_velocity(spin);
        let habitat = world.add(def.collider(floor.rolling_resistance(0.02)));
        let place = Vec3::Y * (radius - out);
        let def = body(solid(shape.clone()), place).rotation(degrees(Vec3::X, 90.0));
        let id = world.add(def.angular_velocity(spin).linear_velocity(spin.cross(place)));
        world.pass(600);
        let now = world.get(habitat).rotation().inverse() * world.get(id).position();
        let creep = (now - place).length() / (10.0 * spin.z * out);
        at_most(&format!("creep {out} m out, of the way"), creep, 0.003);
        at_most("its depth", place.y - now.y, 1e-3);
    }
}
