//! Up to eight blocks of one pattern, as the kernels hold them.

use std::f64::consts::TAU;
use std::sync::Arc;

use super::passivity::Loan;
use super::system::{Spatial, System, run_mut};
use super::tolerance::{joint_size, spring_strictness, strictness};
use crate::broad_phase::NONE;
use crate::math::{ExactPoint, Vec3, max, min};
use crate::scene::{Block, Link, LinkPattern, Measure, Mechanism, Mode, Pattern, RowPlan, Scene};
use crate::simd::{BUNDLE, Float, HAS_PREFETCH, Lanes, Wide, Wide3, put, take};
use crate::solver::context::Context;
use crate::solver::gather::Ends;
use crate::solver::softness::Softness;
use crate::state::JOINT_ROWS;

/// One row of each block. See [`RowPlan`]. The fields that a pivot has come first, to share cache lines.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct Row {
    /// The measure.
    pub value: Wide,
    /// One over the error that does not matter.
    pub strictness: Wide,
    /// In this pass the row pushes if its speed is under the first, and pulls if it is over the second. A lock
    /// has only the first, which it keeps until it is next measured.
    pub speeds: [Wide; 2],
    /// How far from where it was expected the last substep left it. Only shorter substeps keep it.
    pub stray: Wide,
    /// Where the measure will be after the substep, if all is as linear as it is taken to be. A lock's speed tells that.
    pub expected: [Wide; 2],
    /// 1 while it pushes up to its first speed, −1 while it pulls down to its second, else 0.
    pub side: Wide,
    pub range: [Wide; 2],
    /// The angle that the measure is taken to be nearest to.
    pub centre: Wide,
    /// The most impulse in a substep.
    pub most: Wide,
    pub spring: Spring,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Spring {
    pub stiffness: Wide,
    pub damping: Wide,
    pub speed: Wide,
    /// 1 if stiffness and damping are per unit of mass, else 0.
    pub per_mass: Wide,
    /// It aims at the speed `rate × stretch + drive`.
    pub rate: Wide,
    pub drive: Wide,
}

/// The two frames of a joint.
#[derive(Clone, Copy, Default)]
pub(super) struct FramePair {
    /// From the centres of mass, in the bodies' axes.
    pub anchors: [Wide3; 2],
    /// From A's centre of mass to B's, as the step began.
    pub offset: Wide3,
    /// From B's centre of mass to its frame, in world axes.
    pub arm: Wide3,
    /// The impulse on B over the step so far, and the angular one about its frame.
    pub totals: Spatial,
    pub rotations: [(Wide3, Wide); 2],
    /// In a coupling: this joint's measure, and what a change in it adds to the slip.
    pub value: Wide,
    pub weight: Wide,
}

/// Where a body has got to.
#[derive(Clone, Copy, Default)]
pub(super) struct Placement {
    pub shift: Wide3,
    pub rotation: (Wide3, Wide),
}

/// A block, by its mechanism's first body and its place there.
#[derive(Clone, Copy, Default)]
pub(super) struct BlockId {
    pub root: u32,
    pub index: u32,
}

impl BlockId {
    fn mechanism(self, scene: &Scene) -> &Mechanism {
        let mechanism = scene.bodies[self.root].mechanism.as_ref();
        mechanism.expect("the graph lists only bodies with a mechanism")
    }

    pub fn get(self, scene: &Scene) -> &Block {
        &self.mechanism(scene).blocks[self.index as usize]
    }

    /// Those in the first `lanes`, of which there must be one.
    fn get_all<'a>(ids: &[Self; BUNDLE], lanes: usize, scene: &'a Scene) -> [&'a Block; BUNDLE] {
        let mut blocks = [ids[0].get(scene); BUNDLE];
        blocks[1..lanes].iter_mut().zip(&ids[1..]).for_each(|(block, id)| *block = id.get(scene));
        blocks
    }
}

#[derive(Default)]
pub(in crate::solver) struct BlockBundle {
    pub(super) blocks: [BlockId; BUNDLE],
    pub(super) lanes: usize,
    pub(super) pattern: Option<Arc<Pattern>>,
    pub(super) data: BlockData,
}

#[derive(Default)]
pub(super) struct BlockData {
    /// These four are by body.
    pub ends: Vec<Ends>,
    pub velocities: Vec<Spatial>,
    /// See [`Velocity::changed`](crate::solver::bodies::Velocity::changed).
    pub changed: Vec<Wide>,
    pub placements: Vec<Placement>,
    /// One for each two of the pattern's ends.
    pub frames: Vec<FramePair>,
    /// These three are by row.
    pub rows: Vec<Row>,
    pub impulses: Vec<Wide>,
    /// The right-hand side, and then the solution.
    pub x: Vec<Wide>,
    pub system: System,
    pub loan: Loan,
    /// 1 in a lane that is still looking for its active rows, else 0.
    pub searching: Wide,
    /// The furthest that any measure has been from where it was expected, in tolerances.
    pub error: Wide,
    /// See [`Self::watch_cords`].
    pub tautness: Wide,
    /// See [`Block::firmness`].
    pub firmness: Wide,
    /// See [`Softness`]. Only a partial block has a mass scale.
    pub rate: Wide,
    pub mass_scale: Wide,
    /// Its substeps are shorter than usual.
    pub is_refined: bool,
}

/// What a step made of one link.
#[derive(Clone, Copy)]
pub(in crate::solver) struct SolvedLink {
    pub link: Link,
    pub impulses: [f32; JOINT_ROWS],
    /// Of a joint.
    pub force: Vec3,
    pub torque: Vec3,
    /// Of a coupling.
    pub slip: f32,
}

impl BlockBundle {
    #[inline]
    pub(super) fn parts(&mut self) -> (&Pattern, &mut BlockData) {
        (self.pattern.as_deref().expect("a bundle is loaded before it is used"), &mut self.data)
    }

    /// Fills the bundle from the state. Empty lanes have no bodies, and keep stale numbers.
    pub(super) fn load(&mut self, context: &Context) {
        let pattern = &self.blocks[0].get(context.scene).pattern;
        if !self.pattern.as_ref().is_some_and(|old| Arc::ptr_eq(old, pattern)) {
            self.pattern = Some(pattern.clone());
            // The ranges of pivots and welds are zero, and are never written.
            self.data.rows.clear();
            self.data.system.resize(pattern);
            self.data.system.set_constants(pattern);
        }
        let data = &mut self.data;
        data.ends.clear();
        data.ends.resize(pattern.bodies, Ends::default());
        data.velocities.resize(pattern.bodies, Default::default());
        data.changed.resize(pattern.bodies, Wide::default());
        data.placements.resize(pattern.bodies, Placement::default());
        data.frames.resize(pattern.ends.len() / 2, FramePair::default());
        data.frames.iter_mut().for_each(|frames| frames.totals = Default::default());
        data.rows.resize(pattern.rows.len(), Row::default());
        data.impulses.clear();
        data.impulses.resize(pattern.rows.len(), Wide::default());
        data.x.resize(pattern.rows.len(), Wide::default());
        data.system.active.fill(Wide([1.0; _]));
        let breaks = |id: &BlockId| id.mechanism(context.scene).breakable;
        data.system.keeps_matrix =
            !pattern.bounded.is_empty() || self.blocks[..self.lanes].iter().any(breaks);
        (data.error, data.tautness) = Default::default();
        data.is_refined = context.timing.factor > 1.0;
        let blocks = &BlockId::get_all(&self.blocks, self.lanes, context.scene)[..self.lanes];
        for (lane, block) in (0..BUNDLE).zip(blocks) {
            data.firmness.0[lane] = block.firmness;
            for ((ends, &(source, _)), body) in data.ends.iter_mut().zip(&pattern.sources).zip(0..)
            {
                ends.index[lane] = context.row(context.set.node(block.bodies[source]));
                ends.dynamic[lane] = if body < pattern.dynamic { ends.index[lane] } else { 0 };
            }
            for (trace, &slot) in data.system.own_traces.iter_mut().zip(&block.bodies) {
                trace.0[lane] =
                    context.scene.bodies[slot].mass.inverse_moments.dot(Vec3::splat(1.0));
            }
        }
        // All lanes of a link are filled while its numbers are in the cache.
        for (index, link) in pattern.links.iter().enumerate() {
            if let Some(coming) = pattern.links.get(index + 2).filter(|_| HAS_PREFETCH) {
                blocks
                    .iter()
                    .for_each(|it| context.scene.prefetch_joint(it.links[coming.index].joint));
            }
            (0..BUNDLE).zip(blocks).for_each(|(lane, it)| data.load_link(context, it, link, lane));
        }
        data.rate = Wide([context.timing.joint_rate; _]);
        if pattern.partial {
            data.soften(context.timing.h);
        }
    }

    /// Adds the results to a list, each with the shard's row for one of its block's dynamic bodies.
    pub(super) fn collect(&mut self, context: &Context, list: &mut Vec<(u32, SolvedLink)>) {
        let blocks = &BlockId::get_all(&self.blocks, self.lanes, context.scene)[..self.lanes];
        let (pattern, data) = self.parts();
        data.finish(context);
        for link in &pattern.links {
            let (first, [force, torque]) = (list.len(), &data.frames[link.ends.start / 2].totals);
            list.extend((0..BUNDLE).zip(blocks).map(|(lane, block)| {
                let (force, torque) = (take(force, lane), take(torque, lane));
                let (rows, link) = (&link.rows, block.links[link.index]);
                let slip =
                    link.leader.map_or(0.0, |_| data.rows[rows.start].value.0[lane].sanitized());
                (
                    data.ends[0].index[lane],
                    SolvedLink { link, impulses: [0.0; _], force, torque, slip },
                )
            }));
            for (row, impulses) in (0..JOINT_ROWS).zip(&data.impulses[link.rows.clone()]) {
                list[first..]
                    .iter_mut()
                    .zip(impulses.0)
                    .for_each(|(to, it)| to.1.impulses[row] = it);
            }
        }
    }
}

impl BlockData {
    /// Brings the impulses to the usual length of a substep, and turns the totals into mean forces.
    fn finish(&mut self, context: &Context) {
        let scale = |all: &mut [Wide], factor: f32| {
            for wide in all {
                wide.0.iter_mut().for_each(|it| *it = (*it * factor).sanitized());
            }
        };
        let rate = context.scene.state.settings().tick_rate as f32;
        scale(&mut self.impulses, context.timing.factor);
        self.frames.iter_mut().for_each(|frames| scale(frames.totals.as_flattened_mut(), rate));
    }

    #[inline(always)]
    fn load_link(&mut self, context: &Context, block: &Block, pattern: &LinkPattern, lane: usize) {
        let (scene, link) = (context.scene, block.links[pattern.index]);
        let ends = &block.pattern.ends[pattern.ends.clone()];
        let is_pivot =
            matches!(block.pattern.rows[pattern.rows.start].kind.measure, Measure::Pivot(_));
        let (pair, turns) = (pattern.ends.start / 2, !is_pivot || pattern.rows.len() > 3);
        let size = self.load_frames(scene, link.joint, (pair, turns), &ends[..2], lane);
        let strictness = strictness(size);
        let (state, first) = (&scene.state.joint_rows[link.joint], pattern.rows.start);
        let per_substep = 1.0 / context.timing.factor;

        let coupling =
            link.leader.and_then(|leader| Some((leader, scene.state.joints[link.joint].coupling?)));
        if let Some((leader, coupling)) = coupling {
            self.load_frames(scene, leader, (pair + 1, true), &ends[2..], lane);
            (self.frames[pair].weight.0[lane], self.frames[pair + 1].weight.0[lane]) =
                (1.0, -coupling.ratio);
            let row = &mut self.rows[first];
            (row.value.0[lane], row.range[0].0[lane], row.range[1].0[lane]) =
                (state.slip, 0.0, 0.0);
            row.strictness.0[lane] =
                strictness[usize::from(coupling.angular)] / max(coupling.ratio.abs(), 1.0);
            self.impulses[first].0[lane] = state.coupling_impulse * per_substep;
            return;
        }
        let mut rows = pattern.rows.clone();
        if is_pivot {
            // These are the commonest by far, and all alike, so their plans are not even read.
            let [x, y, z, ..] = state.impulses;
            put(run_mut(&mut self.impulses, first), lane, Vec3::new(x, y, z) * per_substep);
            for row in run_mut::<_, 3>(&mut self.rows, first) {
                row.strictness.0[lane] = strictness[0];
            }
            rows.start += 3;
        }
        for index in rows {
            let (row, impulse) = (&mut self.rows[index], state.impulses[index - first]);
            let plan = &scene.joint_plan(link.joint).rows[index - first];
            let mut strictness = strictness[usize::from(plan.kind.measure.is_angular())];
            if plan.stiffness > 0.0 && !plan.per_mass {
                strictness = spring_strictness(context, link.joint, plan, size, strictness);
            }
            row.strictness.0[lane] = strictness;
            row.load(plan, state.angle, context.timing.h, lane);
            let most = plan.max_force * context.timing.h;
            self.impulses[index].0[lane] = max(min(impulse * per_substep, most), -most);
        }
        if context.set.interval.index > 0 && scene.is_overloaded(link.joint) {
            self.let_go(pattern, lane);
        }
    }

    /// Makes each lane as soft as a line of its length must be.
    fn soften(&mut self, h: f32) {
        let mut lengths = [0.0; BUNDLE];
        for frames in &self.frames {
            (0..BUNDLE).for_each(|lane| lengths[lane] += take(&frames.offset, lane).length());
        }
        for (lane, length) in lengths.into_iter().enumerate() {
            let Softness { rate, mass_scale } = Softness::of_line(length, h);
            self.rate.0[lane] = rate * self.firmness.0[lane];
            self.mass_scale.0[lane] = mass_scale;
        }
    }

    /// Has a joint that will break when the tick ends hold nothing until then.
    pub fn let_go(&mut self, link: &LinkPattern, lane: usize) {
        for index in link.rows.clone() {
            (self.system.active[index].0[lane], self.impulses[index].0[lane]) = (0.0, 0.0);
            (self.rows[index].most.0[lane], self.rows[index].strictness.0[lane]) = (0.0, 0.0);
        }
    }

    /// Returns the joint's size. A bare pivot has no use for the `turns` of its frames.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn load_frames(
        &mut self,
        scene: &Scene,
        joint: u32,
        (pair, turns): (usize, bool),
        ends: &[u32],
        lane: usize,
    ) -> f32 {
        let (plan, frames) = (scene.joint_plan(joint), &mut self.frames[pair]);
        let (mut centers, mut size, mut larger) = ([ExactPoint::ZERO; 2], f32::MAX, 0.0);
        for side in 0..2 {
            let (body, mut frame) = (plan.bodies[side], plan.frames[side]);
            let ends = &self.ends[ends[side] as usize];
            if ends.index[lane] == 0 {
                // The stand-in for all still bodies is unturned, and may as well lie at the joint.
                let base =
                    if body == NONE { plan.origin.into() } else { scene.state.motions[body].pose };
                let placed = base * frame;
                (centers[side], frame) = (placed.position, placed.turn_only());
            } else {
                let body = &scene.bodies[body];
                frame.position -= body.mass.center;
                centers[side] = body.center.position;
                if ends.dynamic[lane] != 0 {
                    size = min(2.0 * body.extent, size);
                    larger = max(2.0 * body.extent, larger);
                }
            }
            put(&mut frames.anchors[side], lane, frame.position);
            if turns {
                put(&mut frames.rotations[side].0, lane, frame.rotation.vector());
                frames.rotations[side].1.0[lane] = frame.rotation.w;
            }
        }
        let offset = centers[1] - centers[0];
        put(&mut frames.offset, lane, offset);
        joint_size(size, || max(larger, offset.length()))
    }
}

impl Row {
    /// That of a pivot is zero, and need not be read.
    #[inline(always)]
    pub fn range<L: Lanes>(&self, l: L, measure: Measure) -> [L::F; 2] {
        match measure {
            Measure::Pivot(_) => [l.splat(0.0); 2],
            _ => [l.load(&self.range[0]), l.load(&self.range[1])],
        }
    }

    /// The nearest impulse that a limit or drive can give, and whether this one acts the wrong way.
    #[inline(always)]
    pub fn allowed<L: Lanes>(&self, l: L, impulse: L::F) -> (L::F, <L::F as Float>::Mask) {
        let (most, one_sided) =
            (l.load(&self.most), l.load(&self.speeds[0]).lt(l.load(&self.speeds[1])));
        let backwards = one_sided & (impulse * l.load(&self.side)).lt(l.splat(0.0));
        (impulse.min(most).max(-most).only(!backwards), backwards)
    }

    #[inline(always)]
    fn load(&mut self, plan: &RowPlan, angle: f64, h: f32, lane: usize) {
        let (mut range, mut centre) = ([plan.low, plan.high], plan.centre);
        if let Measure::Winding(_) = plan.kind.measure {
            // Whole turns are taken off, so that the thousandth is as fine as the first.
            let turns = TAU * libm::round(angle / TAU);
            (range, centre) =
                (range.map(|end| (f64::from(end) - turns) as f32), (angle - turns) as f32);
        }
        [self.range[0].0[lane], self.range[1].0[lane]] = range;
        (self.centre.0[lane], self.most.0[lane]) = (centre, plan.max_force * h);
        if plan.kind.mode == Mode::Spring {
            let spring = &mut self.spring;
            (spring.stiffness.0[lane], spring.damping.0[lane]) = (plan.stiffness, plan.damping);
            (spring.speed.0[lane], spring.per_mass.0[lane]) =
                (plan.speed, u8::from(plan.per_mass).into());
        }
    }
}
