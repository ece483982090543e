//! What the match layer finds, as dictionaries for a script.

use godot::prelude::*;
use samestep_game::{Difference, Verdict};
use samestep_net::{Desync, Stats};

use crate::physics::Notes;

/// The path under which the match layer finds the nodes' named state.
const NODES: &str = "game.cast.nodes";
const NOTES: &str = "game.space";
/// Differences that the message spells out.
const SHOWN: usize = 8;
/// Characters of a value in the message.
const LONGEST: usize = 160;

pub fn desync(desync: &Desync) -> VarDictionary {
    let mut headline = desync.clone();
    headline.differences.clear();
    let mut report = differences(desync.tick, &headline.to_string(), &desync.differences);
    let players: PackedInt32Array = desync.players.iter().map(|&player| player as i32).collect();
    let mut replays = VarDictionary::new();
    for (seat, replay) in &desync.reports {
        replays.set(*seat as i64, &PackedByteArray::from(replay.as_slice()));
    }
    report.set("players", &players);
    report.set("recovered", desync.recovered);
    report.set("reports", &replays);
    report
}

pub fn failed_sync_test(tick: u64, found: &[Difference]) -> VarDictionary {
    differences(tick, &format!("tick {tick} differs when it is simulated again"), found)
}

fn differences(tick: u64, headline: &str, found: &[Difference]) -> VarDictionary {
    let (mut message, mut list) = (headline.to_owned(), VarArray::new());
    let found = spell_out_notes(found);
    for (index, difference) in found.iter().enumerate() {
        let ((node, field), [first, second]) = (place(difference), &difference.values);
        if index < SHOWN {
            let node = if node == "." { "the match".into() } else { format!("node {node:?}") };
            message += &format!("\n  {node}: {field}: {first:.LONGEST$} vs {second:.LONGEST$}");
        }
        let values: PackedStringArray = [first, second].map(GString::from).into();
        let entry =
            vdict! { "node" => &NodePath::from(node), "field" => field, "values" => &values };
        list.push(&entry.to_variant());
    }
    if found.len() > SHOWN {
        message += &format!("\n  and {} more", found.len() - SHOWN);
    }
    vdict! {
        "tick" => tick.cast_signed(),
        "message" => message,
        "differences" => &list,
        "players" => &PackedInt32Array::new(),
        "recovered" => false,
        "reports" => &VarDictionary::new(),
    }
}

/// The server's notes are bytes. Their joints' parameters are listed, and the rest mostly follows from
/// the bodies.
fn spell_out_notes(found: &[Difference]) -> Vec<Difference> {
    let (notes, mut listed): (Vec<_>, Vec<_>) =
        found.iter().cloned().partition(|it| it.field == NOTES);
    let Some(whole) = notes.first() else { return listed };
    let read = |json: &String| {
        let numbers = json.trim_matches(['[', ']']).split(", ").map(str::parse);
        Notes::from_bytes(&numbers.collect::<Result<Vec<u8>, _>>().ok()?).ok()
    };
    let entry = |(field, values): (String, [f32; 2])| {
        let mut entry = whole.clone();
        (entry.field, entry.values) = (field, values.map(|it| it.to_string()));
        entry
    };
    if let [Some(first), Some(second)] = whole.values.each_ref().map(read) {
        let joints = first.joint_differences(&second).into_iter();
        listed.splice(..0, joints.map(entry));
    }
    if listed.is_empty() { notes } else { listed }
}

/// The node that a difference belongs to, as a path from the match, and its field there.
fn place(difference: &Difference) -> (&str, &str) {
    let field = match difference.field.as_str() {
        "user_data" => "hash of its physics properties",
        NOTES => "joints' frames, or overlaps of areas",
        field => field,
    };
    let Some(rest) = field.strip_prefix(NODES) else {
        return (difference.body.as_deref().unwrap_or("."), field.trim_start_matches("game."));
    };
    let (node, field) = match rest.strip_prefix("[\"") {
        Some(quoted) => quoted.split_once("\"]").unwrap_or((".", field)),
        None => {
            let word = rest.trim_start_matches('.');
            word.split_at(word.find(['.', '[']).unwrap_or(word.len()))
        }
    };
    (node, if field.is_empty() { "state" } else { field.trim_start_matches('.') })
}

pub fn verdict(verdict: Verdict) -> VarDictionary {
    vdict! {
        "ticks" => verdict.ticks.cast_signed(),
        "checksum" => verdict.checksum.to_string(),
        "diverged_at" => verdict.diverged_at.map_or(-1, u64::cast_signed),
    }
}

pub fn stats(stats: Stats) -> VarDictionary {
    vdict! {
        "frames" => stats.frames.cast_signed(),
        "stalled_frames" => stats.stalled_frames.cast_signed(),
        "rollbacks" => stats.rollbacks.cast_signed(),
        "filled_inputs" => stats.filled_inputs.cast_signed(),
        "bytes_sent" => stats.bytes_sent.cast_signed(),
        "bytes_received" => stats.bytes_received.cast_signed(),
        "recoveries" => stats.recoveries.cast_signed(),
        "input_delay" => stats.input_delay,
        "round_trip" => stats.round_trip.as_secs_f64(),
    }
}
