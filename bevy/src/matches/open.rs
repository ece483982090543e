//! Opens and closes a match.

use std::io::Write;

use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};
use samestep_game::{Dynamic, Playback, Recorder, Replay, SyncTest};
use samestep_net::{Error, Peer, Setup, Status};

use super::driver::{Driver, Match, Sink, set_status};
use super::local::Returned;
use super::rules::Table;
use super::{GameInfo, MatchSetup, MatchStatus};
use crate::error::report;

/// A command that opens a match before the next tick, and closes any other. Watch [`MatchStatus`].
///
/// The state that exists by then, such as a level from `Startup`, is part of every round's start. So
/// it must be the same on all peers.
#[must_use]
pub struct OpenMatch {
    mode: Mode,
    seat_data: Vec<u8>,
    sink: Option<Sink>,
}

enum Mode {
    #[cfg(feature = "sockets")]
    Client(samestep_net::Invite),
    Peer,
    Offline(Setup),
    SyncTest(Setup),
    Replay(Box<Replay>),
}

impl OpenMatch {
    fn new(mode: Mode) -> Self {
        Self { mode, seat_data: Vec::new(), sink: None }
    }

    /// Joins a relay over encrypted UDP, as a player or a spectator, at any time in its match.
    #[cfg(feature = "sockets")]
    pub fn join(invite: samestep_net::Invite) -> Self {
        Self::new(Mode::Client(invite))
    }

    /// The same over a transport of your own. Each frame, pass the relay's packets to
    /// [`Match::receive`], and send what `poll_packet` of [`Match::peer_mut`] gives.
    pub fn peer() -> Self {
        Self::new(Mode::Peer)
    }

    /// Plays without a network, a tick for each of `Time<Fixed>`. See
    /// [`LocalInput::set_seat`](crate::LocalInput::set_seat) for more players than one.
    pub fn offline(players: usize, seed: u64) -> Self {
        Self::new(Mode::Offline(setup(players, seed)))
    }

    /// As [`offline`](Self::offline), but after each tick it rolls back by 8 and simulates those
    /// again, in a world as a late joiner might have it. The first difference fails the match.
    pub fn sync_test(players: usize, seed: u64) -> Self {
        Self::new(Mode::SyncTest(setup(players, seed)))
    }

    /// Plays a replay, and sets `Time<Fixed>` to its rate. `Time<Virtual>` pauses it or changes its
    /// speed. A tick that differs from the recording fails the match.
    pub fn replay(replay: Replay) -> Self {
        Self::new(Mode::Replay(Box::new(replay)))
    }

    /// Sets the local player's entry in [`MatchSetup`], such as a loadout, in up to 512 bytes.
    pub fn seat_data(self, seat_data: Vec<u8>) -> Self {
        Self { seat_data, ..self }
    }

    /// Sets the [`MatchSetup`]'s settings for a match without a network. On one, the relay does.
    pub fn settings(mut self, settings: Vec<u8>) -> Self {
        if let Mode::Offline(setup) | Mode::SyncTest(setup) = &mut self.mode {
            setup.settings = settings;
        }
        self
    }

    /// Writes a replay, which is completed however the match ends. A sync test and a replay cannot
    /// be recorded.
    pub fn record(self, sink: impl Write + Send + Sync + 'static) -> Self {
        Self { sink: Some(Box::new(sink)), ..self }
    }

    fn open(self, world: &mut World, table: &Table) -> Result<(Driver, usize), Error> {
        let Self { mode, seat_data, sink } = self;
        if sink.is_some() && matches!(mode, Mode::SyncTest(_) | Mode::Replay(_)) {
            return Err(Error::Game("a sync test or a replay cannot be recorded".into()));
        }
        let mut start = |mut setup: Setup| {
            setup.seats.iter_mut().take(1).for_each(|seat| seat.clone_from(&seat_data));
            let players = setup.seats.len();
            if !(1..=MAX_PLAYERS).contains(&players) {
                return Err(Error::Game(format!("a match must have 1 to {MAX_PLAYERS} players")));
            }
            Ok((table.start(world, setup)?, players))
        };
        Ok(match mode {
            #[cfg(feature = "sockets")]
            Mode::Client(invite) => {
                let client =
                    samestep_net::Client::connect(&invite, peer(world, table, seat_data, sink)?)?;
                (Driver::Client(Box::new(client)), 0)
            }
            Mode::Peer => (Driver::Peer(Box::new(peer(world, table, seat_data, sink)?)), 0),
            Mode::Offline(setup) => {
                let (mut start, players) = start(setup)?;
                let record = |sink| Recorder::new(sink, &start.save(), start.checksum(), players);
                let recorder = sink.map(record).transpose()?.map(Box::new);
                (Driver::Offline(Box::new(start), recorder), players)
            }
            Mode::SyncTest(setup) => {
                let (start, players) = start(setup)?;
                (Driver::SyncTest(Box::new(SyncTest::new(start))), players)
            }
            Mode::Replay(replay) => (Driver::Replay(Box::new(playback(world, table, *replay)?)), 0),
        })
    }
}

/// As on a relay.
const MAX_PLAYERS: usize = 64;

/// Too many players are refused later, so one more than the limit will do.
fn setup(players: usize, seed: u64) -> Setup {
    let mut setup = Setup::default();
    (setup.seed, setup.seats) = (seed, vec![Vec::new(); players.min(MAX_PLAYERS + 1)]);
    setup
}

pub(super) fn peer(
    world: &World,
    table: &Table,
    seat_data: Vec<u8>,
    sink: Option<Sink>,
) -> Result<Peer<Dynamic>, Error> {
    let mut peer = Peer::without_start(table.meanwhile(world)?, seat_data)?;
    peer.track_bodies();
    sink.into_iter().try_for_each(|sink| peer.record(sink))?;
    Ok(peer)
}

/// The replay's first state holds its setup. The start is then built from that, as a late joiner
/// builds it, for the sake of the meshes and the like that it spawns.
fn playback(world: &mut World, table: &Table, replay: Replay) -> Result<Playback, Error> {
    let (save, mut first) = (replay.keyframe(replay.first_tick())?, table.meanwhile(world)?);
    first.reload(&save, None)?;
    table.settle(world, first.world())?;
    let setup = world.get_resource::<MatchSetup>().map(|it| it.0.clone()).unwrap_or_default();
    let playback = Playback::with_simulation(replay, table.start(world, setup)?)?;
    world
        .resource_mut::<Time<Fixed>>()
        .set_timestep_hz(playback.world().settings().tick_rate.into());
    Ok(playback)
}

impl Command for OpenMatch {
    type Out = ();

    /// It waits, so that all of `Startup` comes before it.
    fn apply(self, world: &mut World) {
        if !world.contains_resource::<GameInfo>() {
            return set_status(
                world,
                Err(Error::Game("add the `MatchPlugin` to open a match".into())),
            );
        }
        world.insert_resource(Request(Some(self)));
    }
}

/// A command that leaves the match and completes its replay. Before the next tick, all state goes
/// back to what it was when the match was opened, and physics goes on without one. What the app spawns
/// and despawns in the same frame stands, so it can change the level then.
#[derive(Clone, Copy, Debug, Default)]
pub struct CloseMatch;

impl Command for CloseMatch {
    type Out = ();

    fn apply(self, world: &mut World) {
        world.insert_resource(Request(None));
    }
}

#[derive(Resource)]
struct Request(Option<OpenMatch>);

pub(super) fn serve_request(world: &mut World) {
    let Some(Request(request)) = world.remove_resource() else { return };
    close(world);
    let Some(request) = request else { return };
    let opened = Table::open(world, matches!(request.mode, Mode::SyncTest(_))).map_err(Error::from);
    let status = opened.and_then(|table| {
        let (driver, players) = request.open(world, &table).inspect_err(|_| table.close(world))?;
        let open = Match::new(driver, table, players);
        let status = if open.peer().is_some() { Status::Connecting } else { Status::Playing };
        world.insert_non_send(open);
        Ok(status)
    });
    set_status(world, status);
}

pub(super) fn close(world: &mut World) {
    world.remove_resource::<MatchStatus>();
    if let Some(mut open) = world.remove_non_send::<Match>() {
        open.leave().unwrap_or_else(|cause| report(world, None, cause));
        open.table.close(world);
        if let Driver::Seat(_, network @ Some(_)) = &mut open.driver {
            world.insert_non_send(Returned(network.take()));
        }
    }
}
