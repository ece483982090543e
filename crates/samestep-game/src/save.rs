//! One tick of a game, as portable data.

use std::fmt;
use std::sync::Arc;

use samestep::{Checksum, SIMULATION_VERSION, SaveInfo, World};
use xxhash_rust::xxh3::xxh3_128;

use crate::codec::{Put, Reader};
use crate::error::{Error, Result};
use crate::simulation::checksum;
use crate::{Difference, Game, Level, diff};

const MAGIC: &[u8; 8] = b"SAMEGAME";
/// The second adds the level and the still ticks. A save with neither is written in the first.
const FORMATS: [u32; 2] = [1, 2];

/// The world and the game's state at one tick. It can be read and compared without the game.
#[derive(Clone, PartialEq)]
pub struct Save {
    pub(crate) game: String,
    pub(crate) game_version: u32,
    pub(crate) simulation_version: u32,
    pub(crate) tick: u64,
    pub(crate) world: Vec<u8>,
    pub(crate) state: Arc<[u8]>,
    pub(crate) level: Level,
    /// By how much `tick` is ahead of the world's.
    pub(crate) still_ticks: u64,
}

impl Save {
    /// Saves a world and a state that are not in a [`Simulation`](crate::Simulation).
    pub fn new<G: Game>(world: &World, game: &G) -> Result<Self> {
        Ok(Self::of(game, world.tick(), world.save(), game.write_state()?.into()))
    }

    pub(crate) fn of(game: &impl Game, tick: u64, world: Vec<u8>, state: Arc<[u8]>) -> Self {
        let (game, version) = game.name_and_version();
        Self::plain(game, [version, SIMULATION_VERSION], tick, world, state)
    }

    pub(crate) fn from_parts(
        game: &str,
        version: u32,
        world: Vec<u8>,
        state: &[u8],
    ) -> Result<Self> {
        let SaveInfo { simulation_version, tick, .. } = SaveInfo::read(&world)?;
        Ok(Self::plain(game, [version, simulation_version], tick, world, state.into()))
    }

    /// With no level and no still ticks.
    fn plain(game: &str, versions: [u32; 2], tick: u64, world: Vec<u8>, state: Arc<[u8]>) -> Self {
        let ([game_version, simulation_version], game) = (versions, game.into());
        let (level, still_ticks) = (Level::default(), 0);
        Self { game, game_version, simulation_version, tick, world, state, level, still_ticks }
    }

    /// Moves a save on from its world's tick, by still ticks.
    pub(crate) fn wait_until(&mut self, tick: u64) -> Result<()> {
        let ahead = || Error::damaged(format!("it holds tick {}", self.tick));
        self.still_ticks = tick.checked_sub(self.tick).ok_or_else(ahead)?;
        self.tick = tick;
        Ok(())
    }

    /// The save as uncompressed bytes, with a hash against damage.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = MAGIC.to_vec();
        let extended = self.still_ticks != 0 || !self.level.bytes().is_empty();
        bytes.put_u32(FORMATS[usize::from(extended)]);
        bytes.put_bytes(self.game.as_bytes());
        bytes.put_u32(self.game_version);
        bytes.put_bytes(&self.state);
        bytes.put_bytes(&self.world);
        if extended {
            bytes.extend(self.still_ticks.to_le_bytes());
            bytes.put_bytes(self.level.bytes());
        }
        bytes.extend(xxh3_128(&bytes).to_le_bytes());
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote. The values in it are checked when it is loaded.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        if !bytes.starts_with(MAGIC) {
            return Err(Error::damaged("this is not a save of a Samestep game"));
        }
        Self::read(bytes).map_err(|error| error.within("cannot read the game's save"))
    }

    fn read(bytes: &[u8]) -> Result<Self> {
        let content = match bytes.split_last_chunk() {
            Some((content, hash)) if xxh3_128(content).to_le_bytes() == *hash => content,
            _ => return Err(Error::damaged("it was changed or cut short")),
        };
        let mut reader = Reader(content);
        reader.take(MAGIC.len())?;
        let format = reader.u32()?;
        if !FORMATS.contains(&format) {
            return Err(Error::damaged(format!("its format is {format}; use a later release")));
        }
        let (game, version) = (reader.text()?, reader.u32()?);
        let (state, world) = (reader.bytes()?, reader.bytes()?);
        let mut save = Self::from_parts(game, version, world.to_vec(), state)?;
        if format == FORMATS[1] {
            let tick = save.tick.checked_add(reader.u64()?);
            save.wait_until(tick.ok_or_else(|| Error::damaged("it has too many still ticks"))?)?;
            save.level = Level::from_bytes(reader.bytes()?.into());
        }
        reader.end().map(|()| save)
    }

    /// The tick that was saved.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The [`Game::NAME`] that it was saved with.
    pub fn game(&self) -> &str {
        &self.game
    }

    /// The [`Game::VERSION`] that it was saved with.
    pub fn game_version(&self) -> u32 {
        self.game_version
    }

    /// The [`SIMULATION_VERSION`] that it was saved with.
    pub fn simulation_version(&self) -> u32 {
        self.simulation_version
    }

    /// Loads the physics alone.
    pub fn world(&self) -> Result<World> {
        Ok(World::load(&self.world)?)
    }

    /// The checksum that a simulation has once it has loaded this save.
    pub fn checksum(&self) -> Result<Checksum> {
        Ok(self.checksum_with(&mut self.world()?))
    }

    pub(crate) fn checksum_with(&self, world: &mut World) -> Checksum {
        checksum(world, &self.state, &self.level, self.still_ticks)
    }

    /// Everything that differs between two saves: bodies in id order, then joints, settings,
    /// contacts and the game's state. It is empty only if the two will behave the same.
    pub fn diff(&self, other: &Self) -> Result<Vec<Difference>> {
        diff::saves(self, other)
    }
}

impl fmt::Debug for Save {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Save")
            .field("game", &self.game)
            .field("tick", &self.tick)
            .finish_non_exhaustive()
    }
}
