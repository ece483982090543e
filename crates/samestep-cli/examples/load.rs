//! Loads a running `samestep serve` with four-player matches for 20 s, and prints what it cost.
//!
//! `SAMESTEP_TOKEN=… cargo run --release --example load -- 127.0.0.1:7080 MATCHES`

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use samestep::{Settings, World};
use samestep_game::{Error, Game, Simulation};
use samestep_net::{Client, Peer, Status};
use serde_json::Value;

const FRAME: Duration = Duration::from_micros(16_667);
/// For every match to start, and then to be measured.
const WARM_UP: Duration = Duration::from_secs(5);
const MEASURED: Duration = Duration::from_secs(20);
const MAX_MATCHES: usize = 2000;

/// It simulates nothing, so that one thread can play many seats.
#[derive(serde::Serialize, serde::Deserialize)]
struct Idle;

impl Game for Idle {
    const NAME: &'static str = "load";
    const VERSION: u32 = 1;
    type Input = [u8; 3];
    type Event = ();

    fn advance(
        &mut self,
        _: &mut World,
        _: &[Option<[u8; 3]>],
        _: &mut Vec<()>,
    ) -> Result<(), Error> {
        Ok(())
    }
}

fn call(api: &str, route: &str, body: &str) -> Result<String> {
    let token = std::env::var("SAMESTEP_TOKEN").context("SAMESTEP_TOKEN is not set")?;
    let head = format!(
        "{route} HTTP/1.1\r\nAuthorization: Bearer {token}\r\nContent-Length: {}",
        body.len()
    );
    let (mut stream, mut answer) = (TcpStream::connect(api)?, String::new());
    stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes())?;
    stream.read_to_string(&mut answer)?;
    ensure!(answer.starts_with("HTTP/1.1 2"), "{answer}");
    Ok(answer.split_once("\r\n\r\n").unwrap_or_default().1.to_owned())
}

/// Inputs, filled inputs, busy seconds and bytes of memory.
fn read_metrics(api: &str) -> Result<[f64; 4]> {
    let text = call(api, "GET /metrics", "")?;
    let value = |name| text.lines().find_map(|line| line.strip_prefix(name)?.trim().parse().ok());
    let names = [
        "samestep_inputs_total",
        "samestep_filled_inputs_total",
        "samestep_busy_seconds_total",
        "process_resident_memory_bytes",
    ];
    Ok(names.map(|name| value(name).unwrap_or(f64::NAN)))
}

/// Returns the share of the time that the players kept this thread busy.
fn play(clients: &mut [Client<Idle>], duration: Duration) -> Result<f64> {
    let (started, mut asleep) = (Instant::now(), Duration::ZERO);
    for frame in 1..=duration.div_duration_f64(FRAME) as u32 {
        for client in &mut *clients {
            ensure!(
                client.update(|_| [frame as u8; 3])? != Status::Finished,
                "a match ended early"
            );
        }
        let rest = (FRAME * frame).saturating_sub(started.elapsed());
        asleep += rest;
        std::thread::sleep(rest);
    }
    Ok(1.0 - asleep.div_duration_f64(started.elapsed()))
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [api, matches] = &arguments[..] else { anyhow::bail!("usage: load IP:PORT MATCHES") };
    let matches = matches.parse().ok().filter(|it| (1..=MAX_MATCHES).contains(it));
    let matches = matches.with_context(|| format!("MATCHES must be from 1 to {MAX_MATCHES}"))?;

    let empty = read_metrics(api)?;
    let mut clients = Vec::new();
    for _ in 0..matches {
        let created = call(api, "POST /matches", r#"{"players": 4, "mode": "lockstep"}"#)?;
        let created: Value = serde_json::from_str(&created)?;
        for invite in created["invites"].as_array().into_iter().flatten().flat_map(Value::as_str) {
            let start = Simulation::new(World::new(Settings::default())?, Idle)?;
            clients.push(Client::connect(&invite.parse()?, Peer::new(start)?)?);
        }
    }
    play(&mut clients, WARM_UP)?;
    let (before, started) = (read_metrics(api)?, Instant::now());
    let own_share = play(&mut clients, MEASURED)?;
    let after = read_metrics(api)?;
    let [inputs, filled, busy] = [0, 1, 2].map(|index| after[index] - before[index]);
    println!(
        "{matches} matches: {:.2}% of {inputs} inputs filled in, the server {:.0}% busy with {:.0} kB \
         a match, the players {:.0}% busy",
        100.0 * filled / inputs,
        100.0 * busy / started.elapsed().as_secs_f64(),
        (after[3] - empty[3]) / 1000.0 / matches as f64,
        100.0 * own_share,
    );
    Ok(())
}
