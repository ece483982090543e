//! Groups of bodies that gain energy with nothing to supply it.
//!
//! A *group* is the awake bodies that contacts and joints link. Groups form and part all the time, so
//! each body carries its share, by mass, of its group's *surplus*: how far the energy of motion, height
//! and sprung limits has risen above its lowest. Anything that may rightly do work clears the surplus.

use std::collections::{BTreeMap, BTreeSet};

use super::finding::{FindingKind, Findings, mention};
use super::handling::Handling;
use super::links::{Links, links_in_last_tick};
use super::stretch::stretches;
use super::{gravity_on, in_play, is_jointed, named};
use crate::def::{BodyId, BodyKind};
use crate::math::{ExactPose, Vec3, max};
use crate::scene::Mode;
use crate::world::{Body, Edit, World};

/// A surplus counts once it passes the sum of this share of the group's kinetic energy, what would
/// lift each body by its own reach...
const KINETIC_SHARE: f32 = 0.25;
/// ...and this many joules per kilogram, which is a speed of 1 m/s.
const LEAST_GAIN: f32 = 0.5;
/// A surplus fades over this many seconds, so that slow drift never adds up.
const MEMORY: f32 = 5.0;

#[derive(Debug, Default)]
pub(super) struct Watch {
    /// Of the awake bodies, at the last tick.
    tracks: BTreeMap<BodyId, Track>,
    /// What characters had walked into then, and so have pushed since, and what wheels were on.
    kicked: BTreeSet<BodyId>,
}

#[derive(Clone, Copy, Debug)]
struct Track {
    center: ExactPose,
    linear: Vec3,
    angular: Vec3,
    /// Its share of what its joints' sprung limits hold, in J.
    stored: f32,
    /// In J.
    surplus: f32,
}

impl Track {
    fn of(body: Body) -> Self {
        let scene = body.scene;
        let held = |&joint: &u32| {
            let springs = stretches(scene, joint).filter(|(row, _)| row.kind.mode == Mode::Spring);
            let energy: f32 = springs.map(|(row, by)| 0.5 * row.stiffness * by * by).sum();
            let ends = scene.state.joints[joint].bodies();
            energy / ends.filter(|&slot| scene.bodies[slot].is_dynamic()).count() as f32
        };
        let cache = &scene.bodies[body.slot];
        Self {
            center: cache.center,
            linear: body.linear_velocity(),
            angular: body.angular_velocity(),
            stored: cache.joints.iter().filter(|&&joint| scene.joint_holds(joint)).map(held).sum(),
            surplus: 0.0,
        }
    }

    /// With the body's present mass, so that a change of that is no gain.
    fn kinetic(&self, body: Body) -> f32 {
        let (moments, axes) = body.inertia();
        let spin = (self.center.rotation * axes).inverse() * self.angular;
        let moments = moments.map(|moment| if moment.is_finite() { moment } else { 0.0 });
        0.5 * (body.mass() * self.linear.length_squared() + spin.dot(moments.scale(spin)))
    }
}

/// Dynamic bodies that are linked, and the others that they lean or hang on.
struct Group<'a> {
    members: Vec<Body<'a>>,
    around: Vec<Body<'a>>,
}

impl Watch {
    pub fn observe(&mut self, world: &World, handling: &Handling, findings: &mut Findings) {
        let moves = |body: &Body| in_play(body) && !body.is_asleep() && body.mass().is_finite();
        let tracks = world.bodies().filter(moves).map(|body| (body.id(), Track::of(body)));
        let before = std::mem::replace(&mut self.tracks, tracks.collect());
        let kicked = std::mem::replace(&mut self.kicked, world.bodies().flat_map(kicks).collect());
        let kept = 1.0 - world.settings().dt() / MEMORY;
        for group in self.groups(world, &links_in_last_tick(world)) {
            if group.is_supplied(world, handling)
                || group.all().any(|it| it.kind() == BodyKind::Dynamic && kicked.contains(&it.id()))
            {
                continue;
            }
            let (mut surplus, mut allowed, mut mass) = (0.0, 0.0, 0.0);
            for &body in &group.members {
                let (now, gravity) = (self.tracks[&body.id()], gravity_on(body));
                let (old, kinetic) = (before.get(&body.id()).unwrap_or(&now), now.kinetic(body));
                let fallen = gravity.dot(now.center.position - old.center.position);
                surplus += kept * old.surplus
                    + (kinetic - old.kinetic(body) - body.mass() * fallen)
                    + (now.stored - old.stored);
                let lift = gravity.length() * world.scene.bodies[body.slot].extent;
                allowed +=
                    KINETIC_SHARE * (kinetic + now.stored) + body.mass() * (lift + LEAST_GAIN);
                mass += body.mass();
            }
            if surplus > allowed {
                group.report(world, handling, surplus, findings);
                continue;
            }
            for body in &group.members {
                let share = max(surplus, 0.0) * body.mass() / mass;
                self.tracks.entry(body.id()).and_modify(|track| track.surplus = share);
            }
        }
    }

    fn groups<'a>(&self, world: &'a World, links: &Links) -> Vec<Group<'a>> {
        let (mut seen, mut groups) = (BTreeSet::new(), Vec::new());
        for &first in self.tracks.keys() {
            if !seen.insert(first) {
                continue;
            }
            let (mut members, mut around, mut next) = (vec![first], BTreeSet::new(), 0);
            while let Some(id) = members.get(next) {
                next += 1;
                for &other in links.get(id).into_iter().flatten() {
                    if !self.tracks.contains_key(&other) {
                        around.insert(other);
                    } else if seen.insert(other) {
                        members.push(other);
                    }
                }
            }
            groups.push(Group {
                members: members.into_iter().map(|id| named(world, id)).collect(),
                around: around.into_iter().map(|id| named(world, id)).collect(),
            });
        }
        groups
    }
}

fn kicks(body: Body<'_>) -> impl Iterator<Item = BodyId> {
    let (scene, slot) = (body.scene, body.slot);
    let hits = scene.state.characters.get(slot).into_iter().flat_map(|it| &it.hits);
    let slots = hits.filter_map(|hit| scene.body_of(hit.what)).chain(scene.roads_of(slot));
    slots.map(|slot| scene.state.body_id(slot))
}

impl<'a> Group<'a> {
    fn all(&self) -> impl Iterator<Item = Body<'a>> {
        self.members.iter().chain(&self.around).copied()
    }

    /// Whether something may rightly be doing work on it.
    fn is_supplied(&self, world: &World, handling: &Handling) -> bool {
        let scene = &world.scene;
        let is_motor = |&joint: &u32| {
            let is_servo = scene.state.joints[joint].drives.iter().any(|it| it.stiffness > 0.0);
            scene.joint_holds(joint) && (is_servo || scene.joint_plan(joint).powered)
        };
        let has_motor = |body: &Body| scene.bodies[body.slot].joints.iter().any(is_motor);
        let moves = |body: &Body| {
            body.kind() != BodyKind::Fixed
                && [body.linear_velocity(), body.angular_velocity()] != [Vec3::ZERO; 2]
        };
        let conveys =
            |body: Body| body.colliders().iter().any(|c| c.surface_velocity != Vec3::ZERO);
        let is_handled = |body: Body| {
            let once =
                |edit| handling.is_recent(body, edit) && !handling.is_habit(world, body, edit);
            // Setting a loose body's velocity at every tick is how characters are steered.
            let steered = handling.is_recent(body, Edit::Velocity) && !is_jointed(body);
            let pushed = in_play(&body) && handling.is_recent(body, Edit::Push);
            pushed || steered || once(Edit::Teleport) || once(Edit::Velocity)
        };
        // Legs, engines and springs are not counted.
        self.members.iter().any(|body| body.character().is_some() || body.vehicle().is_some())
            || self.members.iter().any(has_motor)
            || self.around.iter().any(moves)
            || self.all().any(|body| conveys(body) || is_handled(body))
    }

    /// One finding stands for the whole group.
    fn report(&self, world: &World, handling: &Handling, surplus: f32, findings: &mut Findings) {
        let with = |kind| self.members.iter().copied().find(|&body| findings.has(kind, body));
        if with(FindingKind::EnergyGain).is_some() {
            return;
        }
        let (cause, remedy) = if let Some(it) = handling.explain(world, &Vec::from_iter(self.all()))
        {
            it
        } else if let Some(body) = with(FindingKind::Penetration) {
            (
                format!("bodies that overlap, such as {}, are pushed apart", mention(body)),
                "Make bodies clear of each other, or filter out their collisions.",
            )
        } else if let Some(body) = with(FindingKind::MassRatio) {
            (
                format!("{} is jerked by a far heavier body", mention(body)),
                super::mass_ratio::REMEDY,
            )
        } else if self.members.iter().any(|&body| is_jointed(body)) {
            (
                "its joints were made with their frames apart, or contradict each other".into(),
                "Take both frames of each joint from the same point in the world, and start within \
                 its limits.",
            )
        } else {
            (
                "it may be wedged, or squeezed out from under a load".into(),
                "Give it room, or add damping.",
            )
        };
        let subject = match self.members.len() {
            1 => "It".into(),
            count => format!("Its group of {count} bodies"),
        };
        let digits = if surplus < 10.0 { 3 } else { 0 };
        let cause = format_args!(
            "{subject} has gained {surplus:.digits$} J with no motor, force, conveyor or moving \
             kinematic body to supply it: {cause}."
        );
        findings.add(FindingKind::EnergyGain, self.members[0], cause, remedy);
    }
}
