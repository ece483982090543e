//! What went wrong, as the plain objects of `web/src/game/errors.ts`.

use samestep_game::Difference;
use samestep_net::{Desync, Error};
use wasm_bindgen::prelude::*;

use super::bytes;
use crate::convert::{array, object};

pub(super) fn of(error: &Error) -> JsValue {
    match error {
        Error::Desync(report) => desync(report),
        _ => object! { "message": error.to_string(), "isTimeout": error.is_timeout() },
    }
}

pub(super) fn desync(desync: &Desync) -> JsValue {
    let report = |(seat, file): &(usize, Vec<u8>)| object! { "seat": seat, "replay": bytes(file) };
    // The differences are listed by JavaScript, which does so for the sync test too.
    let message = desync.to_string();
    object! {
        "message": message.lines().next(),
        "tick": desync.tick as f64,
        "players": desync.players,
        "recovered": desync.recovered,
        "differences": differences(&desync.differences),
        "reports": array(desync.reports.iter().map(report)),
    }
}

pub(super) fn differences(differences: &[Difference]) -> JsValue {
    array(differences.iter().map(|difference| {
        let Difference { body, field, values, .. } = difference;
        object! { "body": body, "field": field, "values": array(values) }
    }))
}
