//! One seat of a match. JavaScript owns the socket and the clock, which is in milliseconds.

use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;
use std::sync::mpsc::{Receiver, Sender, channel};

use samestep::{Body, ExactPose};
use samestep_net::{BodyChange, BodyKey, Error, Invite, Notice, Peer, Setup, Stage, Status};
use wasm_bindgen::prelude::*;

use super::script::{self, Game, GameStart};
use super::{borrow, borrow_mut, bytes, failure};
use crate::Result;
use crate::convert::{ToJs, array, object, read, words};
use crate::world::{Owner, World};

words!(Status {
    "connecting" => Self::Connecting,
    "waiting" => Self::Waiting,
    "loading" => Self::Loading,
    "playing" => Self::Playing,
    "rematch" => Self::Rematch,
    "finished" => Self::Finished,
});
words!(Stage {
    "predicted" => Self::Predicted,
    "confirmed" => Self::Confirmed,
    "cancelled" => Self::Cancelled,
});
words!(BodyChange { "appeared" => Self::Appeared, "gone" => Self::Gone, "neverWas" => Self::NeverWas });

pub(super) struct Seat {
    pub peer: Peer<Game>,
    /// The input as of this frame, until the peer takes it.
    pub input: Option<Vec<u8>>,
    /// What the last update returned.
    pub status: std::result::Result<Status, Error>,
    /// The pieces of the replay that is being recorded.
    tape: Option<Receiver<Vec<u8>>>,
}

impl Owner for Seat {
    fn world(&self) -> &samestep::World {
        self.peer.simulation().world()
    }

    /// A peer keeps its own time.
    fn pose(&self, body: Body<'_>, _alpha: f32) -> ExactPose {
        self.peer.exact_pose(body.id()).unwrap_or(body.exact_pose())
    }
}

struct Tape(Sender<Vec<u8>>);

impl Write for Tape {
    fn write(&mut self, piece: &[u8]) -> io::Result<usize> {
        self.0.send(piece.into()).map(|()| piece.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[wasm_bindgen]
pub struct GamePeer(pub(super) Rc<RefCell<Seat>>);

#[wasm_bindgen]
impl GamePeer {
    pub fn read_invite(invite: &JsValue) -> Result<JsValue> {
        let invite: Invite = read::<String>(invite, "the invite")?.parse()?;
        let (url, ticket) = (invite.websocket_url(), bytes(&invite.ticket()));
        Ok(object! { "seat": invite.seat(), "url": url, "ticket": ticket })
    }

    pub fn create(seat_data: &JsValue, track_bodies: bool) -> Result<GamePeer> {
        let seat_data = read::<Option<String>>(seat_data, "seatData")?.unwrap_or_default();
        let mut peer = Peer::without_start(script::stand_in()?, seat_data.into())?;
        if track_bodies {
            peer.track_bodies();
        }
        let seat = Seat { peer, input: None, status: Ok(Status::Connecting), tape: None };
        Ok(Self(Rc::new(seat.into())))
    }

    pub fn world(&self) -> World {
        World::of(&self.0)
    }

    pub fn give_start(&self, start: GameStart) -> Result<()> {
        Ok(borrow_mut(&self.0)?.peer.give_start(start.0)?)
    }

    /// Begins a replay, and gives the one before.
    pub fn record(&self) -> Result<Vec<u8>> {
        let (seat, (sender, receiver)) = (&mut *borrow_mut(&self.0)?, channel());
        seat.peer.record(Tape(sender))?;
        Ok(seat.tape.replace(receiver).iter().flat_map(Receiver::try_iter).flatten().collect())
    }

    pub fn set_input(&self, input: Vec<u8>) -> Result<()> {
        borrow_mut(&self.0)?.input = Some(input);
        Ok(())
    }

    pub fn send_command(&self, command: Vec<u8>) -> Result<()> {
        Ok(borrow_mut(&self.0)?.peer.send_command_bytes(command)?)
    }

    pub fn receive(&self, now: &JsValue, packet: &[u8]) -> Result<()> {
        borrow_mut(&self.0)?.peer.receive(read(now, "the time")?, packet);
        Ok(())
    }

    pub fn update(&self, now: &JsValue) -> Result<()> {
        let Seat { peer, input, status, .. } = &mut *borrow_mut(&self.0)?;
        *status = peer.update(read(now, "the time")?, |_| input.take().unwrap_or_default());
        Ok(())
    }

    pub fn poll_packet(&self) -> Result<Option<Vec<u8>>> {
        Ok(borrow_mut(&self.0)?.peer.poll_packet())
    }

    pub fn leave(&self, has_failed: bool) -> Result<()> {
        let seat = &mut *borrow_mut(&self.0)?;
        // JavaScript has the cause.
        let ending = if has_failed { Err(Error::Game(String::new())) } else { Ok(()) };
        seat.status = seat.peer.leave_with(ending).map(|()| Status::Finished);
        Ok(())
    }

    /// What the last update led to.
    pub fn news(&self) -> Result<JsValue> {
        let Seat { peer, input, status, .. } = &mut *borrow_mut(&self.0)?;
        let body = |&(key, change): &(BodyKey, BodyChange)| {
            object! { "key": key.to_bits() as f64, "change": change }
        };
        Ok(object! {
            "status": status.as_ref().unwrap_or(&Status::Finished),
            "failure": status.as_ref().err().map(failure::of),
            "tookInput": input.is_none(),
            "wantedStart": peer.wanted_start().map(setup),
            "events": array(peer.events().iter().map(notice)),
            "bodies": array(peer.body_changes().iter().map(body)),
            "desyncs": array(peer.take_desyncs().iter().map(failure::desync)),
        })
    }

    pub fn waiting_players(&self) -> Result<JsValue> {
        Ok(array(borrow(&self.0)?.peer.waiting_players()))
    }

    pub fn state(&self) -> Result<JsValue> {
        Ok(script::state(borrow(&self.0)?.peer.simulation()))
    }

    pub fn tick(&self) -> Result<f64> {
        Ok(borrow(&self.0)?.peer.simulation().tick() as f64)
    }

    pub fn confirmed_tick(&self) -> Result<f64> {
        Ok(borrow(&self.0)?.peer.confirmed_tick() as f64)
    }

    pub fn agreed_tick(&self) -> Result<f64> {
        Ok(borrow(&self.0)?.peer.agreed_tick() as f64)
    }

    pub fn checksum(&self) -> Result<String> {
        Ok(borrow(&self.0)?.peer.checksum().to_string())
    }

    pub fn pose(&self, body: &JsValue) -> Result<JsValue> {
        let body = read(body, "the body")?;
        Ok(borrow(&self.0)?.peer.exact_pose(body).to_js())
    }

    pub fn body_id(&self, key: f64) -> Result<JsValue> {
        Ok(borrow(&self.0)?.peer.body_id(BodyKey::from_bits(key as u64)).to_js())
    }

    pub fn stats(&self) -> Result<JsValue> {
        let stats = borrow(&self.0)?.peer.stats();
        Ok(object! {
            "frames": stats.frames as f64,
            "stalledFrames": stats.stalled_frames as f64,
            "rollbacks": stats.rollbacks as f64,
            "filledInputs": stats.filled_inputs as f64,
            "bytesSent": stats.bytes_sent as f64,
            "bytesReceived": stats.bytes_received as f64,
            "recoveries": stats.recoveries as f64,
            "inputDelay": stats.input_delay,
            "roundTripMs": stats.round_trip.as_secs_f64() * 1000.0,
        })
    }
}

fn notice(notice: &Notice<Vec<u8>>) -> JsValue {
    let Notice { id, tick, event, stage, .. } = notice;
    object! { "id": *id as f64, "tick": *tick as f64, "event": bytes(event), "stage": stage }
}

fn setup(setup: &Setup) -> JsValue {
    let text = |bytes: &Vec<u8>| String::from_utf8_lossy(bytes).into_owned();
    object! {
        "players": setup.seats.len(),
        "seed": setup.seed as f64,
        "settings": text(&setup.settings),
        "seats": array(setup.seats.iter().map(text)),
        "round": setup.round,
    }
}
