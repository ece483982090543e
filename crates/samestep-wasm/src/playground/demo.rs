//! The demo games, as the page plays them.

use samestep_demos::football::{self, Car, Drive, Football, Phase};
use samestep_demos::sumo::{Bot, Steer, Sumo};
use samestep_game::{Error, Game, Simulation};
use samestep_net::{Invite, Peer, Setup};
use wasm_bindgen::prelude::*;

use crate::convert::{array, object};

#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum DemoName {
    Sumo = "sumo",
    Football = "football",
}

/// Something of one game or the other. With a trait object in its place, `web/bindgen` could not
/// cut the games out of the package.
pub(super) enum Either<S, F> {
    Sumo(S),
    Football(F),
}

/// Runs the same code on whichever an [`Either`] holds.
macro_rules! either {
    ($either:expr, |$it:ident| $code:expr) => {
        match $either {
            Either::Sumo($it) => $code,
            Either::Football($it) => $code,
        }
    };
}
pub(super) use either;

pub(super) trait Demo: Game {
    fn practice(players: usize, seed: u64) -> Result<Simulation<Self>, Error>;

    /// It must build the start that `samestep join` builds.
    fn peer(invite: &Invite) -> Result<Peer<Self>, samestep_net::Error>;

    /// The input for a stick, whose z is negative when it is pushed forward.
    fn input(x: i8, z: i8) -> Self::Input;

    fn bot(simulation: &Simulation<Self>, seed: u64, player: usize) -> Self::Input;

    /// What `web/playground/games/demo.ts` calls a `Standing`.
    fn standing(&self, players: usize) -> JsValue;
}

impl Demo for Sumo {
    fn practice(players: usize, seed: u64) -> Result<Simulation<Self>, Error> {
        Self::start(players, seed)
    }

    fn peer(invite: &Invite) -> Result<Peer<Self>, samestep_net::Error> {
        Peer::new(Self::start(invite.players(), invite.seed())?)
    }

    fn input(x: i8, z: i8) -> Steer {
        Steer { x, z }
    }

    fn bot(simulation: &Simulation<Self>, seed: u64, player: usize) -> Steer {
        Bot::new(seed, player).steer(simulation)
    }

    fn standing(&self, players: usize) -> JsValue {
        object! { "points": array((0..players).map(|player| self.score(player).to_f32())) }
    }
}

impl Demo for Football {
    fn practice(players: usize, seed: u64) -> Result<Simulation<Self>, Error> {
        Self::start(Default::default(), &vec![Car::default(); players], seed)
    }

    fn peer(invite: &Invite) -> Result<Peer<Self>, samestep_net::Error> {
        Peer::from_setup(Self::practice(1, invite.seed())?, Vec::new(), |setup: &Setup| {
            Self::from_texts(&setup.settings, &setup.seats, setup.seed, setup.round)
        })
    }

    fn input(x: i8, z: i8) -> Drive {
        Drive { throttle: z.saturating_neg(), steering: x }
    }

    fn bot(simulation: &Simulation<Self>, _: u64, player: usize) -> Drive {
        football::drive(simulation, player)
    }

    fn standing(&self, players: usize) -> JsValue {
        let (phase, ticks_left) = match self.phase() {
            Phase::Countdown(ticks) => ("countdown", ticks),
            Phase::Goal(ticks) => ("goal", ticks),
            Phase::Over => ("over", 0),
            _ => ("playing", 0),
        };
        object! {
            "points": array((0..players).map(|player| self.score()[player % 2])),
            "phase": phase,
            "ticksLeft": ticks_left,
        }
    }
}
