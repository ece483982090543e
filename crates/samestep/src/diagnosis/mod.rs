//! Explaining what looks wrong. Nothing here changes a world or is needed to step one.

mod debug_lines;
mod energy;
mod finding;
mod floating;
mod handling;
mod jitter;
mod links;
mod lost;
mod mass_ratio;
mod open_joint;
mod penetration;
mod scale;
mod streaks;
mod stretch;

pub use debug_lines::{DebugLayers, DebugLine, LineKind};
pub use finding::{Finding, FindingKind};

use self::finding::Findings;
use crate::def::{BodyId, BodyKind};
use crate::math::Vec3;
use crate::world::{Body, World};

/// Watches a run, and says what looks wrong, why, and what to do about it.
///
/// ```
/// use samestep::{BodyDef, Doctor, FindingKind, Settings, Shape, World};
///
/// let mut world = World::new(Settings::default())?;
/// world.add_body(BodyDef::fixed().name("floor").collider(Shape::plane()))?;
/// world.add_body(BodyDef::dynamic().name("ball").collider(Shape::sphere(0.5)?))?;
///
/// let mut doctor = Doctor::new();
/// doctor.observe(&world);
/// for _ in 0..120 {
///     world.step();
///     doctor.observe(&world);
/// }
/// // The ball was placed with its centre on the floor.
/// assert_eq!(doctor.findings()[0].kind, FindingKind::Penetration);
/// # Ok::<(), samestep::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Doctor {
    findings: Findings,
    last_tick: Option<u64>,
    /// The bodies at the last look, in id order.
    known: Vec<BodyId>,
    penetration: penetration::Watch,
    jitter: jitter::Watch,
    mass_ratio: mass_ratio::Watch,
    lost: lost::Watch,
    handling: handling::Handling,
    open_joint: open_joint::Watch,
    energy: energy::Watch,
}

impl Doctor {
    /// A doctor that has seen nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Looks at the world. Call it before the first step and after every step.
    ///
    /// After a restore or a skipped tick the findings stay, but faults that take time to show are
    /// timed anew.
    pub fn observe(&mut self, world: &World) {
        let last_tick = self.last_tick.replace(world.tick());
        let is_new = |body: &Body| self.known.binary_search(&body.id()).is_err();
        let newcomers: Vec<Body> = world.bodies().filter(is_new).collect();
        self.known = world.bodies().map(Body::id).collect();

        let findings = &mut self.findings;
        penetration::check_newcomers(world, &newcomers, findings);
        floating::check(world, findings);
        mass_ratio::check_joints(world, findings);
        scale::check(&newcomers, last_tick.is_none(), findings);
        self.lost.observe(world, &newcomers, findings);
        if last_tick == Some(world.tick()) {
            return;
        }
        if last_tick != world.tick().checked_sub(1) {
            (self.penetration, self.jitter, self.mass_ratio) = Default::default();
            (self.handling, self.open_joint, self.energy) = Default::default();
        }
        let contacts = world.contacts();
        self.penetration.observe(world, &contacts, findings);
        self.jitter.observe(world, findings);
        self.mass_ratio.observe(world, &contacts, findings);
        self.lost.note_landings(world, &contacts);
        self.handling.observe(world);
        self.open_joint.observe(world, &contacts, &self.handling, findings);
        self.energy.observe(world, &self.handling, findings);
    }

    /// What was found, by kind, tick and body. A body has at most one finding of each kind.
    pub fn findings(&self) -> Vec<Finding> {
        self.findings.sorted()
    }
}

/// Whether physics moves it.
fn in_play(body: &Body) -> bool {
    body.kind() == BodyKind::Dynamic && body.is_in_play()
}

/// The acceleration that gravity gives it.
fn gravity_on(body: Body) -> Vec3 {
    body.scene.gravity_on(body.slot)
}

fn is_jointed(body: Body) -> bool {
    body.scene.bodies[body.slot].joints.iter().any(|&joint| body.scene.joint_holds(joint))
}

/// Whether its joints are too many to be solved at once, so that they take turns and are soft.
fn is_in_net(body: Body) -> bool {
    let mechanism = body.scene.bodies[body.slot].mechanism.as_ref();
    mechanism.and_then(|it| it.blocks.first()).is_some_and(|block| block.pattern.partial)
}

/// A body that a contact or a joint names.
fn named(world: &World, id: BodyId) -> Body<'_> {
    Body { scene: &world.scene, slot: id.index() }
}

/// How many ticks that time lasts, and at least two.
fn ticks(world: &World, seconds: f32) -> u64 {
    ((seconds * world.settings().tick_rate as f32) as u64).max(2)
}
