//! Runs a replay's game: seeking, and verifying.

use std::any::Any;

use samestep::{Checksum, World};

use super::Replay;
use crate::error::{Error, Result};
use crate::simulation::expect_game;
use crate::{Game, Save, Simulation};

type Script = dyn Fn(&mut World) -> Result<()>;

/// A replay with its game, at one tick.
///
/// A replay from another simulation or game version plays too, starting afresh from each keyframe.
/// It is then [exact](Self::is_exact) only at the keyframes.
///
/// [`Recorder`](crate::Recorder) has an example.
pub struct Playback {
    replay: Replay,
    simulation: Box<dyn Playable>,
    script: Box<Script>,
    game_version: u32,
    /// A tick failed half way, so only a keyframe can follow.
    broken: bool,
    corrected: bool,
}

/// What came of simulating a whole replay again.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Verdict {
    /// The last tick that was simulated.
    pub ticks: u64,
    /// The checksum that the simulation had there.
    pub checksum: Checksum,
    /// The first tick whose checksum is not the recorded one. The simulation stopped there.
    pub diverged_at: Option<u64>,
}

impl Playback {
    /// Opens a replay of the game `G` at its first tick.
    pub fn new<G: Game>(replay: Replay) -> Result<Self> {
        Self::with_script::<G>(replay, |_| Ok(()))
    }

    /// As [`new`](Self::new), for a recording in which something besides the game, such as an
    /// animation, edited the world before each tick. `script` must depend on the world alone.
    pub fn with_script<G: Game>(
        replay: Replay,
        script: impl Fn(&mut World) -> Result<()> + 'static,
    ) -> Result<Self> {
        expect_game(replay.game(), G::NAME)?;
        let simulation = Box::new(Simulation::<G>::load(&replay.keyframe(replay.first_tick())?)?);
        Ok(Self {
            replay,
            simulation,
            script: Box::new(script),
            game_version: G::VERSION,
            broken: false,
            corrected: false,
        })
    }

    /// As [`new`](Self::new), loading the replay into a simulation of its game. This is how
    /// [`Dynamic`](crate::Dynamic) rules play one.
    pub fn with_simulation<G: Game>(replay: Replay, mut simulation: Simulation<G>) -> Result<Self> {
        simulation.reload(&replay.keyframe(replay.first_tick())?, None)?;
        let (game_version, simulation) = (simulation.version(), Box::new(simulation));
        let script = Box::new(|_: &mut World| Ok(()));
        Ok(Self { replay, simulation, script, game_version, broken: false, corrected: false })
    }

    /// The replay that is playing.
    pub fn replay(&self) -> &Replay {
        &self.replay
    }

    /// The present tick.
    pub fn tick(&self) -> u64 {
        self.simulation.tick()
    }

    /// The physics at the present tick.
    pub fn world(&self) -> &World {
        self.simulation.world()
    }

    /// As [`Simulation::world_mut`].
    pub fn world_mut(&mut self) -> &mut World {
        self.simulation.world_mut()
    }

    /// The whole game at the present tick, if `G` is the game that it was opened with.
    pub fn simulation<G: Game>(&self) -> Option<&Simulation<G>> {
        (self.simulation.as_ref() as &dyn Any).downcast_ref()
    }

    /// The checksum of the present state. [`Replay::checksum`] has the recorded one.
    pub fn checksum(&mut self) -> Checksum {
        self.simulation.checksum()
    }

    /// Saves the present tick.
    pub fn save(&self) -> Save {
        self.simulation.save()
    }

    /// As [`World::set_threads`].
    pub fn set_threads(&mut self, threads: usize) -> Result<()> {
        Ok(self.simulation.world_mut().set_threads(threads)?)
    }

    /// As [`World::set_lanes`].
    pub fn set_lanes(&mut self, lanes: usize) -> Result<()> {
        Ok(self.simulation.world_mut().set_lanes(lanes)?)
    }

    /// Whether this build has the simulation version and the game version of the recording.
    pub fn is_exact(&self) -> bool {
        self.replay.require_versions(self.game_version).is_ok()
    }

    /// Goes to a tick, from the present one or from the keyframe before it, whichever is nearer.
    pub fn seek(&mut self, tick: u64) -> Result<()> {
        if self.replay.checksum(tick).is_none() {
            return Err(self.replay.lacks("tick", tick));
        }
        self.corrected = false;
        // Play onto a keyframe rather than jump, so that its events are not lost.
        if tick == self.tick() + 1 && self.is_exact() && !self.broken {
            self.advance()?;
            if !self.replay.has_keyframe(tick) || self.agrees() {
                return Ok(());
            }
            self.corrected = true;
            return self.jump(tick);
        }
        let keyframe = self.replay.keyframe_before(tick).tick;
        if self.broken || !(keyframe..=tick).contains(&self.tick()) {
            self.jump(keyframe)?;
        }
        (self.tick()..tick).try_for_each(|_| self.advance())
    }

    /// Whether the last [`seek`](Self::seek) played one tick onto a keyframe and differed from it.
    /// The state is then the keyframe's, so the checksum does not show it.
    #[doc(hidden)]
    pub fn was_corrected(&self) -> bool {
        self.corrected
    }

    /// Simulates every tick from the start state, and compares it with the recorded checksum.
    pub fn verify(&mut self) -> Result<Verdict> {
        self.verify_with_progress(|_| {})
    }

    /// As [`verify`](Self::verify), calling `progress` with each tick that has passed.
    pub fn verify_with_progress(&mut self, mut progress: impl FnMut(u64)) -> Result<Verdict> {
        self.replay.require_versions(self.game_version)?;
        self.jump(self.replay.first_tick())?;
        loop {
            let (tick, checksum) = (self.tick(), self.checksum());
            if !self.agrees() {
                return Ok(Verdict { ticks: tick, checksum, diverged_at: Some(tick) });
            }
            if self.replay.has_keyframe(tick) && self.replay.keyframe(tick)?.checksum()? != checksum
            {
                let cause = format!("the keyframe of tick {tick} is not the state of that tick");
                return Err(Error::Damaged(cause));
            }
            progress(tick);
            if tick == self.replay.last_tick() {
                return Ok(Verdict { ticks: tick, checksum, diverged_at: None });
            }
            self.advance()?;
        }
    }

    pub(super) fn agrees(&mut self) -> bool {
        Some(self.checksum()) == self.replay.checksum(self.tick())
    }

    fn advance(&mut self) -> Result<()> {
        (self.script)(self.simulation.world_mut())
            .and_then(|()| self.simulation.play(&self.replay))
            .inspect_err(|_| self.broken = true)
    }

    fn jump(&mut self, keyframe: u64) -> Result<()> {
        self.simulation.replace(&self.replay.keyframe(keyframe)?)?;
        self.broken = false;
        Ok(())
    }
}

/// A simulation of any game, so that one viewer can play them all.
trait Playable: Any {
    fn tick(&self) -> u64;
    fn world(&self) -> &World;
    fn world_mut(&mut self) -> &mut World;
    fn checksum(&mut self) -> Checksum;
    fn save(&self) -> Save;
    fn replace(&mut self, save: &Save) -> Result<()>;
    fn play(&mut self, replay: &Replay) -> Result<()>;
}

impl<G: Game> Playable for Simulation<G> {
    fn tick(&self) -> u64 {
        self.tick()
    }

    fn world(&self) -> &World {
        self.world()
    }

    fn world_mut(&mut self) -> &mut World {
        self.world_mut()
    }

    fn checksum(&mut self) -> Checksum {
        self.checksum()
    }

    fn save(&self) -> Save {
        self.save()
    }

    fn replace(&mut self, save: &Save) -> Result<()> {
        self.reload(save, None)
    }

    fn play(&mut self, replay: &Replay) -> Result<()> {
        let tick = self.tick() + 1;
        self.advance_with(&replay.inputs(tick)?, replay.commands(tick))
    }
}
