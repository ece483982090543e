//! Keeps a peer's two clocks in step with the relay's. This is where the input delay comes from.
//!
//! The relay makes each tick due at a fixed *match time*, and does not wait long for a late input
//! (`relay/log.rs`). So a peer must send its input for a tick some time before the tick is due,
//! and it hears everyone's inputs for that tick some time after. It runs a clock for each:
//!
//! ```text
//!               confirmed    simulation       relay                 input
//! match time -------|------------|--------------|---------------------|------>
//!                   |<- window ->|<----------- input delay ---------->|
//!                   |<--- latency, margin ----->|<- latency, margin ->|
//! ```
//!
//! The *input clock* says which tick the player's input is read for, and the *simulation clock*
//! which tick is simulated and drawn.
//!
//! # Measuring the line
//!
//! The stamps are the four of NTP (RFC 5905, section 8). A packet leaves the peer at `T1` and
//! reaches the relay at `T2`. One that echoes both leaves the relay at `T3`, and is read at `T4`.
//! `T1` and `T4` are by the peer's clock, which is behind the relay's by an unknown `offset`:
//!
//! ```text
//! up         = T2 - T1 = latency to the relay   + offset
//! down       = T4 - T3 = latency from the relay - offset
//! round trip = up + down
//! ```
//!
//! NTP goes on to estimate `offset` as `(up - down) / 2`, which takes the two latencies to be
//! equal. We never need it alone. A packet sent now arrives at `now + up` by the relay's clock,
//! and one that arrives now left at `now - down`, however lopsided the line is. Each of `up` and
//! `down` is a high [`PERCENTILE`] of recent samples, so it covers jitter as well.
//!
//! # Allowing for loss
//!
//! Asking for a lost packet again would cost a round trip. Instead, later packets repeat what
//! earlier ones carried. If a share `p` of them is lost, each independently, then `n` in a row are
//! lost with the chance `p^n`. [`copies_needed`] is the least `n` that brings this down to
//! [`ACCEPTED_LOSS`]. Each copy takes one interval between packets: the first waits for up to that
//! long to be sent at all.
//!
//! ```text
//! margin = n * interval + SAFETY        for each direction, with its own n and interval
//! ```
//!
//! # The targets
//!
//! `origin` is the relay's time at the first tick, and `confirmed` is how far the log can be
//! counted on to have arrived. The window is the ticks that may be predicted, and is zero under
//! lockstep and for spectators.
//!
//! ```text
//! input       = now - origin + up   + margin up
//! confirmed   = now - origin - down - margin down
//! simulation  = min(confirmed + window, input - least delay)
//! input delay = input - simulation = max(round trip + both margins - window, least delay)
//! ```
//!
//! Take 60 ticks and packets a second, a round trip of 120 ms and 2% loss. Then `n` is 2 and each
//! margin is 39 ms. The delay is 199 ms or 12 ticks under lockstep, 4 ticks with a window of 8,
//! and the least delay with one of 16.
//!
//! # Following the targets
//!
//! The targets move with every sample. A clock *slews* towards its target, which is to say that it
//! runs a little fast or slow ([`SLEW`]), and is set to it only when far out ([`JUMP`]). There are
//! two exceptions. The input clock jumps forward at once, because a late input would be dropped.
//! And until the first tick, when nobody can see it, both clocks are simply set.

use std::collections::VecDeque;

use crate::protocol::{Echo, MILLISECOND, Micros, RELAY_HEARTBEAT, SECOND, from_stamp};

/// Samples kept for each direction: a second's worth, over which clocks drift little.
const SAMPLES: usize = 60;
/// The percentile of latency that is planned for. Repeats cover the rest, and spikes are ignored.
const PERCENTILE: usize = 90;
/// The accepted chance, in thousandths, that every packet which could bring something is lost.
/// At 60 ticks a second that is one tick in about four seconds.
const ACCEPTED_LOSS: u32 = 4;
/// The most packets after the first that a clock waits for. It bounds the delay on a dead line.
const MAX_REPEATS: Micros = 8;
/// Covers rounded stamps, the relay's polling and the drift within the samples.
const SAFETY: Micros = 6 * MILLISECOND;
/// A clock runs fast or slow by at most one part in this many, which is hard to see.
const SLEW: Micros = 25;
/// A clock jumps when it is this far out, since slewing would take over six seconds.
const JUMP: Micros = SECOND / 4;
/// A longer gap between packets is a hitch, and not the frame rate.
const LONGEST_INTERVAL: Micros = SECOND / 4;
/// Packets that the moving average of the interval spans, so that one slow frame moves it little.
const INTERVAL_SMOOTHING: Micros = 16;

/// Arrival times by one clock, less departure times by the other.
#[derive(Default)]
struct TransitSamples(VecDeque<Micros>);

impl TransitSamples {
    fn push(&mut self, transit: Micros) {
        if self.0.len() == SAMPLES {
            self.0.pop_front();
        }
        self.0.push_back(transit);
    }

    /// The [`PERCENTILE`] of the samples, if there are any.
    fn planned(&self) -> Option<Micros> {
        let mut sorted = [0; SAMPLES];
        let sorted = &mut sorted[..self.0.len()];
        sorted.iter_mut().zip(&self.0).for_each(|(place, transit)| *place = *transit);
        let rank = sorted.len() * PERCENTILE / 100;
        (!sorted.is_empty()).then(|| *sorted.select_nth_unstable(rank).1)
    }
}

/// Both clocks, in match time.
#[derive(Clone, Copy)]
pub(super) struct Clocks {
    pub input: Micros,
    pub simulation: Micros,
}

/// What the clocks have to allow for besides latency.
pub(super) struct PacingParams {
    /// Thousandths of the packets to the relay, and of those from it, that are lost.
    pub loss: [u16; 2],
    /// How far the simulation may run ahead of the confirmed log.
    pub window: Micros,
    /// The input delay that the host asks for even on a perfect line.
    pub least_delay: Micros,
}

pub(super) struct Pacing {
    up: TransitSamples,
    down: TransitSamples,
    /// The newest packet since the last frame: when it left the relay, and its echo.
    newest: Option<(u32, Echo)>,
    last_echo: Echo,
    /// The usual time between this peer's packets.
    interval: Micros,
    pub round_trip: Micros,
    last_frame: Micros,
    clocks: Option<Clocks>,
}

impl Pacing {
    pub fn new() -> Self {
        Self {
            up: TransitSamples::default(),
            down: TransitSamples::default(),
            newest: None,
            last_echo: Echo::default(),
            interval: RELAY_HEARTBEAT,
            round_trip: 0,
            last_frame: 0,
            clocks: None,
        }
    }

    pub fn note_arrival(&mut self, sent: u32, echo: Echo) {
        if self.newest.is_none_or(|(newest, _)| sent > newest) {
            self.newest = Some((sent, echo));
        }
    }

    pub fn note_send_interval(&mut self, interval: Micros) {
        self.interval += (interval.min(LONGEST_INTERVAL) - self.interval) / INTERVAL_SMOOTHING;
    }

    /// Takes one sample a frame, so that the packets which pile up in a hitch count as one.
    pub fn sample(&mut self, now: Micros) {
        let Some((sent, echo)) = self.newest.take() else { return };
        self.down.push(now - from_stamp(sent));
        if echo != self.last_echo || self.up.0.is_empty() {
            self.up.push(from_stamp(echo.arrived) - from_stamp(echo.sent));
            self.last_echo = echo;
        }
    }

    /// Moves both clocks to `now`. There are none until the relay has set the match's `origin`.
    pub fn advance(
        &mut self,
        now: Micros,
        origin: Option<Micros>,
        params: &PacingParams,
    ) -> Option<Clocks> {
        let elapsed = now - std::mem::replace(&mut self.last_frame, now);
        let (up, down) = (self.up.planned()?, self.down.planned()?);
        self.round_trip = (up + down).max(0);
        let time = now - origin?;
        let input = time + up + copies_needed(params.loss[0]) * self.interval + SAFETY;
        let confirmed = time - down - copies_needed(params.loss[1]) * RELAY_HEARTBEAT - SAFETY;
        let simulation =
            |input: Micros| (confirmed + params.window).min(input - params.least_delay);

        let slew = |clock: Micros, target: Micros| {
            clock + (target - clock).clamp(-elapsed / SLEW, elapsed / SLEW)
        };
        let clocks = match self.clocks.filter(|clocks| clocks.simulation > 0) {
            Some(before) => {
                // Jumping forward only repeats an input. Standing still could lose a key press.
                let slewed = slew(before.input + elapsed, input).max(input);
                let input = if slewed - input > JUMP { input } else { slewed };
                let (clock, target) = (before.simulation + elapsed, simulation(input));
                let near = (target - clock).abs() < JUMP;
                Clocks { input, simulation: if near { slew(clock, target) } else { target } }
            }
            None => Clocks { input, simulation: simulation(input) },
        };
        self.clocks = Some(clocks);
        self.clocks
    }
}

/// How many packets in a row must carry something for it to get through, at a `loss` in
/// thousandths.
pub(super) fn copies_needed(loss: u16) -> Micros {
    let (mut copies, mut all_lost) = (1, u32::from(loss));
    while all_lost > ACCEPTED_LOSS && copies <= MAX_REPEATS {
        copies += 1;
        all_lost = all_lost * u32::from(loss.min(1000)) / 1000;
    }
    copies
}
