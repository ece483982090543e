//! How a match went, for people and for scripts.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use samestep_net::{Desync, Peer};
use serde::Serialize;
use serde_json::{Value, json};

use super::Demo;
use crate::console;
use crate::output_file::OutputFile;

#[derive(clap::Args)]
pub struct ReportArgs {
    /// Where a desync's reports go, one replay for each side
    #[arg(long, value_name = "DIR", default_value = ".")]
    reports: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Serialize)]
pub struct PeerReport {
    player: usize,
    tick: u64,
    checksum: String,
    rollbacks: u64,
    stalled_frames: u64,
    pub filled_inputs: u64,
    bytes_sent: u64,
    frames: u64,
    input_delay: u32,
    bytes_received: u64,
    /// Counted from 1.
    round: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<[u32; 2]>,
}

impl PeerReport {
    /// Of the round that has just ended, though `peer` already counts the next.
    pub fn at_rematch(player: usize, peer: &Peer<impl Demo>) -> Self {
        Self { round: peer.round(), ..Self::new(player, peer) }
    }

    pub fn new(player: usize, peer: &Peer<impl Demo>) -> Self {
        let stats = peer.stats();
        Self {
            player,
            tick: peer.confirmed_tick(),
            checksum: peer.checksum().to_string(),
            rollbacks: stats.rollbacks,
            stalled_frames: stats.stalled_frames,
            filled_inputs: stats.filled_inputs,
            bytes_sent: stats.bytes_sent,
            frames: stats.frames,
            input_delay: stats.input_delay,
            bytes_received: stats.bytes_received,
            round: peer.round().saturating_add(1),
            score: peer.simulation().game().goals(),
        }
    }
}

impl fmt::Display for PeerReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { player, tick, checksum, rollbacks, stalled_frames, filled_inputs, .. } = self;
        write!(
            f,
            "seat {player}: tick {tick}, checksum {checksum}, {rollbacks} rollbacks, \
             {stalled_frames} stalled frames, {filled_inputs} filled inputs, {} bytes sent",
            self.bytes_sent
        )?;
        self.score.iter().try_for_each(|[even, odd]| write!(f, ", score {even}:{odd}"))
    }
}

#[derive(Serialize)]
pub struct DesyncReport {
    /// Counted from 1.
    round: u64,
    pub tick: u64,
    players: Vec<usize>,
    differences: Vec<Value>,
    reports: Vec<String>,
    #[serde(skip)]
    summary: String,
    #[serde(skip)]
    pub recovered: bool,
}

impl DesyncReport {
    /// Of those that `peer` has recovered from, or was dropped for, since the last call.
    pub fn take_from(peer: &mut Peer<impl Demo>, args: &ReportArgs) -> Vec<Self> {
        peer.take_desyncs().iter().map(|desync| Self::new(desync, args)).collect()
    }

    /// Also writes the report files. If that fails the desync is still the news, so it only warns.
    pub fn new(desync: &Desync, args: &ReportArgs) -> Self {
        let (mut reports, round) = (Vec::new(), u64::from(desync.round) + 1);
        let stem = if round == 1 { "desync".into() } else { format!("desync-round{round}") };
        for (player, replay) in &desync.reports {
            let path =
                args.reports.join(format!("{stem}-tick{}-player{player}.replay", desync.tick));
            match write(&args.reports, &path, replay) {
                Ok(()) => reports.push(path.display().to_string()),
                Err(error) => console::warn(format_args!("{error:#}")),
            }
        }
        let differences = desync.differences.iter().map(|difference| {
            let parse = |text: &String| serde_json::from_str(text).unwrap_or_else(|_| json!(text));
            let values: Vec<Value> = difference.values.iter().map(parse).collect();
            json!({ "body": difference.body, "field": difference.field, "values": values })
        });
        Self {
            round,
            tick: desync.tick,
            players: desync.players.clone(),
            differences: differences.collect(),
            reports,
            summary: desync.to_string(),
            recovered: desync.recovered,
        }
    }
}

fn write(folder: &Path, path: &Path, bytes: &[u8]) -> Result<()> {
    std::fs::create_dir_all(folder)
        .with_context(|| format!("cannot create {}", folder.display()))?;
    let mut file = OutputFile::create(path)?;
    file.write(bytes)?;
    file.commit()
}

impl fmt::Display for DesyncReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.round > 1 {
            write!(f, "round {}: ", self.round)?;
        }
        f.write_str(&self.summary)?;
        match &self.reports[..] {
            [first, second, ..] => {
                write!(f, "\nfor all of it: samestep replay diff {first} {second}")
            }
            _ => Ok(()),
        }
    }
}
