//! `serve`, with its API, its players and a mock of the Agones sidecar on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::multiplayer::{PATIENCE, Process};
use crate::program::Folder;

const TOKEN: &str = "0123456789abcdef";

struct Server {
    process: Process,
    api: String,
    folder: Folder,
}

impl Server {
    fn start(flags: &str, sidecar_port: Option<u16>) -> Self {
        let folder = Folder::new();
        let mut command = folder.command(&format!("serve --api 127.0.0.1:0 {flags}"));
        command.env("SAMESTEP_TOKEN", TOKEN);
        command.envs(sidecar_port.map(|port| ("AGONES_SDK_HTTP_PORT", port.to_string())));
        let mut process = Process::spawn(command);
        let api = process.await_line("the API is at").split_once("http://").unwrap().1.into();
        Self { process, api, folder }
    }

    fn send(&self, request: &str) -> (u16, String) {
        let (mut stream, mut answer) = (TcpStream::connect(&self.api).unwrap(), String::new());
        stream.write_all(request.as_bytes()).unwrap();
        stream.read_to_string(&mut answer).unwrap();
        (answer[9..12].parse().unwrap(), answer.split_once("\r\n\r\n").unwrap().1.into())
    }

    #[track_caller]
    fn call(&self, route: &str, body: &str, status: u16) -> Value {
        let head = format!("{route} HTTP/1.1\r\nauthorization: bearer {TOKEN}");
        let (found, body) =
            self.send(&format!("{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len()));
        assert_eq!(found, status, "{route}: {body}");
        serde_json::from_str(&body).unwrap_or(json!(body))
    }

    fn await_report(&self, id: u32, is_wanted: impl Fn(&Value) -> bool) -> Value {
        let started = Instant::now();
        loop {
            let report = self.call(&format!("GET /matches/{id}"), "", 200);
            if is_wanted(&report) {
                return report;
            }
            assert!(started.elapsed() < PATIENCE, "{report}");
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    /// Creates a match, and starts a bot in each seat.
    fn play(&self, body: &str, flags: &str) -> Vec<Process> {
        let created = self.call("POST /matches", body, 201);
        let join = |invite: &Value| {
            Process::spawn(
                self.folder.command(&format!("join {} --json {flags}", invite.as_str().unwrap())),
            )
        };
        created["invites"].as_array().unwrap().iter().map(join).collect()
    }
}

#[test]
fn two_games_share_a_port_and_the_api_directs_and_reports_them() {
    let server = Server::start("", None);
    let mut sumo = server.play(r#"{"ticks": 60, "seed": 5}"#, "");
    let mut football =
        server.play(r#"{"players": 1, "referee": true, "game": "football"}"#, "--game football");
    server.await_report(2, |it| it["tick"].as_u64() > Some(0));
    server.call("POST /matches/2/rematch", r#"{"players": 3}"#, 400);
    server.call("POST /matches/2/rematch", r#"{"settings": "goals=1"}"#, 200);
    server.call("POST /matches/2/finish", "", 200);
    server.await_report(2, |it| it["round"] == 2 && it["tick"].as_u64() > Some(0));
    server.call("DELETE /matches/2", "", 200);

    for (id, players) in [(1, &mut sumo), (2, &mut football)] {
        let report = server.await_report(id, |it| it["state"] == "finished");
        for player in players {
            let (own, _) = player.exits(0);
            assert_eq!((&own["round"], &own["checksum"]), (&json!(id), &report["checksum"]));
        }
    }
    server.call("POST /matches/1/rematch", "", 409);
    let metrics = server.call("GET /metrics", "", 200);
    let metrics = metrics.as_str().unwrap();
    assert!(metrics.contains("\nsamestep_matches_created_total 2\n"), "{metrics}");
    assert!(!metrics.contains("\nsamestep_inputs_total 0\n"), "{metrics}");
}

#[test]
fn one_rematch_is_queued_at_a_time_and_null_lifts_its_length() {
    let server = Server::start("", None);
    let created = server.call("POST /matches", r#"{"players": 1, "ticks": 5, "game": "any"}"#, 201);
    let queue = |body, status| server.call("POST /matches/1/rematch", body, status);
    assert_eq!(queue("", 200)["rematch_queued"], true);
    queue("", 409);
    assert_eq!(server.call("DELETE /matches/1/rematch", "", 200)["rematch_queued"], false);
    queue(r#"{"ticks": null}"#, 200);
    let invite = created["invites"][0].as_str().unwrap();
    let join = || Process::spawn(server.folder.command(&format!("join {invite}")));
    let mut player = join();
    server.await_report(1, |it| it["round"] == 2 && it["tick"].as_u64() > Some(5));

    server.call("DELETE /matches/1", "", 200);
    player.exits(0);
    while server.call("GET /matches", "", 200) != json!([]) {
        std::thread::sleep(Duration::from_millis(50));
    }
    assert!(join().exits(2).1.contains("or the match has ended"));
}

#[test]
fn a_match_that_is_ended_between_rounds_keeps_its_result() {
    let server = Server::start("", None);
    let mut peers = server.play(r#"{"players": 1, "referee": true}"#, "");
    server.call("POST /matches/1/rematch", "", 200);
    server.await_report(1, |it| it["tick"].as_u64() > Some(0));
    // The rematch then waits for its referee.
    peers.pop();
    server.call("POST /matches/1/finish", "", 200);
    peers[0].await_line("round 1 ended");
    let report = server.call("DELETE /matches/1", "", 200);
    let (own, first) = (peers[0].exits(0).0, &report["earlier_rounds"][0]);
    assert_eq!((&report["state"], &first["desyncs"]), (&json!("finished"), &json!(0)));
    ["round", "tick", "checksum"].into_iter().for_each(|key| assert_eq!(own[key], first[key]));
}

#[test]
fn bad_requests_are_refused_with_the_cause_and_change_nothing() {
    let server = Server::start("--max-matches 1 --idle-seconds 3", None);
    let _idle: Vec<_> = (0..100).map(|_| TcpStream::connect(&server.api).unwrap()).collect();
    let post = |headers: &str| format!("POST /matches HTTP/1.1\r\n{headers}\r\n\r\n");
    for (request, status) in [
        ("GET /health HTTP/1.1\r\n\r\n".into(), 200),
        ("GET /metrics HTTP/1.1\r\n\r\n".into(), 401),
        ("\0\r\n\r\n".into(), 400),
        (post("Authorization: Bearer 0123456789abcdeX"), 401),
        (post("Content-Length: 999999"), 413),
        (post("Content-Length: -1"), 400),
        (post("Transfer-Encoding: chunked"), 411),
        (post(&format!("A: {}", "a".repeat(9000))), 431),
    ] {
        assert_eq!(server.send(&request).0, status, "{request}");
    }
    for (body, cause) in [
        (r#"{"players": 65}"#, "player count is 65"),
        (r#"{"spectators": 18446744073709551615, "referee": true}"#, "spectator count"),
        (r#"{"player": 2}"#, "unknown field `player`"),
        (r#"{"game": ""}"#, "the game's name is empty"),
        (r#"{"players": null}"#, "invalid type: null"),
        ("{", "cannot read the body"),
    ] {
        let refusal = server.call("POST /matches", body, 400);
        assert!(refusal["error"].as_str().unwrap().contains(cause), "{refusal}");
    }
    for route in ["GET /matches/1", "GET /matches/x", "PUT /matches", "GET /"] {
        server.call(route, "", 404);
    }
    assert_eq!(server.call("GET /matches", "", 200), json!([]));

    server.call("POST /matches", "", 201);
    server.call("POST /matches", "", 503);
    server.await_report(1, |it| it["state"] == "cancelled");
    server.call("POST /matches", "", 201);

    std::fs::write(server.folder.path("token"), "short\n").unwrap();
    assert!(server.folder.refusal("serve --token-file token").contains("must be 16 to 1024"));
}

#[cfg(unix)]
#[test]
fn sigterm_refuses_new_matches_and_lets_a_running_one_finish() {
    let mut server = Server::start("", None);
    let mut players = server.play(r#"{"players": 1, "ticks": 180}"#, "");
    server.await_report(1, |it| it["state"] == "playing");
    server.process.signal("TERM");
    server.process.await_line("taking no new matches");
    server.call("POST /matches", "", 503);
    server.call("GET /health", "", 503);
    assert_eq!(players[0].exits(0).0["tick"], 180);
    server.process.exits(0);
}

#[test]
fn agones_gives_the_address_and_hears_ready_health_and_shutdown() {
    let sidecar = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = sidecar.local_addr().unwrap().port();
    let (calls, heard) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        for mut stream in sidecar.incoming().map(|stream| BufReader::new(stream.unwrap())) {
            let head: Vec<_> =
                (&mut stream).lines().map(Result::unwrap).take_while(|it| !it.is_empty()).collect();
            let body = json!({ "status": { "address": "127.0.0.1", "ports": [{ "port": port }] } });
            write!(stream.get_mut(), "HTTP/1.0 200 OK\r\n\r\n{body}").unwrap();
            calls.send(head[0].trim_end_matches(" HTTP/1.0").to_owned()).ok();
        }
    });
    let mut server = Server::start("--agones --idle-seconds 1", Some(port));
    for call in ["GET /gameserver", "POST /ready", "POST /health"] {
        assert_eq!(heard.recv_timeout(PATIENCE).unwrap(), call);
    }
    let invite = server.call("POST /matches", "", 201)["invites"][0].to_string();
    assert!(invite.contains(&format!("://127.0.0.1:{port}/match=1,")));
    server.process.exits(0);
    while heard.recv_timeout(PATIENCE).unwrap() != "POST /shutdown" {}
}
