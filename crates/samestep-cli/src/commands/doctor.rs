//! `samestep doctor`: runs a scene and explains what looks wrong.

use std::fmt;

use anyhow::Result;
use samestep::{Doctor, Finding};
use serde::Serialize;

use crate::console;
use crate::exit::Outcome;
use crate::scene::SceneArgs;

/// Of each kind, the summary spells out this many. One cause often gives hundreds.
const SHOWN_PER_KIND: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scene: SceneArgs,
    /// Print every finding as JSON
    #[arg(long)]
    json: bool,
}

pub fn execute(args: Args) -> Result<Outcome> {
    let mut simulation = args.scene.load()?;
    let mut doctor = Doctor::new();
    doctor.observe(&simulation.world);
    let progress = console::progress(args.scene.ticks);
    for _ in 0..args.scene.ticks {
        simulation.step()?;
        doctor.observe(&simulation.world);
        progress.inc(1);
    }
    drop(progress);

    let findings = doctor.findings();
    if args.json {
        let node = |id| simulation.source.node(simulation.world.body(id).ok()?);
        let entry = |finding| Entry::new(finding, node(finding.body));
        console::print_json(&Report { findings: findings.iter().map(entry).collect() })?;
    } else {
        console::print(Summary { findings: &findings, ticks: args.scene.ticks })?;
    }
    Ok(if findings.is_empty() { Outcome::Success } else { Outcome::CheckFailed })
}

#[derive(Serialize)]
struct Report<'a> {
    findings: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    kind: String,
    body: &'a str,
    node: Option<usize>,
    tick: u64,
    advice: String,
}

impl<'a> Entry<'a> {
    fn new(finding: &'a Finding, node: Option<usize>) -> Self {
        let advice = format!("{} {}", finding.cause, finding.remedy);
        Self {
            kind: finding.kind.to_string(),
            body: &finding.name,
            node,
            tick: finding.tick,
            advice,
        }
    }
}

struct Summary<'a> {
    findings: &'a [Finding],
    ticks: u64,
}

impl fmt::Display for Summary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for alike in self.findings.chunk_by(|a, b| a.kind == b.kind) {
            for Finding { kind, name, tick, cause, remedy, .. } in alike.iter().take(SHOWN_PER_KIND)
            {
                writeln!(f, "{kind}: {name:?} at tick {tick}\n  {cause}\n  {remedy}")?;
            }
            if let more @ 1.. = alike.len().saturating_sub(SHOWN_PER_KIND) {
                writeln!(f, "{}: {more} more; --json lists them all", alike[0].kind)?;
            }
        }
        match self.findings.len() {
            0 => write!(f, "no findings by tick {}", self.ticks),
            1 => write!(f, "1 finding by tick {}", self.ticks),
            count => write!(f, "{count} findings by tick {}", self.ticks),
        }
    }
}
