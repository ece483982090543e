//! The API's routes. docs/hosting.md is their reference.

use samestep_net::{MatchOptions, Mode, Relay};
use serde::Deserialize;
use serde_json::{Value, json};
use subtle::ConstantTimeEq;

use super::http::{Head, Response, Status};
use super::matches::{Matches, describe};
use super::metrics;
use crate::multiplayer::{DesyncArg, ModeArg};

/// A match's options. What is left out is as in the match before, or else the default.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with a match's options")]
struct Wishes {
    players: Option<usize>,
    spectators: Option<usize>,
    referee: Option<bool>,
    start_with: Option<usize>,
    mode: Option<ModeArg>,
    window: Option<u32>,
    input_delay: Option<u32>,
    ticks: Option<u64>,
    seed: Option<u64>,
    game: Option<String>,
    settings: Option<String>,
    seat_data: Option<Vec<String>>,
    on_desync: Option<DesyncArg>,
}

fn read_options(body: &[u8], mut options: MatchOptions) -> Result<MatchOptions, Response> {
    let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
    let wishes: Wishes = serde_json::from_slice(if body.is_empty() { b"{}" } else { body })
        .map_err(|error| Status::BAD_REQUEST.error(format!("cannot read the body: {error}")))?;
    options.players = wishes.players.unwrap_or(options.players);
    options.spectators = wishes.spectators.unwrap_or(options.spectators);
    options.referee = wishes.referee.unwrap_or(options.referee);
    options.start_with = wishes.start_with.or(options.start_with);
    options.mode = wishes.mode.map_or(options.mode, Into::into);
    options.window = wishes.window.unwrap_or(options.window);
    options.input_delay = wishes.input_delay.unwrap_or(options.input_delay);
    options.ticks = wishes.ticks.or(options.ticks);
    options.seed = wishes.seed.unwrap_or(options.seed);
    options.game = wishes.game.or(options.game);
    options.settings = wishes.settings.map_or(options.settings, Into::into);
    let to_bytes = |texts: Vec<String>| texts.into_iter().map(Into::into).collect();
    options.seat_data = wishes.seat_data.map_or(options.seat_data, to_bytes);
    options.on_desync = wishes.on_desync.map_or(options.on_desync, Into::into);
    Ok(options)
}

/// Requires the token, of all but a health check.
pub fn screen(head: &Head, token: &str) -> Result<(), Response> {
    let (scheme, given) = head.authorization.split_at_checked("Bearer ".len()).unwrap_or_default();
    let holds =
        scheme.eq_ignore_ascii_case(b"Bearer ") && bool::from(given.ct_eq(token.as_bytes()));
    if holds || head.path == "/health" {
        return Ok(());
    }
    Err(Status::UNAUTHORIZED.error("send the server's token as `Authorization: Bearer TOKEN`"))
}

pub fn answer(matches: &mut Matches, head: &Head, body: &[u8]) -> Response {
    let path: Vec<&str> = head.path.split('/').skip(1).collect();
    let result = match (&head.method[..], &path[..]) {
        ("GET", ["health"]) if matches.is_draining => Err(draining()),
        ("GET", ["health"]) => {
            Ok(Status::OK.json(&json!({ "matches": matches.host.relays().len() })))
        }
        ("GET", ["metrics"]) => Ok(Status::OK.text(metrics::render(matches))),
        ("GET", ["matches"]) => {
            Ok(Status::OK.json(&matches.host.relays().map(|(id, it)| describe(id, it)).collect()))
        }
        ("POST", ["matches"]) => create(matches, body),
        (method, ["matches", id, action @ ..]) => match id.parse() {
            Ok(id) => direct(matches, id, method, action, body),
            Err(_) => Err(no_route()),
        },
        _ => Err(no_route()),
    };
    result.unwrap_or_else(|refusal| refusal)
}

fn create(matches: &mut Matches, body: &[u8]) -> Result<Response, Response> {
    if matches.is_draining {
        return Err(draining());
    } else if matches.host.relays().len() >= matches.most {
        return Err(
            Status::UNAVAILABLE.error(format!("the server has its {} matches", matches.most))
        );
    }
    let options = read_options(body, MatchOptions::new(2, Mode::Rollback))?;
    let relay = Relay::new(options).map_err(|error| Status::BAD_REQUEST.error(error))?;
    let seats = 0..relay.options().seats();
    let id = matches.add(relay).map_err(|error| Status::UNAVAILABLE.error(error))?;
    let invites: Value =
        seats.flat_map(|seat| matches.host.invite(id, seat)).map(|it| it.to_string()).collect();
    Ok(Status::CREATED.json(&json!({ "id": id, "invites": invites })))
}

fn direct(
    matches: &mut Matches,
    id: u32,
    method: &str,
    action: &[&str],
    body: &[u8],
) -> Result<Response, Response> {
    let is_draining = matches.is_draining;
    let Some(relay) = matches.host.relay_mut(id) else {
        return match (matches.past(id), method, action) {
            (Some(report), "GET" | "DELETE", []) => Ok(Status::OK.json(report)),
            (Some(_), ..) => Err(Status::CONFLICT.error(format!("match {id} is over"))),
            (None, ..) => Err(Status::NOT_FOUND.error(format!("there is no match {id}"))),
        };
    };
    match (method, action) {
        ("GET", []) => {}
        ("DELETE", []) => {
            relay.cancel_rematch();
            relay.finish();
        }
        ("POST", ["finish"]) => relay.finish(),
        ("POST", ["rematch"]) if is_draining => return Err(draining()),
        ("POST", ["rematch"]) => {
            let options = read_options(body, relay.options().clone())?;
            let status =
                if relay.outcome().is_some() { Status::CONFLICT } else { Status::BAD_REQUEST };
            relay.queue_rematch(options).map_err(|error| status.error(error))?;
        }
        _ => return Err(no_route()),
    }
    Ok(Status::OK.json(&describe(id, relay)))
}

fn draining() -> Response {
    Status::UNAVAILABLE.error("the server is shutting down")
}

fn no_route() -> Response {
    Status::NOT_FOUND.error(
        "no such route; there are GET /health, /metrics, /matches and /matches/ID, POST /matches, \
         /matches/ID/finish and /matches/ID/rematch, and DELETE /matches/ID",
    )
}
