use super::World;
use crate::error::Result;
use crate::events::Counters;
use crate::state::{Checkpoint, Checksum};

impl World {
    /// Marks this moment, so that [`restore`](Self::restore) can return to it.
    ///
    /// It copies nothing. From now on each row is copied the first time that it changes, so history
    /// grows with what moves. Free it with [`forget_before`](Self::forget_before).
    pub fn checkpoint(&mut self) -> Checkpoint {
        self.scene.state.checkpoint()
    }

    /// Undoes every step and edit since a checkpoint, in a time that follows what changed.
    ///
    /// The checkpoint stays valid, and later ones are abandoned. There are no events until the next
    /// step, and nothing to interpolate from. The ticks that then run again [reuse](Self::set_reuse) what
    /// they can.
    pub fn restore(&mut self, checkpoint: Checkpoint) -> Result<()> {
        let left = self.tick();
        self.scene.restore(checkpoint)?;
        self.reuse.roll_back(&mut self.scene, checkpoint, left);
        let reports = &mut self.pipeline.stages.reports;
        reports.events.sorted.clear();
        reports.counters = Counters::default();
        Ok(())
    }

    /// Frees the history before a checkpoint. Earlier checkpoints expire.
    pub fn forget_before(&mut self, checkpoint: Checkpoint) -> Result<()> {
        self.scene.state.forget_before(checkpoint).map(|()| self.reuse.forget_before(checkpoint))
    }

    /// Frees all history, and keeps none until the next checkpoint. Every checkpoint expires.
    pub fn forget_history(&mut self) {
        self.scene.state.forget_history();
        self.reuse.forget_all(&mut self.scene);
    }

    /// About how much memory the history holds.
    pub fn history_bytes(&self) -> usize {
        self.scene.state.history_bytes() + self.reuse.bytes()
    }

    /// Switches selective resimulation on, which is the default, or off. No result depends on it.
    ///
    /// While it is on, a tick that runs again after a [`restore`](Self::restore) simulates only the bodies
    /// that your corrections have reached. It copies the others from the run that was abandoned. A world's
    /// first rollback is a full one, and from then on its history takes about twice the memory.
    ///
    /// ```
    /// use samestep::{BodyDef, Settings, Shape, World};
    ///
    /// let mut world = World::new(Settings::default())?;
    /// let ball = BodyDef::dynamic().collider(Shape::sphere(0.5)?);
    /// let first = world.add_body(ball.clone())?;
    /// for x in 1..10 {
    ///     world.add_body(ball.clone().position([5.0 * x as f32, 0.0, 0.0]))?;
    /// }
    /// let start = world.checkpoint();
    /// for speed in [1.0, 2.0] {
    ///     world.restore(start)?;
    ///     world.body_mut(first)?.set_linear_velocity([0.0, speed, 0.0])?;
    ///     world.step();
    /// }
    /// assert_eq!((world.counters().simulated_bodies, world.counters().reused_bodies), (1, 9));
    /// # Ok::<(), samestep::Error>(())
    /// ```
    pub fn set_reuse(&mut self, reuse: bool) {
        self.reuse.set_on(&mut self.scene, reuse);
    }

    /// Whether selective resimulation is on.
    pub fn reuses(&self) -> bool {
        self.reuse.is_on()
    }

    /// A checksum of all state. It hashes only what has changed since the last call.
    pub fn checksum(&mut self) -> Checksum {
        self.scene.state.checksum()
    }
}
