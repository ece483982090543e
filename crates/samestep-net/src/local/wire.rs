//! One direction of a simulated connection.

use std::collections::BTreeMap;
use std::time::Duration;

use samestep_game::Rng;

use crate::error::{Error, Result};

/// The limit on latency and on jitter. A match needs a round trip far below its 5 s timeout.
const LONGEST_DELAY: Duration = Duration::from_secs(60);

/// What one peer of a [`LocalMatch`](crate::LocalMatch) has to put up with. Each figure for the
/// network holds one way, in both directions. The default is a perfect line at 60 frames a second.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Conditions {
    /// The least time that a packet takes.
    pub latency: Duration,
    /// Each packet takes up to this much longer, so packets overtake each other.
    pub jitter: Duration,
    /// The share of packets that are lost, 0 to 1.
    pub loss: f32,
    /// The share of packets that arrive twice, 0 to 1.
    pub duplicates: f32,
    /// The speed of the peer's clock against the relay's, 0.5 to 2.
    pub clock_speed: f32,
    /// Frames a second by the peer's clock, 1 to 240.
    pub frame_rate: f32,
}

impl Default for Conditions {
    fn default() -> Self {
        Self {
            latency: Duration::ZERO,
            jitter: Duration::ZERO,
            loss: 0.0,
            duplicates: 0.0,
            clock_speed: 1.0,
            frame_rate: 60.0,
        }
    }
}

impl Conditions {
    pub(super) fn validate(&self) -> Result<()> {
        let longest = LONGEST_DELAY.as_secs_f32();
        let ranges = [
            ("latency in seconds", self.latency.as_secs_f32(), 0.0, longest),
            ("jitter in seconds", self.jitter.as_secs_f32(), 0.0, longest),
            ("share of lost packets", self.loss, 0.0, 1.0),
            ("share of duplicated packets", self.duplicates, 0.0, 1.0),
            ("clock speed", self.clock_speed, 0.5, 2.0),
            ("frame rate", self.frame_rate, 1.0, 240.0),
        ];
        let bad = ranges.into_iter().find(|&(_, value, low, high)| !(low..=high).contains(&value));
        bad.map_or(Ok(()), |(what, value, low, high)| {
            Err(Error::invalid(what, value, format!("from {low} to {high}")))
        })
    }
}

pub(super) struct Wire {
    rng: Rng,
    /// By arrival time, and then in the order sent.
    packets: BTreeMap<(Duration, u64), Vec<u8>>,
    sent: u64,
}

impl Wire {
    pub fn new(rng: Rng) -> Self {
        Self { rng, packets: BTreeMap::new(), sent: 0 }
    }

    pub fn send(&mut self, now: Duration, conditions: &Conditions, packet: Vec<u8>) {
        if self.rng.range_f32(0.0..1.0) < conditions.loss {
            return;
        }
        let copy = (self.rng.range_f32(0.0..1.0) < conditions.duplicates).then(|| packet.clone());
        for packet in copy.into_iter().chain([packet]) {
            let delay =
                conditions.latency + conditions.jitter.mul_f32(self.rng.range_f32(0.0..1.0));
            self.sent += 1;
            self.packets.insert((now + delay, self.sent), packet);
        }
    }

    pub fn receive(&mut self, now: Duration) -> Option<Vec<u8>> {
        self.packets.first_entry().filter(|entry| entry.key().0 <= now).map(|entry| entry.remove())
    }
}
