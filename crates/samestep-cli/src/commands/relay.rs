//! `samestep relay`: the server for one match.

use std::io::Write;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use samestep_demos::sumo::Sumo;
use samestep_net::{Addresses, Invite, Outcome as Ending, Relay, Server};
use serde_json::json;
use tracing::info;
use tracing::level_filters::LevelFilter;

use crate::console;
use crate::exit::Outcome;
use crate::multiplayer::{Interrupt, RulesArgs};

/// Between updates. It adds to every player's round trip.
const NAP: Duration = Duration::from_millis(1);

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
    /// The UDP address; port 0 takes any free one
    #[arg(long, value_name = "IP:PORT", default_value = "127.0.0.1:0")]
    listen: SocketAddr,
    /// The address to put in the invites [default: the one listened on]
    #[arg(long, value_name = "HOST:PORT")]
    public: Option<String>,
    /// The address for browsers. It is not encrypted: put a TLS proxy in front
    #[arg(long, value_name = "IP:PORT", default_value = "127.0.0.1:0")]
    websocket: SocketAddr,
    /// The URL to put in the invites [default: ws:// and the --websocket address]
    #[arg(long, value_name = "URL")]
    websocket_url: Option<String>,
    /// Accept UDP only
    #[arg(long, conflicts_with_all = ["websocket", "websocket_url"])]
    no_websocket: bool,
    /// The folder for seat0.invite, seat1.invite and so on
    #[arg(long, value_name = "DIR", default_value = "invites")]
    invites: PathBuf,
    /// How much to log on standard error: off, error, warn, info or debug
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log: LevelFilter,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum GameArg {
    /// The demo game, from --players and --seed
    Sumo,
    /// Whichever game and scene the first peer brings
    Any,
}

pub fn execute(args: Args) -> Result<Outcome> {
    let log = tracing_subscriber::fmt().with_max_level(args.log).with_target(false);
    log.with_writer(std::io::stderr).log_internal_errors(false).init();
    let interrupt = Interrupt::catch()?;
    let mut server = args.bind()?;
    for seat in 0..args.rules.players + args.spectators {
        let path = args.invites.join(format!("seat{seat}.invite"));
        write_invite(&args.invites, &path, &server.invite(seat)?)
            .with_context(|| format!("cannot write {}", path.display()))?;
        info!(seat, "wrote {}", path.display());
    }

    while !server.relay().is_closed() {
        if interrupt.is_raised() {
            server.finish();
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
                Relay::for_game(options, Sumo::start(self.rules.players, self.rules.seed)?)
            }
            GameArg::Any => Relay::new(options),
        };
        let mut addresses = Addresses::default();
        (addresses.udp, addresses.public) = (self.listen, self.public.clone());
        addresses.websocket = (!self.no_websocket).then_some(self.websocket);
        addresses.websocket_url = self.websocket_url.clone();
        Ok(Server::bind(relay?, &addresses)?)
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
    let (tick, checksum) = (relay.agreed_tick(), relay.checksum().map(|it| it.to_string()));
    let (summary, desync) = match relay.outcome() {
        Some(Ending::Desync { tick, players, .. }) => (
            format!("desync at tick {tick} among players {players:?}; the peers have the details"),
            Some(json!({ "tick": tick, "players": players })),
        ),
        Some(Ending::Abandoned) => (format!("every player left; in sync up to tick {tick}"), None),
        _ => (
            format!(
                "in sync up to tick {tick}, checksum {}",
                checksum.as_deref().unwrap_or("none")
            ),
            None,
        ),
    };
    let in_sync = desync.is_none();
    if as_json {
        console::print_json(
            &json!({ "tick": tick, "checksum": checksum, "in_sync": in_sync, "desync": desync }),
        )?;
    } else {
        console::print(summary)?;
    }
    Ok(if in_sync { Outcome::Success } else { Outcome::CheckFailed })
}
