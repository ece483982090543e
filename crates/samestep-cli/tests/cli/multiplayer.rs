//! `match`, and `relay` with `join` as separate processes on loopback.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, ChildStderr, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use samestep::BodyDef;
use samestep_demos::football::Football;
use samestep_demos::sumo::Sumo;
use samestep_net::{Client, MatchOptions, Mode, OnDesync, Peer, Relay, Server};
use serde_json::{Value, json};

use crate::program::Folder;

/// Far longer than any process here needs on a busy machine.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// A running program, which does not outlive its test.
pub struct Process(Child, BufReader<ChildStderr>);

impl Process {
    fn start(folder: &Folder, arguments: &str) -> Self {
        Self::spawn(folder.command(arguments))
    }

    pub fn spawn(mut command: Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let stderr = BufReader::new(child.stderr.take().unwrap());
        Self(child, stderr)
    }

    /// A relay whose invites are written.
    pub fn relay(folder: &Folder, players: usize, arguments: &str) -> Self {
        let mut relay =
            Self::start(folder, &format!("relay --players {players} --json {arguments}"));
        relay.await_line(&format!("seat{}.invite", players - 1));
        relay
    }

    pub fn join(folder: &Folder, seat: usize, arguments: &str) -> Self {
        Self::start(folder, &format!("join invites/seat{seat}.invite --json {arguments}"))
    }

    #[track_caller]
    pub fn await_line(&mut self, text: &str) -> String {
        let line = (&mut self.1).lines().map(Result::unwrap).find(|line| line.contains(text));
        line.unwrap_or_else(|| panic!("no {text:?}"))
    }

    #[cfg(unix)]
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Waits for this exit code, and returns standard output and the rest of standard error.
    #[track_caller]
    pub fn exits(&mut self, code: i32) -> (Value, String) {
        let started = Instant::now();
        while self.0.try_wait().unwrap().is_none() {
            assert!(started.elapsed() < PATIENCE);
            sleep(Duration::from_millis(20));
        }
        let (mut stdout, mut stderr) = (String::new(), String::new());
        self.0.stdout.take().unwrap().read_to_string(&mut stdout).unwrap();
        self.1.read_to_string(&mut stderr).unwrap();
        assert_eq!(self.0.wait().unwrap().code(), Some(code), "{stderr}");
        (serde_json::from_str(&stdout).unwrap_or_default(), stderr)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

#[track_caller]
fn assert_agree(report: &Value, players: usize, tick: u64) {
    assert_eq!((&report["tick"], &report["in_sync"]), (&json!(tick), &json!(true)));
    assert_eq!(report["desync"], Value::Null);
    for peer in &report["peers"].as_array().unwrap()[..players] {
        assert_eq!(
            (&peer["tick"], &peer["checksum"]),
            (&json!(tick), &report["peers"][0]["checksum"])
        );
    }
}

#[test]
fn a_match_agrees_repeats_and_records_a_replay_that_verifies() {
    let folder = Folder::new();
    let report = folder.json("match --record m.replay");
    assert_agree(&report, 2, 600);
    assert_eq!(report, folder.json("match"));
    assert_eq!(folder.json("replay verify m.replay")["checksum"], report["peers"][0]["checksum"]);
}

#[test]
fn a_match_takes_a_late_joiner_and_a_silent_leaver_on_a_bad_line() {
    let folder = Folder::new();
    let bad =
        "match --players 3 --ticks 240 --mode rollback --latency-ms 80 --jitter-ms 30 --loss 10";
    let report = folder.json(&format!("{bad} --late-join 60"));
    assert_agree(&report, 3, 240);
    assert!(report["peers"][0]["rollbacks"].as_u64() > Some(0));
    let report = folder.json(&format!("{bad} --leave 100"));
    assert_agree(&report, 2, 240);
    assert!(report["peers"][2]["filled_inputs"].as_u64() > Some(120));
}

#[test]
fn a_match_runs_over_udp() {
    assert_agree(&Folder::new().json("match --transport udp --ticks 60 --late-join 20"), 2, 60);
}

#[test]
fn an_injected_desync_is_named_and_its_reports_can_be_compared() {
    let folder = Folder::new();
    let output = folder
        .exits(1, "match --players 3 --mode rollback --latency-ms 50 --inject-desync 90 --json");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let desync = &report["desync"];
    assert_eq!(
        (&report["in_sync"], &desync["tick"], &desync["players"]),
        (&json!(false), &json!(90), &json!([2]))
    );
    let pushed = |it: &&Value| it["body"] == "ball2" && it["field"] == "linear_velocity";
    let values = &desync["differences"].as_array().unwrap().iter().find(pushed).unwrap()["values"];
    assert!(values[1][0].as_f64() > values[0][0].as_f64(), "{values}");

    let diff =
        folder.exits(1, "replay diff desync-tick90-player0.replay desync-tick90-player2.replay");
    let diff = String::from_utf8(diff.stdout).unwrap();
    assert!(diff.contains("90") && diff.contains("ball2"), "{diff}");
}

#[test]
fn football_goes_to_a_rematch_and_each_replay_plays() {
    let folder = Folder::new();
    let report = folder.json(
        "match --game football --players 4 --ticks 200 --rounds 2 --settings goals=1,length=80 \
         --mode rollback --latency-ms 50 --jitter-ms 10 --loss 2 --record m.replay",
    );
    assert_agree(&report, 4, 200);
    let peer = &report["peers"][0];
    assert_eq!((&peer["round"], &peer["score"]), (&json!(2), &json!([0, 0])));
    assert!(peer["input_delay"].as_u64() <= Some(2));
    assert_ne!(folder.json("replay verify m.replay")["checksum"], peer["checksum"]);
    let shown = folder.json("replay show m-2.replay --tick 200");
    assert_eq!((&shown["tick"], &shown["checksum"]), (&json!(200), &peer["checksum"]));
    folder.exits(0, "replay convert m.replay m.glb");
}

#[test]
fn a_lone_player_recovers_by_the_referee_and_the_report_is_written() {
    let folder = Folder::new();
    let report = folder
        .json("match --players 1 --ticks 90 --referee --on-desync recover --inject-desync 50");
    assert_agree(&report, 1, 90);
    assert_eq!(
        (&report["recovered"][0]["tick"], &report["recovered"][0]["players"]),
        (&json!(50), &json!([0]))
    );
    folder.exits(1, "replay diff desync-tick50-player1.replay desync-tick50-player0.replay");
}

#[test]
fn a_desync_in_a_still_tick_has_its_own_reports_in_each_round() {
    let folder = Folder::new();
    let report = folder.json(
        "match --game football --ticks 120 --rounds 2 --referee --on-desync recover \
         --inject-desync 100",
    );
    for (index, stem) in ["desync", "desync-round2"].into_iter().enumerate() {
        assert_eq!(report["recovered"][index]["round"], index + 1);
        assert!(folder.path(&format!("{stem}-tick100-player1.replay")).exists());
    }
}

#[test]
fn a_dropped_player_is_reported_as_a_desync() {
    for (seats, player) in [("--players 3", 2), ("--players 1 --referee", 0)] {
        let folder = Folder::new();
        let arguments = format!("match {seats} --inject-desync 30 --on-desync drop --ticks 100");
        let text = String::from_utf8(folder.exits(1, &arguments).stdout).unwrap();
        assert!(text.contains(&format!("desync at tick 30: player {player} differs")), "{text}");
        assert!(!text.contains("in sync"), "{text}");
        assert_eq!(folder.file_count(), 2);
    }
}

#[test]
fn a_bot_that_is_dropped_for_a_desync_writes_the_report_and_exits_with_1() {
    let folder = Folder::new();
    let mut options = MatchOptions::new(1, Mode::Rollback);
    (options.referee, options.on_desync) = (true, OnDesync::Drop);
    let mut server = Server::bind(Relay::new(options).unwrap(), &Default::default()).unwrap();
    let mut referee = Peer::new(Sumo::start(1, 1).unwrap()).unwrap();
    referee.inject_fault_at(10, |world| _ = world.add_body(BodyDef::fixed()));
    let mut referee = Client::connect(&server.invite(1).unwrap(), referee).unwrap();
    let mut bot = Process::start(&folder, &format!("join {} --json", server.invite(0).unwrap()));
    let started = Instant::now();
    while bot.0.try_wait().unwrap().is_none() && started.elapsed() < PATIENCE {
        server.update();
        referee.update(|_| Default::default()).ok();
        sleep(Duration::from_millis(4));
    }
    let (report, _) = bot.exits(1);
    assert_eq!((&report["in_sync"], &report["desync"]["tick"]), (&json!(false), &json!(10)));
    assert_eq!(folder.file_count(), 2);
}

#[test]
fn football_players_bring_their_cars_to_a_relay_and_play_two_rounds() {
    let folder = Folder::new();
    let mut relay =
        Process::relay(&folder, 2, "--game football --ticks 20 --rounds 2 --mode rollback");
    let (_, refusal) = Process::join(&folder, 0, "").exits(2);
    assert!(refusal.contains(r#"its game is "sumo", but the match's is "football""#), "{refusal}");
    let mut players = [(0, "--car heavy"), (1, "--record m.replay")]
        .map(|(seat, flags)| Process::join(&folder, seat, &format!("--game football {flags}")));
    let (result, _) = relay.exits(0);
    for player in &mut players {
        let (report, _) = player.exits(0);
        assert_eq!((&report["round"], &report["checksum"]), (&json!(2), &result["checksum"]));
    }
    let replay =
        samestep_game::Replay::from_bytes(&std::fs::read(folder.path("m-2.replay")).unwrap());
    let mut playback = samestep_game::Playback::new::<Football>(replay.unwrap()).unwrap();
    playback.seek(20).unwrap();
    let mass = |name| playback.world().body(playback.world().find(name).unwrap()).unwrap().mass();
    assert_eq!([mass("car0"), mass("car1")], [2000.0, 900.0]);
}

#[test]
fn bad_usage_is_refused_and_touches_no_file() {
    let folder = Folder::new();
    std::fs::write(folder.path("old.replay"), "precious").unwrap();
    for (arguments, reason) in [
        ("match --players 65", "player count is 65; it must be from 1 to 64"),
        ("match --players 0 --late-join 5", "player count is 0"),
        ("match --players 1 --late-join 10", "--late-join needs another player"),
        ("match --players 1 --leave 10", "--leave needs another player"),
        ("match --players 1 --inject-desync 10", "needs another player or --referee"),
        ("match --settings goals=1", "sumo has no settings"),
        ("relay --game football --settings goals=0", "goals is 0"),
        ("match --loss 101", "--loss is 101"),
        ("match --inject-desync 601", "it must be from 1 to 600"),
        ("match --loss 100 --record old.replay", "broke off at tick 0"),
        ("match --record nowhere/m.replay", "cannot write nowhere/m.replay"),
        ("relay --listen 0.0.0.0:0", "the public address is missing"),
        ("join missing.invite", "cannot read the invite missing.invite"),
        ("join old.replay", "old.replay: not a valid invite"),
    ] {
        let message = folder.refusal(arguments);
        assert!(message.contains(reason), "{arguments}: {message}");
    }
    assert_eq!(std::fs::read(folder.path("old.replay")).unwrap(), b"precious");
    assert_eq!(folder.file_count(), 1);
}

#[test]
fn three_processes_agree_after_one_is_killed_and_comes_back() {
    let folder = Folder::new();
    let mut relay = Process::relay(&folder, 3, "--mode rollback --ticks 300");
    let (_, refusal) = Process::join(&folder, 0, "--seed 2").exits(2);
    assert!(refusal.contains("refused this peer: its scene's checksum is"), "{refusal}");

    let mut players = [0, 1, 2].map(|seat| Process::join(&folder, seat, ""));
    players[2].await_line("playing");
    sleep(Duration::from_secs(1));
    players[2].0.kill().unwrap();
    players[2] = Process::join(&folder, 2, "--record back.replay");
    players[2].await_line("joining a match in progress");

    let (result, _) = relay.exits(0);
    for player in &mut players {
        let (report, _) = player.exits(0);
        assert_eq!((&report["tick"], &report["checksum"]), (&json!(300), &result["checksum"]));
    }
    assert_eq!(folder.json("replay verify back.replay")["checksum"], result["checksum"]);
}

#[test]
fn players_of_a_killed_relay_get_an_error_and_a_valid_replay() {
    let folder = Folder::new();
    let relay = Process::relay(&folder, 2, "--start-with 1");
    let mut player = Process::join(&folder, 0, "--record m.replay");
    player.await_line("playing");
    sleep(Duration::from_millis(500));
    drop(relay);
    let (_, error) = player.exits(2);
    let ticks = &folder.json("replay verify m.replay")["ticks"];
    assert!(error.contains(&format!("lost the relay at tick {ticks}:")), "{error}");
    assert_eq!(folder.json("replay info m.replay")["complete"], true);
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_the_match_at_one_tick_for_everyone_and_invites_are_private() {
    use std::os::unix::fs::PermissionsExt;

    let folder = Folder::new();
    let mut relay = Process::relay(&folder, 2, "--spectators 1 --start-with 1 --mode rollback");
    relay.await_line("seat2.invite");
    let invite = std::fs::metadata(folder.path("invites/seat0.invite")).unwrap();
    assert_eq!(invite.permissions().mode() & 0o777, 0o600);
    let mut peers = [0, 2].map(|seat| Process::join(&folder, seat, ""));
    peers.iter_mut().for_each(|peer| _ = peer.await_line("playing"));
    sleep(Duration::from_millis(300));
    relay.signal("INT");

    let (result, _) = relay.exits(0);
    for peer in &mut peers {
        let (report, _) = peer.exits(0);
        assert_eq!((&report["tick"], &report["checksum"]), (&result["tick"], &result["checksum"]));
    }
}
