//! The API's routes. docs/hosting.md is their reference.

use samestep_net::{MatchOptions, Mode, Relay};
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use subtle::ConstantTimeEq;

use super::http::{Head, Response, Status};
use super::matches::{Matches, describe};
use super::metrics;
use crate::multiplayer::{DesyncArg, ModeArg};

/// A match's options. What is left out is as in the match before, or else the default.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object with a match's options")]
struct Wishes {
    players: Wish<usize>,
    spectators: Wish<usize>,
    referee: Wish<bool>,
    start_with: Wish<Option<usize>>,
    mode: Wish<ModeArg>,
    window: Wish<u32>,
    input_delay: Wish<u32>,
    ticks: Wish<Option<u64>>,
    seed: Wish<u64>,
    game: Wish<Option<String>>,
    settings: Wish<String>,
    seat_data: Wish<Vec<String>>,
    on_desync: Wish<DesyncArg>,
}

/// An option that may be left out. An `Option` would take `null` for the same.
struct Wish<T>(Option<T>);

impl<T> Default for Wish<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Wish<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize(deserializer).map(|value| Self(Some(value)))
    }
}

fn read_options(body: &[u8], mut options: MatchOptions) -> Result<MatchOptions, Response> {
    let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
    let wishes: Wishes = serde_json::from_slice(if body.is_empty() { b"{}" } else { body })
        .map_err(|error| Status::BAD_REQUEST.error(format!("cannot read the body: {error}")))?;
    options.players = wishes.players.0.unwrap_or(options.players);
    options.spectators = wishes.spectators.0.unwrap_or(options.spectators);
    options.referee = wishes.referee.0.unwrap_or(options.referee);
    options.start_with = wishes.start_with.0.unwrap_or(options.start_with);
    options.mode = wishes.mode.0.map_or(options.mode, Into::into);
    options.window = wishes.window.0.unwrap_or(options.window);
    options.input_delay = wishes.input_delay.0.unwrap_or(options.input_delay);
    options.ticks = wishes.ticks.0.unwrap_or(options.ticks);
    options.seed = wishes.seed.0.unwrap_or(options.seed);
    options.game = wishes.game.0.unwrap_or(options.game).filter(|name| name != "any");
    if options.game.as_deref() == Some("") {
        return Err(Status::BAD_REQUEST.error(r#"the game's name is empty; give one, or "any""#));
    }
    options.settings = wishes.settings.0.map_or(options.settings, Into::into);
    let to_bytes = |texts: Vec<String>| texts.into_iter().map(Into::into).collect();
    options.seat_data = wishes.seat_data.0.map_or(options.seat_data, to_bytes);
    options.on_desync = wishes.on_desync.0.map_or(options.on_desync, Into::into);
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
        ("POST", ["rematch"]) if relay.queued_rematch().is_some() => {
            let cause = format!("a rematch is queued already; DELETE /matches/{id}/rematch first");
            return Err(Status::CONFLICT.error(cause));
        }
        ("DELETE", ["rematch"]) => relay.cancel_rematch(),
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
         /matches/ID/finish and /matches/ID/rematch, and DELETE /matches/ID and \
         /matches/ID/rematch",
    )
}
