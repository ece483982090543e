//! A match on a simulated network.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::mem::swap;
use std::rc::Rc;

use samestep_net::{LocalMatch, MatchOptions, Peer, Relay};
use wasm_bindgen::prelude::*;

use super::borrow_mut;
use super::peer::{GamePeer, Seat};
use super::script::{Game, stand_in};
use crate::Result;
use crate::convert::read;

/// Each peer lives in its [`GamePeer`], as on a socket, and moves into the match for a step.
#[wasm_bindgen]
pub struct GameLocal {
    local: LocalMatch<Game>,
    seats: BTreeMap<usize, Rc<RefCell<Seat>>>,
}

#[wasm_bindgen]
impl GameLocal {
    pub fn create(options: &JsValue) -> Result<GameLocal> {
        let options: MatchOptions = read(options, "options")?;
        let seed = options.seed;
        Ok(Self { local: LocalMatch::new(Relay::new(options)?, seed), seats: BTreeMap::new() })
    }

    pub fn join(&mut self, seat: &JsValue, peer: &GamePeer, line: &JsValue) -> Result<()> {
        let seat = read::<u32>(seat, "the seat")? as usize;
        self.local.join(seat, Peer::new(stand_in()?)?, read(line, "line")?)?;
        self.seats.insert(seat, peer.0.clone());
        Ok(())
    }

    pub fn set_line(&mut self, seat: &JsValue, line: &JsValue) -> Result<()> {
        let seat = read::<u32>(seat, "the seat")? as usize;
        Ok(self.local.set_conditions(seat, read(line, "line")?)?)
    }

    pub fn queue_rematch(&mut self, options: &JsValue) -> Result<()> {
        Ok(self.local.relay_mut().queue_rematch(read(options, "options")?)?)
    }

    pub fn finish(&mut self) {
        self.local.finish();
    }

    /// Lets 1/240 s pass, and gives the seats that had a frame.
    pub fn step(&mut self) -> Result<Vec<u8>> {
        let seats = self.seats.iter().map(|(&index, seat)| Ok((index, borrow_mut(seat)?)));
        let mut seats = seats.collect::<Result<BTreeMap<_, _>>>()?;
        seats.iter_mut().for_each(|(&index, seat)| trade(&mut self.local, index, seat));
        let mut updated = Vec::new();
        self.local.step(
            |index, _| seats.get_mut(&index).and_then(|it| it.input.take()).unwrap_or_default(),
            |index, _| updated.push(index as u8),
        );
        for (&index, seat) in &mut seats {
            trade(&mut self.local, index, seat);
            if let Some(status) = self.local.status(index)
                && updated.contains(&(index as u8))
            {
                seat.status = status.clone();
            }
        }
        Ok(updated)
    }
}

fn trade(local: &mut LocalMatch<Game>, index: usize, seat: &mut Seat) {
    if let Some(peer) = local.peer_mut(index) {
        swap(peer, &mut seat.peer);
    }
}
