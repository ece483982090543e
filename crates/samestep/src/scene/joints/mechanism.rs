//! A mechanism is a set of dynamic bodies that joints and couplings tie together.
//!
//! It is cache, rebuilt after any edit of its structure. Its joints are taken in slot order, so what
//! is built never depends on the order of the edits.

use std::sync::Arc;

use super::Link;
use super::blocks::{Block, Patterns, Wiring};
use super::pattern::PASSIVE;
use super::plan::{Measure, Mode, RowPlan, row};
use crate::broad_phase::NONE;
use crate::def::BodyKind;
use crate::math::partner;
use crate::scene::Scene;
use crate::simd::{HAS_PREFETCH, prefetch, prefetch_item};
use crate::sort::put_in_order;

#[derive(Default)]
pub(crate) struct Mechanism {
    /// Its dynamic bodies in slot order, and then the kinematic ones that it hangs on.
    pub bodies: Vec<u32>,
    pub joints: Vec<u32>,
    /// One block holds it all, unless that would cost too much. Then each line or link is a block.
    pub blocks: Vec<Block>,
    /// Of its dynamic bodies, in kg.
    pub mass: f32,
    /// Some joint has a motor, has any drive or spring, can break, or counts its turns.
    pub powered: bool,
    pub sprung: bool,
    pub breakable: bool,
    pub winds: bool,
    pub has_loops: bool,
    /// It hangs on a kinematic body.
    pub is_carried: bool,
}

#[derive(Default)]
pub(super) struct Mechanisms {
    /// Bodies whose mechanism must be built anew.
    pub outdated: Vec<u32>,
    patterns: Patterns,
    /// By body slot: its number in whatever is being built, or else `NONE`.
    numbers: Vec<u32>,
}

/// A large mechanism is seldom in the cache, so its joints are asked for this many bodies ahead.
const AHEAD: usize = 4;

impl Scene {
    /// Rebuilds the mechanisms that edits have changed.
    pub fn update_mechanisms(&mut self) {
        if self.joints.mechanisms.outdated.is_empty() {
            return;
        }
        let mut builder = std::mem::take(&mut self.joints.mechanisms);
        builder.numbers.resize(self.bodies.slots(), NONE);
        builder.outdated.iter().for_each(|&body| self.bodies[body].mechanism = None);
        while let Some(body) = builder.outdated.pop() {
            let cache = &self.bodies[body];
            if cache.mechanism.is_none()
                && cache.is_dynamic()
                && self.links_of(body).next().is_some()
            {
                let mechanism = Arc::new(builder.build(self, body));
                for &member in &mechanism.bodies {
                    let cache = &mut self.bodies[member];
                    cache.mechanism = cache.is_dynamic().then(|| mechanism.clone());
                }
            }
        }
        builder.patterns.drop_unused();
        self.joints.mechanisms = builder;
    }

    /// The rows of a link.
    pub fn rows_of(&self, link: Link) -> impl Iterator<Item = RowPlan> {
        let coupling = link.leader.and_then(|_| self.state.joints[link.joint].coupling).map(|it| {
            let axes = [(it.angular, it.axis as u8), (it.leader_angular, it.leader_axis as u8)];
            row(Measure::Slip(axes), Mode::Lock, 0.0, 0.0)
        });
        let own = if coupling.is_some() { &[][..] } else { &self.joint_plan(link.joint).rows };
        own.iter().copied().chain(coupling)
    }
}

impl Mechanisms {
    fn build(&mut self, scene: &Scene, seed: u32) -> Mechanism {
        let (mut mechanism, mut links) = self.flood(scene, seed);
        let Mechanism { bodies, joints, mass, powered, sprung, breakable, winds, .. } =
            &mut mechanism;
        links.extend(joints.iter().map(|&joint| Link { joint, leader: None }));
        put_in_order(&mut links);
        links.dedup();
        let knots = &bodies[..bodies.partition_point(|&body| scene.bodies[body].is_dynamic())];
        for (&body, number) in knots.iter().zip(0..) {
            self.numbers[body as usize] = number;
            *mass += scene.bodies[body].mass.mass;
        }
        let mut wiring = Wiring::new(knots.len());
        for (place, &link) in links.iter().enumerate() {
            if let Some(coming) = links.get(place + 2 * AHEAD).filter(|_| HAS_PREFETCH) {
                prefetch(&scene.joint_plan(coming.joint).rows[..]);
            }
            let plans = || link.joints().map(|joint| scene.joint_plan(joint));
            plans().for_each(|plan| {
                (*powered, *breakable) = (*powered | plan.powered, *breakable | plan.breakable);
                *sprung |= plan.rows.iter().any(|row| row.kind.mode == Mode::Spring);
                *winds |= plan.hinge.is_some();
            });
            let knot = |body: u32| self.numbers.get(body as usize).copied().unwrap_or(PASSIVE);
            let ends = plans().flat_map(|plan| plan.bodies).map(|body| (body, knot(body)));
            wiring.add(link, scene.rows_of(link).map(|row| row.kind), ends);
        }
        knots.iter().for_each(|&body| self.numbers[body as usize] = NONE);
        let blocks = wiring.blocks(&mut self.patterns, scene.bodies.slots());
        let has_loops = blocks.iter().any(|it| it.pattern.partial || it.pattern.has_loops);
        Mechanism { blocks, has_loops, ..mechanism }
    }

    /// The bodies, joints and couplings that can be reached from a body without passing one that is not dynamic.
    fn flood(&mut self, scene: &Scene, seed: u32) -> (Mechanism, Vec<Link>) {
        let (mut dynamic, mut others, mut next) = (vec![seed], Vec::new(), 0);
        let (mut joints, mut couplings) = (Vec::new(), Vec::new());
        self.numbers[seed as usize] = 0;
        while let Some(&body) = dynamic.get(next) {
            if let Some(&coming) = dynamic.get(next + AHEAD).filter(|_| HAS_PREFETCH) {
                scene.bodies[coming].joints.iter().for_each(|&joint| scene.prefetch_joint(joint));
            }
            for &joint in &scene.bodies[body].joints {
                let far = partner(scene.joint_plan(joint).bodies, body);
                if self.numbers.get(far as usize).is_some_and(|&it| (it as usize) < next) {
                    continue;
                }
                scene.holding_links_through(joint).for_each(|link| {
                    match link.leader {
                        None => joints.push(joint),
                        Some(_) => couplings.push(link),
                    }
                    link.joints().for_each(|joint| {
                        for end in scene.joint_plan(joint).bodies {
                            match self.numbers.get_mut(end as usize) {
                                Some(number @ &mut NONE) if scene.bodies[end].is_dynamic() => {
                                    *number = dynamic.len() as u32;
                                    dynamic.push(end);
                                    prefetch_item(&scene.bodies[end].joints, 0, 1);
                                }
                                Some(&mut NONE) => others.push(end),
                                _ => {}
                            }
                        }
                    });
                });
            }
            next += 1;
        }
        dynamic.iter().for_each(|&body| self.numbers[body as usize] = NONE);
        others.retain(|&body| scene.bodies[body].kind == BodyKind::Kinematic);
        for list in [&mut dynamic, &mut others, &mut joints] {
            put_in_order(list);
            list.dedup();
        }
        let is_carried = !others.is_empty();
        dynamic.append(&mut others);
        (Mechanism { bodies: dynamic, joints, is_carried, ..Mechanism::default() }, couplings)
    }
}
