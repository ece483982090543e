//! The public face of the engine.

mod advance;
mod blast;
mod body;
mod body_mut;
mod character;
mod contacts;
mod edits;
mod execution;
mod exemptions;
mod history;
mod joint;
mod step;
mod vehicle;

pub use body::Body;
pub use body_mut::BodyMut;
pub use character::{Character, CharacterMut, Touch};
pub use contacts::Contact;
pub(crate) use edits::{Edit, EditCounts, Edits};
pub use joint::Joint;
pub use vehicle::{Vehicle, VehicleMut, WheelState};

use std::fmt;
use std::ops::Range;

use crate::def::{BodyDef, BodyId, BodyKind, MAX_SLOTS, Settings, check};
use crate::error::{Error, Result};
use crate::math::{ExactPose, min};
use crate::reuse::Reuse;
use crate::scene::Scene;
use crate::sort::put_in_order;
use crate::state::{Motion, Row, State, Table};
use crate::threads::ThreadPool;
use step::Pipeline;

/// Bodies and joints, and their history.
///
/// Worlds that get the same calls in the same order hold the same bits, on any machine.
///
/// ```
/// use samestep::{BodyDef, Settings, Shape, World};
///
/// let mut world = World::new(Settings::default())?;
/// let ball = world.add_body(BodyDef::dynamic().mass(2.0).collider(Shape::sphere(0.1)?))?;
/// world.body_mut(ball)?.apply_impulse([6.0, 0.0, 0.0])?;
/// for _ in 0..world.settings().tick_rate {
///     world.step();
/// }
/// // One second at 3 m/s.
/// assert!((world.body(ball)?.position().x - 3.0).abs() < 1e-4);
/// # Ok::<(), samestep::Error>(())
/// ```
pub struct World {
    pub(crate) scene: Scene,
    pub(crate) edits: Edits,
    pipeline: Pipeline,
    reuse: Reuse,
    pool: ThreadPool,
    /// The most that it has held since its caches were built.
    most_bodies: usize,
}

impl World {
    /// An empty world at tick 0.
    pub fn new(settings: Settings) -> Result<Self> {
        Ok(Self::from_state(State::new(settings.checked()?)))
    }

    /// The state must be consistent: see [`Scene::new`].
    pub(crate) fn from_state(state: State) -> Self {
        Self {
            scene: Scene::new(state),
            edits: Edits::default(),
            pipeline: Pipeline::default(),
            reuse: Reuse::default(),
            pool: ThreadPool::default(),
            most_bodies: 0,
        }
    }

    /// How many steps have run.
    pub fn tick(&self) -> u64 {
        self.scene.state.tick
    }

    /// The settings in force.
    pub fn settings(&self) -> &Settings {
        self.scene.state.settings()
    }

    /// Changes the settings. Any change wakes every dynamic body.
    pub fn set_settings(&mut self, settings: Settings) -> Result<()> {
        if settings.checked()? != *self.settings() {
            self.scene.state.settings.set(0, settings);
            let slots: Vec<u32> = self.scene.state.bodies.iter().map(|(slot, _)| slot).collect();
            slots.into_iter().for_each(|slot| self.scene.wake_dynamic(slot));
        }
        Ok(())
    }

    /// Adds a body, awake. A world holds up to 2²⁰ of them.
    pub fn add_body(&mut self, def: BodyDef) -> Result<BodyId> {
        let BodyDef { index, pose, linear_velocity, angular_velocity, enabled, mut row } = def;
        row.check()?;
        let mut motion = Motion { pose: checked_pose(pose, self.settings())?, ..Motion::default() };
        let linear = check::vector("linear velocity", linear_velocity, check::MAX_RATE)?;
        let angular = check::vector("angular velocity", angular_velocity, check::MAX_RATE)?;
        if row.kind != BodyKind::Fixed {
            (motion.linear, motion.angular) = (linear, angular);
        }
        let bodies = &mut self.scene.state.bodies;
        let slot = index.unwrap_or_else(|| bodies.lowest_free());
        if slot >= MAX_SLOTS || bodies.contains(slot) {
            return Err(Error::invalid(
                "body index",
                slot,
                format!("unused and below {MAX_SLOTS}"),
            ));
        }
        self.scene.add_body(slot, row, motion);
        self.most_bodies = self.most_bodies.max(self.scene.state.bodies.count());
        if !enabled {
            self.scene.switch_off(slot);
        }
        Ok(self.scene.state.body_id(slot))
    }

    /// Adds a body with the lowest free index in a range, in place of any that its definition has.
    ///
    /// Give each player a range, and keep your other bodies below them. A spawn that was mispredicted then
    /// renumbers none but its owner's, and a rollback [reuses](Self::set_reuse) the others. Keep the ranges
    /// close together: memory grows with the highest index.
    pub fn add_body_in(&mut self, indices: Range<u32>, def: BodyDef) -> Result<BodyId> {
        self.add_body(def.index(free_slot(
            "the range of body indices",
            &self.scene.state.bodies,
            indices,
        )?))
    }

    /// Removes a body and its joints, and wakes whatever it touched.
    pub fn remove_body(&mut self, id: BodyId) -> Result<()> {
        self.scene.state.body_slot(id).map(|slot| self.scene.remove_body(slot))
    }

    /// A body, to read.
    pub fn body(&self, id: BodyId) -> Result<Body<'_>> {
        Ok(Body { scene: &self.scene, slot: self.scene.state.body_slot(id)? })
    }

    /// A body, to change.
    pub fn body_mut(&mut self, id: BodyId) -> Result<BodyMut<'_>> {
        let slot = self.scene.state.body_slot(id)?;
        Ok(BodyMut { scene: &mut self.scene, edits: &mut self.edits, slot })
    }

    /// Every body, in id order.
    pub fn bodies(&self) -> impl Iterator<Item = Body<'_>> {
        self.scene.state.bodies.iter().map(|(slot, _)| Body { scene: &self.scene, slot })
    }

    /// The bodies that the next step will look at, in id order. It costs nothing for those at rest, so
    /// a renderer can follow a large world with it. Read a body once more when it leaves the list.
    ///
    /// A fixed or kinematic body is among them while it moves, and for one step after an edit.
    pub fn awake_bodies(&self) -> impl Iterator<Item = Body<'_>> {
        let mut slots = self.scene.bodies.awake.clone();
        put_in_order(&mut slots);
        slots.into_iter().map(|slot| Body { scene: &self.scene, slot })
    }

    /// The first body with this name. It looks through all bodies, so keep the id.
    pub fn find(&self, name: &str) -> Option<BodyId> {
        self.bodies().find(|body| body.name() == name).map(Body::id)
    }

    /// The classic safe speed in m/s: the thinnest solid collider's thickness per step.
    ///
    /// Samestep does not need it to stop tunnelling. Put it in [`Settings::max_speed`] if you want
    /// that fuse as well. Meshes and planes do not count, so it is `None` without other colliders.
    pub fn safe_speed(&self) -> Option<f32> {
        let colliders = self.bodies().flat_map(Body::colliders);
        let solids = colliders.filter(|collider| !collider.sensor && collider.shape.is_solid());
        let radius = solids.map(|collider| collider.shape.inner_radius()).reduce(min)?;
        Some(2.0 * radius * self.settings().tick_rate as f32)
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bodies = self.bodies().count();
        f.debug_struct("World")
            .field("tick", &self.tick())
            .field("bodies", &bodies)
            .finish_non_exhaustive()
    }
}

fn checked_pose(pose: ExactPose, settings: &Settings) -> Result<ExactPose> {
    check::exact_pose(["position", "rotation"], pose, settings.bounds)
}

fn free_slot(what: &'static str, table: &Table<impl Row>, slots: Range<u32>) -> Result<u32> {
    let requirement = format_args!("a range up to {MAX_SLOTS} with one that is unused");
    let found = (slots.end <= MAX_SLOTS).then(|| table.lowest_free_in(slots.clone())).flatten();
    found.ok_or_else(|| Error::invalid(what, format_args!("{slots:?}"), requirement))
}
