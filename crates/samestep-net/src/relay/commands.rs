//! Players' commands, from their arrival until a tick takes them.
//!
//! Every peer must have a command before it can simulate that tick. So they enter the log at a
//! bounded rate, for each seat and for all together, and the rest wait in order.

use std::collections::VecDeque;

use crate::protocol::{MAX_COMMAND_BACKLOG, Micros, SECOND, command_cost};

/// Bytes a second, as [`command_cost`] counts them.
const SEAT_RATE: Micros = 8 << 10;
const MATCH_RATE: Micros = 32 << 10;
/// How far ahead of its rate a seat or the match may be.
const BURST: Micros = SECOND / 4;

#[derive(Default)]
struct Queue {
    commands: VecDeque<Vec<u8>>,
    cost: usize,
    paid_until: Micros,
}

pub(super) struct CommandQueues {
    queues: Vec<Queue>,
    paid_until: Micros,
}

impl CommandQueues {
    pub fn new(players: usize) -> Self {
        Self { queues: (0..players).map(|_| Queue::default()).collect(), paid_until: 0 }
    }

    pub fn push(&mut self, seat: usize, command: Vec<u8>) -> Result<(), &'static str> {
        let queue = self.queues.get_mut(seat).ok_or("it sent a command, and only players may")?;
        if queue.cost + command_cost(&command) > MAX_COMMAND_BACKLOG {
            return Err("it sent too many commands at once");
        }
        queue.cost += command_cost(&command);
        queue.commands.push_back(command);
        Ok(())
    }

    pub fn clear(&mut self, seat: usize) {
        if let Some(queue) = self.queues.get_mut(seat) {
            *queue = Queue { paid_until: queue.paid_until, ..Queue::default() };
        }
    }

    /// The commands of `tick`, at match time `time`. The seats take turns to go first.
    pub fn take(
        &mut self,
        tick: u64,
        time: Micros,
        present: impl Fn(usize) -> bool,
    ) -> Vec<(u8, Vec<u8>)> {
        let (mut taken, players) = (Vec::new(), self.queues.len() as u64);
        for seat in
            (tick..tick + players).map(|it| (it % players) as usize).filter(|&it| present(it))
        {
            let queue = &mut self.queues[seat];
            while queue.paid_until.max(self.paid_until) < time + BURST
                && let Some(command) = queue.commands.pop_front()
            {
                let cost = command_cost(&command);
                queue.cost -= cost;
                queue.paid_until = queue.paid_until.max(time) + cost as Micros * SECOND / SEAT_RATE;
                self.paid_until = self.paid_until.max(time) + cost as Micros * SECOND / MATCH_RATE;
                taken.push((seat as u8, command));
            }
        }
        taken
    }
}
