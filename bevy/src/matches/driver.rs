//! An open match, and what makes its ticks run.

use std::io::Write;
use std::mem::take;
use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_time::{Real, Time};
use samestep::Checksum;
use samestep_game::{Command, Dynamic, Playback, Recorder, Simulation, SyncTest};
use samestep_net::{Error, Peer, Stage, Status};
use serde::Serialize;

use super::input::Encoded;
use super::rules::Table;
use super::{GameInfo, MatchStatus, Notice, notices};
use crate::plugin::alpha;
use crate::sync::{self, Edits};

pub(super) type Sink = Box<dyn Write + Send + Sync>;

/// The open match, as `NonSend<Match>` or `NonSendMut<Match>`. Rules cannot reach it, since it
/// differs between peers.
pub struct Match {
    pub(super) driver: Driver,
    pub(super) table: Table,
    /// For a match without a network: its seats,
    pub(super) players: usize,
    /// the commands of its next tick,
    commands: Vec<Command>,
    /// and the events of this frame, with their ticks.
    events: Vec<(u64, Vec<u8>)>,
    announced: u64,
    seek_to: Option<u64>,
    /// The time of this frame, for a peer without a socket.
    now: Duration,
}

pub(super) enum Driver {
    #[cfg(feature = "sockets")]
    Client(Box<samestep_net::Client<Dynamic>>),
    Peer(Box<Peer<Dynamic>>),
    /// A seat in a [`LocalMatch`](super::LocalMatch), whose network is here for the app's frame.
    Seat(usize, Option<Box<samestep_net::LocalMatch<Dynamic>>>),
    Offline(Box<Simulation<Dynamic>>, Option<Box<Recorder<Sink>>>),
    SyncTest(Box<SyncTest<Dynamic>>),
    Replay(Box<Playback>),
}

impl Match {
    pub(super) fn new(driver: Driver, table: Table, players: usize) -> Self {
        let (commands, events, now) = (Vec::new(), Vec::new(), Duration::ZERO);
        Self { driver, table, players, commands, events, announced: 0, seek_to: None, now }
    }

    /// The newest tick, which under rollback is a prediction.
    pub fn tick(&self) -> u64 {
        self.simulation().map_or(0, Simulation::tick)
    }

    /// The local player's seat, once the relay has given one. Without a network it is 0.
    pub fn seat(&self) -> Option<usize> {
        self.peer().map_or(Some(0), Peer::seat)
    }

    /// The checksum of the last tick that was simulated from final inputs.
    pub fn checksum(&mut self) -> Option<Checksum> {
        match &mut self.driver {
            Driver::Offline(simulation, _) => Some(simulation.checksum()),
            Driver::SyncTest(test) => Some(test.checksum()),
            Driver::Replay(playback) => Some(playback.checksum()),
            _ => self.peer().map(Peer::checksum),
        }
    }

    /// Sends what must happen exactly once, such as a purchase or a line of chat, in up to 4,096
    /// bytes. Every peer's [`Inputs::commands`](crate::Inputs::commands) has it at one tick.
    pub fn send_command(&mut self, command: &impl Serialize) -> Result<(), Error> {
        if let Some(peer) = self.peer_mut() {
            return peer.send_command(command);
        }
        self.commands.push(Command::new(0, command)?);
        Ok(())
    }

    /// Has a replay go to a tick in the next frame, or to the nearest that it holds.
    pub fn seek(&mut self, tick: u64) {
        self.seek_to = Some(tick);
    }

    /// Takes a packet from the relay, for a match from [`OpenMatch::peer`](crate::OpenMatch::peer).
    pub fn receive(&mut self, packet: &[u8]) {
        if let Driver::Peer(peer) = &mut self.driver {
            peer.receive(self.now, packet);
        }
    }

    /// The peer of a match on a network, for its stats and its confirmed tick.
    pub fn peer(&self) -> Option<&Peer<Dynamic>> {
        match &self.driver {
            #[cfg(feature = "sockets")]
            Driver::Client(client) => Some(client.peer()),
            Driver::Peer(peer) => Some(peer),
            Driver::Seat(seat, network) => network.as_ref()?.peer(*seat),
            _ => None,
        }
    }

    /// The same, to record a rematch, take desync reports or poll packets. Leave `update` to the plugin.
    pub fn peer_mut(&mut self) -> Option<&mut Peer<Dynamic>> {
        match &mut self.driver {
            #[cfg(feature = "sockets")]
            Driver::Client(client) => Some(client.peer_mut()),
            Driver::Peer(peer) => Some(peer),
            Driver::Seat(seat, network) => network.as_mut()?.peer_mut(*seat),
            _ => None,
        }
    }

    fn simulation(&self) -> Option<&Simulation<Dynamic>> {
        match &self.driver {
            Driver::Offline(simulation, _) => Some(simulation),
            Driver::SyncTest(test) => Some(test.simulation()),
            Driver::Replay(playback) => playback.simulation(),
            _ => self.peer().map(Peer::simulation),
        }
    }

    pub(crate) fn world(&self) -> Option<&samestep::World> {
        self.simulation().map(Simulation::world)
    }

    /// Completes the replay, and says goodbye.
    pub(super) fn leave(&mut self) -> Result<(), Error> {
        match &mut self.driver {
            #[cfg(feature = "sockets")]
            Driver::Client(client) => client.leave(),
            Driver::Offline(_, recorder) => {
                Ok(recorder.take().map_or(Ok(()), |it| it.finish().map(drop))?)
            }
            _ => self.peer_mut().map_or(Ok(()), Peer::leave),
        }
    }

    /// Runs a tick of a match that follows `Time<Fixed>`. Returns `None` for the others.
    fn advance(&mut self, mut inputs: Encoded) -> Result<Option<Status>, Error> {
        inputs.resize(self.players, None);
        let commands = take(&mut self.commands);
        match &mut self.driver {
            Driver::Offline(simulation, recorder) => {
                simulation.advance_with(&inputs, &commands)?;
                recorder.iter_mut().try_for_each(|it| it.record_tick(simulation, &inputs))?;
            }
            Driver::SyncTest(test) => test.advance_with(&inputs, &commands)?,
            Driver::Replay(playback) if playback.tick() == playback.replay().last_tick() => {
                return Ok(Some(Status::Finished));
            }
            Driver::Replay(playback) => play_to(playback, playback.tick() + 1)?,
            _ => return Ok(None),
        }
        let events = self.simulation().map_or(Vec::new(), |it| it.events().to_vec());
        let tick = self.tick();
        self.events.extend(events.into_iter().map(|event| (tick, event)));
        Ok(Some(Status::Playing))
    }

    /// Runs a frame of a match that keeps its own time. Returns `None` for the others.
    fn update(&mut self, inputs: Encoded) -> Result<Option<Status>, Error> {
        let input = |_: &_| inputs.into_iter().next().flatten().unwrap_or_default();
        match (&mut self.driver, self.seek_to.take()) {
            #[cfg(feature = "sockets")]
            (Driver::Client(client), _) => client.update(input).map(Some),
            (Driver::Peer(peer), _) => peer.update(self.now, input).map(Some),
            (Driver::Replay(playback), Some(tick)) => {
                let tick =
                    tick.clamp(playback.replay().first_tick(), playback.replay().last_tick());
                play_to(playback, tick).map(|()| Some(Status::Playing))
            }
            _ => Ok(None),
        }
    }

    /// Calls the driver with the ECS lent to the rules. A failed match stays as it is.
    fn drive(
        &mut self,
        world: &mut World,
        call: fn(&mut Self, Encoded) -> Result<Option<Status>, Error>,
    ) {
        if has_failed(world) {
            return;
        }
        let status = local_inputs(world).and_then(|inputs| {
            self.table.swap(world);
            let status = call(self, inputs);
            self.table.swap(world);
            status
        });
        status.transpose().into_iter().for_each(|status| set_status(world, status));
    }

    fn give_start(&mut self, world: &mut World) -> Result<(), Error> {
        let Some(setup) = self.peer().and_then(Peer::wanted_start).cloned() else { return Ok(()) };
        let start = self.table.start(world, setup)?;
        self.peer_mut().map_or(Ok(()), |peer| peer.give_start(start))
    }

    /// Leaves the ECS as the frame is to be drawn.
    fn present(&self, world: &mut World) -> Result<(), Error> {
        let Some(simulation) = self.simulation() else { return Ok(()) };
        self.table.settle(world, simulation.world())?;
        let is_playing = world.get_resource() == Some(&MatchStatus(Ok(Status::Playing)));
        let alpha = if is_playing && !simulation.is_still() { alpha(world) } else { 1.0 };
        sync::show(world, Edits::Overwrite, |id| match self.peer() {
            Some(peer) => peer.pose(id),
            None => Some(simulation.world().body(id).ok()?.interpolated_pose(alpha)),
        });
        Ok(())
    }

    /// Without a network an event is certain at once.
    fn announce(&mut self, world: &mut World) {
        let codecs = world.resource::<GameInfo>().events.clone();
        let mut announce = |id, tick, event: &[u8], stage| {
            notices::announce(world, &codecs, Notice { id, tick, event, stage });
        };
        for notice in self.peer().into_iter().flat_map(Peer::events) {
            announce(notice.id, notice.tick, &notice.event, notice.stage);
        }
        for (tick, event) in take(&mut self.events) {
            self.announced += 1;
            announce(self.announced, tick, &event, Stage::Predicted);
            announce(self.announced, tick, &event, Stage::Confirmed);
        }
    }
}

impl Drop for Match {
    fn drop(&mut self) {
        // A panic may have left a tick half done.
        if !std::thread::panicking() {
            self.leave().unwrap_or_else(|cause| tracing::error!("{cause}"));
        }
    }
}

/// A replay of this version is checked as it plays.
fn play_to(playback: &mut Playback, tick: u64) -> Result<(), Error> {
    playback.seek(tick)?;
    if playback.is_exact() && Some(playback.checksum()) != playback.replay().checksum(tick) {
        return Err(Error::Game(format!("tick {tick} differs from the recording")));
    }
    Ok(())
}

pub(super) fn local_inputs(world: &World) -> Result<Encoded, Error> {
    Ok((world.resource::<GameInfo>().input.read)(world)?)
}

fn has_failed(world: &World) -> bool {
    world.get_resource::<MatchStatus>().is_some_and(|status| status.0.is_err())
}

/// The first failure stands, and is logged.
pub(super) fn set_status(world: &mut World, status: Result<Status, Error>) {
    let status = MatchStatus(status);
    if !has_failed(world) && world.get_resource() != Some(&status) {
        status.0.as_ref().inspect_err(|cause| tracing::error!("{cause}")).ok();
        world.insert_resource(status);
    }
}

pub(super) fn run_tick(world: &mut World) {
    let Some(mut open) = world.remove_non_send::<Match>() else { return };
    open.drive(world, Match::advance);
    world.insert_non_send(open);
}

pub(super) fn run_frame(world: &mut World) {
    let Some(mut open) = world.remove_non_send::<Match>() else { return };
    open.now = world.resource::<Time<Real>>().elapsed();
    let had_failed = has_failed(world) && !matches!(open.driver, Driver::Seat(..));
    open.drive(world, Match::update);
    if let Err(cause) = open.give_start(world).and_then(|()| open.present(world)) {
        set_status(world, Err(cause));
        open.leave().ok();
    }
    // A peer that is no longer updated still holds the notices of its last update.
    if !had_failed || open.peer().is_none() {
        open.announce(world);
    }
    world.insert_non_send(open);
}
