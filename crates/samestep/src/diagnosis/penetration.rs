//! Bodies that start inside each other, or that the solver cannot part.

use super::finding::{FindingKind, Findings, length, mention};
use super::streaks::Streaks;
use super::{in_play, mass_ratio, named, ticks};
use crate::def::{BodyKind, ColliderId};
use crate::geometry::manifold::{Collector, collide};
use crate::math::{Pose, max, min};
use crate::query::QueryFilter;
use crate::world::{Body, Contact, World};

/// An overlap shows once it is this share of a moving collider's inner radius: 5 cm for a 1 m cube.
const VISIBLE_SHARE: f32 = 0.1;
/// In metres. Contacts are soft enough to sink this far in a healthy scene.
const LEAST_DEPTH: f32 = 0.003;
/// In seconds. The overlap of an impact is long gone by then.
const PATIENCE: f32 = 0.5;
/// In seconds, for an overlap of under twice the visible depth. The bottom of a heap is squeezed
/// that much for as long as the rest comes down on it, and then recovers.
const SHALLOW_PATIENCE: f32 = 2.0;

#[derive(Debug, Default)]
pub(super) struct Watch(Streaks);

impl Watch {
    pub fn observe(&mut self, world: &World, contacts: &[Contact], findings: &mut Findings) {
        self.0.next_tick();
        for contact in contacts.iter().filter(|contact| -contact.separation > LEAST_DEPTH) {
            let (depth, pair) = (-contact.separation, [contact.a.body, contact.b.body]);
            let mut allowed = allowed_depth(world, [contact.a, contact.b]);
            // Two free bodies both give, so the load of a tall heap presses them twice as deep.
            if pair.iter().all(|&id| in_play(&named(world, id))) {
                allowed *= 2.0;
            }
            let patience = if depth < 2.0 * allowed { SHALLOW_PATIENCE } else { PATIENCE };
            if depth <= allowed || self.0.extend(pair) < ticks(world, patience) {
                continue;
            }
            for (body, other) in sides(pair.map(|id| named(world, id))) {
                let (cause, remedy) = explain(world, contacts, body, other);
                let cause =
                    format_args!("It stays {} inside {}: {cause}.", length(depth), mention(other));
                findings.add(FindingKind::Penetration, body, cause, remedy);
            }
        }
    }
}

fn explain(
    world: &World,
    contacts: &[Contact],
    body: Body,
    other: Body,
) -> (&'static str, &'static str) {
    let pairs = contacts.iter().map(|contact| [contact.a.body, contact.b.body]);
    let near = pairs.filter(|pair| pair.contains(&body.id()) || pair.contains(&other.id()));
    let near: Vec<[Body; 2]> = near.map(|pair| pair.map(|id| named(world, id))).collect();
    if near.iter().any(|&pair| mass_ratio::light_and_heavy(pair).is_some()) {
        ("a far heavier body presses on a light one", mass_ratio::REMEDY)
    } else if near.as_flattened().iter().any(|body| body.kind() == BodyKind::Kinematic) {
        (
            "a kinematic body, which never yields, may be crushing it",
            "Stop the kinematic body short, or make it dynamic and move it with a joint drive.",
        )
    } else if super::is_jointed(body) {
        (
            "a joint may be pulling it in",
            "Move the joint's frames or limits, or filter out collisions between the two.",
        )
    } else {
        (
            "it is wedged in too tight a space, or bears more load than its contacts can",
            "Give it room, or make it heavier, or its load lighter, or raise the tick rate.",
        )
    }
}

/// New bodies have no contacts yet, and one step may hide how they began.
pub(super) fn check_newcomers(world: &World, newcomers: &[Body], findings: &mut Findings) {
    let mut collector = Collector::default();
    for &newcomer in newcomers {
        for (pair, separation) in overlaps(newcomer, &mut collector) {
            if -separation <= allowed_depth(world, pair) {
                continue;
            }
            for (body, other) in sides(pair.map(|id| named(world, id.body))) {
                let cause = format_args!(
                    "It starts {} inside {}, so it will be pushed out or stay stuck.",
                    length(-separation),
                    mention(other)
                );
                let remedy = "Move it clear, and check that its collider has the size and the origin \
                              of its model. If the two should overlap, filter out their collisions.";
                findings.add(FindingKind::Penetration, body, cause, remedy);
            }
        }
    }
}

/// The pairs in which a body's colliders meet one that would stop them, each with its separation.
fn overlaps(body: Body, collector: &mut Collector) -> Vec<([ColliderId; 2], f32)> {
    let (scene, mut found) = (body.scene, Vec::new());
    let center = scene.bodies[body.slot].center.position;
    let proxies = scene.bodies[body.slot].proxies.iter();
    for own in proxies.filter_map(|&proxy| scene.candidate(proxy, &QueryFilter::SOLID)) {
        let proxy = scene.broad_phase.proxy(own.proxy);
        for other in
            scene.candidates(center, scene.bodies[body.slot].tight_box(proxy), &QueryFilter::SOLID)
        {
            if !proxy.may_meet(scene.broad_phase.proxy(other.proxy))
                || scene.are_exempt([body.slot, other.id.body.index()])
            {
                continue;
            }
            let relative = own.facing(other.pose.position).pose.relative(other.pose);
            collide(own.shape, Pose::IDENTITY, other.shape, relative, 0.0, collector);
            let points = collector.manifolds().iter().flat_map(|manifold| manifold.points());
            let separation = points.map(|point| point.separation).reduce(min);
            found.extend(separation.map(|separation| ([own.id, other.id], separation)));
        }
    }
    found
}

fn allowed_depth(world: &World, pair: [ColliderId; 2]) -> f32 {
    let moving = pair.into_iter().filter(|id| in_play(&named(world, id.body)));
    let radii =
        moving.map(|id| named(world, id.body).colliders()[id.index as usize].shape.inner_radius());
    max(VISIBLE_SHARE * radii.fold(f32::MAX, min), LEAST_DEPTH)
}

/// Each dynamic body of a pair, with the other one.
fn sides([a, b]: [Body<'_>; 2]) -> impl Iterator<Item = (Body<'_>, Body<'_>)> {
    [(a, b), (b, a)].into_iter().filter(|(body, _)| in_play(body))
}
