//! What the relay and the peers share: messages, reliable delivery, time and limits.

mod channel;
mod message;
mod replay_window;
mod row;
mod stream;

use std::time::Duration;

pub(crate) use channel::{Channel, Packet};
pub(crate) use message::*;
pub(crate) use replay_window::ReplayWindow;
pub(crate) use row::{Row, Rows, Slot, max_input};
pub(crate) use stream::ACK_DELAY;

/// Raised by any change to what travels.
pub(crate) const PROTOCOL_VERSION: u32 = 2;

/// Seats for players: a row names them in a 64-bit set.
pub(crate) const MAX_PLAYERS: usize = 64;
/// Seats for spectators. With the others they must fit a 128-bit set of seats.
pub(crate) const MAX_SPECTATORS: usize = 32;
/// Ticks, for both the prediction window and the least input delay.
pub(crate) const MAX_WINDOW: u32 = 60;
/// The limit on a match's first tick, and on its length. Their sum fits the wire's 32 bits.
pub(crate) const MAX_TICK: u64 = (1 << 31) - 1;
/// Ticks a second. Stamps count milliseconds, so they could not tell shorter ticks apart.
pub(crate) const MAX_TICK_RATE: u32 = 1000;
/// Bytes. With encryption and IPv6 headers this stays within the smallest IPv6 MTU.
pub(crate) const MAX_PACKET: usize = 1200;
/// Bytes of inputs in a packet, which leaves room for headers and a control segment.
pub(crate) const INPUT_BUDGET: usize = 780;
/// Bytes of one player's encoded input. In a large match it is less: see [`max_input`].
pub(crate) const MAX_INPUT: usize = 64;
/// Bytes of a compressed save: what can be sent well within the time allowed for a join.
pub(crate) const MAX_STATE: usize = 4 << 20;
/// Bytes of a game's name.
pub(crate) const MAX_NAME: usize = 256;
/// Checksums in one message, which then fits one control segment.
pub(crate) const MAX_CHECKSUMS: usize = 16;

/// Bytes of one command.
pub(crate) const MAX_COMMAND: usize = 4096;
/// The [`command_cost`] of one player's commands that are not yet in the log.
pub(crate) const MAX_COMMAND_BACKLOG: usize = 16 << 10;
/// Bytes of a match's settings, and of one seat's data.
pub(crate) const MAX_SETTINGS: usize = 4096;
pub(crate) const MAX_SEAT_DATA: usize = 512;
/// Bytes of a setup in one packet. The largest setup has fewer than 64 parts.
pub(crate) const SETUP_PART: usize = 1024;
/// Desyncs that one peer may recover from in one match. More are no accident.
pub(crate) const MAX_RECOVERIES: usize = 8;
/// The sides of a desync whose saves are compared.
pub(crate) const MAX_SIDES: usize = 8;

/// What a command counts for against the limits: its bytes, and the headers of its packet.
pub(crate) fn command_cost(command: &[u8]) -> usize {
    command.len() + 64
}

/// A time or a duration in microseconds. Signed, because offsets between clocks are.
pub(crate) type Micros = i64;
pub(crate) const MILLISECOND: Micros = 1000;
pub(crate) const SECOND: Micros = 1000 * MILLISECOND;
/// Either end gives up on the other after this much silence, or this far behind.
pub(crate) const TIMEOUT: Micros = 5 * SECOND;
/// The least time between two rounds of sending, which bounds bandwidth at high frame rates.
pub(crate) const MIN_SEND_INTERVAL: Micros = 8 * MILLISECOND;
/// The longest that the relay goes without sending to a peer: a frame at 60 Hz.
pub(crate) const RELAY_HEARTBEAT: Micros = SECOND / 60;

/// Turns the caller's clock into one that starts at zero and never runs backwards.
#[derive(Default)]
pub(crate) struct SteadyTime {
    last: Option<Duration>,
    pub now: Micros,
}

impl SteadyTime {
    /// Moves to `time`, but by no more than `longest_step`.
    pub fn advance(&mut self, time: Duration, longest_step: Micros) -> Micros {
        let step = time.saturating_sub(self.last.unwrap_or(time));
        self.last = Some(time);
        self.now += step.as_micros().min(longest_step as u128) as Micros;
        self.now
    }
}

/// A time as it travels, in milliseconds.
pub(crate) fn to_stamp(time: Micros) -> u32 {
    (time / MILLISECOND) as u32
}

pub(crate) fn from_stamp(stamp: u32) -> Micros {
    Micros::from(stamp) * MILLISECOND
}

/// Converts between ticks and match time, which is zero at the match's first tick.
#[derive(Clone, Copy)]
pub(crate) struct Schedule {
    pub first_tick: u64,
    pub tick_rate: u32,
}

impl Schedule {
    /// The last tick that is due at `time`.
    pub fn tick_at(self, time: Micros) -> u64 {
        self.first_tick + self.ticks_in(time)
    }

    /// When the relay expects the inputs that produce `tick`.
    pub fn due(self, tick: u64) -> Micros {
        self.duration_of(tick.saturating_sub(self.first_tick))
    }

    pub fn ticks_in(self, duration: Micros) -> u64 {
        (duration.max(0) * Micros::from(self.tick_rate) / SECOND) as u64
    }

    pub fn duration_of(self, ticks: u64) -> Micros {
        ticks as Micros * SECOND / Micros::from(self.tick_rate)
    }
}

/// Text from the other end, without characters that would act on a terminal or split a log line.
pub(crate) fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { '?' } else { c }).collect()
}
