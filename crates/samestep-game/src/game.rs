//! The trait that a game implements.

use samestep::World;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::codec::{from_cbor, to_cbor};
use crate::simulation::STATE;
use crate::{Command, Error, Level};

/// A game's own state, and the rules that advance it together with a [`World`].
///
/// The state is whatever `serde` writes: that is what is rolled back, checksummed and saved.
pub trait Game: Serialize + DeserializeOwned + 'static {
    /// Identifies the game in saves, replays and matches.
    const NAME: &'static str;

    /// Raise this whenever a change to the rules or the state changes a result.
    const VERSION: u32;

    /// What one player does in one tick. The default is "nothing pressed".
    type Input: Clone + Default + PartialEq + Serialize + DeserializeOwned;

    /// Something for the presentation to show or play. Events are not part of the state.
    type Event: Clone + PartialEq;

    /// Advances one tick, calling [`World::step`] once, or not at all for a *still tick*: a pause,
    /// a countdown or a hit-stop.
    ///
    /// `inputs[p]` belongs to player `p`, and is `None` while that seat is empty. The result must
    /// depend on nothing but `self`, `world` and `inputs`. Read [`World::events`] only after the
    /// step: those of the tick before do not survive a rollback.
    fn advance(
        &mut self,
        world: &mut World,
        inputs: &[Option<Self::Input>],
        events: &mut Vec<Self::Event>,
    ) -> Result<(), Error>;

    /// Carries out one of a tick's commands, before [`advance`](Self::advance). It must not step.
    /// Ignore a command that makes no sense, since an error ends the match.
    fn apply_command(
        &mut self,
        _world: &mut World,
        _command: &Command,
        _events: &mut Vec<Self::Event>,
    ) -> Result<(), Error> {
        Ok(())
    }

    /// Takes the level, if there is one: at the start, and each time that a restore or a load has
    /// rebuilt the state. Keep [`Level::get`] in a field that serde skips.
    fn use_level(&mut self, _level: &Level) -> Result<(), Error> {
        Ok(())
    }

    // The rest is how a simulation reaches `Dynamic`, which has no constants and no serde form.

    #[doc(hidden)]
    fn name_and_version(&self) -> (&str, u32) {
        (Self::NAME, Self::VERSION)
    }

    #[doc(hidden)]
    fn input_layout(&self) -> u32 {
        0
    }

    #[doc(hidden)]
    fn announce_tick(&mut self, _tick: u64) {}

    #[doc(hidden)]
    fn write_state(&self) -> Result<Vec<u8>, Error> {
        to_cbor(self, STATE)
    }

    #[doc(hidden)]
    fn read_state(&mut self, state: &[u8], level: &Level) -> Result<(), Error> {
        rebuild(state, level).map(|game| *self = game)
    }

    /// As `read_state`, under a level that takes the place of `_old`. A failure changes nothing.
    #[doc(hidden)]
    fn change_level(&mut self, state: &[u8], level: &Level, _old: &Level) -> Result<(), Error> {
        self.read_state(state, level)
    }
}

pub(crate) fn rebuild<G: Game>(state: &[u8], level: &Level) -> Result<G, Error> {
    let mut game = from_cbor(state, STATE)?;
    give_level(&mut game, level).map(|()| game)
}

pub(crate) fn give_level(game: &mut impl Game, level: &Level) -> Result<(), Error> {
    if level.bytes().is_empty() { Ok(()) } else { game.use_level(level) }
}
