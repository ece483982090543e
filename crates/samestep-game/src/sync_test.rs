//! Finds rules that do not give the same result twice.

use std::collections::VecDeque;

use samestep::{Checksum, World};

use crate::error::{Error, Result};
use crate::{Checkpoint, Command, Difference, Game, Save, Simulation};

/// Ticks. A typical rollback window, so that the test asks of the game what a match will.
const DEFAULT_DEPTH: usize = 8;

/// Runs a game as the worst network would: after every tick it rolls back, simulates the same
/// inputs again, and reports the first difference. See the [crate's example](crate).
pub struct SyncTest<G: Game> {
    simulation: Simulation<G>,
    depth: usize,
    recent: VecDeque<FirstRun<G>>,
}

/// A tick as it came out the first time.
struct FirstRun<G: Game> {
    before: Checkpoint,
    inputs: Vec<Option<G::Input>>,
    commands: Vec<Command>,
    checksum: Checksum,
    events: Vec<G::Event>,
    after: Save,
}

impl<G: Game> SyncTest<G> {
    /// Tests a simulation from its present tick, rolling back 8 ticks each time.
    ///
    /// It switches [reuse](samestep::World::set_reuse) off, which would copy what it is meant to repeat.
    pub fn new(mut simulation: Simulation<G>) -> Self {
        simulation.world_mut().set_reuse(false);
        Self { simulation, depth: DEFAULT_DEPTH, recent: VecDeque::new() }
    }

    /// Sets how many ticks each rollback covers, at least one.
    #[must_use]
    pub fn depth(self, ticks: usize) -> Self {
        Self { depth: ticks.max(1), ..self }
    }

    /// The game under test.
    pub fn simulation(&self) -> &Simulation<G> {
        &self.simulation
    }

    /// As [`Simulation::world_mut`].
    pub fn world_mut(&mut self) -> &mut World {
        self.simulation.world_mut()
    }

    /// As [`Simulation::checksum`].
    pub fn checksum(&mut self) -> Checksum {
        self.simulation.checksum()
    }

    /// Runs one tick, then repeats the last few. Fails with [`Error::Desync`] if one differs.
    pub fn advance(&mut self, inputs: &[Option<G::Input>]) -> Result<()> {
        self.advance_with(inputs, &[])
    }

    /// As [`advance`](Self::advance), with the tick's commands.
    pub fn advance_with(
        &mut self,
        inputs: &[Option<G::Input>],
        commands: &[Command],
    ) -> Result<()> {
        let before = self.simulation.checkpoint();
        self.simulation.advance_with(inputs, commands)?;
        self.recent.push_back(FirstRun {
            before,
            inputs: inputs.to_vec(),
            commands: commands.to_vec(),
            checksum: self.simulation.checksum(),
            events: self.simulation.events().to_vec(),
            after: self.simulation.save(),
        });
        self.recent.drain(..self.recent.len().saturating_sub(self.depth));
        self.repeat().inspect_err(|_| self.recent.clear())
    }

    fn repeat(&mut self) -> Result<()> {
        let simulation = &mut self.simulation;
        simulation.restore(&self.recent[0].before)?;
        simulation.forget_before(&self.recent[0].before)?;
        for first in &mut self.recent {
            first.before = simulation.checkpoint();
            simulation.advance_with(&first.inputs, &first.commands)?;
            let differences = if simulation.checksum() != first.checksum {
                first.after.diff(&simulation.save())?
            } else if simulation.events() != first.events {
                vec![event_difference(&first.events, simulation.events())]
            } else {
                continue;
            };
            return Err(Error::Desync { tick: simulation.tick(), differences });
        }
        Ok(())
    }
}

/// Events can only be compared, so this gives the place and not the content.
fn event_difference<E: PartialEq>(first: &[E], second: &[E]) -> Difference {
    let index = first.iter().zip(second).take_while(|(a, b)| a == b).count();
    let values = [(first, "\"an event\""), (second, "\"another event\"")]
        .map(|(events, text)| if index < events.len() { text } else { "null" }.to_owned());
    Difference { body: None, field: format!("events[{index}]"), values }
}
