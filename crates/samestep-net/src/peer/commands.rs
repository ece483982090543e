//! The local player's commands.

use samestep_game::{Command, Game};
use serde::Serialize;

use super::Peer;
use crate::error::{Error, Result};
use crate::protocol::{MAX_COMMAND, MAX_COMMAND_BACKLOG, command_cost};

impl<G: Game> Peer<G> {
    /// Sends a [`Command`], which every peer applies once, at one tick, in the order sent. It is
    /// not predicted, so it takes effect after a round trip.
    ///
    /// It may encode to 4,096 bytes. The relay takes 8 kB a second from a player, counting 64 bytes
    /// more for each command, and this fails while 16 kB are waiting. Those that still wait when
    /// the match ends, or the player leaves, are applied by nobody.
    pub fn send_command(&mut self, command: &impl Serialize) -> Result<()> {
        self.send_command_bytes(Command::new(0, command)?.bytes)
    }

    /// As [`send_command`](Self::send_command), in an encoding of your own.
    pub fn send_command_bytes(&mut self, command: Vec<u8>) -> Result<()> {
        Error::check_length("the encoded command", &command, MAX_COMMAND)?;
        let refuse = |state, need| Err(Error::invalid("a command's sender", state, need));
        let session = match &mut self.session {
            _ if self.ending.is_some() => return refuse("out of its match", "in one"),
            None => return refuse("still in the lobby", "let in first; wait for `Peer::seat`"),
            Some(session) if session.welcome.seat >= session.welcome.players => {
                return refuse("a spectator or the referee", "a player");
            }
            Some(session) => session,
        };
        let backlog = session.command_backlog + command_cost(&command);
        if backlog > MAX_COMMAND_BACKLOG {
            let need = format!("at most {MAX_COMMAND_BACKLOG}; send this one later");
            return Err(Error::invalid(
                "the backlog of commands",
                format!("{backlog} bytes"),
                need,
            ));
        }
        session.command_backlog = backlog;
        self.link.channel.commands.send(command.into());
        Ok(())
    }

    /// Hands the commands that have arrived to the session, once there is one.
    pub(super) fn take_batches(&mut self) {
        let Some(session) = &mut self.session else { return };
        for batch in self.link.batches.drain(..) {
            // Earlier ones are from the seat's last peer.
            let is_new = batch.tick > session.welcome.confirmed;
            let own =
                batch.commands.iter().filter(|(seat, _)| is_new && *seat == session.welcome.seat);
            let cost = own.map(|(_, command)| command_cost(command)).sum();
            session.command_backlog = session.command_backlog.saturating_sub(cost);
            session.input_queue.receive_commands(batch);
        }
    }
}
