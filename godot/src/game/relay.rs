//! The relay of a player who hosts.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use samestep_net::{Addresses, Invite, MatchOptions, Relay, Server};

use super::{Result, text};

/// Between the relay's updates. It adds to every player's round trip.
const NAP: Duration = Duration::from_millis(1);
/// The longest wait for the players to hear that their host has gone.
const FAREWELL: Duration = Duration::from_secs(1);

struct Shared {
    server: Server,
    deadline: Option<Instant>,
}

/// It has a thread, so that the host's frame rate delays nobody. Dropping it ends the match.
pub struct HostedRelay {
    shared: Arc<Mutex<Shared>>,
    thread: Option<JoinHandle<()>>,
}

impl HostedRelay {
    /// Also gives an invite for each seat.
    pub fn open(options: MatchOptions, addresses: &Addresses) -> Result<(Self, Vec<Invite>)> {
        let seats = 0..options.seats();
        let server = Server::bind(Relay::new(options).map_err(text)?, addresses).map_err(text)?;
        let invites = seats.map(|seat| server.invite(seat).map_err(text)).collect::<Result<_>>()?;
        let shared = Arc::new(Mutex::new(Shared { server, deadline: None }));
        let served = shared.clone();
        let serve = move || {
            while lock(&served).update() {
                thread::sleep(NAP);
            }
        };
        let thread = thread::Builder::new().name("samestep relay".into()).spawn(serve);
        Ok((Self { shared, thread: Some(thread.map_err(text)?) }, invites))
    }

    pub fn with<T>(&self, call: impl FnOnce(&mut Relay) -> T) -> T {
        call(lock(&self.shared).server.relay_mut())
    }

    /// Ends the match, with no rematch.
    pub fn close(&self) {
        self.with(|relay| {
            relay.cancel_rematch();
            relay.finish();
        });
    }
}

impl Shared {
    /// False once there is nothing more to do.
    fn update(&mut self) -> bool {
        self.server.update();
        !self.server.relay().is_closed() && self.deadline.is_none_or(|it| Instant::now() < it)
    }
}

fn lock(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Drop for HostedRelay {
    fn drop(&mut self) {
        self.close();
        lock(&self.shared).deadline = Some(Instant::now() + FAREWELL);
        self.thread.take().map(JoinHandle::join);
    }
}
