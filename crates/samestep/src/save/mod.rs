//! A world as portable bytes. docs/formats.md has the layout.
//!
//! A save has two parts. The layout of what users can see (`shapes`, `bodies`, `joints`) has a
//! format number, which the `Reader` carries, and every later release reads it. That of `solver`
//! may change with `SIMULATION_VERSION`, and is dropped by a release that has another.

mod bodies;
mod drivers;
mod fields;
mod header;
mod joints;
#[cfg(feature = "serde")]
mod serde;
mod shapes;
mod solver;
#[cfg(test)]
mod tests;

use self::header::Header;
pub use self::header::SaveInfo;
pub use self::shapes::KnownShapes;
use crate::codec::{Reader, Writer};
use crate::error::{Error, Result};
use crate::state::{Checkpoint, State};
use crate::{SIMULATION_VERSION, World};

impl World {
    /// The whole state as bytes that load on any platform. Equal worlds give equal bytes.
    pub fn save(&self) -> Vec<u8> {
        write(&self.scene.state, &KnownShapes::default())
    }

    /// What [`save`](Self::save) would have given at a checkpoint. The world is not disturbed.
    pub fn save_at(&self, checkpoint: Checkpoint) -> Result<Vec<u8>> {
        self.save_without(&KnownShapes::default(), Some(checkpoint))
    }

    /// A save of a checkpoint, or of the present, that only names the `known` shapes. It takes no longer
    /// for a large level than for a small one, and loads only [with](Self::load_with) those shapes.
    #[doc(hidden)]
    pub fn save_without(&self, known: &KnownShapes, at: Option<Checkpoint>) -> Result<Vec<u8>> {
        let past = at.map(|checkpoint| self.scene.state.at(checkpoint)).transpose()?;
        Ok(write(past.as_ref().unwrap_or(&self.scene.state), known))
    }

    /// A world that goes on, bit for bit, as the saved one would have. It has no checkpoints, and
    /// the default threads and lanes.
    ///
    /// A save from another [`SIMULATION_VERSION`] loads too, with its bodies, joints and settings
    /// intact, but it goes on only approximately: every body wakes, and contacts begin anew.
    /// [`SaveInfo`] tells which will happen.
    pub fn load(bytes: &[u8]) -> Result<Self> {
        Self::load_with(&KnownShapes::default(), bytes)
    }

    /// As [`load`](Self::load), for a save that was made [without](Self::save_without) some shapes.
    #[doc(hidden)]
    pub fn load_with(known: &KnownShapes, bytes: &[u8]) -> Result<Self> {
        let (state, format) = read(bytes, known).map_err(as_damage)?;
        let mut world = Self::from_state(state);
        if format == 1 {
            // Its hinges did not count their turns.
            let joints: Vec<u32> = world.scene.state.joints.iter().map(|(slot, _)| slot).collect();
            joints.into_iter().for_each(|slot| world.scene.recount_turns(slot, 0.0));
        }
        Ok(world)
    }
}

fn write(state: &State, known: &KnownShapes) -> Vec<u8> {
    let mut out = Writer::default();
    header::write(state, &mut out);
    let numbers = shapes::write(state, known, &mut out);
    bodies::write(state, &numbers, &mut out);
    joints::write(state, &mut out);
    solver::write(state, &mut out);
    drivers::write_rest(state, &mut out);
    header::seal(out)
}

/// Also returns the format.
fn read(bytes: &[u8], known: &KnownShapes) -> Result<(State, u32)> {
    let mut reader = header::unseal(bytes)?;
    let Header { simulation_version, tick, settings } = header::read(&mut reader)?;
    let mut state = State::new(settings);
    state.tick = tick;
    let shapes = shapes::read(&mut reader, known)?;
    bodies::read(&mut reader, &shapes, &mut state)?;
    joints::read(&mut reader, &mut state)?;
    if simulation_version == SIMULATION_VERSION {
        solver::read(&mut reader, &mut state)?;
        drivers::read_rest(&mut reader, &mut state)?;
        expect_end(&reader)?;
    }
    Ok((state, reader.format))
}

fn expect_end(reader: &Reader) -> Result<()> {
    require(reader.bytes.is_empty(), "bytes are left over")
}

fn require(holds: bool, otherwise: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::DamagedSave(otherwise.into())) }
}

/// A value that a setter would refuse is damage when it comes from a save.
fn as_damage(error: Error) -> Error {
    match error {
        Error::DamagedSave(_) => error,
        other => Error::DamagedSave(other.to_string()),
    }
}
