//! Writes a replay as the game runs.

use std::io::Write;

use samestep::{Checksum, SaveInfo};
use serde::Serialize;

use super::chunk::{ChunkWriter, Kind};
use super::keyframe::GeometryIndex;
use super::{Commands, Header, Keyframe, Ticks};
use crate::codec::to_cbor;
use crate::error::{Error, Result};
use crate::{Command, Game, Level, Save, Simulation};

/// Ticks between keyframes, which bounds the work of a seek.
const KEYFRAME_INTERVAL: u64 = 600;

/// Appends a replay to a file, or to any other writer.
///
/// It writes and flushes every half second of game time, so the file can be read while it grows,
/// and a recorder that is killed or dropped loses no more than that. After a write has failed, the
/// file is a replay that was cut short, and nothing more is written to it.
///
/// ```
/// # use samestep::{Settings, World};
/// # use samestep_game::{Error, Game, Playback, Recorder, Replay, Simulation};
/// # #[derive(serde::Serialize, serde::Deserialize)]
/// # struct Clicker { clicks: u32 }
/// # impl Game for Clicker {
/// #     const NAME: &'static str = "clicker";
/// #     const VERSION: u32 = 1;
/// #     type Input = bool;
/// #     type Event = ();
/// #     fn advance(&mut self, world: &mut World, inputs: &[Option<bool>], _: &mut Vec<()>) -> Result<(), Error> {
/// #         self.clicks += u32::from(inputs.contains(&Some(true)));
/// #         world.step();
/// #         Ok(())
/// #     }
/// # }
/// let mut simulation = Simulation::new(World::new(Settings::default())?, Clicker { clicks: 0 })?;
/// let mut recorder = Recorder::new(Vec::new(), &simulation.save(), simulation.checksum(), 1)?;
/// for tick in 0..30 {
///     let inputs = [Some(tick % 10 == 0)];
///     simulation.advance(&inputs)?;
///     recorder.record_tick(&mut simulation, &inputs)?;
/// }
/// let file = recorder.finish()?;
///
/// let mut playback = Playback::new::<Clicker>(Replay::from_bytes(&file)?)?;
/// assert_eq!(playback.verify()?.diverged_at, None);
/// playback.seek(15)?;
/// assert_eq!(playback.simulation::<Clicker>().unwrap().game().clicks, 2);
/// # Ok::<(), Error>(())
/// ```
pub struct Recorder<W: Write> {
    chunks: ChunkWriter<W>,
    header: Header,
    geometry: GeometryIndex,
    level: Level,
    waiting: Ticks,
    commands: Commands,
    tick: u64,
    last_keyframe: u64,
}

impl<W: Write> Recorder<W> {
    /// Starts a replay at any tick, from its save and its checksum.
    pub fn new(writer: W, start: &Save, checksum: Checksum, players: usize) -> Result<Self> {
        Self::with_note(writer, start, checksum, players, &())
    }

    /// As [`new`](Self::new), with data of yours that is not state, such as the players' names.
    /// [`Replay::note`](super::Replay::note) gives it back.
    pub fn with_note(
        writer: W,
        start: &Save,
        checksum: Checksum,
        players: usize,
        note: &impl Serialize,
    ) -> Result<Self> {
        let header = Header {
            simulation_version: start.simulation_version,
            game: start.game.clone(),
            game_version: start.game_version,
            players: players.try_into().unwrap_or(u32::MAX),
            chunk_ticks: (SaveInfo::read(&start.world)?.tick_rate / 2).max(1),
            first_tick: start.tick,
            first_checksum: checksum,
            note: to_cbor(note, "the note")?,
        };
        let mut recorder = Self {
            chunks: ChunkWriter::new(writer),
            header: header.checked()?,
            geometry: GeometryIndex::new(),
            level: start.level.clone(),
            waiting: Ticks::default(),
            commands: Commands::default(),
            tick: start.tick,
            last_keyframe: start.tick,
        };
        recorder.chunks.write(Kind::Header, &recorder.header.to_bytes())?;
        recorder.chunks.write_unless_empty(Kind::Level, start.level.bytes())?;
        recorder.write_keyframe(start)?;
        Ok(recorder)
    }

    /// Records the tick that `simulation` has just produced from `inputs`, with its commands.
    pub fn record_tick<G: Game>(
        &mut self,
        simulation: &mut Simulation<G>,
        inputs: &[Option<G::Input>],
    ) -> Result<()> {
        expect_tick("the simulation", simulation.tick(), self.tick + 1)?;
        let checksum = simulation.checksum();
        self.record_with(inputs, &simulation.commands, checksum, || Ok(simulation.save()))
    }

    /// Records the next tick, for a simulation that may since have run ahead. `checksum` and `save`
    /// are those of the tick that `inputs` produced; `save` is called only when a keyframe is due.
    pub fn record<I: Serialize>(
        &mut self,
        inputs: &[Option<I>],
        checksum: Checksum,
        save: impl FnOnce() -> Result<Save>,
    ) -> Result<()> {
        self.record_with(inputs, &[], checksum, save)
    }

    /// As [`record`](Self::record), with the tick's commands.
    pub fn record_with<I: Serialize>(
        &mut self,
        inputs: &[Option<I>],
        commands: &[Command],
        checksum: Checksum,
        save: impl FnOnce() -> Result<Save>,
    ) -> Result<()> {
        let (given, players) = (inputs.len(), self.header.players);
        if let Some(Command { player, .. }) = commands.iter().find(|it| it.player >= given) {
            return Err(Error::Invalid(format!(
                "a command is from player {player}, who has no seat"
            )));
        }
        if given != players as usize {
            return Err(Error::Invalid(format!(
                "the tick has {given} inputs; it must have one for each of {players} seats"
            )));
        }
        let encode =
            |seat: &Option<I>| seat.as_ref().map_or(Ok(vec![]), |i| to_cbor(i, "an input"));
        let inputs = inputs.iter().map(encode).collect::<Result<Vec<_>>>()?;
        let tick = self.tick + 1;
        let keyframe = (tick - self.last_keyframe >= KEYFRAME_INTERVAL).then(save).transpose()?;
        if let Some(save) = &keyframe {
            self.expect_save(save, tick)?;
        }

        for command in commands {
            self.commands.push(tick, command.clone(), self.tick, players)?;
        }
        self.waiting.push(&inputs, checksum);
        self.tick = tick;
        match keyframe {
            Some(save) => self.write_keyframe(&save),
            None if self.waiting.len() >= self.header.chunk_ticks as usize => self.flush(),
            None => Ok(()),
        }
    }

    /// Stores the whole state of the last recorded tick, unless it is stored already.
    pub fn keyframe(&mut self, save: &Save) -> Result<()> {
        self.expect_save(save, self.tick)?;
        if self.last_keyframe == self.tick { Ok(()) } else { self.write_keyframe(save) }
    }

    /// Writes the ticks that are waiting. Call it when the game pauses or runs slowly.
    pub fn flush(&mut self) -> Result<()> {
        if self.waiting.len() > 0 {
            let commands = std::mem::take(&mut self.commands).to_bytes(0, self.tick);
            self.chunks.write_unless_empty(Kind::Commands, &commands)?;
            self.chunks.write(Kind::Ticks, &self.waiting.to_bytes(0..self.waiting.len()))?;
            self.waiting = Ticks::default();
        }
        Ok(())
    }

    /// Marks the replay as complete, and gives the writer back.
    pub fn finish(mut self) -> Result<W> {
        self.flush()?;
        self.chunks.write(Kind::End, &[])?;
        Ok(self.chunks.sink)
    }

    fn expect_save(&self, save: &Save, tick: u64) -> Result<()> {
        let (found, recorded) = (&save.game, &self.header.game);
        if found != recorded {
            return Err(Error::Invalid(format!("the save is of {found:?}, not {recorded:?}")));
        }
        if save.level != self.level {
            return Err(Error::Invalid("the save has another level than the replay".into()));
        }
        expect_tick("the save", save.tick, tick)
    }

    fn write_keyframe(&mut self, save: &Save) -> Result<()> {
        self.flush()?;
        let (keyframe, new_geometry) = Keyframe::cut(save, &mut self.geometry)?;
        for piece in new_geometry {
            self.chunks.write(Kind::Geometry, piece)?;
        }
        self.last_keyframe = self.tick;
        self.chunks.write(Kind::Keyframe, &keyframe.to_bytes())
    }
}

fn expect_tick(what: &str, found: u64, expected: u64) -> Result<()> {
    if found == expected {
        return Ok(());
    }
    Err(Error::Invalid(format!(
        "{what} is at tick {found} and the recorder needs tick {expected}; record each tick once"
    )))
}
