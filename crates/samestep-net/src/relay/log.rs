//! The confirmed log, and the deadline that keeps it growing.
//!
//! A tick is confirmed as soon as every player's input is in, or else when it is due by the
//! relay's clock. Since no deadline depends on any player, each one's input delay has to cover
//! only their own round trip (`peer/pacing.rs`).
//!
//! ```text
//! due(tick) = (tick - first tick) / tick rate        in match time
//! ```
//!
//! A strict deadline would cost a player an input at every dropped frame, and waiting for as long
//! as it takes would let one slow player stall all the others. So the relay waits from a budget,
//! its *grace*, which is a token bucket that all players share:
//!
//! ```text
//! as time passes:              grace = min(grace + elapsed / GRACE_REFILL, MAX_GRACE)
//! while a due tick is waiting: grace = max(grace - time waited, 0)
//! ```
//!
//! At zero the tick is confirmed with a stand-in for each missing input. Over any time `t` the
//! relay thus waits for at most `MAX_GRACE + t / GRACE_REFILL`, give or take an update. Waiting
//! moves no later deadline, so the match keeps to its schedule.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use super::commands::CommandQueues;
use crate::protocol::{
    Batch, MILLISECOND, Micros, Row, Rows, SECOND, Schedule, Slot, encode, max_input,
};

/// How long the relay may wait past a deadline, which rides out a dropped frame or two.
const MAX_GRACE: Micros = 100 * MILLISECOND;
/// Grace comes back at one part in this many of the time that passes. That bounds what late
/// players cost the others.
const GRACE_REFILL: Micros = 200;
/// A missing input repeats the last for this long, which hides a short outage. After that it is
/// the default input, so that a player who is gone stands still.
const REPEAT_FOR: Micros = SECOND / 2;
/// Inputs for ticks that are due later than this are dropped, which bounds what a seat can store.
const MAX_LEAD: Micros = 3 * SECOND;

#[derive(Default)]
struct Player {
    /// Whether ticks wait for this player.
    awaited: bool,
    /// Whether their seat is taken in the log.
    present: bool,
    pending: BTreeMap<u64, Vec<u8>>,
    /// The last input that came in time, and its tick.
    last: Option<(u64, Vec<u8>)>,
    filled: u64,
}

pub(super) struct Log {
    pub schedule: Schedule,
    pub confirmed: u64,
    pub last_tick: Option<u64>,
    /// The rows up to `confirmed` that some peer may still need.
    rows: VecDeque<Row>,
    /// The encoded commands of those rows that have any.
    batches: BTreeMap<u64, Arc<[u8]>>,
    pub commands: CommandQueues,
    players: Vec<Player>,
    grace: Micros,
    /// Match time.
    time: Micros,
}

impl Log {
    pub fn new(schedule: Schedule, players: usize, length: Option<u64>) -> Self {
        Self {
            schedule,
            confirmed: schedule.first_tick,
            last_tick: length.map(|ticks| schedule.first_tick + ticks),
            rows: VecDeque::new(),
            batches: BTreeMap::new(),
            commands: CommandQueues::new(players),
            players: (0..players).map(|_| Player::default()).collect(),
            grace: MAX_GRACE,
            time: 0,
        }
    }

    /// Seats a player from the first tick. A later one is seated by their first input in time.
    pub fn seat_at_start(&mut self, seat: usize) {
        self.players[seat] = Player { awaited: true, present: true, ..Player::default() };
    }

    /// Empties a seat from the next tick on.
    pub fn vacate(&mut self, seat: usize) {
        self.commands.clear(seat);
        if let Some(player) = self.players.get_mut(seat) {
            *player = Player { filled: player.filled, ..Player::default() };
        }
    }

    pub fn filled(&self, seat: usize) -> u64 {
        self.players.get(seat).map_or(0, |player| player.filled)
    }

    /// Keeps those inputs that are new, in time and not too early. A spectator's are ignored.
    pub fn submit(&mut self, seat: usize, first: u64, runs: &[(u8, Vec<u8>)]) {
        let longest = max_input(self.players.len());
        let Some(player) = self.players.get_mut(seat) else { return };
        let open = self.confirmed + 1..self.schedule.tick_at(self.time + MAX_LEAD) + 1;
        let mut start = first;
        for (count, input) in runs {
            let end = start + u64::from(*count);
            if input.len() <= longest {
                player.awaited = true;
                for tick in start.max(open.start)..end.min(open.end) {
                    player.pending.entry(tick).or_insert_with(|| input.clone());
                }
            }
            start = end;
        }
    }

    /// Confirms every tick that is complete or overdue at match time `time`.
    pub fn advance(&mut self, time: Micros) {
        let before = self.time;
        self.time = time.max(before);
        self.grace = MAX_GRACE.min(self.grace + (self.time - before) / GRACE_REFILL);
        while Some(self.confirmed) != self.last_tick {
            let tick = self.confirmed + 1;
            let mut awaited = self.players.iter().filter(|player| player.awaited).peekable();
            let complete = awaited.peek().is_some()
                && awaited.all(|player| player.pending.contains_key(&tick));
            if !complete {
                let due = self.schedule.due(tick);
                if self.time < due {
                    return;
                }
                self.grace = 0.max(self.grace - (self.time - due.max(before)));
                if self.grace > 0 {
                    return;
                }
            }
            let oldest_repeat = tick.saturating_sub(self.schedule.ticks_in(REPEAT_FOR));
            let slots = self.players.iter_mut().map(|player| player.slot(tick, oldest_repeat));
            let slots: Vec<Slot> = slots.collect();
            let commands = self.commands.take(tick, self.time, |seat| slots[seat] != Slot::Empty);
            let has_commands = !commands.is_empty();
            if has_commands {
                self.batches.insert(tick, encode(&Batch { tick: tick as u32, commands }).into());
            }
            self.rows.push_back(Row { slots, has_commands });
            self.confirmed = tick;
        }
    }

    /// The rows after `tick`, as many as fit in `budget` bytes, and the tick of the last.
    pub fn pack_after(&self, tick: u64, budget: usize) -> (Rows, u64) {
        let wanted = (self.confirmed.saturating_sub(tick) as usize).min(self.rows.len());
        Rows::pack(
            self.confirmed + 1 - wanted as u64,
            self.rows.range(self.rows.len() - wanted..),
            budget,
        )
    }

    pub fn batches_after(&self, tick: u64) -> impl Iterator<Item = &Arc<[u8]>> {
        self.batches.range(tick + 1..).map(|(_, batch)| batch)
    }

    /// Must be called for each tick in turn.
    pub fn forget_through(&mut self, tick: u64) {
        self.batches.remove(&tick);
        self.rows.drain(..self.rows.len() - (self.confirmed - tick) as usize);
    }
}

impl Player {
    fn slot(&mut self, tick: u64, oldest_repeat: u64) -> Slot {
        if let Some(input) = self.pending.remove(&tick) {
            self.present = true;
            self.last = Some((tick, input));
        } else if self.present {
            self.filled += 1;
        }
        match &self.last {
            Some((tick, input)) if *tick >= oldest_repeat => Slot::Input(input.clone()),
            _ if self.present => Slot::Idle,
            _ => Slot::Empty,
        }
    }
}
