//! Saves without what their receiver has already.

use super::keyframe::{GeometryIndex, Keyframe};
use crate::codec::{Put, Reader};
use crate::error::{Error, Result};
use crate::{Level, Save};

/// A save that two machines both have, such as a match's start. Later saves travel between them
/// without its level, hulls, meshes and height fields.
pub struct Baseline {
    game: String,
    game_version: u32,
    level: Level,
    start: Keyframe,
    index: GeometryIndex,
    geometry: Vec<Vec<u8>>,
}

impl Baseline {
    /// Keeps one copy of the save's contents.
    pub fn new(save: &Save) -> Result<Self> {
        let mut index = GeometryIndex::new();
        let (start, geometry) = Keyframe::cut(save, &mut index)?;
        Ok(Self {
            game: save.game.clone(),
            game_version: save.game_version,
            level: save.level.clone(),
            start,
            index,
            geometry: geometry.into_iter().map(Into::into).collect(),
        })
    }

    /// The save that it was made from.
    pub fn save(&self) -> Result<Save> {
        self.start.to_save(&self.game, self.game_version, &self.level, &self.geometry)
    }

    /// What an equal baseline needs to rebuild `save`, which must be of the same game and level.
    pub fn pack(&self, save: &Save) -> Result<Vec<u8>> {
        if (&save.game, save.game_version, &save.level)
            != (&self.game, self.game_version, &self.level)
        {
            return Err(Error::Invalid(
                "the save is of another game or level than the baseline".into(),
            ));
        }
        let (keyframe, new_geometry) = Keyframe::cut(save, &mut self.index.clone())?;
        let mut bytes = Vec::new();
        bytes.put_bytes(&keyframe.to_bytes());
        new_geometry.into_iter().for_each(|piece| bytes.put_bytes(piece));
        Ok(bytes)
    }

    /// The save that was packed. Only the world in it has a hash, so compare its checksum too.
    pub fn unpack(&self, bytes: &[u8]) -> Result<Save> {
        let mut reader = Reader(bytes);
        let keyframe = Keyframe::read(reader.bytes()?)?;
        let mut geometry: Vec<&[u8]> = self.geometry.iter().map(Vec::as_slice).collect();
        while !reader.0.is_empty() && geometry.len() < self.geometry.len() + keyframe.splices.len()
        {
            geometry.push(reader.bytes()?);
        }
        reader.end()?;
        keyframe.check(geometry.len())?;
        keyframe.to_save(&self.game, self.game_version, &self.level, &geometry)
    }
}
