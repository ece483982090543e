//! What a peer knows about each tick's inputs: the confirmed log, and guesses beyond it.

use std::collections::BTreeMap;

use samestep_game::Command;

use super::inputs::OwnInputs;
use crate::protocol::{Batch, Row, Rows, Slot, Welcome};

/// All that a tick is simulated from.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Turn {
    pub slots: Vec<Slot>,
    pub commands: Vec<Command>,
}

pub(super) struct InputQueue {
    seat: usize,
    /// The log is complete up to this tick, with its commands.
    pub received: u64,
    /// Rows that are not yet simulated for good. There may be gaps after `received`.
    rows: BTreeMap<u64, Row>,
    /// Their commands, which may come before or after them.
    commands: BTreeMap<u64, Vec<Command>>,
    /// The slots of tick `received`.
    latest: Vec<Slot>,
    pub own: OwnInputs,
}

impl InputQueue {
    pub fn new(welcome: &Welcome) -> Self {
        Self {
            seat: welcome.seat.into(),
            received: welcome.tick.into(),
            rows: BTreeMap::new(),
            commands: BTreeMap::new(),
            latest: vec![Slot::Idle; welcome.players.into()],
            own: OwnInputs::new(welcome.players.into()),
        }
    }

    /// Keeps the new rows up to tick `limit`.
    pub fn receive(&mut self, rows: Rows, limit: u64) {
        rows.unpack(self.latest.len(), |tick, row| {
            if tick > self.received && tick <= limit {
                self.rows.entry(tick).or_insert_with(|| row.clone());
            }
        });
        self.complete();
    }

    pub fn receive_commands(&mut self, batch: Batch) {
        if u64::from(batch.tick) > self.received {
            let seated =
                batch.commands.into_iter().filter(|it| usize::from(it.0) < self.latest.len());
            let commands = seated.map(|(seat, bytes)| Command::from_bytes(seat.into(), bytes));
            self.commands.insert(batch.tick.into(), commands.collect());
            self.complete();
        }
    }

    /// Ticks whose commands are held.
    pub fn batches(&self) -> usize {
        self.commands.len()
    }

    fn complete(&mut self) {
        while let Some(row) = self.rows.get(&(self.received + 1))
            && (!row.has_commands || self.commands.contains_key(&(self.received + 1)))
        {
            self.latest.clone_from(&row.slots);
            self.received += 1;
        }
        self.own.forget_through(self.received);
    }

    /// The confirmed turn, or else the guess that everyone else goes on as before.
    pub fn turn(&self, tick: u64) -> Turn {
        let slots = self.rows.get(&tick).map(|row| row.slots.clone()).unwrap_or_else(|| {
            let mut slots = self.latest.clone();
            if let (Some(slot), Some(input)) = (slots.get_mut(self.seat), self.own.get(tick)) {
                *slot = Slot::Input(input.to_vec());
            }
            slots
        });
        Turn { slots, commands: self.commands.get(&tick).cloned().unwrap_or_default() }
    }

    pub fn forget(&mut self, tick: u64) {
        self.rows.remove(&tick);
        self.commands.remove(&tick);
    }

    /// Takes back a confirmed turn that is to be simulated again.
    pub fn put_back(&mut self, tick: u64, Turn { slots, commands }: Turn) {
        let has_commands = !commands.is_empty();
        self.rows.insert(tick, Row { slots, has_commands });
        self.commands.extend(has_commands.then_some((tick, commands)));
    }
}
