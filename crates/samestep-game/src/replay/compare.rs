//! Finds where two replays part.

use super::{Playback, Replay};
use crate::diff::{KEY_ORDER, compare_cbor};
use crate::error::{Error, Result};
use crate::{Difference, Save};

/// The first tick at which two replays differ.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mismatch {
    /// The tick. If one replay merely ends first, it is the tick after that end.
    pub tick: u64,
    /// The inputs and commands that differ, then the bodies and fields. Where a state is not to be
    /// had, the two checksums stand for it.
    pub differences: Vec<Difference>,
}

impl Replay {
    /// Compares two replays from the first tick that both hold, without their game. Bodies and
    /// fields are named if both have a keyframe at the tick that differs.
    pub fn diff(&self, other: &Self) -> Result<Option<Mismatch>> {
        let Some(tick) = first_mismatch([self, other])? else { return Ok(None) };
        explain([self, other], tick, [self.stored(tick)?, other.stored(tick)?]).map(Some)
    }

    fn stored(&self, tick: u64) -> Result<Option<Save>> {
        self.has_keyframe(tick).then(|| self.keyframe(tick)).transpose()
    }
}

impl Playback {
    /// As [`Replay::diff`], but it also names bodies and fields wherever it can simulate its way
    /// to the recorded state.
    pub fn diff(&mut self, other: &mut Self) -> Result<Option<Mismatch>> {
        let Some(tick) = first_mismatch([self.replay(), other.replay()])? else { return Ok(None) };
        let states = [self.recorded_state(tick)?, other.recorded_state(tick)?];
        explain([self.replay(), other.replay()], tick, states).map(Some)
    }

    fn recorded_state(&mut self, tick: u64) -> Result<Option<Save>> {
        if self.replay().has_keyframe(tick) || !self.is_exact() {
            return self.replay().stored(tick);
        }
        Ok((self.seek(tick).is_ok() && self.agrees()).then(|| self.save()))
    }
}

fn first_mismatch([a, b]: [&Replay; 2]) -> Result<Option<u64>> {
    let (first, last) = (a.first_tick().max(b.first_tick()), a.last_tick().min(b.last_tick()));
    if first > last {
        let [a, b] = [a, b].map(|r| format!("{} to {}", r.first_tick(), r.last_tick()));
        return Err(Error::Invalid(format!("the replays share no tick: they hold {a} and {b}")));
    }
    for tick in first..=last {
        if a.checksum(tick) != b.checksum(tick) || !inputs([a, b], tick).is_empty() {
            return Ok(Some(tick));
        }
    }
    Ok((a.last_tick() != b.last_tick()).then_some(last + 1))
}

fn explain(replays: [&Replay; 2], tick: u64, states: [Option<Save>; 2]) -> Result<Mismatch> {
    let mut differences = inputs(replays, tick);
    let of_state = match states {
        [Some(a), Some(b)] => a.diff(&b)?,
        _ => Vec::new(),
    };
    let checksums = replays.map(|replay| replay.checksum(tick));
    if of_state.is_empty() && checksums[0] != checksums[1] {
        let values = checksums.map(|sum| sum.map_or("null".into(), |sum| format!("\"{sum}\"")));
        differences.push(Difference { body: None, field: "checksum".into(), values });
    }
    differences.extend(of_state);
    Ok(Mismatch { tick, differences })
}

fn inputs([a, b]: [&Replay; 2], tick: u64) -> Vec<Difference> {
    const CBOR_NULL: &[u8] = &[0xf6];
    let (Some(in_a), Some(in_b)) = (a.index(tick), b.index(tick)) else { return Vec::new() };
    let (mut left, mut right) = (a.ticks.inputs(in_a), b.ticks.inputs(in_b));
    let mut differences = Vec::new();
    for player in 0..a.players().max(b.players()) {
        let seats = [left.next(), right.next()].map(|seat| seat.filter(|bytes| !bytes.is_empty()));
        if seats[0] != seats[1] {
            let inputs = seats.map(|seat| seat.unwrap_or(CBOR_NULL));
            differences.extend(compare_cbor(&format!("inputs[{player}]"), inputs));
        }
    }
    let commands = [a, b].map(|replay| replay.commands(tick));
    for index in 0..commands[0].len().max(commands[1].len()) {
        let pair = commands.map(|commands| commands.get(index));
        let values = pair.map(|it| it.map_or("null".into(), |it| it.player.to_string()));
        let field = format!("commands[{index}]");
        match pair {
            [Some(a), Some(b)] if a.player == b.player => {
                differences.extend(compare_cbor(&field, [&a.bytes, &b.bytes]));
            }
            _ => differences.push(Difference { body: None, field: field + ".player", values }),
        }
    }
    // Inputs are not hashed, and a JSON tool may have sorted their keys.
    differences.retain(|difference| !difference.field.ends_with(KEY_ORDER));
    differences
}
