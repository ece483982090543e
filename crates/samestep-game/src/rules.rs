//! Games that are not known when the program is compiled.

use samestep::World;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use crate::error::Result;
use crate::game::give_level;
use crate::{Command, Game, Level};

pub(crate) const MUST_EXIST: &str =
    "dynamic rules must exist first; use `Simulation::reload` or `Playback::with_simulation`";

/// A game as a trait object, for bindings to other languages and for rules that are loaded at run
/// time. Its state, inputs and events are bytes.
///
/// Wrapped in a [`Dynamic`], it runs in the same simulation, sync test, replays and matches as any
/// [`Game`], whose rules for determinism it must keep.
///
/// ```
/// use samestep::{Settings, World};
/// use samestep_game::{Dynamic, Error, Rules, Simulation, SyncTest};
///
/// /// Counts presses, and holds the world still during each.
/// struct Clicker(u8);
///
/// impl Rules for Clicker {
///     fn name(&self) -> &str { "clicker" }
///     fn version(&self) -> u32 { 1 }
///     fn snapshot(&self) -> Result<Vec<u8>, Error> { Ok(vec![self.0]) }
///
///     fn restore(&mut self, snapshot: &[u8]) -> Result<(), Error> {
///         let &[clicks] = snapshot else { return Err(Error::Damaged("not one byte".into())) };
///         self.0 = clicks;
///         Ok(())
///     }
///
///     fn before_step(
///         &mut self,
///         _world: &mut World,
///         inputs: &[Option<Vec<u8>>],
///         _events: &mut Vec<Vec<u8>>,
///     ) -> Result<bool, Error> {
///         let pressed = inputs.iter().flatten().any(|input| !input.is_empty());
///         self.0 = self.0.wrapping_add(pressed.into());
///         Ok(!pressed)
///     }
/// }
///
/// let rules: Box<dyn Rules> = Box::new(Clicker(0));
/// let mut test = SyncTest::new(Simulation::new(World::new(Settings::default())?, Dynamic(rules))?);
/// test.advance(&[Some(vec![1])])?;
/// test.advance(&[Some(vec![])])?;
/// assert_eq!((test.simulation().tick(), test.simulation().world().tick()), (2, 1));
/// # Ok::<(), Error>(())
/// ```
pub trait Rules: 'static {
    /// As [`Game::NAME`]. It must not change.
    fn name(&self) -> &str;

    /// As [`Game::VERSION`]. It must not change.
    fn version(&self) -> u32;

    /// A hash of what an input's bytes mean, by which a relay tells a peer that its own differ.
    #[doc(hidden)]
    fn input_layout(&self) -> u32 {
        0
    }

    /// The whole state, with equal bytes for equal states. If they are CBOR, a desync names fields.
    fn snapshot(&self) -> Result<Vec<u8>>;

    /// Returns to a snapshot. It may be another machine's: refuse a bad one, and change nothing.
    fn restore(&mut self, snapshot: &[u8]) -> Result<()>;

    /// Takes the level, if there is one, at the start, and before a save with another level is
    /// restored. Refuse a bad one, and change nothing. If that save's state is then refused, this
    /// is called again with the level from before, even an empty one.
    fn use_level(&mut self, _level: &Level) -> Result<()> {
        Ok(())
    }

    /// Comes first each time that a tick is simulated, with the [tick](crate::Simulation::tick)
    /// that it starts from.
    fn begin_tick(&mut self, _tick: u64) {}

    /// As [`Game::apply_command`].
    fn apply_command(
        &mut self,
        _world: &mut World,
        _command: &Command,
        _events: &mut Vec<Vec<u8>>,
    ) -> Result<()> {
        Ok(())
    }

    /// As [`Game::advance`]. Rules that step the world themselves implement this, and others
    /// [`before_step`](Self::before_step) and [`after_step`](Self::after_step).
    fn advance(
        &mut self,
        world: &mut World,
        inputs: &[Option<Vec<u8>>],
        events: &mut Vec<Vec<u8>>,
    ) -> Result<()> {
        if self.before_step(world, inputs, events)? {
            world.step();
            self.after_step(world, events)?;
        }
        Ok(())
    }

    /// Acts on a tick's inputs, and returns whether the world steps in it. An empty seat is `None`,
    /// and no bytes mean "nothing pressed".
    fn before_step(
        &mut self,
        _world: &mut World,
        _inputs: &[Option<Vec<u8>>],
        _events: &mut Vec<Vec<u8>>,
    ) -> Result<bool> {
        Ok(true)
    }

    /// Acts on what the step did. It is not called in a still tick.
    fn after_step(&mut self, _world: &mut World, _events: &mut Vec<Vec<u8>>) -> Result<()> {
        Ok(())
    }
}

/// Makes a [`Game`] of any [`Rules`].
///
/// Nothing can make one from a save alone. So use
/// [`Simulation::reload`](crate::Simulation::reload) in place of `load`, and
/// [`Playback::with_simulation`](crate::Playback::with_simulation) in place of `new`.
pub struct Dynamic<R: Rules + ?Sized = dyn Rules>(pub Box<R>);

impl<R: Rules + ?Sized> Game for Dynamic<R> {
    const NAME: &'static str = "dynamic rules";
    const VERSION: u32 = 0;
    type Input = Vec<u8>;
    type Event = Vec<u8>;

    fn advance(
        &mut self,
        world: &mut World,
        inputs: &[Option<Vec<u8>>],
        events: &mut Vec<Vec<u8>>,
    ) -> Result<()> {
        self.0.advance(world, inputs, events)
    }

    fn apply_command(
        &mut self,
        world: &mut World,
        command: &Command,
        events: &mut Vec<Vec<u8>>,
    ) -> Result<()> {
        self.0.apply_command(world, command, events)
    }

    fn use_level(&mut self, level: &Level) -> Result<()> {
        self.0.use_level(level)
    }

    fn name_and_version(&self) -> (&str, u32) {
        (self.0.name(), self.0.version())
    }

    fn input_layout(&self) -> u32 {
        self.0.input_layout()
    }

    fn announce_tick(&mut self, tick: u64) {
        self.0.begin_tick(tick);
    }

    fn write_state(&self) -> Result<Vec<u8>> {
        self.0.snapshot()
    }

    fn read_state(&mut self, state: &[u8], _: &Level) -> Result<()> {
        self.0.restore(state)
    }

    fn change_level(&mut self, state: &[u8], level: &Level, old: &Level) -> Result<()> {
        give_level(self, level)?;
        self.0.restore(state).inspect_err(|_| _ = self.0.use_level(old))
    }
}

impl<R: Rules + ?Sized> Serialize for Dynamic<R> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0.snapshot().map_err(ser::Error::custom)?)
    }
}

impl<'de, R: Rules + ?Sized> Deserialize<'de> for Dynamic<R> {
    fn deserialize<D: Deserializer<'de>>(_: D) -> std::result::Result<Self, D::Error> {
        Err(de::Error::custom(MUST_EXIST))
    }
}
