//! Carries out the relay's reliable messages.

use samestep_game::{Game, Save};

use super::input_queue::InputQueue;
use super::{Desync, Peer, transfer};
use crate::protocol::{
    Digest, Directive, MAX_PLAYERS, MAX_SIDES, MAX_WINDOW, Report, Welcome, encode, from_digest,
};

/// Saves that may wait to be sent. An honest relay has at most a join and a desync on its hands.
const MAX_UPLOADS: usize = 2;

pub(super) struct Session {
    pub welcome: Welcome,
    pub input_queue: InputQueue,
    /// Whether the simulation holds a state of this match, which a late joiner's does not at first.
    pub loaded: bool,
    /// Checksums of confirmed ticks that the relay has not been told yet.
    pub unreported: Vec<Digest>,
    /// The cost of the commands that were sent, and have not come back in the log.
    pub command_backlog: usize,
    pub desync: Option<Desync>,
    /// The first side's state at the bad tick.
    reference: Option<Save>,
}

impl<G: Game> Peer<G> {
    /// `None` if the directive is out of place.
    pub(super) fn handle_directive(&mut self, directive: Directive) -> Option<()> {
        match directive {
            Directive::Welcome(welcome) => self.begin(welcome)?,
            Directive::SendState { tick } => {
                // History that is gone means that the request has been overtaken.
                if self.link.channel.bulk.backlog() < MAX_UPLOADS
                    && let Some(packed) = self.timeline.pack(&self.baseline, tick.into())
                {
                    let save = transfer::compress(&packed).unwrap_or_default();
                    self.link.channel.bulk.send(encode(&Report::State { tick, save }).into());
                }
            }
            Directive::Load { ruling, donor, digest, save } => {
                let loaded = match (ruling, self.session.as_ref()?.loaded) {
                    (None, false) => self.load(digest, &save),
                    (Some(ruling), true) => self.recover(ruling, donor, digest, &save),
                    _ => return None,
                };
                self.link.report(&Report::Loaded { valid: loaded.is_some() });
            }
            Directive::Halt(ruling) => {
                self.session.as_mut()?.desync.get_or_insert(Desync::new(ruling, self.lobby.round));
            }
            Directive::Evidence { player, digest, save } => {
                let session = self.session.as_mut()?;
                let desync = session.desync.as_mut().filter(|it| it.reports.len() < MAX_SIDES)?;
                if let Some(save) = transfer::unpack(&self.baseline, &save, desync.tick) {
                    let (seats, reference) = (session.welcome.players.into(), &session.reference);
                    desync.add(
                        player.into(),
                        &save,
                        from_digest(digest),
                        seats,
                        reference.as_ref(),
                    );
                    session.reference.get_or_insert(save);
                }
            }
            Directive::EndOfEvidence => {
                self.session.as_ref()?.desync.as_ref()?;
                self.link.closed = Some(Ok(()));
            }
        }
        Some(())
    }

    fn begin(&mut self, welcome: Welcome) -> Option<()> {
        let sane = usize::from(welcome.players) <= MAX_PLAYERS
            && u32::from(welcome.window.max(welcome.input_delay)) <= MAX_WINDOW;
        (sane && self.session.is_none()).then(|| {
            self.lobby.round = welcome.round;
            self.session = Some(Session {
                welcome,
                input_queue: InputQueue::new(&welcome),
                loaded: u64::from(welcome.tick) == self.schedule.first_tick,
                unreported: Vec::new(),
                command_backlog: 0,
                desync: None,
                reference: None,
            });
        })
    }
}
