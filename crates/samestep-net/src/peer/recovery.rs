//! Adopts another peer's state: to join late, or to play on after a desync.

use samestep::Checksum;
use samestep_game::{Game, Save};

use super::{Desync, Peer, transfer};
use crate::protocol::{Digest, MAX_RECOVERIES, Ruling, from_digest};

/// Both sides of a desync that this peer has recovered from, or was dropped for.
pub(super) struct Recovery {
    desync: Desync,
    players: usize,
    /// The side that was right, and then this peer.
    sides: [(usize, Save, Checksum); 2],
}

impl<G: Game> Peer<G> {
    /// The desyncs from which this peer has [recovered](crate::OnDesync::Recover), or for which it
    /// was [dropped](crate::OnDesync::Drop), since the last call. Up to 8 are kept.
    /// Their reports are written here, which on a large level takes longer than a frame.
    pub fn take_desyncs(&mut self) -> Vec<Desync> {
        let report = |Recovery { mut desync, players, sides }| {
            let [(donor, right, checksum), (seat, own, own_checksum)] = sides;
            desync.add(donor, &right, checksum, players, None);
            desync.add(seat, &own, own_checksum, players, Some(&right));
            desync
        };
        self.recoveries.drain(..).map(report).collect()
    }

    /// Takes a late joiner's first state, if it is the one that everyone agreed on.
    pub(super) fn load(&mut self, digest: Digest, save: &[u8]) -> Option<()> {
        let session = self.session.as_mut()?;
        let (simulation, expected) = (&mut self.timeline.simulation, Some(from_digest(digest)));
        self.baseline.load(simulation, &transfer::expand(save)?, expected).ok()?;
        (simulation.tick() == u64::from(session.welcome.tick)).then_some(())?;
        self.timeline.restart(Default::default(), true);
        session.loaded = true;
        Some(())
    }

    /// Replaces the tick at which this peer went wrong. The later ones are then simulated again.
    /// In a match without recovery the peer is on its way out, and only keeps both sides.
    pub(super) fn recover(
        &mut self,
        ruling: Ruling,
        donor: u8,
        digest: Digest,
        save: &[u8],
    ) -> Option<()> {
        let (session, tick) = (self.session.as_mut()?, u64::from(ruling.tick));
        let right = transfer::unpack(&self.baseline, save, tick)?;
        let own = (
            session.welcome.seat.into(),
            self.timeline.save_at(tick)?,
            self.timeline.checksum(tick),
        );
        let recovered = session.welcome.recovers;
        if recovered {
            // The ticks before were agreed, and their history is about to go.
            if let Err(error) = self.recording.add_through(&self.timeline, tick.checked_sub(1)?) {
                self.link.closed = Some(Err(error));
            }
            self.timeline.replace(&right, from_digest(digest), &mut session.input_queue).ok()?;
            session.unreported.clear();
            self.link.agreed = tick;
            self.stats.recoveries += 1;
        }
        let sides = [(donor.into(), right, from_digest(digest)), own];
        self.recoveries.truncate(MAX_RECOVERIES - 1);
        let players = session.welcome.players.into();
        let desync = Desync { recovered, ..Desync::new(ruling, self.lobby.round) };
        self.recoveries.push(Recovery { desync, players, sides });
        Some(())
    }
}
