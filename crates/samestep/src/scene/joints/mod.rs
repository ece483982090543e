//! What is derived from joints: a plan for each, and the mechanisms that they make together.

mod angle;
mod blocks;
mod knots;
mod lines;
mod mechanism;
mod ordering;
mod pattern;
mod plan;

pub(crate) use blocks::Block;
pub(crate) use mechanism::Mechanism;
pub(crate) use pattern::{Incidence, LinkPattern, Panel, Pattern};
pub(crate) use plan::{JointPlan, Measure, Mode, RowKind, RowPlan};

use super::Scene;
use super::relation::Relation;
use crate::broad_phase::NONE;
use crate::math::Vec3;
use crate::nested::shared;
use crate::simd::prefetch_item;
use crate::state::JointRow;

/// What ties bodies together: a joint, or a joint's coupling to its leader.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Link {
    pub joint: u32,
    /// For a coupling.
    pub leader: Option<u32>,
}

impl Link {
    pub fn joints(self) -> impl Iterator<Item = u32> {
        [self.joint].into_iter().chain(self.leader)
    }
}

#[derive(Default)]
pub(super) struct Joints {
    /// By joint slot.
    plans: Vec<JointPlan>,
    /// The slots of each leader and a joint that is coupled to it.
    followers: Relation,
    mechanisms: mechanism::Mechanisms,
}

impl Scene {
    #[inline]
    pub fn joint_plan(&self, slot: u32) -> &JointPlan {
        &self.joints.plans[slot as usize]
    }

    /// Asks for a joint's plan and its row.
    #[inline(always)]
    pub fn prefetch_joint(&self, slot: u32) {
        prefetch_item(&self.joints.plans, slot, size_of::<JointPlan>());
        self.state.joint_rows.prefetch(slot, size_of::<JointRow>());
    }

    pub(super) fn attach_joint(&mut self, slot: u32) {
        let def = &self.state.joints[slot];
        for body in def.bodies() {
            self.bodies[body].joints.push(slot);
            self.motion_bounds.invalidate(body);
        }
        if let Some(coupling) = def.coupling {
            self.joints.followers.insert((coupling.leader.index, slot));
        }
        self.joints.plans.resize_with(self.state.joints.slots(), JointPlan::default);
        self.joints.plans[slot as usize] = JointPlan::new(def);
        self.outdate_mechanisms(slot);
    }

    pub(super) fn detach_joint(&mut self, slot: u32) {
        self.outdate_mechanisms(slot);
        let def = &self.state.joints[slot];
        for body in def.bodies() {
            self.bodies[body].joints.retain(|&joint| joint != slot);
            self.motion_bounds.invalidate(body);
        }
        if let Some(coupling) = def.coupling {
            self.joints.followers.remove((coupling.leader.index, slot));
        }
        // Its bodies' pairs are among those of either, and a hub may have very many.
        let smaller = def.bodies().min_by_key(|&body| self.bodies[body].joints.len());
        let mut pairs = std::mem::take(&mut self.around);
        pairs.extend(smaller.into_iter().flat_map(|body| self.pairs_of(body)));
        pairs.drain(..).for_each(|pair| self.broad_phase.pairs.set_skip_until(pair, 0.0));
        self.around = pairs;
    }

    /// Gives a joint a plan that differs from its old one in its numbers alone.
    pub(super) fn retune_joint(&mut self, slot: u32, plan: JointPlan) {
        self.joints.plans[slot as usize] = plan;
    }

    /// Whether a joint is whole, and both of its bodies are in play.
    #[inline]
    pub fn joint_holds(&self, joint: u32) -> bool {
        let in_play = |&body: &u32| body == NONE || !self.bodies[body].out;
        self.state.joint_rows[joint].broken == 0
            && self.joint_plan(joint).bodies.iter().all(in_play)
    }

    /// Whether a joint's mean force or torque in this tick has passed its limit.
    #[inline]
    pub fn is_overloaded(&self, joint: u32) -> bool {
        let (def, row) = (&self.state.joints[joint], &self.state.joint_rows[joint]);
        let passes = |load: Vec3, limit: f32| load.length_squared() > limit * limit;
        passes(row.force, def.break_force) || passes(row.torque, def.break_torque)
    }

    /// Whether two bodies pass through each other, because they were told to or a joint has them do so.
    #[inline]
    pub fn are_exempt(&self, [a, b]: [u32; 2]) -> bool {
        let ignores = |slot: u32, other: u32| {
            self.bodies[slot].ignores
                && self.state.bodies[slot].ignored.binary_search(&self.state.body_id(other)).is_ok()
        };
        if ignores(a, b) || ignores(b, a) {
            return true;
        }
        let (on_a, on_b) = (&self.bodies[a].joints, &self.bodies[b].joints);
        let (fewer, other) = if on_a.len() < on_b.len() { (on_a, b) } else { (on_b, a) };
        fewer.iter().any(|&joint| {
            let plan = self.joint_plan(joint);
            !plan.collide
                && plan.bodies.contains(&other)
                && self.state.joint_rows[joint].broken == 0
        })
    }

    /// A joint, and the couplings that it is part of, whether they hold or not.
    fn links_through(&self, joint: u32) -> impl Iterator<Item = Link> {
        let followers = self.joints.followers.of(joint);
        let own = (!self.joints.followers.pairs().is_empty()).then_some(joint);
        let couplings = followers.chain(own).filter_map(|joint| {
            let leader = self.state.joint_slot(self.state.joints[joint].coupling?.leader).ok()?;
            Some(Link { joint, leader: Some(leader) })
        });
        shared(couplings.chain([Link { joint, leader: None }]))
    }

    /// Those that hold.
    fn holding_links_through(&self, joint: u32) -> impl Iterator<Item = Link> {
        let holds = |link: &Link| {
            self.joint_holds(link.joint) && link.leader.is_none_or(|it| self.joint_holds(it))
        };
        self.links_through(joint).filter(holds)
    }

    /// The links that hold a body, in no meaningful order.
    pub(super) fn links_of(&self, body: u32) -> impl Iterator<Item = Link> {
        shared(self.bodies[body].joints.iter().flat_map(|&joint| self.holding_links_through(joint)))
    }

    pub(super) fn bodies_of(&self, link: Link) -> impl Iterator<Item = u32> {
        shared(link.joints().flat_map(|joint| self.state.joints[joint].bodies()))
    }

    /// The bodies that a joint acts on, by itself or through a coupling.
    pub fn bodies_around(&self, joint: u32) -> impl Iterator<Item = u32> {
        shared(self.links_through(joint).flat_map(|link| self.bodies_of(link)))
    }

    /// The joints whose rows a body's step may write: its own, and those that follow them. Some may come twice.
    pub fn joints_around(&self, body: u32) -> impl Iterator<Item = u32> {
        let links = self.bodies[body].joints.iter().flat_map(|&joint| self.links_through(joint));
        shared(links.map(|link| link.joint))
    }

    /// Notes that a joint has begun or ceased to hold, or that one of its bodies has changed.
    pub(super) fn outdate_mechanisms(&mut self, joint: u32) {
        let mut outdated = std::mem::take(&mut self.joints.mechanisms.outdated);
        outdated.extend(self.bodies_around(joint));
        self.joints.mechanisms.outdated = outdated;
    }

    pub(super) fn outdate_mechanisms_of(&mut self, body: u32) {
        for index in 0..self.bodies[body].joints.len() {
            self.outdate_mechanisms(self.bodies[body].joints[index]);
        }
    }
}
