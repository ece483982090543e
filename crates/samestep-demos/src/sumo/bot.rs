//! A stand-in for a player.

use samestep::Vec3;
use samestep_game::{Rng, Simulation};

use super::{Steer, Sumo};

/// Ticks for which a bot keeps to one plan.
const PATIENCE: u64 = 75;
/// Seconds that a bot looks ahead. With much more, it never falls off.
const FORESIGHT: f32 = 0.1;
/// Metres from the middle beyond which a bot turns back.
const NERVE: f32 = 7.0;

/// Chases a rival or a spot on the ring, and now and then changes its mind.
///
/// A bot is outside the game, as a player is: only its inputs are sent and recorded.
#[derive(Clone, Debug)]
pub struct Bot {
    player: usize,
    rng: Rng,
}

impl Bot {
    /// The bot for a seat.
    pub fn new(seed: u64, player: usize) -> Self {
        Self { player, rng: Rng::new(seed).stream(player as u64) }
    }

    /// Its input for the next tick. The same state always gets the same answer.
    pub fn steer(&self, simulation: &Simulation<Sumo>) -> Steer {
        let ahead = |player| {
            let ball = simulation.world().body(simulation.game().ball(player)?).ok()?;
            Some(Vec3 { y: 0.0, ..ball.position() + ball.linear_velocity() * FORESIGHT })
        };
        let Some(here) = ahead(self.player) else { return Steer::default() };

        let mut plan = self.rng.stream(simulation.tick() / PATIENCE);
        let spot = Vec3::new(plan.range_f32(-4.0..4.0), 0.0, plan.range_f32(-4.0..4.0));
        let rival = plan.range(0..simulation.game().players.len() as i32) as usize;
        let target = ahead(rival).filter(|_| rival != self.player).unwrap_or(spot);
        let way = if here.length() > NERVE { -here } else { target - here };

        // As on a keyboard, each axis is pressed or not.
        let key = |share: f32| 127 * (i8::from(share > 0.38) - i8::from(share < -0.38));
        way.normalized().map_or(Steer::default(), |way| Steer { x: key(way.x), z: key(way.z) })
    }
}
