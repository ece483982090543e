//! One player's or spectator's end of a match.

mod bodies;
mod commands;
mod desync;
mod events;
mod input_queue;
mod inputs;
mod link;
mod lobby;
mod pacing;
mod play;
mod recording;
mod recovery;
mod session;
mod smoothing;
mod timeline;
mod transfer;

use std::io::Write;
use std::time::Duration;

use samestep::{BodyId, Checksum, ExactPose, Pose, World};
use samestep_game::{Baseline, Game, Simulation};

pub use self::bodies::{BodyChange, BodyKey};
pub use self::desync::Desync;
pub use self::events::{Notice, Stage};
use self::link::Link;
use self::lobby::Lobby;
use self::recording::Recording;
use self::recovery::Recovery;
use self::session::Session;
use self::timeline::Timeline;
use crate::error::{Error, Result};
use crate::protocol::{Identity, Micros, SECOND, Schedule, SteadyTime};

/// How far a rollback may move an event that is still to count as the same one.
const EVENT_TOLERANCE: Micros = SECOND / 5;
/// A longer pause than this ends a match anyway. The limit keeps arithmetic in range.
const LONGEST_STEP: Micros = 60 * SECOND;

/// Where a peer is in its match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// The relay has not let it in yet.
    Connecting,
    /// The match has not begun.
    Waiting,
    /// It is joining late: fetching a save, and catching up.
    Loading,
    /// It is playing, or watching.
    Playing,
    /// The match ended with everyone in agreement, or this peer left it.
    Finished,
    /// The match ended in agreement, and another follows. One update returns this, with the
    /// simulation at its last tick and the replay complete. The next is [`Waiting`](Self::Waiting).
    Rematch,
}

/// How a peer has fared in this match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Updates while playing.
    pub frames: u64,
    /// Those of them that had to wait for the relay.
    pub stalled_frames: u64,
    /// Wrong guesses that were resimulated.
    pub rollbacks: u64,
    /// Ticks for which the relay had to stand in for this player.
    pub filled_inputs: u64,
    /// Includes 48 bytes a packet for the IPv4, UDP and encryption headers.
    pub bytes_sent: u64,
    /// Likewise.
    pub bytes_received: u64,
    /// Desyncs after which it loaded the right state.
    pub recoveries: u64,
    /// Ticks between reading an input and simulating it, at present.
    pub input_delay: u32,
    /// The time to the relay and back that nine in ten packets beat, at present.
    pub round_trip: Duration,
}

/// A game that keeps in step with a [`Relay`](crate::Relay), without sockets or a clock.
///
/// Each frame, hand it what has arrived with [`receive`](Self::receive), call
/// [`update`](Self::update), and send what [`poll_packet`](Self::poll_packet) gives.
///
/// Here the transport is a function call, and the relay runs in the same loop:
///
/// ```
/// # use std::time::Duration;
/// # use samestep::{Settings, World};
/// # use samestep_game::{Error, Game, Simulation};
/// # use samestep_net::{MatchOptions, Mode, Peer, Relay};
/// # #[derive(serde::Serialize, serde::Deserialize)]
/// # struct MyGame;
/// # impl Game for MyGame {
/// #     const NAME: &'static str = "my game";
/// #     const VERSION: u32 = 1;
/// #     type Input = bool;
/// #     type Event = ();
/// #     fn advance(&mut self, world: &mut World, _: &[Option<bool>], _: &mut Vec<()>) -> Result<(), Error> {
/// #         world.step();
/// #         Ok(())
/// #     }
/// # }
/// let mut options = MatchOptions::new(2, Mode::Lockstep);
/// options.start_with = Some(1);
/// let mut relay = Relay::new(options)?;
/// let mut peer = Peer::new(Simulation::new(World::new(Settings::default())?, MyGame)?)?;
/// relay.connect(0)?;
///
/// for frame in 0..120 {
///     let now = Duration::from_secs(frame) / 60;
///     peer.update(now, |_simulation| true)?;
///     while let Some(packet) = peer.poll_packet() {
///         relay.receive(now, 0, &packet);
///     }
///     relay.update(now);
///     while let Some((_seat, packet)) = relay.poll_packet() {
///         peer.receive(now, &packet);
///     }
/// }
/// assert!(peer.agreed_tick() > 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Peer<G: Game> {
    schedule: Schedule,
    time: SteadyTime,
    last_frame: Micros,
    link: Link,
    lobby: Lobby<G>,
    /// The start, which every peer has.
    baseline: Baseline,
    recoveries: Vec<Recovery>,
    /// Begins with the relay's welcome.
    session: Option<Session>,
    timeline: Timeline<G>,
    recording: Recording,
    status: Status,
    /// How far the present is between the last two ticks.
    alpha: f32,
    stats: Stats,
    ending: Option<Result<()>>,
}

impl<G: Game> Peer<G> {
    /// A peer for a match that begins with `start`, which every peer must build alike. A late
    /// joiner brings the same, and is then sent the present state. A rematch begins with it again.
    pub fn new(mut start: Simulation<G>) -> Result<Self> {
        let identity = Identity::of(&mut start)?;
        let schedule = identity.schedule();
        Ok(Self {
            schedule,
            time: SteadyTime::default(),
            last_frame: 0,
            link: Link::new(identity.first_tick),
            lobby: Lobby::new(identity),
            baseline: Baseline::new(&start)?,
            recoveries: Vec::new(),
            session: None,
            timeline: Timeline::new(start, schedule.ticks_in(EVENT_TOLERANCE)),
            recording: Recording::Off,
            status: Status::Connecting,
            alpha: 1.0,
            stats: Stats::default(),
            ending: None,
        })
    }

    /// Writes a replay of the ticks that are confirmed from now on, and completes any earlier
    /// one. However the match ends, the replay is completed. A failed write ends the match for
    /// this peer. A rematch needs a replay of its own: call this again at [`Status::Rematch`].
    pub fn record(&mut self, sink: impl Write + Send + 'static) -> Result<()> {
        std::mem::replace(&mut self.recording, Recording::Armed(Box::new(sink)))
            .finish(&self.timeline)
    }

    /// For testing desync handling: `fault` may change the world at the end of each tick, also a
    /// resimulated one.
    pub fn inject_fault(&mut self, mut fault: impl FnMut(&mut World) + Send + 'static) {
        self.timeline.fault = Some(Box::new(move |_, world| fault(world)));
    }

    /// The same at one tick of each round. Unlike [`World::tick`], `tick` counts still ticks.
    #[doc(hidden)]
    pub fn inject_fault_at(
        &mut self,
        tick: u64,
        mut fault: impl FnMut(&mut World) + Send + 'static,
    ) {
        self.timeline.fault = Some(Box::new(move |now, world| {
            if now == tick {
                fault(world);
            }
        }));
    }

    /// Takes a packet from the relay. `now` is from any steady clock, the same in every call.
    pub fn receive(&mut self, now: Duration, packet: &[u8]) {
        let now = self.time.advance(now, LONGEST_STEP);
        if !self.has_ended() {
            self.read_packet(now, packet);
        }
    }

    /// Runs a frame: corrects wrong guesses, simulates the ticks that are due, and queues
    /// packets. `input` is called, at most once, when the player's next input is due.
    ///
    /// After an error or [`Status::Finished`] the simulation stands at the last confirmed tick,
    /// and every further call gives the same answer.
    pub fn update(
        &mut self,
        now: Duration,
        input: impl FnOnce(&Simulation<G>) -> G::Input,
    ) -> Result<Status> {
        let now = self.time.advance(now, LONGEST_STEP);
        self.timeline.event_tracker.notices.clear();
        if !self.has_ended() {
            let played = self.prepare_start(now).and_then(|()| self.play(now, input));
            match played.and_then(|()| self.check_link(now)) {
                Ok(true) => self.transmit(now),
                Ok(false) if self.link.rematch => {
                    self.end_round(now).unwrap_or_else(|error| self.end(Err(error)));
                }
                Ok(false) => self.end(Ok(())),
                Err(error) => self.end(Err(error)),
            }
        }
        self.timeline.publish_bodies();
        self.ending.clone().unwrap_or(Ok(())).map(|()| self.status)
    }

    /// The next packet for the relay. Poll after every update, also one that failed.
    pub fn poll_packet(&mut self) -> Option<Vec<u8>> {
        self.link.outbox.pop_front()
    }

    /// Leaves the match, and completes the replay. Poll for the goodbye afterwards; without it
    /// the seat stays taken for 5 s.
    pub fn leave(&mut self) -> Result<()> {
        self.leave_with(Ok(()))
    }

    /// Leaves for a failure of the game outside its rules, such as in reading its controls.
    #[doc(hidden)]
    pub fn leave_with(&mut self, ending: Result<()>) -> Result<()> {
        if self.has_ended() {
            return Ok(());
        }
        self.timeline.event_tracker.notices.clear();
        self.end(ending);
        self.timeline.publish_bodies();
        self.ending.clone().unwrap_or(Ok(()))
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.ending.is_some()
    }

    fn end(&mut self, ending: Result<()>) {
        self.link.say_goodbye(matches!(ending, Err(Error::Game(_))));
        let ending = ending.and(self.settle());
        (self.status, self.ending) = (Status::Finished, Some(ending));
    }

    /// Stops at the confirmed tick, and completes the replay.
    fn settle(&mut self) -> Result<()> {
        self.alpha = 1.0;
        let rewound = self.timeline.drop_predictions();
        rewound.and(std::mem::take(&mut self.recording).finish(&self.timeline))
    }

    /// The game at its newest tick, which under rollback is a prediction.
    pub fn simulation(&self) -> &Simulation<G> {
        &self.timeline.simulation
    }

    /// As [`Simulation::world_mut`]. A binding may borrow the world between updates, if it puts it
    /// back unchanged before any other call.
    pub fn world_mut(&mut self) -> &mut World {
        self.timeline.simulation.world_mut()
    }

    /// [`exact_pose`](Self::exact_pose), rounded to single precision.
    pub fn pose(&self, body: BodyId) -> Option<Pose> {
        self.exact_pose(body).map(ExactPose::rounded)
    }

    /// Where to draw a body: between the last two ticks, and gliding over any correction.
    pub fn exact_pose(&self, body: BodyId) -> Option<ExactPose> {
        let alpha = if self.simulation().is_still() { 1.0 } else { self.alpha };
        let pose = self.simulation().world().body(body).ok()?.exact_interpolated_pose(alpha);
        Some(self.timeline.smoothing.apply(body, pose))
    }

    /// What the last update learned about the game's events.
    pub fn events(&self) -> &[Notice<G::Event>] {
        &self.timeline.event_tracker.notices
    }

    /// The seat, once the relay has let this peer in.
    pub fn seat(&self) -> Option<usize> {
        self.session.as_ref().map(|session| session.welcome.seat.into())
    }

    /// The last tick that was simulated from final inputs.
    pub fn confirmed_tick(&self) -> u64 {
        self.timeline.confirmed
    }

    /// The checksum of the confirmed tick.
    pub fn checksum(&self) -> Checksum {
        self.timeline.checksum(self.timeline.confirmed)
    }

    /// The last tick at which everyone's checksums are known to be equal.
    pub fn agreed_tick(&self) -> u64 {
        self.link.agreed.min(self.confirmed_tick())
    }

    /// Counts and measurements, for a status line or a log.
    pub fn stats(&self) -> Stats {
        if self.status == Status::Rematch {
            return self.stats;
        }
        Stats {
            rollbacks: self.timeline.rollbacks,
            bytes_sent: self.link.bytes_sent,
            bytes_received: self.link.bytes_received,
            round_trip: Duration::from_micros(self.link.pacing.round_trip as u64),
            ..self.stats
        }
    }
}
