//! Before a session: fetches the setup, builds the start, and goes on to a rematch.

use std::collections::BTreeMap;

use samestep_game::{Baseline, Game, Simulation};

use super::link::Link;
use super::{EVENT_TOLERANCE, Peer, Stats, Status};
use crate::Setup;
use crate::error::{Error, Result};
use crate::protocol::{Greeting, Identity, MAX_SEAT_DATA, Micros, SetupPart, decode};

type Start<G> = std::result::Result<Simulation<G>, samestep_game::Error>;
type Build<G> = dyn FnMut(&Setup) -> Start<G> + Send;

/// Where a peer gets each round's start.
enum Source<G: Game> {
    /// The one that it was made with, whatever the setup.
    Baseline,
    Build(Box<Build<G>>),
    /// [`Peer::give_start`].
    Caller,
}

pub(super) struct Lobby<G: Game> {
    source: Source<G>,
    seat_data: Vec<u8>,
    /// The newest round that the relay has spoken of.
    pub round: u32,
    parts: BTreeMap<u8, Vec<u8>>,
    /// The round's setup, once all its parts are in.
    setup: Option<Setup>,
    /// The start's, or `None` until the simulation is this round's start.
    identity: Option<Identity>,
    /// The last update built a start, which may have taken long. The relay is not to blame.
    was_building: bool,
}

impl<G: Game> Lobby<G> {
    pub fn new(identity: Identity) -> Self {
        Self {
            source: Source::Baseline,
            seat_data: Vec::new(),
            round: 0,
            parts: BTreeMap::new(),
            setup: None,
            identity: Some(identity),
            was_building: false,
        }
    }

    pub fn is_ready(&self) -> bool {
        self.identity.is_some()
    }

    pub fn greeting(&self) -> Greeting {
        match self.identity.clone() {
            Some(identity) => {
                Greeting::Ready { round: self.setup.as_ref().map(|it| it.round), identity }
            }
            None => {
                let held = self.parts.keys().fold(0, |held, index| held | 1 << index);
                Greeting::Question { seat_data: self.seat_data.clone(), held }
            }
        }
    }

    /// `None` if the relay breaks the protocol.
    pub fn read(&mut self, round: u32, part: Option<SetupPart>) -> Option<()> {
        if matches!(self.source, Source::Baseline) || round < self.round {
            return Some(());
        }
        if round > self.round {
            self.reset(round);
        }
        if let Some(SetupPart { index, count, bytes }) = part.filter(|_| self.setup.is_none()) {
            (index < count && u32::from(count) <= u64::BITS).then_some(())?;
            self.parts.insert(index, bytes);
            if self.parts.len() == usize::from(count) {
                self.setup =
                    Some(decode(&self.parts.values().flatten().copied().collect::<Vec<_>>())?);
            }
        }
        Some(())
    }

    fn reset(&mut self, round: u32) {
        (self.round, self.setup, self.identity) = (round, None, None);
        self.parts.clear();
    }
}

impl<G: Game> Peer<G> {
    /// A peer that builds its start from the relay's [`Setup`], for this match and each rematch.
    ///
    /// `seat_data`, such as a loadout, is at most 512 bytes and reaches everyone's setup.
    /// [`simulation`](Self::simulation) is `meanwhile`, which may be an empty world, until an
    /// update calls `build`. Every peer must build the same from the same setup.
    pub fn from_setup(
        meanwhile: Simulation<G>,
        seat_data: Vec<u8>,
        build: impl FnMut(&Setup) -> Start<G> + Send + 'static,
    ) -> Result<Self> {
        let mut peer = Self::without_start(meanwhile, seat_data)?;
        peer.lobby.source = Source::Build(Box::new(build));
        Ok(peer)
    }

    /// As [`from_setup`](Self::from_setup), for a start that is built outside any update, over as
    /// many frames as it takes. Keep updating, and answer [`wanted_start`](Self::wanted_start) with
    /// [`give_start`](Self::give_start).
    pub fn without_start(meanwhile: Simulation<G>, seat_data: Vec<u8>) -> Result<Self> {
        Error::check_length("a seat's data", &seat_data, MAX_SEAT_DATA)?;
        let mut peer = Self::new(meanwhile)?;
        (peer.lobby.source, peer.lobby.seat_data) = (Source::Caller, seat_data);
        peer.lobby.reset(0);
        Ok(peer)
    }

    /// The setup for which a peer [`without_start`](Self::without_start) needs one now.
    pub fn wanted_start(&self) -> Option<&Setup> {
        self.setup().filter(|_| !self.lobby.is_ready() && !self.has_ended())
    }

    /// Takes the start that was [wanted](Self::wanted_start). It is the simulation from now on.
    pub fn give_start(&mut self, mut start: Simulation<G>) -> Result<()> {
        if self.wanted_start().is_none() {
            return Err(Error::invalid("the start", "not wanted", "given after `wanted_start`"));
        }
        let identity = Identity::of(&mut start)?;
        self.baseline = Baseline::new(&start)?;
        self.timeline.simulation = start;
        self.begin_round(identity);
        Ok(())
    }

    /// What the relay gave a peer [`from_setup`](Self::from_setup) for this match, once it has.
    pub fn setup(&self) -> Option<&Setup> {
        self.lobby.setup.as_ref()
    }

    /// 0 during the relay's first match, and one more from each [`Status::Rematch`] on.
    pub fn round(&self) -> u32 {
        self.lobby.round
    }

    /// Makes the simulation this round's start, if it is not yet and can be.
    pub(super) fn prepare_start(&mut self, now: Micros) -> Result<()> {
        if std::mem::take(&mut self.lobby.was_building) {
            self.link.heard_at = now;
        }
        if self.status == Status::Rematch {
            (self.status, self.stats, self.timeline.rollbacks) =
                (Status::Waiting, Stats::default(), 0);
        }
        match (&mut self.lobby.source, &self.lobby.setup) {
            _ if self.lobby.identity.is_some() => {}
            (Source::Caller, _) | (Source::Build(_), None) => {}
            (Source::Build(build), Some(setup)) => {
                let start = build(setup)?;
                self.give_start(start)?;
            }
            (Source::Baseline, _) => {
                let simulation = &mut self.timeline.simulation;
                self.baseline.load(simulation, self.baseline.start(), None)?;
                let identity = Identity::of(simulation)?;
                self.begin_round(identity);
            }
        }
        Ok(())
    }

    fn begin_round(&mut self, identity: Identity) {
        self.schedule = identity.schedule();
        self.timeline.begin_match(self.schedule.ticks_in(EVENT_TOLERANCE));
        self.link.agreed = identity.first_tick;
        (self.lobby.identity, self.lobby.was_building) = (Some(identity), true);
    }

    /// Completes this match, and goes back to the lobby.
    pub(super) fn end_round(&mut self, now: Micros) -> Result<()> {
        self.settle()?;
        self.stats = self.stats();
        self.link = Link::after(&self.link, now);
        self.lobby.reset(self.lobby.round.saturating_add(1));
        (self.session, self.status) = (None, Status::Rematch);
        Ok(())
    }
}
