//! One impact: the manifolds that meet at an instant, their bodies, and the blocks that those are in.

use std::ops::Range;

use super::body::ImpactBody;
use super::constraint::{Answer, Bodies, ImpactConstraint, dot};
use super::passes::Passes;
use crate::simd::{BUNDLE, Wide, put, take};
use crate::solver::bodies::BodySpan;
use crate::solver::context::Context;
use crate::solver::joint::{Joints, Seat, Spatial};

/// How often an impact is solved again without the limits and drives that could not take it. After
/// that it is solved without any.
const RETRIES: usize = 3;

/// A block's answer is refined for a free body of this many times the mass of the one that it strikes.
const HEAVY: f32 = 10.0;

struct Block {
    seat: Seat,
    /// Its bodies are members, in its own order.
    members: Range<usize>,
    /// Its rows in [`ImpactEvent::joint_impulses`].
    rows: Range<usize>,
}

/// Scratch memory for one impact.
#[derive(Default)]
pub(super) struct ImpactEvent {
    pub bodies: Bodies,
    pub constraints: Vec<ImpactConstraint>,
    passes: Passes,
    blocks: Vec<Block>,
    /// For each constraint and each block that it touches, how the block's rows answer to its own.
    reactions: Vec<Wide>,
    joint_impulses: Vec<f32>,
}

impl ImpactEvent {
    /// Keeps only the first members.
    pub fn truncate(&mut self, members: usize) {
        self.bodies.members.truncate(members);
        self.blocks.retain(|block| block.members.end <= members);
    }

    /// The member for a row of the shard. A new one brings its whole block.
    pub fn member(
        &mut self,
        (row, dynamic): (u32, bool),
        time: f32,
        bodies: &BodySpan,
        joints: &mut Joints,
    ) -> usize {
        let members = &mut self.bodies.members;
        let find = |members: &[ImpactBody]| members.iter().position(|member| member.index == row);
        let first = members.len();
        match joints.seat(row) {
            _ if find(members).is_some() => {}
            None => members.push(ImpactBody::new(bodies, row, dynamic, time)),
            Some(seat) => {
                let mut block = joints.struck(seat);
                members.extend(block.bodies().map(|row| ImpactBody::new(bodies, row, true, time)));
                members[first..]
                    .iter_mut()
                    .for_each(|member| member.block = Some(self.blocks.len() as u32));
                let start = self.blocks.last().map_or(0, |last| last.rows.end);
                self.blocks.push(Block {
                    seat,
                    members: first..members.len(),
                    rows: start..start + block.rows(),
                });
            }
        }
        find(members).unwrap_or(first)
    }

    /// Gives the members their new velocities.
    pub fn solve(&mut self, joints: &mut Joints, bodies: &BodySpan, context: &Context) {
        self.blocks.iter().for_each(|block| joints.struck(block.seat).begin());
        for retry in 0.. {
            self.reconcile(joints, bodies, context);
            self.respond(joints, bodies, context);
            self.passes.solve(&mut self.constraints, &self.bodies);
            self.sum_joint_impulses();
            let release = |block: &&Block| {
                joints.struck(block.seat).release(
                    context,
                    &self.joint_impulses[block.rows.clone()],
                    retry >= RETRIES,
                )
            };
            if self.blocks.iter().filter(release).count() == 0 {
                break;
            }
            self.bodies
                .members
                .iter_mut()
                .for_each(|member| member.velocity = member.before(bodies));
        }
        self.constraints.iter().for_each(|constraint| constraint.apply(&mut self.bodies));
        for block in &self.blocks {
            joints.struck(block.seat).finish(context, &self.joint_impulses[block.rows.clone()]);
        }
    }

    /// Works out what each constraint's rows do to the members.
    fn respond(&mut self, joints: &mut Joints, bodies: &BodySpan, context: &Context) {
        let Bodies { members, responses } = &mut self.bodies;
        responses.clear();
        self.reactions.clear();
        for constraint in &mut self.constraints {
            let ends = constraint.sides.map(|side| &members[side]);
            for (side, index) in constraint.sides.into_iter().enumerate() {
                let (first, jacobians) = (responses.len(), &constraint.jacobians);
                let moved = match own_block(&self.blocks, ends, side) {
                    Some(block) => {
                        let start = self.reactions.len();
                        self.reactions.resize(start + block.rows.len(), Wide::default());
                        let (mut struck, x) =
                            (joints.struck(block.seat), &mut self.reactions[start..]);
                        let places = constraint.sides.map(|it| block.place(it));
                        struck.respond(context, (places, jacobians), responses, x);
                        if is_outweighed(ends, bodies) {
                            struck.refine(context, &mut responses[first..], x);
                        }
                        block.members.clone()
                    }
                    None if ends[side].dynamic && ends[side].block.is_none() => {
                        responses.push(free_response(ends[side], bodies, jacobians[side]));
                        index..index + 1
                    }
                    None => 0..0,
                };
                constraint.responses[side] = Answer { members: moved, first };
            }
        }
    }

    /// Makes the members' velocities agree with their joints, and starts the joints' impulses with what that takes.
    fn reconcile(&mut self, joints: &mut Joints, bodies: &BodySpan, context: &Context) {
        self.joint_impulses.clear();
        self.joint_impulses.resize(self.blocks.last().map_or(0, |last| last.rows.end), 0.0);
        for block in &self.blocks {
            let members = self.bodies.members[block.members.clone()].iter_mut();
            let impulses = &mut self.joint_impulses[block.rows.clone()];
            joints.struck(block.seat).reconcile(
                context,
                bodies,
                members.map(|it| &mut it.velocity),
                impulses,
            );
        }
    }

    fn sum_joint_impulses(&mut self) {
        let mut reactions = self.reactions.iter();
        for constraint in &self.constraints {
            let ends = constraint.sides.map(|side| &self.bodies.members[side]);
            for block in (0..2).filter_map(|side| own_block(&self.blocks, ends, side)) {
                let sums = self.joint_impulses[block.rows.clone()].iter_mut();
                sums.zip(&mut reactions)
                    .for_each(|(sum, it)| *sum += dot(&constraint.impulses, &it.0));
            }
        }
    }
}

impl Block {
    /// A member's place among its bodies.
    fn place(&self, member: usize) -> Option<usize> {
        self.members.contains(&member).then(|| member - self.members.start)
    }
}

/// The block on one side of a constraint. If both `ends` are in one, it counts for the first.
fn own_block<'a>(blocks: &'a [Block], ends: [&ImpactBody; 2], side: usize) -> Option<&'a Block> {
    let block = ends[side].block.filter(|_| side == 0 || ends[0].block != ends[1].block);
    block.map(|block| &blocks[block as usize])
}

/// Only a free body bounds the impulse. Against any other, a block must keep its give, or rounding would
/// decide.
fn is_outweighed([a, b]: [&ImpactBody; 2], bodies: &BodySpan) -> bool {
    let (free, joined) = if a.block.is_none() { (a, b) } else { (b, a) };
    let [light, heavy] = [joined, free].map(|it| it.inertial(bodies).inverse_mass.length());
    free.dynamic && free.block.is_none() && heavy > 0.0 && HEAVY * heavy < light
}

fn free_response(member: &ImpactBody, bodies: &BodySpan, mut impulses: Spatial) -> Spatial {
    let ([linear, angular], inertia) = (&mut impulses, member.inverse_inertia(bodies));
    let inverse_mass = member.inertial(bodies).inverse_mass;
    for lane in 0..BUNDLE {
        put(linear, lane, inverse_mass.scale(take(linear, lane)));
        put(angular, lane, inertia * take(angular, lane));
    }
    impulses
}
