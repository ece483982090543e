//! A stand-in for a player.

use samestep::{Vec3, scalar};
use samestep_game::Simulation;

use super::{Drive, Football};

/// Metres behind the ball, as seen from the goal, for which a bot aims from afar.
const RUN_UP: f32 = 5.0;
/// In m/s. Any faster in a turn, and it would circle the ball.
const SPEED: f32 = 12.0;
const TURNING_SPEED: f32 = 5.0;
/// Metres ahead at which a wall makes a bot back away.
const WHISKER: f32 = 4.0;
/// A bot backs up for the last ticks of each period if it is slow, in case it is wedged.
const PERIOD: u64 = 300;
const BACKING: u64 = 50;

/// A bot's input for the next tick: it drives the ball at the goal. It has no state of its own.
pub fn drive(simulation: &Simulation<Football>, player: usize) -> Drive {
    let (game, world) = (simulation.game(), simulation.world());
    let car = game.car(player).and_then(|id| world.body(id).ok());
    let Some((car, ball)) = car.zip(world.body(game.ball).ok()) else { return Drive::default() };

    let goal = Vec3::Z * game.pitch.half_length * [-1.0, 1.0][player % 2];
    let shot = (goal - ball.position()).normalized().unwrap_or(Vec3::Z);
    let run_up = scalar::min((ball.position() - car.position()).length() / 2.0, RUN_UP);
    let way = car.rotation().inverse() * (ball.position() - shot * run_up - car.position());
    let steering = if way.z < 0.0 { 3.0 * way.x / way.length() } else { 1.0_f32.copysign(way.x) };

    let forward = car.rotation() * -Vec3::Z;
    let speed = car.linear_velocity().dot(forward);
    let pace = if steering.abs() > 1.0 { TURNING_SPEED } else { SPEED };
    let walled = game.pitch.contains(car.position())
        && !game.pitch.contains(car.position() + forward * WHISKER);
    let wedged = speed < 1.0 && (world.tick() + 70 * player as u64) % PERIOD >= PERIOD - BACKING;
    let (throttle, steering) =
        if walled || wedged { (-1.0, -steering) } else { (pace - speed, steering) };
    // In few steps, so that others mostly guess it right.
    let key = |share: f32| (scalar::clamp(share, -1.0, 1.0) * 3.0) as i8 * 42;
    Drive { throttle: key(throttle), steering: key(steering) }
}
