//! The JSON form of a replay, which holds everything that the binary form does.

mod input;
mod number;
mod text;

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use ciborium::Value;
use samestep::Checksum;
use serde::Deserialize;
use serde_json::json;

use self::number::whole;
use self::text::{to_strict_json, unreadable};
use super::header::{FORMAT, expect_format};
use super::{Header, Keyframe, Replay};
use crate::error::{Error, Result};
use crate::{Command, Level};

#[derive(Deserialize)]
#[serde(expecting = "a replay")]
struct Document {
    game: String,
    #[serde(deserialize_with = "whole")]
    game_version: u32,
    #[serde(deserialize_with = "whole")]
    simulation_version: u32,
    #[serde(deserialize_with = "whole")]
    players: u32,
    #[serde(deserialize_with = "whole")]
    first_tick: u64,
    complete: bool,
    #[serde(deserialize_with = "whole")]
    chunk_ticks: u32,
    #[serde(default)]
    flushes: Vec<Whole<u64>>,
    note_cbor: String,
    checksums: Vec<String>,
    inputs: Vec<Vec<Value>>,
    #[serde(default)]
    commands: Vec<StoredCommand>,
    #[serde(default)]
    level: String,
    #[serde(default)]
    geometry: Vec<String>,
    keyframes: Vec<StoredKeyframe>,
}

/// Read first and alone, since another format may have other fields.
#[derive(Deserialize)]
#[serde(expecting = "a replay")]
struct Signature {
    samestep_replay: Option<Whole<u32>>,
}

#[derive(Deserialize)]
#[serde(expecting = "a keyframe")]
struct StoredKeyframe {
    #[serde(deserialize_with = "whole")]
    tick: u64,
    state: String,
    world: String,
    #[serde(default)]
    splices: Vec<[Whole<u32>; 2]>,
}

#[derive(Deserialize)]
#[serde(expecting = "a command")]
struct StoredCommand {
    tick: Whole<u64>,
    player: Whole<usize>,
    command: Value,
}

#[derive(Deserialize)]
struct Whole<T: TryFrom<u64>>(#[serde(deserialize_with = "whole")] T);

impl Replay {
    /// The replay as JSON, with one tick to a line.
    pub fn to_json(&self) -> String {
        let header = &self.header;
        let ticks = self.first_tick()..=self.last_tick();
        let checksums =
            ticks.filter_map(|tick| self.checksum(tick)).map(|sum| format!("\"{sum}\""));
        let inputs = (0..self.ticks.len()).map(|index| {
            let seats: Vec<_> = self.ticks.inputs(index).map(input::to_json).collect();
            format!("[{}]", seats.join(", "))
        });
        let geometry = self.geometry.iter().map(|piece| json!(BASE64_STANDARD.encode(piece)));
        let keyframes = self.keyframes.iter().map(|Keyframe { tick, state, world, splices }| {
            let [state, world] = [state, world].map(|bytes| BASE64_STANDARD.encode(bytes));
            let splices = json!(splices);
            format!(
                r#"{{"tick": {tick}, "splices": {splices}, "state": "{state}", "world": "{world}"}}"#
            )
        });
        let commands = self.commands.ticks.iter().zip(&self.commands.list).map(|(tick, it)| {
            let (player, command) = (it.player, input::to_json(&it.bytes));
            format!(r#"{{"tick": {tick}, "player": {player}, "command": {command}}}"#)
        });
        let mut fields = vec![
            ("samestep_replay", FORMAT.to_string()),
            ("game", json!(header.game).to_string()),
            ("game_version", header.game_version.to_string()),
            ("simulation_version", header.simulation_version.to_string()),
            ("players", header.players.to_string()),
            ("first_tick", header.first_tick.to_string()),
            ("complete", self.complete.to_string()),
            ("chunk_ticks", header.chunk_ticks.to_string()),
            ("flushes", json!(self.flushes).to_string()),
            ("note_cbor", json!(BASE64_STANDARD.encode(&header.note)).to_string()),
            ("checksums", lines(checksums)),
            ("inputs", lines(inputs)),
            ("geometry", lines(geometry)),
            ("keyframes", lines(keyframes)),
        ];
        if !self.commands.list.is_empty() {
            fields.push(("commands", lines(commands)));
        }
        if !self.level.bytes().is_empty() {
            fields.push(("level", json!(BASE64_STANDARD.encode(self.level.bytes())).to_string()));
        }
        let fields: Vec<_> =
            fields.iter().map(|(name, value)| format!("  \"{name}\": {value}")).collect();
        format!("{{\n{}\n}}\n", fields.join(",\n"))
    }

    /// Reads the JSON form, however it has been laid out. It may have comments and trailing commas.
    /// It is UTF-8, unless a byte order mark says that it is UTF-16.
    pub fn from_json(bytes: &[u8]) -> Result<Self> {
        let text = to_strict_json(bytes)?;
        let signature: Signature = serde_json::from_slice(&text).map_err(unreadable)?;
        let Some(Whole(format)) = signature.samestep_replay else {
            return Err(Error::damaged("this JSON is not a replay: it lacks \"samestep_replay\""));
        };
        expect_format(format)?;
        let document: Document = serde_json::from_slice(&text).map_err(unreadable)?;
        document.into_replay().map_err(|error| error.within("damaged replay"))
    }
}

impl Document {
    fn into_replay(self) -> Result<Replay> {
        let (checksums, rows) = (self.checksums.len(), self.inputs.len());
        if checksums != rows + 1 {
            return Err(Error::damaged(format!(
                "it has {checksums} checksums and {rows} rows of inputs; it needs one checksum for \
                 the start and one for each row"
            )));
        }
        let header = Header {
            simulation_version: self.simulation_version,
            game: self.game,
            game_version: self.game_version,
            players: self.players,
            chunk_ticks: self.chunk_ticks,
            first_tick: self.first_tick,
            first_checksum: checksum(&self.checksums, 0)?,
            note: base64(&self.note_cbor, "note_cbor")?,
        };
        let mut replay = Replay::starting(header.checked()?);
        replay.complete = self.complete;

        for (index, row) in self.inputs.iter().enumerate() {
            let inputs = read_row(row, replay.players());
            let inputs = inputs.map_err(|error| error.within(format_args!("inputs[{index}]")))?;
            replay.ticks.push(&inputs, checksum(&self.checksums, index + 1)?);
        }
        for StoredCommand { tick: Whole(tick), player: Whole(player), command } in self.commands {
            if tick > replay.last_tick() {
                return Err(replay.lacks("command's tick", tick));
            }
            let command = Command { player, bytes: input::from_json(&command)? };
            replay.commands.push(tick, command, self.first_tick, self.players)?;
        }
        replay.level = Level::from_bytes(base64(&self.level, "level")?);
        replay.flushes = self.flushes.into_iter().map(|tick| tick.0).collect::<BTreeSet<_>>();
        for (index, piece) in self.geometry.iter().enumerate() {
            replay.geometry.push(base64(piece, &format!("geometry[{index}]"))?);
        }
        if self.keyframes.is_empty() {
            return Err(Error::damaged("it has no keyframes; it needs one for its first tick"));
        }
        for StoredKeyframe { tick, state, world, splices } in self.keyframes {
            replay.add_keyframe(Keyframe {
                tick,
                state: base64(&state, &format!("the state of tick {tick}"))?,
                world: base64(&world, &format!("the world of tick {tick}"))?,
                splices: splices.into_iter().map(|splice| splice.map(|field| field.0)).collect(),
            })?;
            // No chunk hash guards this form, so check the save's own now.
            replay.keyframe(tick)?;
        }
        Ok(replay)
    }
}

fn read_row(row: &[Value], players: usize) -> Result<Vec<Vec<u8>>> {
    if row.len() != players {
        return Err(Error::damaged(format!("it has {} inputs for {players} players", row.len())));
    }
    row.iter().map(input::from_json).collect()
}

fn checksum(all: &[String], index: usize) -> Result<Checksum> {
    all[index].trim().parse().map_err(|_| {
        let start: String = all[index].chars().take(40).collect();
        Error::damaged(format!("checksums[{index}] is {start:?}; it must be 32 hex digits"))
    })
}

fn base64(text: &str, what: &str) -> Result<Vec<u8>> {
    let bytes = BASE64_STANDARD.decode(text.split_whitespace().collect::<String>());
    bytes.map_err(|cause| Error::damaged(format!("{what} is not Base64: {cause}")))
}

fn lines(items: impl Iterator<Item = impl ToString>) -> String {
    let items: Vec<_> = items.map(|item| item.to_string()).collect();
    if items.is_empty() { "[]".into() } else { format!("[\n    {}\n  ]", items.join(",\n    ")) }
}
