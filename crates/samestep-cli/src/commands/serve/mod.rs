//! `samestep serve`: many matches on one port, made and ended through an HTTP API.

mod agones;
mod api;
mod http;
mod matches;
mod metrics;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use samestep_net::Host;
use tracing::info;

use self::agones::Agones;
use self::matches::Matches;
use crate::exit::Outcome;
use crate::multiplayer::{Interrupt, ListenArgs, NAP};

const TOKEN_VARIABLE: &str = "SAMESTEP_TOKEN";
/// Characters. A shorter token could be guessed.
const TOKEN_LENGTH: std::ops::RangeInclusive<usize> = 16..=1024;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Args {
    /// The address of the HTTP API. It is not encrypted
    #[arg(long, value_name = "IP:PORT", default_value = "127.0.0.1:7080")]
    api: SocketAddr,
    /// A file with the API's token [default: the variable SAMESTEP_TOKEN]
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    #[command(flatten)]
    listen: ListenArgs,
    /// The most matches at once
    #[arg(long, value_name = "N", default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..))]
    max_matches: u32,
    /// The most UDP connections from one IPv4 address or IPv6 /64
    #[arg(long, value_name = "N", default_value_t = 128, value_parser = clap::value_parser!(u32).range(1..))]
    max_per_address: u32,
    /// Cancel a match that has not started after this long
    #[arg(long, value_name = "N", default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..))]
    idle_seconds: u32,
    /// Report to the Agones sidecar, and exit once the last match has been over for the idle time
    #[arg(long)]
    agones: bool,
}

pub fn execute(args: Args) -> Result<Outcome> {
    let token = args.token()?;
    args.listen.start_log();
    let interrupt = Interrupt::catch()?;
    let mut agones = args.agones.then(Agones::from_environment).transpose()?;
    let mut addresses = args.listen.addresses();
    if let (Some(agones), None) = (&agones, &addresses.public) {
        addresses.public = Some(agones.public_address()?);
    }
    let mut host = Host::bind(&addresses)?;
    host.set_connections_per_address(args.max_per_address as usize);
    let idle = Duration::from_secs(args.idle_seconds.into());
    let mut matches = Matches::new(host, args.max_matches as usize, idle);
    let mut listener = http::Listener::bind(args.api)
        .with_context(|| format!("cannot listen on TCP {}", args.api))?;
    info!("the API is at http://{}", listener.address()?);
    agones.iter_mut().for_each(Agones::report_ready);

    while !(matches.is_draining && matches.host.relays().len() == 0) {
        let started = Instant::now();
        if !matches.is_draining && (interrupt.is_raised() || (args.agones && matches.is_spent())) {
            info!("taking no new matches, and waiting for the running ones");
            matches.drain();
        }
        matches.update();
        listener.serve(
            |head| api::screen(head, &token),
            |head, body| api::answer(&mut matches, head, body),
        );
        agones.iter().for_each(Agones::note_progress);
        let busy = started.elapsed();
        matches.totals.busy += busy;
        std::thread::sleep(NAP.saturating_sub(busy));
    }
    agones.into_iter().for_each(Agones::shut_down);
    Ok(Outcome::Success)
}

impl Args {
    /// It is no flag, since other users can read a command line.
    fn token(&self) -> Result<String> {
        let text = match &self.token_file {
            Some(path) => std::fs::read_to_string(path)
                .with_context(|| format!("cannot read {}", path.display()))?,
            None => std::env::var(TOKEN_VARIABLE).ok().with_context(|| {
                format!("the API needs a token; set {TOKEN_VARIABLE}, or give --token-file")
            })?,
        };
        let token = text.trim_start_matches('\u{feff}').trim();
        ensure!(
            TOKEN_LENGTH.contains(&token.len()) && token.bytes().all(|it| it.is_ascii_graphic()),
            "the token must be {} to {} ASCII characters without spaces",
            TOKEN_LENGTH.start(),
            TOKEN_LENGTH.end()
        );
        Ok(token.to_owned())
    }
}
