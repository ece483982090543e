//! Reads a replay in either form, and warns of what its user should know.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use samestep_demos::football::Football;
use samestep_game::{Game, Playback, Replay};

use crate::console;

/// Bytes that tell the two forms apart, and both from a file that is not worth reading.
const SNIFFED: u64 = 4096;

/// The form is told from the content, whatever the extension.
pub fn read(path: &Path) -> Result<Replay> {
    let replay = parse(path).with_context(|| name(path))?;
    if !replay.is_complete() {
        let (name, last) = (name(path), replay.last_tick());
        console::warn(format_args!("{name} was cut short; it is whole up to tick {last}"));
    }
    Ok(replay)
}

fn parse(path: &Path) -> Result<Replay> {
    let mut file = File::open(path).context("cannot read it")?;
    let mut bytes = Vec::new();
    file.by_ref().take(SNIFFED).read_to_end(&mut bytes).context("cannot read it")?;
    // Byte order marks, and the zeros of UTF-16, may come before the first brace or comment.
    let first = bytes.iter().copied().find(u8::is_ascii_graphic);
    let is_json = matches!(first, Some(b'{' | b'/'));
    if is_json || first == Some(b'S') {
        file.read_to_end(&mut bytes).context("cannot read it")?;
    }
    Ok(if is_json { Replay::from_json(&bytes) } else { Replay::from_bytes(&bytes) }?)
}

pub fn open(path: &Path, replay: Replay) -> Result<Playback> {
    // The demos' own `open` leaves football out, to keep it out of the npm package.
    let open = if replay.game() == Football::NAME {
        Playback::new::<Football>
    } else {
        samestep_demos::replay::open
    };
    open(replay).with_context(|| name(path))
}

/// Why this build cannot reproduce a replay's bits, if it can tell that it cannot.
pub fn why_inexact(replay: &Replay) -> Option<String> {
    let game_version = samestep_demos::replay::game_version(replay.game())
        .or((replay.game() == Football::NAME).then_some(Football::VERSION));
    let reason = replay.require_versions(game_version.unwrap_or(replay.game_version())).err()?;
    Some(reason.to_string())
}

/// Returns whether the replay is exact.
pub fn warn_if_inexact(path: &Path, replay: &Replay) -> bool {
    why_inexact(replay)
        .inspect(|why| console::warn(format_args!("{}: {why}", name(path))))
        .is_none()
}

pub fn name(path: &Path) -> String {
    path.display().to_string()
}
