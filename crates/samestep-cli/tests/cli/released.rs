//! Scripts that were written for release 0.1.0 still work. See docs/compatibility.md.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::multiplayer::Process;
use crate::program::Folder;

const RELEASE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../compat/0.1.0");
const SCENE: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../samestep-demos/tests/fixtures/workshop.gltf");

/// The defaults that docs/compatibility.md lists as changed: what was released, and what holds now.
const CHANGED: [(&str, &str); 1] = [("--window is 8 by default", "--window is 16 by default")];

fn released(name: &str) -> Vec<String> {
    let text = fs::read_to_string(Path::new(RELEASE).join(name)).unwrap();
    let lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let lines: Vec<_> = lines.map(Into::into).collect();
    assert!(!lines.is_empty(), "{name} is empty");
    lines
}

/// Requires every line of a released listing. The present one is left in Cargo's `target/tmp`.
#[track_caller]
fn assert_kept(name: &str, present: &BTreeSet<String>) {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::write(&path, present.iter().map(|line| format!("{line}\n")).collect::<String>()).unwrap();
    let update =
        |line: String| CHANGED.iter().fold(line, |line, (old, new)| line.replace(old, new));
    let mut lost: Vec<_> = released(name).into_iter().map(update).collect();
    lost.retain(|line| !present.contains(line));
    assert!(lost.is_empty(), "released, but not in {}:\n{}", path.display(), lost.join("\n"));
}

fn stdout(folder: &Folder, code: i32, arguments: &str) -> String {
    String::from_utf8(folder.exits(code, arguments).stdout).unwrap()
}

/// Lists what the help says of a command and of those below it: flags, defaults, choices, and how
/// many arguments must be given.
fn list_flags(folder: &Folder, command: &str, facts: &mut BTreeSet<String>) {
    let help = stdout(folder, 0, &format!("{command} -h"));
    let mut section = "";
    for line in help.lines() {
        let mut state = |fact: &str| facts.insert(format!("samestep{command}: {fact}"));
        if let Some(usage) = line.strip_prefix("Usage:") {
            state(&format!("needs {} arguments", usage.matches('<').count()));
        } else if !line.starts_with(' ') {
            section = line;
        } else if section == "Commands:" {
            let name = line.split_whitespace().next().unwrap();
            if name != "help" {
                list_flags(folder, &format!("{command} {name}"), facts);
            }
        } else {
            let syntax = line.trim_start().split("  ").next().unwrap();
            let value = if syntax.contains('<') { " VALUE" } else { "" };
            let note = |start| line.split_once(start)?.1.split(']').next();
            for flag in syntax.split([',', ' ']).filter(|word| word.starts_with('-')) {
                state(&format!("{flag}{value}"));
                // A default of several words is a description, which may be reworded.
                if let Some(default) = note("[default: ").filter(|it| !it.contains(' ')) {
                    state(&format!("{flag} is {default} by default"));
                }
                for choice in note("[possible values: ").into_iter().flat_map(|it| it.split(", ")) {
                    state(&format!("{flag} may be {choice}"));
                }
            }
        }
    }
}

/// Lists the path and the type of a value and of all within it.
fn list_fields(path: &str, value: &Value, facts: &mut BTreeSet<String>) {
    let kind = match value {
        // Which things differ, and so what their values look like, is up to the simulation.
        _ if path.ends_with(".values[]") => return,
        Value::Null if path.ends_with(".differences[].body") => return,
        Value::Null => "null".into(),
        Value::Bool(_) => "boolean".into(),
        Value::Number(number) => if number.is_f64() { "float" } else { "integer" }.into(),
        Value::String(_) => "string".into(),
        Value::Array(items) if path.ends_with(".values") => format!("{} values", items.len()),
        Value::Array(items) if items.first().is_some_and(Value::is_f64) => {
            format!("{} floats", items.len())
        }
        Value::Array(items) => {
            items.iter().for_each(|item| list_fields(&format!("{path}[]"), item, facts));
            "array".into()
        }
        Value::Object(fields) => {
            for (name, field) in fields {
                list_fields(&format!("{path}.{name}"), field, facts);
            }
            "object".into()
        }
    };
    facts.insert(format!("{path}: {kind}"));
}

#[test]
fn flags_keep_their_names_defaults_and_choices() {
    let mut facts = BTreeSet::new();
    list_flags(&Folder::new(), "", &mut facts);
    assert_kept("cli-flags.txt", &facts);
}

/// `--help` ends the program once it has read the values before it, so nothing runs or listens.
#[test]
fn flags_take_the_values_that_they_took() {
    let folder = Folder::new();
    assert!(folder.refusal("run bowling --ticks many --help").contains("many"));
    for line in released("cli-values.txt") {
        folder.exits(0, &format!("{line} --help"));
    }
}

#[test]
fn the_manuals_commands_run() {
    let folder = Folder::new();
    fs::copy(SCENE, folder.path("level.glb")).unwrap();
    for line in released("manual/commands.txt") {
        let (codes, arguments) = line.split_once(" samestep ").unwrap();
        let output = folder.command(arguments).output().unwrap();
        let code = output.status.code().unwrap().to_string();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(codes.split('|').any(|it| it == code), "{arguments} gave {code}: {stderr}");
    }
}

#[test]
fn json_keeps_its_fields_and_their_types() {
    let folder = Folder::new();
    fs::copy(SCENE, folder.path("scene.gltf")).unwrap();
    let mut facts = BTreeSet::new();
    let mut run = |code, arguments: &str| {
        let report = stdout(&folder, code, &format!("{arguments} --json"));
        list_fields(
            &format!("{arguments}: $"),
            &serde_json::from_str(&report).unwrap(),
            &mut facts,
        );
    };
    run(0, "run bowling --ticks 30 --record a.replay");
    run(0, "run bowling --gravity 0,1000,0 --ticks 1500");
    run(0, "run scene.gltf --ticks 2 --fps 30 --trace trace.jsonl");
    run(1, "doctor bowling --gravity 0,0,0 --ticks 1");
    run(1, "doctor scene.gltf --gravity 0,0,0 --ticks 1");
    run(0, "match --ticks 30");
    run(1, "match --players 3 --inject-desync 20");
    run(1, "replay diff desync-tick20-player0.replay desync-tick20-player2.replay");
    run(0, "replay diff a.replay a.replay");
    run(0, "replay info a.replay");
    run(0, "replay verify a.replay");
    run(0, "replay show a.replay --tick 5");

    folder.exits(0, "replay convert a.replay a.json");
    let edit = |name: &str, pointer: &str, value: Value| {
        let mut replay: Value =
            serde_json::from_slice(&fs::read(folder.path("a.json")).unwrap()).unwrap();
        *replay.pointer_mut(pointer).unwrap() = value;
        fs::write(folder.path(name), replay.to_string()).unwrap();
    };
    edit("diverged.json", "/checksums/9", "0".repeat(32).into());
    run(1, "replay verify diverged.json");
    edit("other.json", "/game_version", 999.into());
    run(3, "replay verify other.json");
    run(0, "replay show other.json --tick 5");

    list_fields("run --trace: $", &folder.json_lines("trace.jsonl")[1], &mut facts);
    let mut relay = Process::relay(&folder, 2, "--start-with 1 --ticks 10");
    list_fields("join: $", &Process::join(&folder, 0, "").exits(0).0, &mut facts);
    list_fields("relay: $", &relay.exits(0).0, &mut facts);
    assert_kept("cli-json.txt", &facts);
}
