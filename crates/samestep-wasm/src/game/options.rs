//! A match's options and a simulated line, from JavaScript.

use samestep_net::{Conditions, MatchOptions, Mode, OnDesync};
use wasm_bindgen::prelude::*;

use crate::Result;
use crate::convert::{Fields, FromJs, words};

words!(Mode { "lockstep" => Self::Lockstep, "rollback" => Self::Rollback });
words!(OnDesync { "stop" => Self::Stop, "drop" => Self::Drop, "recover" => Self::Recover });

impl FromJs for MatchOptions {
    fn from_js(value: &JsValue, what: &str) -> Result<Self> {
        Fields::read(value, what, |fields| {
            let mut count = |key| Ok::<_, JsError>(fields.optional(key)?.map(|n: u32| n as usize));
            let mut options = Self::new(count("players")?.unwrap_or(2), Mode::Rollback);
            options.spectators = count("spectators")?.unwrap_or(0);
            options.start_with = count("startWith")?;
            fields.update("mode", &mut options.mode)?;
            fields.update("window", &mut options.window)?;
            fields.update("inputDelay", &mut options.input_delay)?;
            fields.update("ticks", &mut options.ticks)?;
            fields.update("seed", &mut options.seed)?;
            fields.update("game", &mut options.game)?;
            fields.update("onDesync", &mut options.on_desync)?;
            fields.update("referee", &mut options.referee)?;
            options.settings = fields.optional::<String>("settings")?.unwrap_or_default().into();
            let seat_data: Vec<String> = fields.optional("seatData")?.unwrap_or_default();
            options.seat_data = seat_data.into_iter().map(Vec::from).collect();
            Ok(options)
        })
    }
}

impl FromJs for Conditions {
    fn from_js(value: &JsValue, what: &str) -> Result<Self> {
        Fields::read(value, what, |fields| {
            let mut line = Self::default();
            fields.update("latencyMs", &mut line.latency)?;
            fields.update("jitterMs", &mut line.jitter)?;
            fields.update("loss", &mut line.loss)?;
            fields.update("duplicates", &mut line.duplicates)?;
            fields.update("clockSpeed", &mut line.clock_speed)?;
            fields.update("frameRate", &mut line.frame_rate)?;
            Ok(line)
        })
    }
}
