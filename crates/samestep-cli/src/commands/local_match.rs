//! `samestep match`: a relay and bot players of a demo game in one process.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use samestep::{BodyKind, World};
use samestep_demos::football::Football;
use samestep_demos::sumo::Sumo;
use samestep_net::{Conditions, Error, LocalMatch, OnDesync, Peer, Relay, Status};
use serde::Serialize;

use crate::console;
use crate::exit::Outcome;
use crate::multiplayer::{
    Demo, DemoArg, DesyncReport, PeerReport, ReplayFile, ReportArgs, RulesArgs,
};

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Args {
    #[command(flatten)]
    rules: RulesArgs,
    /// The game to play
    #[arg(long, value_enum, default_value_t = DemoArg::Sumo)]
    game: DemoArg,
    /// The length of the match
    #[arg(long, value_name = "N", default_value_t = 600)]
    ticks: u64,
    /// A simulated network and clock, or real sockets on loopback in real time
    #[arg(long, value_enum, default_value_t = Transport::Sim)]
    transport: Transport,
    /// One way, between each player and the relay
    #[arg(long, value_name = "N", default_value_t = 0)]
    latency_ms: u64,
    /// The most that a packet takes on top of the latency
    #[arg(long, value_name = "N", default_value_t = 0)]
    jitter_ms: u64,
    /// Packets lost in each direction
    #[arg(long, value_name = "PERCENT", default_value_t = 0.0)]
    loss: f32,
    /// The last player joins at this tick
    #[arg(long, value_name = "TICK")]
    late_join: Option<u64>,
    /// The last player goes silent at this tick
    #[arg(long, value_name = "TICK")]
    leave: Option<u64>,
    /// The last player adds an unseeded push at this tick
    #[arg(long, value_name = "TICK")]
    inject_desync: Option<u64>,
    /// Write player 0's replay
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    #[command(flatten)]
    report: ReportArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Transport {
    Sim,
    Udp,
}

#[derive(Serialize)]
struct Report {
    tick: u64,
    in_sync: bool,
    peers: Vec<PeerReport>,
    desync: Option<DesyncReport>,
    recovered: Vec<DesyncReport>,
}

pub fn execute(args: Args) -> Result<Outcome> {
    match args.game {
        DemoArg::Sumo => run::<Sumo>(&args),
        DemoArg::Football => run::<Football>(&args),
    }
}

fn run<G: Demo>(args: &Args) -> Result<Outcome> {
    G::check_settings(args.rules.settings())?;
    let mut options = args.rules.options(Some(args.ticks));
    if options.players == 1 {
        ensure!(args.late_join.is_none(), "--late-join needs another player to start the match");
        ensure!(args.leave.is_none(), "--leave needs another player to finish the match");
        let is_compared = options.referee || args.inject_desync.is_none();
        ensure!(is_compared, "--inject-desync needs another player or --referee to differ from");
    }
    options.start_with = args.late_join.map(|_| options.players.saturating_sub(1));
    let relay = Relay::new(options)?;
    args.check()?;
    let mut game = match args.transport {
        Transport::Sim => LocalMatch::new(relay, args.rules.seed),
        Transport::Udp => LocalMatch::over_udp(relay, args.rules.seed)?,
    };
    let mut recovered = Vec::new();
    let leaver = play::<G>(args, &mut game, &mut recovered)?;

    let report = report(args, &mut game, leaver.as_ref(), recovered)?;
    if args.report.json {
        console::print_json(&report)?;
    } else {
        report.peers.iter().try_for_each(console::print)?;
        report.recovered.iter().try_for_each(console::print)?;
        match &report.desync {
            None if !report.in_sync => console::print("a player was dropped for a desync")?,
            None if !report.recovered.is_empty() => {
                console::print(format_args!("recovered, and in sync at tick {}", report.tick))?
            }
            Some(desync) => console::print(desync)?,
            None => console::print(format_args!("in sync at each of {} ticks", report.tick))?,
        }
    }
    Ok(if report.in_sync { Outcome::Success } else { Outcome::CheckFailed })
}

impl Args {
    fn check(&self) -> Result<()> {
        let loss = self.loss;
        ensure!((0.0..=100.0).contains(&loss), "--loss is {loss}; it must be from 0 to 100");
        let joins = self.late_join.unwrap_or(0);
        let moments = [
            ("--late-join", self.late_join, 0, self.ticks - 1),
            ("--leave", self.leave, joins, self.ticks),
            ("--inject-desync", self.inject_desync, joins + 1, self.leave.unwrap_or(self.ticks)),
        ];
        for (flag, tick, first, last) in moments {
            if let Some(tick) = tick.filter(|tick| !(first..=last).contains(tick)) {
                bail!("{flag} is {tick}; in this match it must be from {first} to {last}");
            }
        }
        Ok(())
    }

    fn join<G: Demo>(&self, game: &mut LocalMatch<G>, seat: usize) -> Result<()> {
        let mut peer = G::peer(self.rules.players, self.rules.seed, "")?;
        if let (0, Some(path)) = (seat, &self.record) {
            peer.record(ReplayFile::for_round(path, 0)?)?;
        }
        if let Some(tick) = self.inject_desync.filter(|_| seat + 1 == self.rules.players) {
            let body = format!("{}{seat}", G::BODY);
            peer.inject_fault_at(tick, move |world| push_at_random(world, &body));
        }
        let mut conditions = Conditions::default();
        conditions.latency = Duration::from_millis(self.latency_ms);
        conditions.jitter = Duration::from_millis(self.jitter_ms);
        conditions.loss = self.loss / 100.0;
        Ok(game.join(seat, peer, conditions)?)
    }
}

/// Runs the match to its end, and returns the player that went silent.
fn play<G: Demo>(
    args: &Args,
    game: &mut LocalMatch<G>,
    recovered: &mut Vec<DesyncReport>,
) -> Result<Option<Peer<G>>> {
    let last = args.rules.players - 1;
    let referee = game.relay().options().referee_seat();
    for seat in (0..=last - usize::from(args.late_join.is_some())).chain(referee) {
        args.join(game, seat)?;
    }
    let (mut late_join, mut leaver) = (args.late_join, None);
    let (bar, started) = (console::progress(args.ticks), Instant::now());
    while !game.is_over() {
        args.rules.queue_next_round(game.relay_mut())?;
        let mut updated = Vec::new();
        game.step(
            |seat, simulation| G::input(simulation, args.rules.seed, seat),
            |seat, _| updated.push(seat),
        );
        for seat in updated {
            let ends_round = game.status(seat) == Some(&Ok(Status::Rematch));
            let Some(peer) = game.peer_mut(seat) else { continue };
            G::react(peer);
            if ends_round {
                recovered.extend(DesyncReport::take_from(peer, &args.report));
            }
            if let Some(path) = args.record.as_ref().filter(|_| ends_round && seat == 0) {
                peer.record(ReplayFile::for_round(path, peer.round())?)?;
            }
        }
        let tick = game.relay().confirmed_tick();
        bar.set_position(tick);
        if late_join.take_if(|at| tick >= *at).is_some() {
            args.join(game, last)?;
        }
        let reached = game.peer(last).map(|peer| peer.simulation().tick());
        if args.leave.is_some_and(|at| tick > 0 && reached >= Some(at)) {
            leaver = game.remove(last);
        }
        // The others would wait for ever for a player who never got in.
        let is_first = tick == 0 && game.relay().round() == 0;
        if is_first
            && (0..=last).chain(referee).any(|seat| matches!(game.status(seat), Some(Err(_))))
        {
            break;
        }
        if args.transport == Transport::Udp {
            std::thread::sleep(game.now().saturating_sub(started.elapsed()));
        }
    }
    Ok(leaver)
}

/// Pushes the named body, or any other dynamic one while it is out of play.
fn push_at_random(world: &mut World, name: &str) {
    let in_play = world.bodies().filter(|it| it.kind() == BodyKind::Dynamic && it.is_in_play());
    let chosen = in_play.map(|body| body.id()).min_by_key(|&id| Some(id) != world.find(name));
    // The standard library keys each hasher from the operating system's randomness.
    let random = (RandomState::new().hash_one(()) % 1_000_000) as f32 * 1e-6;
    if let Some(mut body) = chosen.and_then(|id| world.body_mut(id).ok()) {
        body.apply_impulse([0.5 + random, 0.0, 0.0]).ok();
    }
}

fn report<G: Demo>(
    args: &Args,
    game: &mut LocalMatch<G>,
    leaver: Option<&Peer<G>>,
    mut recovered: Vec<DesyncReport>,
) -> Result<Report> {
    let (mut peers, mut desync, mut failures) = (Vec::new(), None, Vec::new());
    for seat in 0..args.rules.players {
        let recoveries = game.peer_mut(seat).map(|it| DesyncReport::take_from(it, &args.report));
        recovered.extend(recoveries.unwrap_or_default());
        match game.status(seat) {
            Some(Err(Error::Desync(found))) => _ = desync.get_or_insert(found.clone()),
            Some(Err(error @ Error::Game(_))) => bail!("{error}"),
            Some(Err(error)) => failures.push(format!("player {seat}: {error}")),
            _ => {}
        }
        // Only the last player can be missing: gone silent, or yet to join.
        if let Some(peer) = game.peer(seat).or(leaver) {
            let mut report = PeerReport::new(seat, peer);
            report.filled_inputs = game.relay().filled_inputs(seat);
            peers.push(report);
        }
    }
    let (relay, tick) = (game.relay(), game.relay().agreed_tick());
    let differed = relay.desyncs() > 0 || relay.earlier_rounds().iter().any(|it| it.desyncs > 0);
    let has_dropped = differed && relay.options().on_desync == OnDesync::Drop;
    let in_sync = desync.is_none() && !has_dropped;
    if in_sync && tick < args.ticks {
        let advice = "lower --loss, --latency-ms or --jitter-ms";
        return Err(anyhow::anyhow!(failures.join("; ")))
            .with_context(|| format!("the match broke off at tick {tick} ({advice})"));
    }
    failures.into_iter().for_each(console::warn);
    if args.inject_desync.is_some() && !differed {
        console::warn("--inject-desync had no effect: the player never reported that tick");
    }
    let tick = desync.as_ref().map_or(tick, |desync| desync.tick);
    let (recovered, dropped): (Vec<_>, _) = recovered.into_iter().partition(|it| it.recovered);
    let desync = desync.map(|desync| DesyncReport::new(&desync, &args.report));
    Ok(Report { tick, in_sync, peers, desync: desync.or(dropped.into_iter().next()), recovered })
}
