//! A stage as the match layer sees it.

use std::rc::Rc;

use samestep::World;
use samestep_game::{Command, Dynamic, Error, Level, Rules};
use samestep_net::Setup;

use super::stage::Stage;
use super::{Result, text};

pub type Game = Dynamic<SceneRules>;
pub type Simulation = samestep_game::Simulation<Game>;

pub struct SceneRules {
    stage: Rc<Stage>,
    /// They wait for `advance`, so that a tick lends the world once.
    commands: Vec<Command>,
}

/// The scene as it was made, for a peer to show while it waits.
pub fn blank(stage: &Rc<Stage>) -> Result<Simulation> {
    simulation(stage, stage.reset()?, Level::default())
}

/// The start of a match. Its setup is its level, which a replay keeps.
pub fn start(stage: &Rc<Stage>, setup: &Setup) -> Result<Simulation> {
    simulation(stage, stage.start(setup)?, Level::new(setup).map_err(text)?)
}

fn simulation(stage: &Rc<Stage>, world: World, level: Level) -> Result<Simulation> {
    let rules = SceneRules { stage: stage.clone(), commands: Vec::new() };
    Simulation::with_level(world, Dynamic(Box::new(rules)), level).map_err(text)
}

impl Rules for SceneRules {
    fn name(&self) -> &str {
        &self.stage.name
    }

    fn version(&self) -> u32 {
        self.stage.version
    }

    fn snapshot(&self) -> std::result::Result<Vec<u8>, Error> {
        Ok(self.stage.snapshot())
    }

    fn restore(&mut self, snapshot: &[u8]) -> std::result::Result<(), Error> {
        self.stage.restore(snapshot).map_err(Error::Damaged)
    }

    fn begin_tick(&mut self, tick: u64) {
        self.stage.tick.set(tick + 1);
        self.commands.clear();
    }

    fn apply_command(
        &mut self,
        _: &mut World,
        command: &Command,
        _: &mut Vec<Vec<u8>>,
    ) -> std::result::Result<(), Error> {
        self.commands.push(command.clone());
        Ok(())
    }

    fn advance(
        &mut self,
        world: &mut World,
        inputs: &[Option<Vec<u8>>],
        events: &mut Vec<Vec<u8>>,
    ) -> std::result::Result<(), Error> {
        let blame = |cause| Error::Invalid(format!("tick {}: {cause}", self.stage.tick.get()));
        events.extend(self.stage.advance(world, &self.commands, inputs).map_err(blame)?);
        Ok(())
    }
}
