//! The trait that a game implements.

use samestep::World;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Error;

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

    /// Advances one tick, calling [`World::step`] exactly once.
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
}
