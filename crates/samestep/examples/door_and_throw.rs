//! Animation and physics take turns. A timed door swings open and shoves a crate aside. A hand
//! swings a ball and lets go, the ball flies through the doorway, and the hand takes it back.
//!
//! `cargo run --example door_and_throw`

use std::f32::consts::FRAC_PI_2;
use std::ops::Range;

use samestep::{BodyDef, BodyId, Error, Pose, Quat, Settings, Shape, Vec3, World};

const DOOR_OPENS: Range<u64> = 0..60;
const DOOR_CLOSES: Range<u64> = 180..240;
const SWING: Range<u64> = 60..72;
const BALL_RETURNS: u64 = 240;
const SHOULDER: Vec3 = Vec3::new(0.0, 1.4, 3.0);
const ARM: Vec3 = Vec3::new(0.0, 0.7, 0.0);

fn main() -> Result<(), Error> {
    let mut world = World::new(Settings::default())?;
    world.add_body(BodyDef::fixed().collider(Shape::plane()))?;
    let door = world.add_body(
        BodyDef::kinematic().pose(door_pose(0)).collider(Shape::cuboid([0.6, 1.1, 0.03])?),
    )?;
    let crate_ = world.add_body(
        BodyDef::dynamic().position([0.0, 0.2, -0.4]).mass(10.0).collider(Shape::cuboid([0.2; 3])?),
    )?;
    let ball = world.add_body(
        BodyDef::kinematic().pose(hand_pose(0)).mass(0.4).collider(Shape::sphere(0.1)?),
    )?;

    // Every target follows from the tick alone, so this loop could be rolled back and run again.
    for tick in 0..=BALL_RETURNS {
        world.body_mut(door)?.drive_to(door_pose(tick + 1))?;
        if tick < SWING.end {
            world.body_mut(ball)?.drive_to(hand_pose(tick + 1))?;
        } else if tick == SWING.end {
            report(&world, "the door has pushed the crate", crate_)?;
            world.body_mut(ball)?.release()?;
            report(&world, "the ball leaves the hand", ball)?;
        } else if tick == BALL_RETURNS {
            report(&world, "the ball is beyond the closed door", ball)?;
            if let Err(refusal) = world.body_mut(ball)?.drive_to(hand_pose(0)) {
                println!("          physics still owns it: {refusal}");
            }
            let mut ball = world.body_mut(ball)?;
            ball.take_over()?;
            ball.set_pose(hand_pose(0))?;
        }
        world.step();
    }
    report(&world, "the ball is back in the hand", ball)
}

/// The door turns about its left edge, away from the thrower.
fn door_pose(tick: u64) -> Pose {
    let angle = FRAC_PI_2 * (progress(DOOR_OPENS, tick) - progress(DOOR_CLOSES, tick));
    Pose::new([-0.6, 1.1, 0.0], Quat::from_axis_angle(Vec3::Y, angle)) * Pose::from([0.6, 0.0, 0.0])
}

/// An overarm swing that ends just before the arm is upright.
fn hand_pose(tick: u64) -> Pose {
    let angle = 2.2 - 2.1 * progress(SWING, tick);
    Pose::new(SHOULDER, Quat::from_axis_angle(Vec3::X, angle)) * Pose::from(ARM)
}

/// Rises from 0 to 1 over some ticks.
fn progress(ticks: Range<u64>, tick: u64) -> f32 {
    (tick.clamp(ticks.start, ticks.end) - ticks.start) as f32 / (ticks.end - ticks.start) as f32
}

fn report(world: &World, what: &str, id: BodyId) -> Result<(), Error> {
    let (body, tick) = (world.body(id)?, world.tick());
    let (Vec3 { x, y, z }, speed) = (body.position(), body.linear_velocity().length());
    println!("tick {tick:3}: {what}, at ({x:.2}, {y:.2}, {z:.2}) and {speed:.1} m/s");
    Ok(())
}
