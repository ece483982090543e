//! Bodies that go nowhere yet never come to rest.
//!
//! Motion is summed up second by second. A body is reported if for several in a row it shakes on
//! the spot without calming down, or if it lies still and stays awake. Neither counts while it is
//! linked to something that has a good reason to move, as the top link of a swinging chain is.

use std::collections::{BTreeMap, BTreeSet};

use super::finding::{FindingKind, Findings, length, mention};
use super::links::{Links, links};
use super::{in_play, is_jointed, named, ticks};
use crate::def::{BodyId, BodyKind};
use crate::islands::sleep;
use crate::math::{Aabb, ExactPose, Vec3, max, min};
use crate::world::{Body, World};

/// In seconds.
const WINDOW: f32 = 1.0;
/// Windows in a row that must look alike. A healthy body settles and sleeps in fewer.
const PATIENCE: u32 = 3;
/// Turning back this often in a window is shaking. A swinging or rocking body does it less.
const REVERSALS: u32 = 5;
/// Shaking covers the same ground at least this often in a window.
const RETRACINGS: f32 = 3.0;
/// Shaking counts if it would keep the body from sleeping, by covering this many metres a window...
const RESTLESS_PATH: f32 = 0.05;
/// ...or by being this many metres wide.
const RESTLESS_WIDTH: f32 = 0.005;
/// A body stays on the spot within this share of its reach.
const SPOT_SHARE: f32 = 0.5;
/// Shaking that falls below this share of where it began is dying down by itself.
const CALMING: f32 = 0.7;
/// In metres: a body that keeps within this for a window lies still.
const STILL: f32 = 0.001;
/// A restitution from which bounces may never end.
const LIVELY: f32 = 0.9;

#[derive(Debug, Default)]
pub(super) struct Watch {
    /// Of the dynamic bodies that are awake.
    tracks: BTreeMap<BodyId, Track>,
    ticks: u64,
}

#[derive(Debug)]
struct Track {
    /// Of the centre of mass, at the last tick.
    pose: ExactPose,
    /// The motion of the centre, and that of the surface through turning.
    wanderings: [Wandering; 2],
    /// Windows in a row in which it shook, and its path in the first of them.
    shaking: (u32, f32),
    /// Windows in a row in which it lay still.
    still: u32,
}

/// A point's motion during one window, in metres.
#[derive(Clone, Copy, Debug, Default)]
struct Wandering {
    offset: Vec3,
    range: Aabb,
    last_move: Vec3,
    path: f32,
    reversals: u32,
}

impl Wandering {
    fn extend(&mut self, by: Vec3) {
        self.reversals += u32::from(by.dot(self.last_move) < 0.0);
        if by != Vec3::ZERO {
            self.last_move = by;
        }
        self.path += by.length();
        self.offset += by;
        self.range = self.range.including(self.offset);
    }

    fn width(&self) -> f32 {
        (self.range.max - self.range.min).length()
    }

    /// Whether it left the spot, or made headway as a body in a settling heap does.
    fn travels(&self, spot: f32) -> bool {
        self.width() >= spot || self.offset.length() > max(RESTLESS_WIDTH, self.path / RETRACINGS)
    }

    /// Whether it went to and fro, and not mostly one way.
    fn shakes(&self, spot: f32) -> bool {
        let restless = self.path > RESTLESS_PATH || self.width() > RESTLESS_WIDTH;
        restless && self.reversals >= REVERSALS && self.width() < min(spot, self.path / RETRACINGS)
    }
}

impl Track {
    /// Returns the width of the shaking, once it has lasted.
    fn end_window(&mut self, reach: f32, carried: bool) -> Option<f32> {
        let wanderings @ [travel, turn] = std::mem::take(&mut self.wanderings);
        self.still = if max(travel.width(), turn.width()) < STILL { self.still + 1 } else { 0 };
        let spot = SPOT_SHARE * reach;
        let shaking = wanderings.into_iter().find(|w| !carried && w.shakes(spot));
        self.shaking = match (shaking, self.shaking) {
            (None, _) => (0, 0.0),
            (Some(now), (count @ 1.., first)) if now.path >= CALMING * first => (count + 1, first),
            (Some(now), _) => (1, now.path),
        };
        shaking.filter(|_| self.shaking.0 >= PATIENCE).map(|shaking| shaking.width())
    }
}

impl Watch {
    pub fn observe(&mut self, world: &World, findings: &mut Findings) {
        let awake = |body: &Body| in_play(body) && !body.is_asleep();
        self.tracks.retain(|&id, _| world.body(id).is_ok_and(|body| awake(&body)));
        for body in world.bodies().filter(awake) {
            let cache = &world.scene.bodies[body.slot];
            let (pose, wanderings) = (cache.center, Default::default());
            let fresh = Track { pose, wanderings, shaking: (0, 0.0), still: 0 };
            let track = self.tracks.entry(body.id()).or_insert(fresh);
            let turn = (pose.rotation * track.pose.rotation.inverse()).to_rotation_vector();
            track.wanderings[0].extend(pose.position - track.pose.position);
            track.wanderings[1].extend(turn * cache.extent);
            track.pose = pose;
        }
        self.ticks += 1;
        if self.ticks.is_multiple_of(ticks(world, WINDOW)) {
            self.end_window(world, &links(world), findings);
        }
    }

    fn end_window(&mut self, world: &World, links: &Links, findings: &mut Findings) {
        let reach = |id: BodyId| world.scene.bodies[id.index()].extent;
        let travelling = self.tracks.iter().filter(|&(&id, track)| {
            is_driven(named(world, id)) || track.wanderings[0].travels(SPOT_SHARE * reach(id))
        });
        let carried = self.spread(travelling.map(|(&id, _)| id).collect(), links);
        for (&id, track) in &mut self.tracks {
            let body = named(world, id);
            if let Some(width) = track.end_window(reach(id), carried.contains(&id)) {
                let neighbours = links.get(&id).into_iter().flatten().map(|&id| named(world, id));
                let (cause, remedy) = explain(body, neighbours.collect(), findings);
                let cause = format_args!(
                    "It shakes by {} on the spot and never rests: {cause}.",
                    length(width)
                );
                findings.add(FindingKind::Jitter, body, cause, remedy);
            }
        }
        if world.settings().sleep {
            let excused = self.excused(world, links);
            for &id in self.tracks.keys().filter(|id| !excused.contains(id)) {
                let cause = "It lies still yet never sleeps: an edit may wake it at every tick, or \
                             forces on it cancel out.";
                let remedy = "Set its pose, velocity and forces only when they change, and check its \
                              joints for limits or drives that fight each other.";
                findings.add(FindingKind::Jitter, named(world, id), cause, remedy);
            }
        }
    }

    /// The bodies that have a reason to be awake, or are linked to one that has.
    fn excused(&self, world: &World, links: &Links) -> BTreeSet<BodyId> {
        // After a slow slide, sleep waits for the average speed to fall, which can take seconds.
        let is_settling = |body: &Body| {
            let motion = &world.scene.state.motions[body.slot];
            u64::from(motion.still_ticks) >= ticks(world, WINDOW)
                && !sleep::is_at_rest(&world.scene, body.slot)
        };
        let has_reason = |body: &Body| {
            let conveys = body.colliders().iter().any(|c| c.surface_velocity != Vec3::ZERO);
            let moves = match self.tracks.get(&body.id()) {
                Some(track) => track.still <= PATIENCE || !body.can_sleep() || is_settling(body),
                None => body.kind() == BodyKind::Kinematic && !body.is_asleep(),
            };
            conveys || moves || is_driven(*body)
        };
        self.spread(world.bodies().filter(has_reason).map(Body::id).collect(), links)
    }

    /// The bodies, and the awake ones that are linked to them, however indirectly.
    fn spread(&self, mut pending: Vec<BodyId>, links: &Links) -> BTreeSet<BodyId> {
        let mut reached = BTreeSet::from_iter(pending.iter().copied());
        while let Some(id) = pending.pop() {
            let linked = links.get(&id).into_iter().flatten();
            pending
                .extend(linked.filter(|&id| self.tracks.contains_key(id) && reached.insert(*id)));
        }
        reached
    }
}

/// Whether it is a character that is told to walk, or a vehicle under throttle.
fn is_driven(body: Body) -> bool {
    body.character().is_some_and(|it| it.wanted_velocity() != Vec3::ZERO)
        || body.vehicle().is_some_and(|it| it.wheels().any(|wheel| wheel.controls.throttle != 0.0))
}

fn explain(body: Body, neighbours: Vec<Body>, findings: &Findings) -> (String, &'static str) {
    let around = || neighbours.iter().copied().chain([body]);
    let lively = |body: &Body| body.colliders().iter().any(|c| c.material.restitution >= LIVELY);
    let driven = |body: &Body| body.kind() == BodyKind::Kinematic && !body.is_asleep();
    if let Some(driver) = around().find(driven) {
        let cause = format!("the kinematic body {} shakes it", mention(driver));
        (cause, "Smooth that body's animation, or let it come to a full stop.")
    } else if let Some(bouncy) = around().find(lively) {
        let cause =
            format!("the restitution of {} gives back nearly every bounce", mention(bouncy));
        (cause, "Lower the restitution, or add damping.")
    } else if around().any(|body| findings.has(FindingKind::MassRatio, body)) {
        ("the masses around it are too far apart".into(), super::mass_ratio::REMEDY)
    } else if is_jointed(body) {
        let cause = "its joints fight each other or a contact, or a spring has no damping";
        (cause.into(), "Add damping, and check that its joints and contacts can all hold at once.")
    } else {
        let cause = "it may be wedged, on a lively surface, or pushed to and fro by your code";
        (cause.into(), "Give it room, check the forces applied to it, or add damping.")
    }
}
