//! The relay of `npx samestep relay`. JavaScript owns the sockets, the clock and the secrets.

use samestep_net::{Outcome, Relay, transport};
use wasm_bindgen::prelude::*;

use super::bytes;
use super::log::Log;
use crate::Result;
use crate::convert::{object, read};

#[wasm_bindgen]
pub struct GameRelay {
    relay: Relay,
    rounds: u32,
    log: Log,
}

#[wasm_bindgen]
impl GameRelay {
    pub fn create(options: &JsValue, rounds: u32) -> Result<GameRelay> {
        Ok(Self { relay: Relay::new(read(options, "options")?)?, rounds, log: Log::start() })
    }

    pub fn stranger_packet() -> Vec<u8> {
        transport::stranger_packet()
    }

    pub fn replaced_packet() -> Vec<u8> {
        transport::replaced_packet()
    }

    pub fn seats(&self) -> usize {
        self.relay.options().seats()
    }

    pub fn invite(&self, seat: usize, key: &[u8], url: &str) -> Result<String> {
        Ok(transport::invite(self.relay.options(), seat, key.try_into()?, url)?.to_string())
    }

    pub fn connect(&mut self, seat: usize) -> Result<()> {
        Ok(self.relay.connect(seat)?)
    }

    pub fn receive(&mut self, now: &JsValue, seat: usize, packet: &[u8]) -> Result<()> {
        self.relay.receive(read(now, "the time")?, seat, packet);
        Ok(())
    }

    pub fn update(&mut self, now: &JsValue) -> Result<()> {
        let relay = &mut self.relay;
        if relay.round() + 1 < self.rounds && relay.outcome().is_none() {
            relay.queue_rematch(relay.options().clone())?;
        }
        relay.update(read(now, "the time")?);
        Ok(())
    }

    pub fn poll_packet(&mut self) -> JsValue {
        let describe =
            |(seat, packet): (_, Vec<_>)| object! { "seat": seat, "packet": bytes(&packet) };
        self.relay.poll_packet().map_or(JsValue::UNDEFINED, describe)
    }

    pub fn poll_log(&self) -> JsValue {
        self.log.poll()
    }

    /// Makes this round the last, and ends it.
    pub fn finish(&mut self) {
        self.rounds = 0;
        self.relay.cancel_rematch();
        self.relay.finish();
    }

    pub fn is_closed(&self) -> bool {
        self.relay.is_closed()
    }

    pub fn result(&self) -> JsValue {
        let (tick, checksum, desyncs) = self.relay.last_result();
        let desync = match self.relay.outcome() {
            Some(Outcome::Desync { tick, players, .. }) => {
                Some(object! { "tick": *tick as f64, "players": players })
            }
            _ => None,
        };
        object! {
            "tick": tick as f64,
            "checksum": checksum.map(|checksum| checksum.to_string()),
            "desync": desync,
            "desyncs": desyncs as f64,
            "isAbandoned": self.relay.outcome() == Some(&Outcome::Abandoned),
            "hasFailed": self.relay.outcome() == Some(&Outcome::Failed),
        }
    }
}
