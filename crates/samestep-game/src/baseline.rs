//! Ticks of a game without what their receiver has already.

use samestep::{Checksum, KnownShapes, World};

use crate::codec::{Put, Reader};
use crate::error::Result;
use crate::{Checkpoint, Game, Level, Save, Simulation};

/// A tick that two machines both have, such as a match's start. Later ticks travel between them without
/// its level, hulls, meshes and height fields, and are packed and loaded in a time that those do not affect.
#[doc(hidden)]
pub struct Baseline {
    game: String,
    game_version: u32,
    level: Level,
    shapes: KnownShapes,
    start: Vec<u8>,
}

impl Baseline {
    /// Of a simulation's present tick.
    pub fn new(simulation: &Simulation<impl Game>) -> Result<Self> {
        let shapes = simulation.world().known_shapes();
        Ok(Self {
            game: simulation.name().into(),
            game_version: simulation.version(),
            level: simulation.level().clone(),
            start: pack(simulation.save_without(&shapes, None)?),
            shapes,
        })
    }

    /// The tick that it was made from, packed.
    pub fn start(&self) -> &[u8] {
        &self.start
    }

    /// A past tick of a simulation that began at this baseline.
    pub fn pack(&self, simulation: &Simulation<impl Game>, at: &Checkpoint) -> Result<Vec<u8>> {
        simulation.save_without(&self.shapes, Some(at)).map(pack)
    }

    /// [Reloads](Simulation::reload) a simulation with a packed tick.
    pub fn load(
        &self,
        simulation: &mut Simulation<impl Game>,
        packed: &[u8],
        expected: Option<Checksum>,
    ) -> Result<()> {
        let (world, save) = self.read(packed)?;
        simulation.replace(world, &save, expected)
    }

    /// A packed tick as a whole save. Only the world in it has a hash, so compare its checksum too.
    pub fn unpack(&self, packed: &[u8]) -> Result<Save> {
        self.read(packed).map(|(world, save)| Save { world: world.save(), ..save })
    }

    fn read(&self, packed: &[u8]) -> Result<(World, Save)> {
        let mut reader = Reader(packed);
        let (tick, state, world) = (reader.u64()?, reader.bytes()?, reader.bytes()?);
        reader.end()?;
        let mut save = Save::from_parts(&self.game, self.game_version, world.to_vec(), state)?;
        save.level = self.level.clone();
        save.wait_until(tick)?;
        Ok((World::load_with(&self.shapes, world)?, save))
    }
}

fn pack(save: Save) -> Vec<u8> {
    let mut bytes = save.tick.to_le_bytes().to_vec();
    bytes.put_bytes(&save.state);
    bytes.put_bytes(&save.world);
    bytes
}
