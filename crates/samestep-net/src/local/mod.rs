//! A whole match in one process, on a simulated network and clock.

mod route;
mod wire;

use std::collections::BTreeMap;
use std::time::Duration;

use samestep_game::{Game, Rng, Simulation};

use self::route::Route;
pub use self::wire::Conditions;
use self::wire::Wire;
use crate::error::{Error, Result};
use crate::{Peer, Relay, Status};

/// The simulated time of a step: a quarter of a frame at 60 Hz, rounded up.
const STEP: Duration = Duration::from_nanos(4_166_667);

/// A relay and its peers on a seeded network, for testing a game under latency, loss and outages.
/// It runs as fast as the game can be simulated, and the same seed gives the same match.
/// See the [crate's example](crate#a-first-match).
pub struct LocalMatch<G: Game> {
    route: Route,
    peers: BTreeMap<usize, SimulatedPeer<G>>,
    rng: Rng,
    now: Duration,
}

/// A peer, its clock and its line.
struct SimulatedPeer<G: Game> {
    peer: Peer<G>,
    status: Result<Status>,
    conditions: Conditions,
    clock: Duration,
    next_frame: Duration,
    up: Wire,
    down: Wire,
}

impl<G: Game> LocalMatch<G> {
    /// A match around `relay`, with no peers yet.
    pub fn new(relay: Relay, seed: u64) -> Self {
        Self::on(Route::Direct(Box::new(relay)), seed)
    }

    /// The same, but every packet also crosses real UDP sockets on loopback, encrypted. Step it
    /// no faster than real time.
    #[cfg(feature = "sockets")]
    pub fn over_udp(relay: Relay, seed: u64) -> Result<Self> {
        let addresses = crate::Addresses { websocket: None, ..Default::default() };
        let server = crate::Server::bind(relay, &addresses)?;
        Ok(Self::on(Route::Udp(Box::new(server), BTreeMap::new()), seed))
    }

    fn on(route: Route, seed: u64) -> Self {
        Self { route, peers: BTreeMap::new(), rng: Rng::new(seed), now: Duration::ZERO }
    }

    /// Connects `peer` to `seat`. A peer that was there vanishes without a word, as in a crash.
    pub fn join(&mut self, seat: usize, peer: Peer<G>, conditions: Conditions) -> Result<()> {
        conditions.validate()?;
        self.route.connect(seat)?;
        let mut wire = || Wire::new(Rng::new(self.rng.next_u32().into()));
        let (up, down) = (wire(), wire());
        // Clocks start far apart, and frames out of phase.
        let clock = Duration::from_micros(self.rng.next_u32().into());
        let next_frame = clock + (4 * STEP).mul_f32(self.rng.range_f32(0.0..1.0));
        let status = Ok(Status::Connecting);
        self.peers
            .insert(seat, SimulatedPeer { peer, status, conditions, clock, next_frame, up, down });
        Ok(())
    }

    /// Takes a peer out without a word, and loses its packets that are on their way.
    pub fn remove(&mut self, seat: usize) -> Option<Peer<G>> {
        self.peers.remove(&seat).map(|simulated| simulated.peer)
    }

    /// Changes a peer's line from now on. A loss of 1 is an outage.
    pub fn set_conditions(&mut self, seat: usize, conditions: Conditions) -> Result<()> {
        conditions.validate()?;
        let vacant = || Error::invalid("seat", seat, "one that a peer has joined");
        self.peers.get_mut(&seat).ok_or_else(vacant)?.conditions = conditions;
        Ok(())
    }

    /// Lets 1/240 s pass. `input` gives a seat's input, and `frame` sees each peer that has just
    /// been updated, as a renderer would.
    pub fn step(
        &mut self,
        mut input: impl FnMut(usize, &Simulation<G>) -> G::Input,
        mut frame: impl FnMut(usize, &Peer<G>),
    ) {
        self.now += STEP;
        let mut inbound = Vec::new();
        for (&seat, simulated) in &mut self.peers {
            if simulated.run(self.now, |simulation| input(seat, simulation)) {
                frame(seat, &simulated.peer);
            }
            inbound.extend(std::iter::from_fn(|| Some((seat, simulated.up.receive(self.now)?))));
        }
        for (seat, packet) in self.route.exchange(self.now, inbound) {
            if let Some(simulated) = self.peers.get_mut(&seat) {
                simulated.down.send(self.now, &simulated.conditions, packet);
            }
        }
    }

    /// The simulated time since the match was made.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// The relay.
    pub fn relay(&self) -> &Relay {
        self.route.relay()
    }

    /// The relay, to queue a rematch.
    pub fn relay_mut(&mut self) -> &mut Relay {
        self.route.relay_mut()
    }

    /// Ends the match, as [`Relay::finish`] does.
    pub fn finish(&mut self) {
        self.route.relay_mut().finish();
    }

    /// The peer in a seat.
    pub fn peer(&self, seat: usize) -> Option<&Peer<G>> {
        self.peers.get(&seat).map(|simulated| &simulated.peer)
    }

    /// The peer in a seat, to make it leave, record or send a command.
    pub fn peer_mut(&mut self, seat: usize) -> Option<&mut Peer<G>> {
        self.peers.get_mut(&seat).map(|simulated| &mut simulated.peer)
    }

    /// What that peer's last update returned.
    pub fn status(&self, seat: usize) -> Option<&Result<Status>> {
        self.peers.get(&seat).map(|simulated| &simulated.status)
    }

    /// Whether every peer has finished or failed.
    pub fn is_over(&self) -> bool {
        self.peers
            .values()
            .all(|simulated| matches!(simulated.status, Ok(Status::Finished) | Err(_)))
    }
}

impl<G: Game> SimulatedPeer<G> {
    /// Whether a frame was due.
    fn run(&mut self, now: Duration, input: impl FnOnce(&Simulation<G>) -> G::Input) -> bool {
        self.clock += STEP.mul_f32(self.conditions.clock_speed);
        if self.clock < self.next_frame {
            return false;
        }
        let frame = Duration::from_secs(1).div_f32(self.conditions.frame_rate);
        self.next_frame = self.clock.max(self.next_frame + frame);
        while let Some(packet) = self.down.receive(now) {
            self.peer.receive(self.clock, &packet);
        }
        self.status = self.peer.update(self.clock, input);
        while let Some(packet) = self.peer.poll_packet() {
            self.up.send(now, &self.conditions, packet);
        }
        true
    }
}
