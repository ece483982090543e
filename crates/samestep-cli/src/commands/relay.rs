//! `samestep relay`: the server for one match.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use samestep_demos::football::Football;
use samestep_demos::sumo::Sumo;
use samestep_game::Game;
use samestep_net::{Invite, Outcome as Ending, Relay, Server};
use serde_json::json;
use tracing::info;

use crate::console;
use crate::exit::Outcome;
use crate::multiplayer::{Demo, Interrupt, ListenArgs, NAP, RulesArgs};

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Args {
    #[command(flatten)]
    rules: RulesArgs,
    /// The length of the match [default: until Ctrl-C]
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// Seats for spectators, up to 32
    #[arg(long, value_name = "N", default_value_t = 0)]
    spectators: usize,
    /// Start once this many players are in [default: all]
    #[arg(long, value_name = "N")]
    start_with: Option<usize>,
    /// The game to admit
    #[arg(long, value_enum, default_value_t = GameArg::Sumo)]
    game: GameArg,
    #[command(flatten)]
    listen: ListenArgs,
    /// The folder for seat0.invite, seat1.invite and so on
    #[arg(long, value_name = "DIR", default_value = "invites")]
    invites: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum GameArg {
    /// A demo game, from --players and --seed
    Sumo,
    /// The other, from --settings and the cars that players bring
    Football,
    /// Whichever game and scene the first player brings
    Any,
}

pub fn execute(args: Args) -> Result<Outcome> {
    args.listen.start_log();
    let interrupt = Interrupt::catch()?;
    let mut server = args.bind()?;
    for seat in 0..server.relay().options().seats() {
        let path = args.invites.join(format!("seat{seat}.invite"));
        write_invite(&args.invites, &path, &server.invite(seat)?)
            .with_context(|| format!("cannot write {}", path.display()))?;
        info!(seat, "wrote {}", path.display());
    }

    while !server.relay().is_closed() {
        if interrupt.is_raised() {
            server.relay_mut().cancel_rematch();
            server.finish();
        } else {
            args.rules.queue_next_round(server.relay_mut())?;
        }
        server.update();
        std::thread::sleep(NAP);
    }
    report(server.relay(), args.json)
}

impl Args {
    fn bind(&self) -> Result<Server> {
        let mut options = self.rules.options(self.ticks);
        (options.spectators, options.start_with) = (self.spectators, self.start_with);
        let relay = match self.game {
            GameArg::Sumo => {
                Sumo::check_settings(self.rules.settings())?;
                Relay::for_game(options, Sumo::start(self.rules.players, self.rules.seed)?)
            }
            GameArg::Football => {
                Football::check_settings(self.rules.settings())?;
                options.game = Some(Football::NAME.into());
                Relay::new(options)
            }
            GameArg::Any => Relay::new(options),
        };
        Ok(Server::bind(relay?, &self.listen.addresses())?)
    }
}

/// The file appears whole, and only its owner may read it.
fn write_invite(folder: &Path, path: &Path, invite: &Invite) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    writeln!(file, "{invite}")?;
    file.persist(path)?;
    Ok(())
}

fn report(relay: &Relay, as_json: bool) -> Result<Outcome> {
    let (tick, checksum, desyncs) = relay.last_result();
    let checksum = checksum.map(|it| it.to_string());
    let (mut summary, desync) = match relay.outcome() {
        Some(Ending::Desync { tick, players, .. }) => (
            format!("desync at tick {tick} among players {players:?}; the peers have the details"),
            Some(json!({ "tick": tick, "players": players })),
        ),
        Some(Ending::Abandoned) => (format!("every player left; in sync up to tick {tick}"), None),
        Some(Ending::Failed) => {
            (format!("the game failed, and every player left; in sync up to tick {tick}"), None)
        }
        _ => (
            format!(
                "in sync up to tick {tick}, checksum {}",
                checksum.as_deref().unwrap_or("none")
            ),
            None,
        ),
    };
    let in_sync = desync.is_none();
    if in_sync && desyncs > 0 {
        summary +=
            &format!(", but players differed at {desyncs} of the ticks; they have the details");
    }
    if as_json {
        console::print_json(
            &json!({ "tick": tick, "checksum": checksum, "in_sync": in_sync, "desync": desync, "desyncs": desyncs }),
        )?;
    } else {
        console::print(summary)?;
    }
    let has_failed = relay.outcome() == Some(&Ending::Failed);
    Ok(if in_sync && !has_failed { Outcome::Success } else { Outcome::CheckFailed })
}
