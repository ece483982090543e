//! The demo games, as `match` and `join` play them.

use anyhow::{Result, ensure};
use samestep_demos::football::{self, Football, Order};
use samestep_demos::sumo::{self, Sumo};
use samestep_game::{Game, Simulation};
use samestep_net::{Peer, Setup, Stage};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum DemoArg {
    Sumo,
    Football,
}

pub trait Demo: Game {
    /// What the players' bodies are named, before their number.
    const BODY: &'static str;

    /// Refuses settings on which every peer would fail.
    fn check_settings(settings: &str) -> Result<()>;

    fn peer(players: usize, seed: u64, seat_data: &str) -> Result<Peer<Self>>;

    /// The bot's input.
    fn input(simulation: &Simulation<Self>, seed: u64, seat: usize) -> Self::Input;

    /// Lets the bot send commands, after an update.
    fn react(_peer: &mut Peer<Self>) {}

    /// The teams' goals, if it has teams.
    fn goals(&self) -> Option<[u32; 2]> {
        None
    }
}

impl Demo for Sumo {
    const BODY: &'static str = "ball";

    fn check_settings(settings: &str) -> Result<()> {
        ensure!(settings.is_empty(), "sumo has no settings; try --game football");
        Ok(())
    }

    fn peer(players: usize, seed: u64, seat_data: &str) -> Result<Peer<Self>> {
        ensure!(seat_data.is_empty(), "sumo has no cars; try --game football");
        Ok(Peer::new(Self::start(players, seed)?)?)
    }

    fn input(simulation: &Simulation<Self>, seed: u64, seat: usize) -> sumo::Steer {
        sumo::Bot::new(seed, seat).steer(simulation)
    }
}

impl Demo for Football {
    const BODY: &'static str = "car";

    fn check_settings(settings: &str) -> Result<()> {
        settings.parse::<football::Settings>()?;
        Ok(())
    }

    fn peer(_: usize, seed: u64, seat_data: &str) -> Result<Peer<Self>> {
        let meanwhile = Self::start(Default::default(), &[seat_data.parse()?], seed)?;
        Ok(Peer::from_setup(meanwhile, seat_data.into(), |setup: &Setup| {
            Self::from_texts(&setup.settings, &setup.seats, setup.seed, setup.round)
        })?)
    }

    fn input(simulation: &Simulation<Self>, _: u64, seat: usize) -> football::Drive {
        football::drive(simulation, seat)
    }

    fn react(peer: &mut Peer<Self>) {
        let Some(seat) = peer.seat() else { return };
        let scored = football::Event::Goal(seat % 2);
        if peer.events().iter().any(|it| it.stage == Stage::Confirmed && it.event == scored) {
            // A spectator's is refused, and a cheer is not worth a second try.
            peer.send_command(&Order::Say("Goal!".into())).ok();
        }
    }

    fn goals(&self) -> Option<[u32; 2]> {
        Some(self.score())
    }
}
