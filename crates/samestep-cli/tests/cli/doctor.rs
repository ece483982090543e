use serde_json::{Value, json};

use crate::program::Folder;

const WEIGHTLESS: &str = "doctor bowling --gravity 0,0,0 --ticks 1";

#[test]
fn a_healthy_scene_exits_with_zero_and_no_findings() {
    let folder = Folder::new();
    assert_eq!(folder.json("doctor bowling"), json!({ "findings": [] }));
    assert_eq!(folder.exits(0, "doctor bowling --no-sleep").stdout, b"no findings by tick 600\n");
}

#[test]
fn findings_exit_with_one_and_give_kind_body_tick_and_advice() {
    let output = Folder::new().exits(1, &format!("{WEIGHTLESS} --json"));
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["findings"].as_array().unwrap().len(), 11);
    let first = &report["findings"][0];
    assert_eq!(
        json!([first["kind"], first["body"], first["tick"]]),
        json!(["floating", "ball", 0])
    );
    assert!(first["advice"].as_str().unwrap().contains("no gravity"));
}

#[test]
fn the_summary_counts_what_it_leaves_out() {
    let text = String::from_utf8(Folder::new().exits(1, WEIGHTLESS).stdout).unwrap();
    assert!(text.starts_with("floating: \"ball\" at tick 0\n"), "{text}");
    assert!(text.ends_with("6 more; --json lists them all\n11 findings by tick 1\n"), "{text}");
}

#[test]
fn a_missing_scene_is_bad_input_and_not_a_finding() {
    assert!(Folder::new().refusal("doctor nowhere.glb").contains("nowhere.glb"));
}
