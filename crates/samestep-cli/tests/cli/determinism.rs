use crate::program::Folder;

#[test]
fn bowling_has_one_checksum_at_every_frame_rate() {
    let folder = Folder::new();
    let checksum = &folder.json("run bowling")["checksum"];
    let rates = [
        ("10", 120, 120),
        ("22", 220, 0),
        ("30", 300, 0),
        ("60", 600, 0),
        ("144", 1440, 0),
        ("59.94", 600, 0),
    ];
    for (fps, frames, dropped_ticks) in rates {
        let state = folder.json(&format!("run bowling --fps {fps}"));
        assert_eq!((&state["tick"], &state["checksum"]), (&600.into(), checksum), "{fps} fps");
        assert_eq!(
            [&state["frames"], &state["dropped_ticks"]],
            [frames, dropped_ticks],
            "{fps} fps"
        );
    }
}

#[test]
fn lanes_and_threads_are_reported_and_change_no_byte_of_a_trace() {
    let folder = Folder::new();
    let traces = [(1, 1), (4, 2), (8, 5)].map(|(lanes, threads)| {
        let flags = format!("--lanes {lanes} --threads {threads}");
        let state = folder.json(&format!("run bowling --ticks 120 --trace t.jsonl {flags}"));
        assert_eq!([&state["lanes"], &state["threads"]], [lanes, threads]);
        std::fs::read(folder.path("t.jsonl")).unwrap()
    });
    assert!(traces.iter().all(|trace| *trace == traces[0]));
}
