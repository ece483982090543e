//! A stored state, with its hulls and meshes cut out so that a replay holds each only once.

use std::collections::{BTreeMap, BTreeSet};

use samestep::SaveInfo;
use xxhash_rust::xxh3::xxh3_128;

use crate::codec::{Put, Reader};
use crate::error::{Error, Result};
use crate::{Level, Save};

/// Bytes. Smaller geometry is not worth a chunk of its own.
const MIN_SHARED: usize = 64;

#[derive(Clone, PartialEq)]
pub(super) struct Keyframe {
    pub tick: u64,
    /// The game's state, as CBOR.
    pub state: Vec<u8>,
    /// The world's save, less its geometry.
    pub world: Vec<u8>,
    /// Where in `world` each piece of geometry goes, and its number in the replay.
    pub splices: Vec<[u32; 2]>,
}

/// The numbers of the geometry that a replay has so far, by content hash.
pub(super) type GeometryIndex = BTreeMap<u128, u32>;

impl Keyframe {
    /// Returns the keyframe, and the geometry that was new to `index`, in the order of its numbers.
    pub fn cut<'a>(save: &'a Save, index: &mut GeometryIndex) -> Result<(Self, Vec<&'a [u8]>)> {
        let (mut world, mut splices, mut new) = (Vec::new(), Vec::new(), Vec::new());
        let mut used = BTreeSet::new();
        let mut copied = 0;
        for range in SaveInfo::read(&save.world)?.geometry {
            let piece = &save.world[range.clone()];
            let hash = xxh3_128(piece);
            if piece.len() < MIN_SHARED || !used.insert(hash) {
                continue;
            }
            let next = index.len() as u32;
            let number = *index.entry(hash).or_insert_with(|| {
                new.push(piece);
                next
            });
            world.extend_from_slice(&save.world[copied..range.start]);
            splices.push([world.len() as u32, number]);
            copied = range.end;
        }
        world.extend_from_slice(&save.world[copied..]);
        Ok((Self { tick: save.tick, state: save.state.to_vec(), world, splices }, new))
    }

    /// Requires what [`to_save`](Self::to_save) relies on. As no piece is used twice, the result is
    /// no larger than the replay.
    pub fn check(&self, pieces: usize) -> Result<()> {
        let mut used = BTreeSet::new();
        let mut previous = 0;
        for &[offset, number] in &self.splices {
            let in_order = (previous..=self.world.len()).contains(&(offset as usize));
            if !in_order || number as usize >= pieces || !used.insert(number) {
                return Err(Error::damaged(format!(
                    "the keyframe of tick {} cannot take geometry {number} at byte {offset}",
                    self.tick
                )));
            }
            previous = offset as usize;
        }
        Ok(())
    }

    /// The save, whole again. The ticks by which its world is behind were still.
    pub fn to_save(
        &self,
        game: &str,
        version: u32,
        level: &Level,
        geometry: &[impl AsRef<[u8]>],
    ) -> Result<Save> {
        let mut world = Vec::new();
        let mut copied = 0;
        for &[offset, number] in &self.splices {
            world.extend_from_slice(&self.world[copied..offset as usize]);
            world.extend_from_slice(geometry[number as usize].as_ref());
            copied = offset as usize;
        }
        world.extend_from_slice(&self.world[copied..]);
        let mut save = Save::from_parts(game, version, world, &self.state)?;
        save.level = level.clone();
        save.wait_until(self.tick).map(|()| save)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = self.tick.to_le_bytes().to_vec();
        bytes.put_bytes(&self.state);
        bytes.put_bytes(&self.world);
        bytes.put_u32(self.splices.len() as u32);
        self.splices.as_flattened().iter().for_each(|&field| bytes.put_u32(field));
        bytes
    }

    pub fn read(bytes: &[u8]) -> Result<Self> {
        let mut reader = Reader(bytes);
        let (tick, state, world) = (reader.u64()?, reader.bytes()?.into(), reader.bytes()?.into());
        let splices = (0..reader.u32()?).map(|_| Ok([reader.u32()?, reader.u32()?]));
        let splices = splices.collect::<Result<_>>()?;
        reader.end()?;
        Ok(Self { tick, state, world, splices })
    }
}
