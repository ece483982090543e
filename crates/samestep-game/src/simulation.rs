//! A running game: a world and the game's state, kept as one.

use std::sync::Arc;

use samestep::{Checksum, KnownShapes, World};
use xxhash_rust::xxh3::xxh3_128;

use crate::error::{Error, Result};
use crate::game::{give_level, rebuild};
use crate::rules::MUST_EXIST;
use crate::{Command, Dynamic, Game, Level, Save};

pub(crate) const STATE: &str = "the game's state";

/// A [`Game`] and its [`World`], which advance, roll back and save together.
///
/// ```
/// # use samestep::{Settings, World};
/// # use samestep_game::{Error, Game, Save, Simulation};
/// # #[derive(serde::Serialize, serde::Deserialize)]
/// # struct Clicker { clicks: u32 }
/// # impl Game for Clicker {
/// #     const NAME: &'static str = "clicker";
/// #     const VERSION: u32 = 1;
/// #     type Input = bool;
/// #     type Event = ();
/// #     fn advance(&mut self, world: &mut World, inputs: &[Option<bool>], _: &mut Vec<()>) -> Result<(), Error> {
/// #         self.clicks += u32::from(inputs.contains(&Some(true)));
/// #         world.step();
/// #         Ok(())
/// #     }
/// # }
/// let mut simulation = Simulation::new(World::new(Settings::default())?, Clicker { clicks: 0 })?;
/// let before = simulation.checkpoint();
///
/// // Guess that the player clicked, learn that they did not, and play the tick again.
/// simulation.advance(&[Some(true)])?;
/// simulation.restore(&before)?;
/// simulation.advance(&[Some(false)])?;
/// assert_eq!((simulation.tick(), simulation.game().clicks), (1, 0));
///
/// // A save carries the same state to another process.
/// let bytes = simulation.save().to_bytes();
/// let mut copy = Simulation::<Clicker>::load(&Save::from_bytes(&bytes)?)?;
/// assert_eq!(copy.checksum(), simulation.checksum());
/// # Ok::<(), Error>(())
/// ```
pub struct Simulation<G: Game> {
    world: World,
    game: G,
    /// `game`, encoded. A rollback decodes this rather than cloning `G`, so that it keeps exactly
    /// what a save keeps, and the sync test notices whatever a save would lose.
    state: Arc<[u8]>,
    level: Level,
    /// Ticks in which the world did not step.
    still_ticks: u64,
    /// Whether the last tick was one of them.
    is_still: bool,
    events: Vec<G::Event>,
    /// The last tick's, for a recorder.
    pub(crate) commands: Vec<Command>,
}

/// A tick that a [`Simulation`] can return to.
#[derive(Clone, Debug)]
pub struct Checkpoint {
    world: samestep::Checkpoint,
    state: Arc<[u8]>,
    still_ticks: u64,
    is_still: bool,
}

impl Checkpoint {
    /// The tick at which it was taken.
    pub fn tick(&self) -> u64 {
        self.world.tick().wrapping_add(self.still_ticks)
    }
}

impl<G: Game> Simulation<G> {
    /// Starts at the world's tick.
    pub fn new(world: World, game: G) -> Result<Self> {
        Self::with_level(world, game, Level::default())
    }

    /// As [`new`](Self::new), with data that never changes. It goes to [`Game::use_level`].
    pub fn with_level(world: World, mut game: G, level: Level) -> Result<Self> {
        give_level(&mut game, &level)?;
        let state = game.write_state()?.into();
        Ok(Self::of(world, game, state, level, 0))
    }

    /// Continues from a save of this game, also one from another version whose state `G` can read.
    pub fn load(save: &Save) -> Result<Self> {
        expect_game(save.game(), G::NAME)?;
        let game = rebuild(&save.state, &save.level)?;
        Ok(Self::of(save.world()?, game, save.state.clone(), save.level.clone(), save.still_ticks))
    }

    fn of(world: World, game: G, state: Arc<[u8]>, level: Level, still_ticks: u64) -> Self {
        let (events, commands) = (Vec::new(), Vec::new());
        Self { world, game, state, level, still_ticks, is_still: false, events, commands }
    }

    /// As [`load`](Self::load), in place, keeping the threads, lanes and reuse. Every checkpoint expires.
    /// A save that lacks the `expected` checksum is refused, and nothing changes.
    pub fn reload(&mut self, save: &Save, expected: Option<Checksum>) -> Result<()> {
        expect_game(save.game(), self.name())?;
        self.replace(save.world()?, save, expected)
    }

    /// The same with the save's world already loaded.
    pub(crate) fn replace(
        &mut self,
        mut world: World,
        save: &Save,
        expected: Option<Checksum>,
    ) -> Result<()> {
        if expected.is_some_and(|expected| expected != save.checksum_with(&mut world)) {
            return Err(Error::damaged("the save does not have the expected checksum"));
        }
        world.set_threads(self.world.threads())?;
        world.set_lanes(self.world.lanes())?;
        world.set_reuse(self.world.reuses());
        // An equal level is kept, since it may be decoded already.
        if save.level == self.level {
            self.game.read_state(&save.state, &self.level)?;
        } else {
            self.game.change_level(&save.state, &save.level, &self.level)?;
            self.level = save.level.clone();
        }
        (self.world, self.state) = (world, save.state.clone());
        self.settle(save.still_ticks, false);
        Ok(())
    }

    fn settle(&mut self, still_ticks: u64, is_still: bool) {
        (self.still_ticks, self.is_still) = (still_ticks, is_still);
        self.events.clear();
        self.commands.clear();
    }

    /// The game's [name](Game::NAME).
    pub fn name(&self) -> &str {
        self.game.name_and_version().0
    }

    /// The game's [version](Game::VERSION).
    pub fn version(&self) -> u32 {
        self.game.name_and_version().1
    }

    /// The number of ticks since the world began: its steps, and the still ticks between them.
    pub fn tick(&self) -> u64 {
        self.world.tick().wrapping_add(self.still_ticks)
    }

    /// Whether the last tick left the world still. If so, draw bodies without interpolating.
    pub fn is_still(&self) -> bool {
        self.is_still
    }

    /// The data that never changes.
    pub fn level(&self) -> &Level {
        &self.level
    }

    /// The physics.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The physics, for choosing threads and lanes. Any other change made here happens outside the
    /// rules, so other players and replays will not see it.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// The game's state.
    pub fn game(&self) -> &G {
        &self.game
    }

    /// What the last [`advance`](Self::advance) reported. Empty after a restore or a load.
    pub fn events(&self) -> &[G::Event] {
        &self.events
    }

    /// Runs one tick. `inputs[p]` belongs to player `p`, and is `None` while that seat is empty.
    ///
    /// If the game fails, the tick is left half done: restore a checkpoint, or stop.
    pub fn advance(&mut self, inputs: &[Option<G::Input>]) -> Result<()> {
        self.advance_with(inputs, &[])
    }

    /// As [`advance`](Self::advance), first applying `commands` in order.
    pub fn advance_with(
        &mut self,
        inputs: &[Option<G::Input>],
        commands: &[Command],
    ) -> Result<()> {
        let before = self.world.tick();
        self.events.clear();
        self.commands = commands.into();
        self.game.announce_tick(self.tick());
        for command in commands {
            self.game.apply_command(&mut self.world, command, &mut self.events)?;
        }
        self.game.advance(&mut self.world, inputs, &mut self.events)?;
        self.is_still = was_still(self.name(), before, self.world.tick())?;
        self.still_ticks += u64::from(self.is_still);
        self.state = self.game.write_state()?.into();
        Ok(())
    }

    /// A hash of the world, the game's state, the level and the tick. For a game with no state,
    /// level or still tick, it is the world's.
    pub fn checksum(&mut self) -> Checksum {
        checksum(&mut self.world, &self.state, &self.level, self.still_ticks)
    }

    /// Remembers this tick. History grows until it is [forgotten](Self::forget_before).
    pub fn checkpoint(&mut self) -> Checkpoint {
        let Self { still_ticks, is_still, .. } = *self;
        Checkpoint {
            world: self.world.checkpoint(),
            state: self.state.clone(),
            still_ticks,
            is_still,
        }
    }

    /// Returns to a checkpoint. It stays valid, and later ones are abandoned.
    pub fn restore(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        self.world.restore(checkpoint.world)?;
        self.game.read_state(&checkpoint.state, &self.level)?;
        self.state = checkpoint.state.clone();
        self.settle(checkpoint.still_ticks, checkpoint.is_still);
        Ok(())
    }

    /// Frees the history that only earlier checkpoints need.
    pub fn forget_before(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        Ok(self.world.forget_before(checkpoint.world)?)
    }

    /// Frees all history, so that every checkpoint expires.
    pub fn forget_history(&mut self) {
        self.world.forget_history();
    }

    /// Saves this tick.
    pub fn save(&self) -> Save {
        let save = Save::of(&self.game, self.tick(), self.world.save(), self.state.clone());
        Save { level: self.level.clone(), still_ticks: self.still_ticks, ..save }
    }

    /// Saves a past tick, without disturbing the present one.
    pub fn save_at(&self, checkpoint: &Checkpoint) -> Result<Save> {
        self.save_without(&KnownShapes::default(), Some(checkpoint))
    }

    pub(crate) fn save_without(
        &self,
        known: &KnownShapes,
        at: Option<&Checkpoint>,
    ) -> Result<Save> {
        let world = self.world.save_without(known, at.map(|it| it.world))?;
        let (tick, state, still_ticks) = match at {
            Some(at) => (at.tick(), &at.state, at.still_ticks),
            None => (self.tick(), &self.state, self.still_ticks),
        };
        let save = Save::of(&self.game, tick, world, state.clone());
        Ok(Save { level: self.level.clone(), still_ticks, ..save })
    }
}

fn was_still(game: &str, before: u64, after: u64) -> Result<bool> {
    match after.checked_sub(before) {
        Some(steps @ 0..=1) => Ok(steps == 0),
        _ => Err(Error::Invalid(format!(
            "game {game:?} took its world from tick {before} to tick {after}; a tick must call \
             `World::step` at most once"
        ))),
    }
}

/// Adds the rest of a simulation to its world's checksum, as more terms of its sum.
pub(crate) fn checksum(
    world: &mut World,
    state: &[u8],
    level: &Level,
    still_ticks: u64,
) -> Checksum {
    const CBOR_NULL: &[u8] = &[0xf6];
    let state = if state == CBOR_NULL { 0 } else { xxh3_128(state) };
    let terms = state.wrapping_add(level.hash()).wrapping_add(still_ticks.into());
    Checksum::from_bits(world.checksum().to_bits().wrapping_add(terms))
}

pub(crate) fn expect_game(found: &str, expected: &str) -> Result<()> {
    if found == expected {
        return Ok(());
    } else if expected == <Dynamic>::NAME {
        return Err(Error::Invalid(MUST_EXIST.into()));
    }
    Err(Error::Invalid(format!("it holds the game {found:?}, not {expected:?}")))
}
