//! The relay of a player who hosts.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use samestep_net::{Addresses, Invite, MatchOptions, Relay, Server};

use super::{Result, text};

/// Between the relay's updates. It adds to every player's round trip.
const NAP: Duration = Duration::from_millis(1);
/// The longest wait for the players to hear that their host has gone.
const FAREWELL: Duration = Duration::from_secs(1);

type Order = Box<dyn FnOnce(&mut Relay) + Send>;

/// It has a thread, so that the host's frame rate delays nobody. Dropping it ends the match.
pub struct HostedRelay {
    orders: Option<Sender<Order>>,
    thread: Option<JoinHandle<()>>,
}

impl HostedRelay {
    /// Also gives an invite for each seat.
    pub fn open(options: MatchOptions, addresses: &Addresses) -> Result<(Self, Vec<Invite>)> {
        let seats = 0..options.seats();
        let relay = Relay::new(options).map_err(text)?;
        let mut server = Server::bind(relay, addresses).map_err(text)?;
        let invites = seats.map(|seat| server.invite(seat).map_err(text)).collect::<Result<_>>()?;
        let (orders, inbox) = mpsc::channel::<Order>();
        let serve = move || {
            while !server.relay().is_closed() {
                match inbox.recv_timeout(NAP) {
                    Ok(order) => order(server.relay_mut()),
                    Err(RecvTimeoutError::Timeout) => server.update(),
                    Err(RecvTimeoutError::Disconnected) => return take_leave(server),
                }
            }
        };
        let thread = thread::Builder::new().name("samestep relay".into()).spawn(serve);
        Ok((Self { orders: Some(orders), thread: Some(thread.map_err(text)?) }, invites))
    }

    /// Runs a call on the relay, and waits for its answer.
    pub fn ask<T: Send + 'static>(
        &self,
        call: impl FnOnce(&mut Relay) -> T + Send + 'static,
    ) -> Result<T> {
        let (answer, answered) = mpsc::channel();
        if let Some(orders) = &self.orders {
            orders.send(Box::new(move |relay| _ = answer.send(call(relay)))).ok();
        }
        answered.recv().map_err(|_| "the hosted match is over".into())
    }
}

/// Ends the match, with no rematch.
pub fn close(relay: &mut Relay) {
    relay.cancel_rematch();
    relay.finish();
}

fn take_leave(mut server: Server) {
    close(server.relay_mut());
    let deadline = Instant::now() + FAREWELL;
    while !server.relay().is_closed() && Instant::now() < deadline {
        server.update();
        thread::sleep(NAP);
    }
}

impl Drop for HostedRelay {
    fn drop(&mut self) {
        self.orders = None;
        self.thread.take().map(JoinHandle::join);
    }
}
