//! How a block answers an impact.
//!
//! An impulse p on one of its bodies would give that body the velocity Δv = M⁻¹ p. The joints
//! answer at once with the impulses x for which (J M⁻¹ Jᵀ + R) x = −J Δv, so the whole block takes
//! Δv + M⁻¹ Jᵀ x. A limit takes part while it is reached and pushes, and a drive while it has force
//! to spare. A joint that the impact breaks takes no part.

use super::bundle::BlockBundle;
use super::system::{OneLane, Spatial, run};
use crate::math::Vec3;
use crate::scene::{LinkPattern, Measure, Mode};
use crate::simd::{BUNDLE, Lanes, Wide, each_part, put, take};
use crate::solver::context::Context;

/// A limit is reached within this share of its tolerance.
const REACHED: f32 = 0.1;

/// One block of a bundle, during an impact.
pub(in crate::solver) struct StruckBlock<'a> {
    pub bundle: &'a mut BlockBundle,
    pub lane: usize,
}

impl StruckBlock<'_> {
    /// The shard's row for each of its dynamic bodies.
    pub fn bodies(&mut self) -> impl Iterator<Item = u32> {
        let (lane, (pattern, data)) = (self.lane, self.bundle.parts());
        data.ends[..pattern.originals].iter().map(move |ends| ends.index[lane])
    }

    pub fn rows(&self) -> usize {
        self.bundle.data.rows.len()
    }

    /// Guesses which rows take part.
    pub fn begin(&mut self) {
        let (lane, (pattern, data)) = (self.lane, self.bundle.parts());
        for &index in &pattern.bounded {
            let (row, impulse) = (&mut data.rows[index], data.impulses[index].0[lane]);
            let (value, [low, high]) = (row.value.0[lane], row.range.map(|end| end.0[lane]));
            let reach = REACHED / row.strictness.0[lane];
            let side = match (value - low, high - value) {
                _ if low == high => f32::from(u8::from(impulse.abs() < row.most.0[lane])),
                (under, over) if under > reach && over > reach => 0.0,
                (under, over) if under < over => 1.0,
                _ => -1.0,
            };
            (row.side.0[lane], data.system.active[index].0[lane]) = (side, side.abs());
        }
    }

    /// Works out what eight sets of impulses, each in a lane, do to every body and row. Up to two
    /// `struck` bodies get them. It appends to the `velocities`, where any copies of a hub follow the bodies.
    pub fn respond(
        &mut self,
        context: &Context,
        (struck, impulses): ([Option<usize>; 2], &[Spatial; 2]),
        velocities: &mut Vec<Spatial>,
        x: &mut [Wide],
    ) {
        let (from, lanes, (pattern, data)) =
            (OneLane(self.lane), self.bundle.lanes, self.bundle.parts());
        data.system.factor(context.isa, lanes, pattern);
        let first = velocities.len();
        velocities.resize(first + pattern.bodies, Spatial::default());
        let velocities = &mut velocities[first..];
        each_part!(context.isa, BUNDLE, |l| {
            for (body, [linear, angular]) in struck.into_iter().zip(impulses) {
                let Some(body) = body else { continue };
                data.system.push(l, from, body, [l.load3(linear), l.load3(angular)], velocities);
            }
            data.system.speeds(l, from, pattern, velocities, x);
            for x in x.iter_mut() {
                l.store(x, -l.load(x));
            }
            data.system.substitute(l, from, pattern, x);
            data.system.apply(l, from, pattern, x, velocities);
        });
    }

    /// Follows [`Self::respond`] with a step of iterative refinement. Rigid rows give way by a millionth of
    /// their bodies' own lightness, which a striker of many times that mass would feel.
    pub fn refine(&mut self, context: &Context, velocities: &mut [Spatial], x: &mut [Wide]) {
        let (from, (pattern, data)) = (OneLane(self.lane), self.bundle.parts());
        each_part!(context.isa, BUNDLE, |l| {
            data.system.speeds(l, from, pattern, velocities, &mut data.x);
            for (more, row) in data.x.iter_mut().zip(&pattern.rows) {
                let is_spring = row.kind.mode == Mode::Spring;
                l.store(more, if is_spring { l.splat(0.0) } else { -l.load(more) });
            }
            data.system.substitute(l, from, pattern, &mut data.x);
            data.system.apply(l, from, pattern, &data.x, velocities);
            for (x, more) in x.iter_mut().zip(&data.x) {
                l.store(x, l.load(x) + l.load(more));
            }
        });
    }

    /// Takes out the rows that cannot give these impulses, and tells whether there were any. With
    /// `all`, every limit and drive then goes with them.
    pub fn release(&mut self, context: &Context, impulses: &[f32], all: bool) -> bool {
        let block = self.bundle.blocks[self.lane].get(context.scene);
        let (lane, pattern, mut any) = (self.lane, &block.pattern, false);
        for &index in &pattern.bounded {
            let (row, held) =
                (&self.bundle.data.rows[index], self.bundle.data.impulses[index].0[lane]);
            let one_sided = row.range[0].0[lane] < row.range[1].0[lane];
            if (one_sided && impulses[index] * row.side.0[lane] < 0.0)
                || (held + impulses[index]).abs() > row.most.0[lane]
            {
                any |= std::mem::take(&mut self.bundle.data.system.active[index].0[lane]) != 0.0;
            }
        }
        if any && all {
            pattern
                .bounded
                .iter()
                .for_each(|&index| self.bundle.data.system.active[index].0[lane] = 0.0);
        }
        if any {
            return true;
        }
        let dt = context.scene.state.settings().dt();
        for link in pattern.links.iter().filter(|link| block.links[link.index].leader.is_none()) {
            let joint = block.links[link.index].joint;
            if context.scene.joint_plan(joint).breakable {
                let (def, [force, torque]) =
                    (&context.scene.state.joints[joint], self.resultant(link, impulses));
                if force.length() > def.break_force * dt || torque.length() > def.break_torque * dt
                {
                    self.add_to_totals(link, impulses);
                    self.bundle.data.let_go(link, lane);
                    any = true;
                }
            }
        }
        any
    }

    /// Counts the impulses in the joints' forces.
    pub fn finish(&mut self, context: &Context, impulses: &[f32]) {
        let pattern = &self.bundle.blocks[self.lane].get(context.scene).pattern;
        pattern.links.iter().for_each(|link| self.add_to_totals(link, impulses));
    }

    /// The impulse on a link's second body, and the angular one about its frame.
    fn resultant(&mut self, link: &LinkPattern, impulses: &[f32]) -> [Vec3; 2] {
        let (lane, (pattern, data)) = (self.lane, self.bundle.parts());
        let on_b = |row: usize, part: usize| {
            take(&data.system.jacobian[pattern.rows[row].terms.start + 1][part], lane)
        };
        let (mut rows, [mut linear, mut angular]) = (link.rows.clone(), [Vec3::ZERO; 2]);
        if let Measure::Pivot(_) = pattern.rows[rows.start].kind.measure {
            linear = Vec3::from(*run(impulses, rows.start));
            angular = on_b(rows.start, 1).cross(linear);
            rows.start += 3;
        }
        for row in rows {
            linear += on_b(row, 0) * impulses[row];
            angular += on_b(row, 1) * impulses[row];
        }
        [linear, angular - take(&data.frames[link.ends.start / 2].arm, lane).cross(linear)]
    }

    fn add_to_totals(&mut self, link: &LinkPattern, impulses: &[f32]) {
        let resultant = self.resultant(link, impulses);
        for (total, more) in
            self.bundle.data.frames[link.ends.start / 2].totals.iter_mut().zip(resultant)
        {
            put(total, self.lane, take(total, self.lane) + more);
        }
    }
}
