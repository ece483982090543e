//! Several apps in one match, on a simulated network.

use std::collections::BTreeMap;

use bevy_app::{App, PluginsState};
use samestep_game::Dynamic;
use samestep_net::{Conditions, Error, Relay};

use super::driver::{Driver, Match, local_inputs, set_status};
use super::rules::Table;
use super::{GameInfo, open};

type Network = samestep_net::LocalMatch<Dynamic>;

/// The network, from an app that closed its match during its frame.
pub(super) struct Returned(pub Option<Box<Network>>);

/// A relay and an app for each seat on a seeded network, for testing a game under latency, loss and
/// late joins. It runs as fast as the game can be simulated.
pub struct LocalMatch {
    /// It is away only during an app's frame.
    network: Option<Box<Network>>,
    seats: BTreeMap<usize, (App, Table)>,
}

impl LocalMatch {
    /// A match around `relay`, with no apps yet.
    pub fn new(relay: Relay, seed: u64) -> Self {
        Self { network: Some(Box::new(Network::new(relay, seed))), seats: BTreeMap::new() }
    }

    /// Starts an app that has a [`MatchPlugin`](crate::MatchPlugin), and connects it to a seat. One
    /// that was there vanishes without a word, as in a crash.
    pub fn join(&mut self, seat: usize, mut app: App, conditions: Conditions) -> Result<(), Error> {
        if !app.world().contains_resource::<GameInfo>() {
            return Err(Error::Game("add the `MatchPlugin` to join a match".into()));
        } else if app.plugins_state() != PluginsState::Cleaned {
            app.finish();
            app.cleanup();
            app.update();
        }
        let world = app.world_mut();
        open::close(world);
        let table = Table::open(world, false)?;
        self.network_mut().join(seat, open::peer(world, &table, Vec::new(), None)?, conditions)?;
        world.insert_non_send(Match::new(Driver::Seat(seat, None), table.clone(), 0));
        self.seats.insert(seat, (app, table));
        Ok(())
    }

    /// Lets 1/240 s pass, and updates each app whose frame is due.
    pub fn step(&mut self) {
        let mut inputs = BTreeMap::new();
        for (&seat, (app, table)) in &mut self.seats {
            match local_inputs(app.world()) {
                Ok(seats) => inputs.extend(seats.into_iter().next().flatten().map(|it| (seat, it))),
                Err(cause) => set_status(app.world_mut(), Err(cause)),
            }
            table.swap(app.world_mut());
        }
        let mut due = Vec::new();
        self.network_mut()
            .step(|seat, _| inputs.remove(&seat).unwrap_or_default(), |seat, _| due.push(seat));
        self.seats.values_mut().for_each(|(app, table)| table.swap(app.world_mut()));
        due.into_iter().for_each(|seat| self.run_frame(seat));
    }

    fn run_frame(&mut self, seat: usize) {
        let status = self.network().status(seat).cloned();
        let Some((app, _)) = self.seats.get_mut(&seat) else { return };
        if exchange(app, &mut self.network) {
            status.into_iter().for_each(|status| set_status(app.world_mut(), status));
        }
        app.update();
        exchange(app, &mut self.network);
        if let Some(Returned(network)) = app.world_mut().remove_non_send() {
            self.network = network;
        }
    }

    /// The app in a seat. [`Physics`](crate::Physics) finds its engine only during its frames.
    pub fn app(&mut self, seat: usize) -> Option<&mut App> {
        self.seats.get_mut(&seat).map(|(app, _)| app)
    }

    /// The relay and the peers, and whether the match is over.
    pub fn network(&self) -> &Network {
        self.network.as_ref().expect("no frame is running")
    }

    /// The same, to change a line, record a replay or queue a rematch.
    pub fn network_mut(&mut self) -> &mut Network {
        self.network.as_mut().expect("no frame is running")
    }
}

/// Returns whether the app is still in this match.
fn exchange(app: &mut App, network: &mut Option<Box<Network>>) -> bool {
    let open = app.world_mut().get_non_send_mut::<Match>().map(|open| open.into_inner());
    let Some(Driver::Seat(_, held)) = open.map(|open| &mut open.driver) else { return false };
    std::mem::swap(held, network);
    true
}
