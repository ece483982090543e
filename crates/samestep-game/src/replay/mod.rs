//! Replays: a start state, then inputs, checksums and keyframes. docs/formats.md has the layout.

mod binary;
mod chunk;
mod commands;
mod compare;
mod header;
#[cfg(feature = "json")]
mod json;
mod keyframe;
mod playback;
mod recorder;
mod ticks;

use std::collections::BTreeSet;
use std::fmt;

use samestep::{Checksum, SIMULATION_VERSION};
use serde::de::DeserializeOwned;

use self::commands::Commands;
pub use self::compare::Mismatch;
use self::header::Header;
use self::keyframe::Keyframe;
pub use self::playback::{Playback, Verdict};
pub use self::recorder::Recorder;
use self::ticks::Ticks;
use crate::codec::from_cbor;
use crate::error::{Error, Result};
use crate::{Command, Level, Save};

/// A replay in memory. It can be read, converted and compared without its game; to run it, see
/// [`Playback`].
#[derive(Clone, PartialEq)]
pub struct Replay {
    header: Header,
    /// The ticks after the first.
    ticks: Ticks,
    commands: Commands,
    level: Level,
    geometry: Vec<Vec<u8>>,
    /// In order, beginning with the first tick.
    keyframes: Vec<Keyframe>,
    /// The ticks after which the recorder ended a chunk that was not yet full. Keeping them lets
    /// a conversion give the same file back.
    flushes: BTreeSet<u64>,
    complete: bool,
}

impl Replay {
    /// The [`Game::NAME`](crate::Game::NAME) that it was recorded with.
    pub fn game(&self) -> &str {
        &self.header.game
    }

    /// The [`Game::VERSION`](crate::Game::VERSION) that it was recorded with.
    pub fn game_version(&self) -> u32 {
        self.header.game_version
    }

    /// The [`SIMULATION_VERSION`] that it was recorded with.
    pub fn simulation_version(&self) -> u32 {
        self.header.simulation_version
    }

    /// Fails with [`Error::OtherVersion`], which says why, unless the replay was recorded with this
    /// build's simulation version and with the given version of its game.
    pub fn require_versions(&self, game_version: u32) -> Result<()> {
        let versions = [
            ("simulation", self.simulation_version(), SIMULATION_VERSION),
            ("game", self.game_version(), game_version),
        ];
        match versions.into_iter().find(|(_, recorded, current)| recorded != current) {
            Some((what, recorded, current)) => Err(Error::OtherVersion { what, recorded, current }),
            None => Ok(()),
        }
    }

    /// The number of seats.
    pub fn players(&self) -> usize {
        self.header.players as usize
    }

    /// What was given to [`Recorder::with_note`], or else `()`.
    pub fn note<T: DeserializeOwned>(&self) -> Result<T> {
        from_cbor(&self.header.note, "the replay's note")
    }

    /// The tick of the start state.
    pub fn first_tick(&self) -> u64 {
        self.header.first_tick
    }

    /// The last tick that it holds.
    pub fn last_tick(&self) -> u64 {
        self.first_tick() + self.ticks.len() as u64
    }

    /// False if the file was cut short, or its recorder has not finished.
    pub fn is_complete(&self) -> bool {
        self.complete
    }

    /// The checksum that was recorded for a tick.
    pub fn checksum(&self, tick: u64) -> Option<Checksum> {
        match self.index(tick) {
            Some(index) => Some(self.ticks.checksums[index]),
            None => (tick == self.first_tick()).then_some(self.header.first_checksum),
        }
    }

    /// The inputs that produced `tick` from the tick before.
    pub fn inputs<I: DeserializeOwned>(&self, tick: u64) -> Result<Vec<Option<I>>> {
        let index = self.index(tick).ok_or_else(|| self.lacks("inputs for tick", tick))?;
        let decode = |(player, bytes): (usize, &[u8])| {
            let input = (!bytes.is_empty()).then(|| from_cbor(bytes, "the input")).transpose();
            input.map_err(|error| error.within(format_args!("tick {tick}, player {player}")))
        };
        self.ticks.inputs(index).enumerate().map(decode).collect()
    }

    /// The commands that were applied with those inputs.
    pub fn commands(&self, tick: u64) -> &[Command] {
        self.commands.at(tick)
    }

    /// The data that never changed.
    pub fn level(&self) -> &Level {
        &self.level
    }

    /// The ticks whose whole state is stored, in order.
    pub fn keyframes(&self) -> impl Iterator<Item = u64> {
        self.keyframes.iter().map(|keyframe| keyframe.tick)
    }

    /// The state at one of the [`keyframes`](Self::keyframes).
    pub fn keyframe(&self, tick: u64) -> Result<Save> {
        let keyframe = self.keyframe_before(tick);
        if keyframe.tick != tick {
            return Err(self.lacks("keyframe at tick", tick));
        }
        let save = keyframe.to_save(self.game(), self.game_version(), &self.level, &self.geometry);
        save.map_err(|error| error.within(format_args!("the keyframe of tick {tick}")))
    }

    /// The last keyframe that is not after `tick`, or else the first.
    fn keyframe_before(&self, tick: u64) -> &Keyframe {
        let count = self.keyframes.partition_point(|keyframe| keyframe.tick <= tick);
        &self.keyframes[count.saturating_sub(1)]
    }

    fn has_keyframe(&self, tick: u64) -> bool {
        self.keyframe_before(tick).tick == tick
    }

    fn index(&self, tick: u64) -> Option<usize> {
        let index = usize::try_from(tick.checked_sub(self.first_tick() + 1)?).ok()?;
        (index < self.ticks.len()).then_some(index)
    }

    fn lacks(&self, what: &str, tick: u64) -> Error {
        let (first, last) = (self.first_tick(), self.last_tick());
        Error::Invalid(format!("the replay has no {what} {tick}; it runs from {first} to {last}"))
    }

    fn starting(header: Header) -> Self {
        Self {
            header,
            ticks: Ticks::default(),
            commands: Commands::default(),
            level: Level::default(),
            geometry: Vec::new(),
            keyframes: Vec::new(),
            flushes: BTreeSet::new(),
            complete: false,
        }
    }

    fn add_keyframe(&mut self, keyframe: Keyframe) -> Result<()> {
        let allowed = match self.keyframes.last() {
            Some(previous) => previous.tick + 1..=self.last_tick(),
            None => self.first_tick()..=self.first_tick(),
        };
        if !allowed.contains(&keyframe.tick) {
            let tick = keyframe.tick;
            return Err(Error::damaged(format!("the keyframe of tick {tick} is out of place")));
        }
        keyframe.check(self.geometry.len())?;
        self.flushes.remove(&keyframe.tick);
        self.keyframes.push(keyframe);
        Ok(())
    }
}

impl fmt::Debug for Replay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Replay")
            .field("game", &self.game())
            .field("ticks", &(self.first_tick()..=self.last_tick()))
            .field("complete", &self.complete)
            .finish_non_exhaustive()
    }
}
