//! Joints against exact answers. Unless a test says otherwise, the body is a ball of 2 kg and
//! 0.2 kg·m², jointed to the world.

use std::f32::consts::{FRAC_PI_2, PI};

use samestep::Axis::{X, Y, Z};
use samestep::{
    Body, BodyDef, BodyId, Drive, Event, JointDef, JointId, Limit, Pose, Quat, Settings, Shape,
    Vec3, World,
};

const G: f32 = 9.81;
const HERE: Pose = Pose::IDENTITY;
/// How far a hard limit may give under an ordinary load, in metres or radians.
const GIVE: f32 = 0.002;

fn ball() -> BodyDef {
    BodyDef::dynamic().mass(2.0).collider(Shape::sphere(0.5).unwrap())
}

fn weightless() -> BodyDef {
    ball().gravity_factor(0.0)
}

fn free(body: BodyId) -> JointDef {
    JointDef::new(None, HERE, body, HERE)
}

struct Rig {
    world: World,
    body: BodyId,
    joint: JointId,
}

impl Rig {
    fn new(body: BodyDef, joint: impl FnOnce(BodyId) -> JointDef) -> Self {
        let mut world = World::new(Settings::default()).unwrap();
        let body = world.add_body(body).unwrap();
        let joint = world.add_joint(joint(body)).unwrap();
        Self { world, body, joint }
    }

    fn run(&mut self, ticks: u32) -> Body<'_> {
        (0..ticks).for_each(|_| self.world.step());
        self.world.body(self.body).unwrap()
    }

    /// Runs under a steady force and torque, with enough damping to come to rest.
    fn load(&mut self, force: [f32; 3], torque: [f32; 3]) -> Body<'_> {
        for _ in 0..300 {
            let mut body = self.world.body_mut(self.body).unwrap();
            body.set_damping(4.0, 4.0)
                .and(body.apply_force(force))
                .and(body.apply_torque(torque))
                .unwrap();
            self.world.step();
        }
        self.run(0)
    }
}

#[track_caller]
fn near(actual: Vec3, expected: impl Into<Vec3>, tolerance: f32) {
    let expected = expected.into();
    assert!(
        (actual - expected).length() <= tolerance,
        "{actual} is not within {tolerance} of {expected}"
    );
}

#[track_caller]
fn close(actual: f32, expected: f32, tolerance: f32) {
    assert!(
        (actual - expected).abs() <= tolerance,
        "{actual} is not within {tolerance} of {expected}"
    );
}

fn turn(body: Body<'_>) -> Vec3 {
    body.rotation().to_rotation_vector()
}

#[test]
fn each_constructor_keeps_only_its_own_freedoms() {
    type Constructor = fn(Option<BodyId>, Pose, BodyId, Pose) -> JointDef;
    let (speed, spin) = (Vec3::new(1.0, 2.0, -1.0), Vec3::new(0.5, -1.0, 1.5));
    let frame = Pose::new([3.0, -2.0, 1.0], Quat::from_axis_angle([1.0, 2.0, 3.0], 1.0));
    let along_axis = |v: Vec3| frame.rotation * Vec3::X * v.dot(frame.rotation * Vec3::X);
    let cases: [(Constructor, Vec3, Vec3); 5] = [
        (JointDef::new, speed, spin),
        (JointDef::fixed, Vec3::ZERO, Vec3::ZERO),
        (JointDef::ball, Vec3::ZERO, spin),
        (JointDef::hinge, Vec3::ZERO, along_axis(spin)),
        (JointDef::slider, along_axis(speed), Vec3::ZERO),
    ];
    for (joint, kept_speed, kept_spin) in cases {
        let body = weightless().pose(frame).linear_velocity(speed).angular_velocity(spin);
        let mut rig = Rig::new(body, |body| joint(None, frame, body, HERE));
        let body = rig.run(60);
        near(body.position(), frame.position + kept_speed, GIVE);
        near(body.linear_velocity(), kept_speed, 0.002);
        near(body.angular_velocity(), kept_spin, 0.002);
    }
}

#[test]
fn a_distance_joint_is_a_rope_a_strut_or_a_rod() {
    for (min, max, start, end) in
        [(0.0, 2.0, 0.0, -2.0), (1.0, 3.0, 2.0, 1.0), (1.5, 1.5, -1.0, -1.5)]
    {
        let mut rig = Rig::new(ball().position([0.0, start, 0.0]), |body| {
            JointDef::distance(None, HERE, body, HERE, min, max)
        });
        near(rig.run(120).position(), [0.0, end, 0.0], GIVE);
    }
}

#[test]
fn a_cone_twist_joint_stops_swing_and_twist_at_their_own_angles() {
    for (torque, expected) in [
        ([2.0, 0.0, 0.0], [0.3, 0.0, 0.0]),
        ([-2.0, 0.0, 0.0], [-0.3, 0.0, 0.0]),
        ([0.0, 1.2, -1.6], [0.0, 0.48, -0.64]),
    ] {
        let mut rig =
            Rig::new(ball(), |body| JointDef::cone_twist(None, HERE, body, HERE, 0.8, 0.3));
        near(turn(rig.load([0.0; 3], torque)), expected, GIVE);
    }
}

#[test]
fn linear_limits_are_a_slab_a_tube_or_a_ball() {
    let rest = |limit: Limit, force| {
        Rig::new(weightless(), |body| free(body).limit(limit)).load(force, [0.0; 3]).position()
    };
    close(rest(Limit::linear(&[Z], -1.0, 2.0), [3.0, 0.0, 20.0]).z, 2.0, GIVE);
    close(rest(Limit::linear(&[Z], -1.0, f32::INFINITY), [3.0, 0.0, -20.0]).z, -1.0, GIVE);
    let tube = rest(Limit::linear(&[X, Z], 0.0, 1.0), [12.0, 8.0, -16.0]);
    near(Vec3::new(tube.x, 0.0, tube.z), [0.6, 0.0, -0.8], GIVE);
    assert!(tube.y > 4.0, "it is not free along the tube");
    near(rest(Limit::linear(&[X, Y, Z], 0.0, 1.5), [10.0, -20.0, 20.0]), [0.5, -1.0, 1.0], GIVE);
}

#[test]
fn angular_limits_are_a_twist_a_cone_or_a_whole_angle() {
    let rest = |limit: Limit, torque| {
        turn(Rig::new(weightless(), |body| free(body).limit(limit)).load([0.0; 3], torque))
    };
    near(rest(Limit::angular(&[Y], -0.5, 2.8), [0.0, 2.0, 0.0]), [0.0, 2.8, 0.0], GIVE);
    near(rest(Limit::angular(&[Y], -0.5, 2.8), [0.0, -2.0, 0.0]), [0.0, -0.5, 0.0], GIVE);
    near(rest(Limit::angular(&[Z], 0.4, 0.4), [0.0; 3]), [0.0, 0.0, 0.4], GIVE);
    near(rest(Limit::angular(&[X, Y], 0.0, 2.0), [1.2, 1.6, 0.0]), [1.2, 1.6, 0.0], GIVE);
    near(rest(Limit::angular(&[X, Y, Z], 0.0, 1.5), [1.0, -2.0, 2.0]), [0.5, -1.0, 1.0], GIVE);
}

#[test]
fn a_fast_hinge_does_not_jump_its_limit() {
    for spin in [20.0, -90.0, 400.0] {
        let hinge =
            |body| JointDef::hinge(None, HERE, body, HERE).limit(Limit::angular(&[X], -3.0, 3.0));
        let mut rig = Rig::new(weightless().angular_velocity([spin, 0.0, 0.0]), hinge);
        near(turn(rig.run(30)), [3.0_f32.copysign(spin), 0.0, 0.0], 0.02);
    }
}

#[test]
fn a_hinge_held_on_each_axis_separately_turns_freely() {
    let locks = [Limit::angular(&[X], 0.0, 0.0), Limit::angular(&[Y], 0.0, 0.0)];
    let hinge =
        |body| locks.into_iter().fold(JointDef::ball(None, HERE, body, HERE), JointDef::limit);
    let mut rig = Rig::new(weightless().angular_velocity([0.3, -0.2, PI]), hinge);
    for _ in 0..300 {
        rig.world.body_mut(rig.body).unwrap().apply_torque([0.5, 0.5, 0.0]).unwrap();
        near(rig.run(1).rotation() * Vec3::Z, Vec3::Z, GIVE);
    }
    near(rig.run(0).angular_velocity(), [0.0, 0.0, PI], 0.02);
}

#[test]
fn a_sprung_limit_gives_by_load_over_stiffness() {
    let linear = Limit::linear(&[Y], -1.0, 1.0).spring(200.0, 10.0);
    close(
        Rig::new(ball(), |body| free(body).limit(linear)).load([0.0; 3], [0.0; 3]).position().y,
        -1.0 - 2.0 * G / 200.0,
        1e-3,
    );
    let rope = Limit::linear(&[X, Y, Z], 0.0, 1.0).spring(100.0, 0.0);
    let mut rig = Rig::new(weightless(), |body| free(body).limit(rope));
    near(rig.load([30.0, 0.0, 40.0], [0.0; 3]).position(), [0.9, 0.0, 1.2], 1e-3);
    let angular = Limit::angular(&[X], -0.5, 0.5).spring(10.0, 1.0);
    close(
        turn(Rig::new(ball(), |body| free(body).limit(angular)).load([0.0; 3], [2.0, 0.0, 0.0])).x,
        0.7,
        1e-3,
    );
}

#[test]
fn a_position_drive_is_a_damped_spring() {
    // With ω = 2 and critical damping, x = 1 − (1 + 2t) e^(−2t).
    let expected = |tick: u32| 1.0 - (1.0 + tick as f32 / 30.0) * libm::expf(-(tick as f32) / 30.0);
    for (drive, mass) in [(Drive::linear(Z), 2.0), (Drive::angular(Z), 0.2)] {
        for (drive, scale) in [(drive, mass), (drive.acceleration(true), 1.0)] {
            let drive = drive.position(1.0, 4.0 * scale).velocity(0.0, 4.0 * scale);
            let mut rig = Rig::new(weightless(), |body| free(body).drive(drive));
            for tick in 1..=120 {
                let body = rig.run(1);
                close(
                    if drive.angular { turn(body).z } else { body.position().z },
                    expected(tick),
                    0.005,
                );
            }
        }
    }
}

#[test]
fn a_motor_reaches_its_speed_as_fast_as_its_force_limit_allows() {
    let motor = Drive::angular(X).velocity(10.0, 1e6).max_force(1.0);
    let mut rig = Rig::new(ball(), |body| JointDef::hinge(None, HERE, body, HERE).drive(motor));
    close(rig.run(60).angular_velocity().x, 5.0, 0.005);
    close(rig.run(120).angular_velocity().x, 10.0, 0.005);

    let too_weak = Drive::linear(Y).position(0.0, 1e6).max_force(10.0);
    close(
        Rig::new(ball(), |body| free(body).drive(too_weak)).run(60).linear_velocity().y,
        5.0 - G,
        0.03,
    );
}

#[test]
fn an_acceleration_drive_counts_the_mass_that_swings_about_the_hinge() {
    let motor = Drive::angular(X).velocity(2.0, 1.0).acceleration(true);
    let hinge = |body| JointDef::hinge(None, HERE, body, [0.0, 1.0, 0.0]).drive(motor);
    let mut rig = Rig::new(weightless().position([0.0, -1.0, 0.0]), hinge);
    close(rig.run(60).angular_velocity().x, 2.0 * (1.0 - libm::expf(-1.0)), 0.02);
}

#[test]
fn a_joint_between_free_bodies_keeps_their_momentum() {
    let mut world = World::new(Settings::default()).unwrap();
    let a = world.add_body(weightless().linear_velocity([0.0, 3.0, 0.0])).unwrap();
    let b = world.add_body(weightless().position([2.0, 0.0, 0.0])).unwrap();
    world.add_joint(JointDef::fixed(a, Vec3::X, b, -Vec3::X)).unwrap();
    (0..60).for_each(|_| world.step());
    let [a, b] = [a, b].map(|id| world.body(id).unwrap());
    near(a.linear_velocity() + b.linear_velocity(), [0.0, 3.0, 0.0], 1e-3);
    near(a.angular_velocity(), [0.0, 0.0, -6.0 / 4.4], 0.01);
    close((a.position() - b.position()).length(), 2.0, GIVE);
}

#[test]
fn jointed_bodies_collide_only_when_asked_to() {
    for (collide, height) in [(false, -3.0), (true, 0.5)] {
        let mut world = World::new(Settings::default()).unwrap();
        let floor = world.add_body(BodyDef::fixed().collider(Shape::plane())).unwrap();
        let body = world.add_body(ball().position(Vec3::Y)).unwrap();
        world
            .add_joint(JointDef::distance(floor, HERE, body, HERE, 0.0, 3.0).collide(collide))
            .unwrap();
        (0..120).for_each(|_| world.step());
        close(world.body(body).unwrap().position().y, height, 0.005);
    }
}

/// The ball sticks out 1 m from a wall.
fn cantilever(tune: impl FnOnce(JointDef) -> JointDef) -> Rig {
    Rig::new(ball().position(Vec3::X), |body| tune(JointDef::fixed(None, HERE, body, -Vec3::X)))
}

#[test]
fn a_joint_reports_the_force_and_torque_that_it_bears_also_asleep() {
    let mut rig = cantilever(|joint| joint);
    for (ticks, is_asleep) in [(20, false), (100, true)] {
        assert_eq!(rig.run(ticks).is_asleep(), is_asleep);
        let joint = rig.world.joint(rig.joint).unwrap();
        near(joint.force(), [0.0, 2.0 * G, 0.0], 0.1);
        near(joint.torque(), [0.0, 0.0, 2.0 * G], 0.1);
    }
    let mut whirl =
        Rig::new(weightless().position(Vec3::X).linear_velocity([0.0, 0.0, 3.0]), |body| {
            JointDef::distance(None, HERE, body, HERE, 0.0, 1.0)
        });
    whirl.run(10);
    close(whirl.world.joint(whirl.joint).unwrap().force().length(), 18.0, 0.2);
}

#[test]
fn a_joint_breaks_once_and_only_above_its_strength() {
    for (force, torque, breaks) in [(25.0, 25.0, false), (15.0, 25.0, true), (25.0, 15.0, true)] {
        let mut rig = cantilever(|joint| joint.break_force(force).break_torque(torque));
        let mut events = 0;
        for _ in 0..60 {
            rig.run(1);
            let is_break = |event: &&Event| matches!(event, Event::JointBroke { joint, .. } if *joint == rig.joint);
            events += rig.world.events().iter().filter(is_break).count();
        }
        assert_eq!(
            (events, rig.world.joint(rig.joint).unwrap().is_broken()),
            (usize::from(breaks), breaks)
        );
        assert_eq!(rig.run(0).position().y < -4.0, breaks);
    }
}

#[test]
fn jointed_bodies_sleep_and_wake_together() {
    let mut rig = cantilever(|joint| joint);
    let below = rig.world.add_body(ball().position([1.0, -2.0, 0.0])).unwrap();
    let rope =
        rig.world.add_joint(JointDef::distance(rig.body, HERE, below, HERE, 0.0, 2.0)).unwrap();
    assert!(rig.run(120).is_asleep() && rig.world.body(below).unwrap().is_asleep());
    rig.world.body_mut(below).unwrap().apply_impulse([0.0, -0.1, 0.0]).unwrap();
    assert!(!rig.run(1).is_asleep());
    assert!(rig.run(120).is_asleep());
    rig.world.remove_joint(rope).unwrap();
    rig.run(1);
    close(rig.world.body(below).unwrap().linear_velocity().y, -G / 60.0, 1e-3);
}

#[test]
fn a_new_target_wakes_a_servo_and_a_slow_motor_keeps_turning() {
    let servo = |body, drive| JointDef::hinge(None, HERE, body, HERE).drive(drive);
    let to = |angle| Drive::angular(X).position(angle, 100.0).velocity(0.0, 10.0);
    let mut rig = Rig::new(ball(), |body| servo(body, to(0.0)));
    assert!(rig.run(60).is_asleep());
    rig.world.set_joint(rig.joint, servo(rig.body, to(FRAC_PI_2))).unwrap();
    close(turn(rig.run(120)).x, FRAC_PI_2, GIVE);

    let mut clock = Rig::new(ball(), |body| servo(body, Drive::angular(X).velocity(0.01, 100.0)));
    close(turn(clock.run(600)).x, 0.1, GIVE);
}

#[test]
fn breaking_adding_and_removing_joints_roll_back() {
    let mut rig = Rig::new(ball().position(Vec3::X), |body| {
        JointDef::ball(None, HERE, body, -Vec3::X).break_force(40.0)
    });
    rig.run(5);
    let checkpoint = rig.world.checkpoint();
    let future = |rig: &mut Rig| {
        let step = |_| {
            rig.run(1);
            rig.world.checksum()
        };
        (0..60).map(step).collect::<Vec<_>>()
    };
    let first = future(&mut rig);
    assert!(rig.world.joint(rig.joint).unwrap().is_broken());
    rig.world.remove_joint(rig.joint).unwrap();
    let later = rig.world.add_joint(JointDef::fixed(None, HERE, rig.body, HERE)).unwrap();
    rig.run(3);
    rig.world.restore(checkpoint).unwrap();
    assert!(rig.world.joint(later).is_err() && !rig.world.joint(rig.joint).unwrap().is_broken());
    assert_eq!(future(&mut rig), first);
}

#[test]
fn a_bad_joint_is_refused_and_a_removed_body_takes_its_joints() {
    let mut rig = Rig::new(ball(), free);
    let (body, before) = (rig.body, rig.world.checksum());
    for bad in [
        JointDef::ball(body, HERE, body, HERE),
        JointDef::ball(None, [f32::NAN; 3], body, HERE),
        JointDef::distance(None, HERE, body, HERE, 2.0, 1.0),
        free(body).limit(Limit::linear(&[], 0.0, 1.0)),
        free(body).drive(Drive::linear(X).position(0.0, -1.0)),
        free(body).break_force(-1.0),
    ] {
        assert!(
            rig.world.add_joint(bad.clone()).is_err()
                && rig.world.set_joint(rig.joint, bad).is_err()
        );
    }
    assert_eq!(rig.world.checksum(), before);
    rig.world.remove_body(body).unwrap();
    assert!(rig.world.joint(rig.joint).is_err() && rig.world.add_joint(free(body)).is_err());
}
