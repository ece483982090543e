//! A match whose players are all on this machine, with or without a sync test.

use std::fs::File;
use std::ops::Range;

use samestep::{BodyId, Checksum, Clock, ExactPose, World};
use samestep_game::{Command, Error, Recorder, SyncTest};
use samestep_net::{MatchOptions, Status};

use super::{Frame, News, Progress, Session, pose_within_tick};
use crate::game::rules::{Game, Simulation};
use crate::game::{Result, ensure, report, text};

/// Ticks that the sync test rolls back.
const DEPTH: u64 = 8;
/// Bytes, as on the network.
const MAX_COMMAND: usize = 4096;

enum Runner {
    Plain(Box<Simulation>),
    Tested(Box<SyncTest<Game>>),
}

pub struct Local {
    runner: Runner,
    clock: Clock,
    players: usize,
    last_tick: u64,
    commands: Vec<Command>,
    recorder: Option<Recorder<File>>,
    next_event: u64,
}

impl Local {
    pub fn new(start: Simulation, options: &MatchOptions, sync_test: bool) -> Result<Self> {
        Ok(Self {
            clock: Clock::new(start.world().settings().tick_rate).map_err(text)?,
            runner: match sync_test {
                true => Runner::Tested(Box::new(SyncTest::new(start).depth(DEPTH as usize))),
                false => Runner::Plain(Box::new(start)),
            },
            players: options.players,
            last_tick: options.ticks.unwrap_or(u64::MAX),
            commands: Vec::new(),
            recorder: None,
            next_event: 0,
        })
    }

    fn tick(&mut self, inputs: &[Option<Vec<u8>>], news: &mut News) -> Result<()> {
        let commands = std::mem::take(&mut self.commands);
        self.runner.advance(inputs, &commands).map_err(|error| match error {
            Error::Desync { tick, differences, .. } => {
                let report = report::failed_sync_test(tick, &differences);
                news.desyncs.push(report.clone());
                report.at("message").to_string()
            }
            error => error.to_string(),
        })?;
        news.add_certain(self.runner.simulation(), &mut self.next_event);
        if let Some(recorder) = &mut self.recorder {
            let checksum = self.runner.checksum();
            let save = || Ok(self.runner.simulation().save());
            recorder.record_with(inputs, &commands, checksum, save).map_err(text)?;
        }
        Ok(())
    }

    fn finish_recording(&mut self) -> Result<()> {
        self.recorder.take().map(Recorder::finish).transpose().map(drop).map_err(text)
    }
}

impl Session for Local {
    fn world_mut(&mut self) -> &mut World {
        match &mut self.runner {
            Runner::Plain(simulation) => simulation.world_mut(),
            Runner::Tested(test) => test.world_mut(),
        }
    }

    fn own_seats(&self) -> Range<usize> {
        0..self.players
    }

    fn update(&mut self, frame: Frame, news: &mut News) -> Result<Status> {
        let inputs: Vec<_> = frame.inputs.into_iter().map(Some).collect();
        let left = self.last_tick - self.runner.simulation().tick();
        let due = u64::from(self.clock.advance(frame.elapsed).ticks).min(left);
        (0..due).try_for_each(|_| self.tick(&inputs, news))?;
        Ok(if due == left { Status::Finished } else { Status::Playing })
    }

    fn progress(&mut self) -> Progress {
        let tick = self.runner.simulation().tick();
        let depth = if matches!(self.runner, Runner::Tested(_)) { DEPTH } else { 0 };
        let certain = Progress::certain(tick, self.runner.checksum());
        Progress { final_tick: tick.saturating_sub(depth), ..certain }
    }

    fn pose(&self, body: BodyId) -> Option<ExactPose> {
        pose_within_tick(self.runner.simulation(), body, self.clock.alpha())
    }

    fn send_command(&mut self, command: Vec<u8>) -> Result<()> {
        let length = command.len();
        ensure!(
            length <= MAX_COMMAND,
            "the command takes {length} bytes; it may take {MAX_COMMAND}"
        );
        self.commands.push(Command::from_bytes(0, command));
        Ok(())
    }

    fn record(&mut self, file: File) -> Result<()> {
        self.finish_recording()?;
        let (save, checksum) = (self.runner.simulation().save(), self.runner.checksum());
        self.recorder = Some(Recorder::new(file, &save, checksum, self.players).map_err(text)?);
        Ok(())
    }

    fn leave(&mut self, _: &mut News) -> Result<()> {
        self.finish_recording()
    }
}

impl Runner {
    fn simulation(&self) -> &Simulation {
        match self {
            Self::Plain(simulation) => simulation,
            Self::Tested(test) => test.simulation(),
        }
    }

    fn checksum(&mut self) -> Checksum {
        match self {
            Self::Plain(simulation) => simulation.checksum(),
            Self::Tested(test) => test.checksum(),
        }
    }

    fn advance(
        &mut self,
        inputs: &[Option<Vec<u8>>],
        commands: &[Command],
    ) -> std::result::Result<(), Error> {
        match self {
            Self::Plain(simulation) => simulation.advance_with(inputs, commands),
            Self::Tested(test) => test.advance_with(inputs, commands),
        }
    }
}
