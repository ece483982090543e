//! A whole replay to and from its chunks.

use super::chunk::{ChunkReader, ChunkWriter, Kind};
use super::{Header, Keyframe, Replay};
use crate::Level;
use crate::error::{Error, Result};

impl Replay {
    /// Reads a `.replay` file. One that was only cut short is read up to its last whole chunk, and
    /// is not [complete](Self::is_complete). Any other damage is an error.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut chunks = ChunkReader::new(bytes)?;
        let mut replay = None;
        loop {
            let offset = chunks.offset;
            match read_chunk(&mut chunks, &mut replay) {
                Ok(true) => {}
                Ok(false) => break,
                Err(error) => return Err(error.within(format!("damaged replay at byte {offset}"))),
            }
        }
        let mut replay = replay
            .filter(|replay| !replay.keyframes.is_empty())
            .ok_or_else(|| Error::damaged("the replay ends before its first state"))?;
        replay.flushes.remove(&replay.last_tick());
        replay.commands.forget_after(replay.last_tick());
        Ok(replay)
    }

    fn add_chunk(&mut self, kind: Kind, content: Vec<u8>) -> Result<()> {
        match kind {
            Kind::Geometry => self.geometry.push(content),
            Kind::Level if self.keyframes.is_empty() => self.level = Level::from_bytes(content),
            Kind::Commands => {
                self.commands.read(&content, self.last_tick(), self.header.players)?
            }
            Kind::Keyframe => self.add_keyframe(Keyframe::read(&content)?)?,
            Kind::Ticks if !self.keyframes.is_empty() => {
                if self.ticks.read(&content, self.header.players)? < self.header.chunk_ticks {
                    self.flushes.insert(self.last_tick());
                }
            }
            Kind::End if content.is_empty() => self.complete = true,
            _ => return Err(Error::damaged(format!("a {kind:?} chunk is out of place"))),
        }
        Ok(())
    }

    /// The replay as a `.replay` file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut chunks = ChunkWriter::new(Vec::new());
        chunks.write(Kind::Header, &self.header.to_bytes())?;
        chunks.write_unless_empty(Kind::Level, self.level.bytes())?;
        let (mut ticks_written, mut geometry_written) = (0, 0);
        for (index, tick) in (self.first_tick()..=self.last_tick()).enumerate() {
            let waiting = index - ticks_written;
            let ends_chunk = waiting == self.header.chunk_ticks as usize
                || self.flushes.contains(&tick)
                || self.has_keyframe(tick)
                || tick == self.last_tick();
            if waiting > 0 && ends_chunk {
                let commands = self.commands.to_bytes(tick - waiting as u64, tick);
                chunks.write_unless_empty(Kind::Commands, &commands)?;
                chunks.write(Kind::Ticks, &self.ticks.to_bytes(ticks_written..index))?;
                ticks_written = index;
            }
            if self.has_keyframe(tick) {
                let keyframe = self.keyframe_before(tick);
                for &[_, number] in &keyframe.splices {
                    while geometry_written <= number as usize {
                        chunks.write(Kind::Geometry, &self.geometry[geometry_written])?;
                        geometry_written += 1;
                    }
                }
                chunks.write(Kind::Keyframe, &keyframe.to_bytes())?;
            }
        }
        for unused in &self.geometry[geometry_written..] {
            chunks.write(Kind::Geometry, unused)?;
        }
        if self.complete {
            chunks.write(Kind::End, &[])?;
        }
        Ok(chunks.sink)
    }
}

/// Returns false when no whole chunk is left.
fn read_chunk(chunks: &mut ChunkReader<'_>, replay: &mut Option<Replay>) -> Result<bool> {
    if replay.as_ref().is_some_and(Replay::is_complete) && !chunks.is_at_end() {
        return Err(Error::damaged("more bytes follow its end"));
    }
    let Some((kind, content)) = chunks.next()? else { return Ok(false) };
    match replay {
        Some(replay) => replay.add_chunk(kind, content)?,
        None if kind == Kind::Header => *replay = Some(Replay::starting(Header::read(&content)?)),
        None => return Err(Error::damaged("it does not begin with a header")),
    }
    Ok(true)
}
