//! Motions with an answer in closed form.

use crate::kit::*;

#[test]
fn a_body_falls_as_far_as_it_should() {
    let mut world = earth();
    let id = world.add(cube(Vec3::ZERO));
    world.run(60);
    at_most("fall, error in %", error(-world.get(id).position().y, 0.5 * GRAVITY), 0.5);
}

/// The heights of a dropped ball's peaks.
fn peaks(height: f32, restitution: f32, ticks: u32) -> Vec<f32> {
    let mut world = earth();
    world.fix(slab().restitution(restitution));
    let id = world.add(body(ball(0.11).restitution(restitution), [0.0, height + 0.11, 0.0]));
    let path = world.watch(id, ticks, |body| body.position().y - 0.11);
    path.windows(3).filter(|y| y[0] < y[1] && y[1] >= y[2]).map(|y| y[1]).collect()
}

#[test]
fn a_bounce_keeps_the_square_of_its_restitution() {
    let heights = (0..50).map(|step| 1.8 + 0.4 * step as f32 / 49.0);
    let worst = most(heights.map(|height| error(peaks(height, 0.6, 80)[0], 0.36 * height)));
    at_most("bounce, worst error in %", worst, 2.5);
}

#[test]
fn an_elastic_ball_keeps_its_height() {
    let peaks = &peaks(2.0, 1.0, 1600)[..20];
    within("lowest of 20 elastic peaks, m", least(peaks.iter().copied()), 1.95..=2.002);
    within("highest of 20 elastic peaks, m", most(peaks.iter().copied()), 1.95..=2.002);
}

#[test]
fn a_box_slides_equally_far_in_any_direction() {
    for angle in [0.0, 45.0] {
        let mut world = earth();
        world.fix(slab());
        let (start, velocity) = (Vec3::Y * 0.25, degrees(Vec3::Y, angle) * Vec3::X * 5.0);
        let id = world.add(body(block([1.0, 0.5, 1.0]), start).linear_velocity(velocity));
        world.run(120);
        let distance = (world.get(id).position() - start).length();
        let exact = 25.0 / (2.0 * FRICTION * GRAVITY);
        at_most(&format!("slide at {angle}°, error in %"), error(distance, exact), 1.0);
    }
}

/// How far a box slides in 5 s on a slope some degrees steeper than the friction angle.
fn slide_down(mut world: World, steeper: f32) -> f32 {
    let slope = degrees(Vec3::Z, libm::atanf(FRICTION).to_degrees() + steeper);
    world.add(BodyDef::fixed().rotation(slope).collider(slab()));
    let id = world.add(body(block([1.0, 0.5, 1.0]), slope * Vec3::Y * 0.25).rotation(slope));
    world.run(300);
    world.get(id).position().dot(slope * -Vec3::X)
}

#[test]
fn a_box_stays_just_under_the_friction_angle() {
    let creep = most([earth(), sleepless_earth()].map(|world| slide_down(world, -0.2).abs()));
    at_most("creep under the friction angle, mm", 1000.0 * creep, 0.5);
}

#[test]
fn a_box_slides_just_over_the_friction_angle_without_falling_asleep() {
    at_most(
        "slide over the friction angle, error in %",
        error(slide_down(earth(), 1.0), 2.305),
        2.0,
    );
}

#[test]
fn a_sliding_ball_rolls_on_at_five_sevenths_of_its_speed() {
    for radius in [0.02, 0.11, 0.5] {
        let mut world = earth();
        world.fix(slab());
        let id = world.add(body(ball(radius), Vec3::Y * radius).linear_velocity(Vec3::X * 5.0));
        world.run(120);
        let speed = world.get(id).linear_velocity().x;
        at_most(&format!("rolling, r {radius}, error in %"), error(speed, 25.0 / 7.0), 0.5);
    }
}

fn elastic(x: f32, speed: f32) -> BodyDef {
    body(ball(0.25).restitution(1.0), Vec3::X * x).linear_velocity(Vec3::X * speed)
}

#[test]
fn elastic_balls_keep_energy_and_momentum() {
    let mut world = space();
    let ids = [world.add(elastic(-2.0, 5.0)), world.add(elastic(1.0, -2.0).mass(3.0))];
    world.run(60);
    let [a, b] = ids.map(|id| world.get(id));
    assert!(a.linear_velocity().x < 0.0);
    at_most("elastic energy, error in %", error(kinetic_energy(a) + kinetic_energy(b), 18.5), 0.1);
    let momentum = a.linear_velocity() + b.linear_velocity() * 3.0;
    at_most("elastic momentum, error", (momentum + Vec3::X).length(), 1e-5);
}

/// The final speeds of five elastic balls, the first of which starts at 2 m/s.
fn row(first_gap: f32, gap: f32) -> [f32; 5] {
    let mut world = space();
    let ids = [0, 1, 2, 3, 4].map(|place| match place {
        0 => world.add(elastic(-0.5 - first_gap, 2.0)),
        _ => world.add(elastic((place - 1) as f32 * (0.5 + gap), 0.0)),
    });
    world.run(90);
    ids.map(|id| world.get(id).linear_velocity().x)
}

#[test]
fn a_row_of_balls_hands_its_speed_to_the_last() {
    at_most("row of five, error in %", error(row(0.05, 0.05)[4], 2.0), 1.0);
}

#[test]
fn newtons_cradle_sends_off_one_ball() {
    for first_gap in [0.0, 0.31] {
        let [rest @ .., last] = row(first_gap, 0.0);
        at_most("cradle, last ball's error in %", error(last, 2.0), 2.0);
        at_most("cradle, others' speed in %", 50.0 * most(rest.map(f32::abs)), 2.0);
    }
}

#[test]
fn a_tumbling_box_keeps_its_angular_momentum() {
    let mut world = space();
    let id = world.add(body(block([1.0, 0.5, 0.2]), Vec3::ZERO).angular_velocity([3.0; 3]));
    let start = angular_momentum(world.get(id));
    let drift = most(world.watch(id, 600, |body| (angular_momentum(body) - start).length()));
    at_most("angular momentum, drift in %", 100.0 * drift / start.length(), 1.0);
}

#[test]
fn a_box_that_lands_flat_bounces_straight_back() {
    let mut world = earth();
    world.fix(slab().restitution(1.0));
    let id = world.add(body(block([1.0, 0.5, 0.7]).restitution(1.0), [0.0, 1.25, 0.0]));
    let heights = world.watch(id, 240, |body| body.position().y - 0.25);
    within("fourth peak of an elastic box, m", most(heights[190..].iter().copied()), 0.975..=1.001);
}
