use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use samestep::{Body, ExactPose};
use samestep_demos::football::Football;
use samestep_demos::sumo::Sumo;
use samestep_net::{Invite, Peer, Status};
use wasm_bindgen::prelude::*;

use super::demo::{Demo, DemoName, Either, either};
use crate::Result;
use crate::convert::{array, object};
use crate::world::{Owner, World};

type Shared<G> = Rc<RefCell<Seat<G>>>;

struct Seat<G: Demo>(Peer<G>);

impl<G: Demo> Owner for Seat<G> {
    fn world(&self) -> &samestep::World {
        self.0.simulation().world()
    }

    /// A peer keeps its own time.
    fn pose(&self, body: Body<'_>, _alpha: f32) -> ExactPose {
        self.0.exact_pose(body.id()).unwrap_or(body.exact_pose())
    }
}

impl<G: Demo> Seat<G> {
    fn shared(invite: &Invite) -> Result<Shared<G>> {
        Ok(Rc::new(RefCell::new(Self(G::peer(invite)?))))
    }

    fn update(&mut self, now: Duration, x: i8, z: i8) -> Result<Status> {
        Ok(self.0.update(now, |_| G::input(x, z))?)
    }

    fn progress(&self) -> JsValue {
        let (peer, stats) = (&self.0, self.0.stats());
        object! {
            "tick": peer.simulation().tick() as f64,
            "confirmedTick": peer.confirmed_tick() as f64,
            "agreedTick": peer.agreed_tick() as f64,
            "checksum": peer.checksum().to_string(),
            "rollbacks": stats.rollbacks as f64,
            "inputDelay": stats.input_delay,
            "roundTripMs": stats.round_trip.as_millis() as f64,
            "waitingPlayers": array(peer.waiting_players()),
        }
    }
}

/// One seat of a match. JavaScript owns the socket and the clock, which is in milliseconds.
#[wasm_bindgen]
pub struct Match {
    invite: Invite,
    seat: Either<Shared<Sumo>, Shared<Football>>,
}

#[wasm_bindgen]
impl Match {
    pub fn create(game: DemoName, invite: &str) -> Result<Match> {
        let invite: Invite = invite.parse()?;
        let seat = match game {
            DemoName::Football => Either::Football(Seat::shared(&invite)?),
            _ => Either::Sumo(Seat::shared(&invite)?),
        };
        Ok(Self { invite, seat })
    }

    pub fn url(&self) -> Option<String> {
        self.invite.websocket_url().map(str::to_owned)
    }

    pub fn ticket(&self) -> Vec<u8> {
        self.invite.ticket()
    }

    pub fn seat(&self) -> usize {
        self.invite.seat()
    }

    pub fn world(&self) -> World {
        either!(&self.seat, |seat| World::of(seat))
    }

    pub fn receive(&self, now: f64, packet: &[u8]) -> Result<()> {
        either!(&self.seat, |seat| seat.borrow_mut().0.receive(duration(now)?, packet));
        Ok(())
    }

    pub fn update(&self, now: f64, x: i8, z: i8) -> Result<String> {
        let now = duration(now)?;
        let status = match either!(&self.seat, |seat| seat.borrow_mut().update(now, x, z))? {
            Status::Connecting => "connecting",
            Status::Waiting => "waiting",
            Status::Loading => "loading",
            Status::Finished => "finished",
            Status::Rematch => "rematch",
            _ => "playing",
        };
        Ok(status.into())
    }

    pub fn poll_packet(&self) -> Option<Vec<u8>> {
        either!(&self.seat, |seat| seat.borrow_mut().0.poll_packet())
    }

    pub fn leave(&self) -> Result<()> {
        Ok(either!(&self.seat, |seat| seat.borrow_mut().0.leave())?)
    }

    pub fn standing(&self) -> JsValue {
        let players = self.invite.players();
        either!(&self.seat, |seat| seat.borrow().0.simulation().game().standing(players))
    }

    pub fn progress(&self) -> JsValue {
        either!(&self.seat, |seat| seat.borrow().progress())
    }
}

fn duration(milliseconds: f64) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(milliseconds / 1000.0)?)
}
