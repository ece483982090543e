//! `samestep join`: one bot player of a demo game, a spectator or a referee.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use samestep_demos::football::Football;
use samestep_demos::sumo::Sumo;
use samestep_game::Simulation;
use samestep_net::{Client, Error, Invite, Status};
use serde::Serialize;

use crate::console;
use crate::exit::Outcome;
use crate::multiplayer::{
    Demo, DemoArg, DesyncReport, Interrupt, PeerReport, ReplayFile, ReportArgs,
};
use crate::output_file::check_distinct;

const FRAME: Duration = Duration::from_micros(16_667);
/// Bytes read from an invite's file: more than any invite, also in UTF-16.
const MAX_FILE: u64 = 16 << 10;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Args {
    /// A file that the relay wrote, or the line in it
    invite: PathBuf,
    /// The game to play
    #[arg(long, value_enum, default_value_t = DemoArg::Sumo)]
    game: DemoArg,
    /// The car to bring to football: light or heavy
    #[arg(long, value_name = "KIND")]
    car: Option<String>,
    /// Build sumo's scene from this seed [default: the invite's]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Write a replay
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    #[command(flatten)]
    report: ReportArgs,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    peer: PeerReport,
    in_sync: bool,
    desync: Option<DesyncReport>,
    recovered: Vec<DesyncReport>,
}

pub fn execute(args: Args) -> Result<Outcome> {
    match args.game {
        DemoArg::Sumo => join::<Sumo>(&args),
        DemoArg::Football => join::<Football>(&args),
    }
}

fn join<G: Demo>(args: &Args) -> Result<Outcome> {
    let invite = read_invite(&args.invite)?;
    check_distinct(&[("the invite", Some(&args.invite)), ("--record", args.record.as_deref())])?;
    let seed = args.seed.unwrap_or(invite.seed());
    let mut peer = G::peer(invite.players(), seed, args.car.as_deref().unwrap_or_default())?;
    if let Some(path) = &args.record {
        peer.record(ReplayFile::for_round(path, 0)?)?;
    }
    let interrupt = Interrupt::catch()?;
    let mut client = Client::connect(&invite, peer)?;
    let (mut recovered, mut last_round) = (Vec::new(), None);
    let desync = loop {
        let bot = |simulation: &_| G::input(simulation, seed, invite.seat());
        let ending = play(&mut client, bot, &interrupt);
        recovered.extend(DesyncReport::take_from(client.peer_mut(), &args.report));
        if let Some(dropped) = recovered.pop_if(|it| !it.recovered) {
            ending.err().into_iter().for_each(console::warn);
            break Some(dropped);
        }
        match ending {
            Ok(Status::Rematch) => {
                last_round = Some(PeerReport::at_rematch(invite.seat(), client.peer()));
                let (peer, round) = (client.peer(), client.peer().round());
                console::note(format_args!(
                    "round {round} ended with checksum {}",
                    peer.checksum()
                ));
                if let Some(path) = &args.record {
                    client.peer_mut().record(ReplayFile::for_round(path, round)?)?;
                }
            }
            Ok(_) => break None,
            Err(Error::Desync(desync)) => break Some(DesyncReport::new(&desync, &args.report)),
            Err(error) => return Err(error).context(format!("the match at {}", invite.address())),
        }
    };

    // A round that was ended before its first tick has no result of its own.
    let unplayed = client.peer().seat().is_none() || client.peer().confirmed_tick() == 0;
    let peer = last_round.filter(|_| unplayed);
    let peer = peer.unwrap_or_else(|| PeerReport::new(invite.seat(), client.peer()));
    let report = Report { peer, in_sync: desync.is_none(), desync, recovered };
    if args.report.json {
        console::print_json(&report)?;
    } else {
        console::print(&report.peer)?;
        report.recovered.iter().chain(&report.desync).try_for_each(console::print)?;
    }
    Ok(if report.in_sync { Outcome::Success } else { Outcome::CheckFailed })
}

/// Plays one round, and returns the status that ended it.
fn play<G: Demo>(
    client: &mut Client<G>,
    bot: impl Fn(&Simulation<G>) -> G::Input,
    interrupt: &Interrupt,
) -> Result<Status, Error> {
    let (mut shown, mut next_frame) = (Status::Connecting, Instant::now());
    while !interrupt.is_raised() {
        let status = client.update(&bot)?;
        G::react(client.peer_mut());
        match status {
            Status::Finished | Status::Rematch => return Ok(status),
            _ if status == shown => {}
            Status::Waiting => console::note("waiting for the match to start"),
            Status::Loading => console::note("joining a match in progress"),
            _ => {
                console::note(format_args!("playing from tick {}", client.peer().confirmed_tick()))
            }
        }
        shown = status;
        next_frame = Instant::now().max(next_frame + FRAME);
        std::thread::sleep(next_frame.saturating_duration_since(Instant::now()));
    }
    client.leave().map(|()| Status::Finished)
}

fn read_invite(argument: &Path) -> Result<Invite> {
    // A damaged line must not be taken for a path, which an error would print with its secret.
    if let Some(text) = argument.to_str().filter(|it| it.contains("://") || it.contains("key=")) {
        return Ok(text.parse()?);
    }
    let mut bytes = Vec::new();
    File::open(argument)
        .and_then(|file| file.take(MAX_FILE).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read the invite {}", argument.display()))?;
    // An invite is ASCII, so this reads any Unicode encoding, with or without its mark.
    let text: String =
        bytes.into_iter().filter(|byte| (1..128).contains(byte)).map(char::from).collect();
    text.parse().with_context(|| argument.display().to_string())
}
