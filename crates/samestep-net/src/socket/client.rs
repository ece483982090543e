//! A peer behind its socket.

use std::time::Instant;

use samestep_game::{Game, Simulation};

use super::UdpLink;
use crate::error::Result;
use crate::{Invite, Peer, Status};

/// A [`Peer`] that reaches its relay over encrypted UDP. If its address changes, it connects
/// again by itself. Dropping it leaves the match.
pub struct Client<G: Game> {
    peer: Peer<G>,
    link: UdpLink,
    started: Instant,
}

impl<G: Game> Client<G> {
    /// Opens a socket. It blocks only to look up the invite's host name.
    pub fn connect(invite: &Invite, peer: Peer<G>) -> Result<Self> {
        Ok(Self { peer, link: UdpLink::open(invite)?, started: Instant::now() })
    }

    /// Runs a frame, as [`Peer::update`] does, and moves its packets. It never blocks.
    pub fn update(&mut self, input: impl FnOnce(&Simulation<G>) -> G::Input) -> Result<Status> {
        let now = self.started.elapsed();
        if !self.peer.has_ended() {
            self.link.receive(now, |packet| self.peer.receive(now, packet));
        }
        let status = self.peer.update(now, input);
        self.flush();
        status
    }

    /// Leaves the match, and completes the replay.
    pub fn leave(&mut self) -> Result<()> {
        let left = self.peer.leave();
        self.flush();
        left
    }

    /// The peer, for drawing.
    pub fn peer(&self) -> &Peer<G> {
        &self.peer
    }

    /// The peer, to start recording.
    pub fn peer_mut(&mut self) -> &mut Peer<G> {
        &mut self.peer
    }

    fn flush(&mut self) {
        while let Some(packet) = self.peer.poll_packet() {
            self.link.send(&packet);
        }
    }
}

impl<G: Game> Drop for Client<G> {
    fn drop(&mut self) {
        // A panic may have left a tick half done. Whoever needs the error calls `leave`.
        if !std::thread::panicking() {
            self.leave().ok();
        }
    }
}
