//! One impact: the manifolds that meet at an instant, their bodies, and the blocks that those are in.

use std::ops::Range;

use super::body::ImpactBody;
use super::constraint::{self, Bodies, ImpactConstraint, Speeds};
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
    speeds: Speeds,
    blocks: Vec<Block>,
    /// For each constraint and each block that it touches, how the block's rows answer to its own.
    reactions: Vec<Wide>,
    joint_impulses: Vec<f32>,
    velocities: Vec<Spatial>,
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
            constraint::solve(&mut self.constraints, &mut self.bodies, &mut self.speeds);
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
        for block in &self.blocks {
            joints.struck(block.seat).finish(context, &self.joint_impulses[block.rows.clone()]);
        }
    }

    /// Works out what each constraint's rows do to the members.
    fn respond(&mut self, joints: &mut Joints, bodies: &BodySpan, context: &Context) {
        self.bodies.responses.clear();
        self.reactions.clear();
        for constraint in &mut self.constraints {
            let (first, sides) = (self.bodies.responses.len(), constraint.sides);
            for (side, index) in sides.into_iter().enumerate() {
                let member = &self.bodies.members[index];
                if member.dynamic && member.block.is_none() {
                    self.bodies
                        .responses
                        .push((index, free_response(member, bodies, constraint.jacobians[side])));
                }
            }
            for block in touched(&self.blocks, &self.bodies, sides) {
                let own = (0..2).filter(|&side| block.members.contains(&sides[side]));
                let mut struck = [(0, Spatial::default()); 2];
                struck.iter_mut().zip(own).for_each(|(it, side)| {
                    *it = (sides[side] - block.members.start, constraint.jacobians[side]);
                });
                let start = self.reactions.len();
                self.reactions.resize(start + block.rows.len(), Wide::default());
                joints.struck(block.seat).respond(
                    context,
                    &struck,
                    &mut self.velocities,
                    &mut self.reactions[start..],
                );
                if is_outweighed(sides.map(|side| &self.bodies.members[side]), bodies) {
                    joints.struck(block.seat).refine(
                        context,
                        &mut self.velocities,
                        &mut self.reactions[start..],
                    );
                }
                self.bodies.responses.extend(block.members.clone().zip(self.velocities.drain(..)));
            }
            constraint.responses = first..self.bodies.responses.len();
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
            let impulses = constraint.impulses();
            for block in touched(&self.blocks, &self.bodies, constraint.sides) {
                for (sum, reaction) in
                    self.joint_impulses[block.rows.clone()].iter_mut().zip(&mut reactions)
                {
                    *sum = (0..BUNDLE).fold(*sum, |sum, row| sum + reaction.0[row] * impulses[row]);
                }
            }
        }
    }
}

/// The blocks that two members are in, each once.
fn touched<'a>(
    blocks: &'a [Block],
    bodies: &Bodies,
    sides: [usize; 2],
) -> impl Iterator<Item = &'a Block> + use<'a> {
    let [a, b] = sides.map(|member| bodies.members[member].block);
    a.into_iter().chain(b.filter(|_| a != b)).map(|block| &blocks[block as usize])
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
