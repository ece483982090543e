//! How kernels reach the rows of bodies, from many threads at once.
//!
//! Constraints of one colour share no dynamic body, only dynamic bodies are written, and colours
//! run one after another. So no row is written while another thread uses it.
#![allow(unsafe_code)]

use std::ops::Range;

use super::bodies::{
    BodyBundle, BodySpan, DeltaPose, Inertial, SolverBodies, TURNED, Velocity, Waypoint,
};
use crate::simd::{BUNDLE, Float, Lanes, Mask, Quad, S3, V3, Wide3, quad};
use crate::threads::{Shared, TaskContext};

/// Bundles of bodies in one piece of a stage.
const GRAIN: usize = 16;

/// The bodies at one end of each constraint in a bundle.
#[derive(Clone, Copy, Default)]
pub(super) struct Ends {
    /// Rows of the shard. An empty lane has 0.
    pub index: [u32; BUNDLE],
    /// The same for a dynamic body, and 0 for any other.
    pub dynamic: [u32; BUNDLE],
}

/// The velocities at one end.
#[derive(Clone, Copy)]
pub(super) struct Velocities<F> {
    pub linear: V3<F>,
    pub angular: V3<F>,
    pub changed: F,
}

/// The inverse mass and inertia of the bodies at one end.
#[derive(Clone, Copy)]
pub(super) struct InverseMass<F> {
    pub linear: V3<F>,
    pub angular: S3<F>,
}

impl<F: Float> InverseMass<F> {
    /// That of one of so many equal parts.
    #[inline(always)]
    pub fn times(self, parts: F) -> Self {
        let S3 { diagonal, mixed } = self.angular;
        Self {
            linear: self.linear * parts,
            angular: S3 { diagonal: diagonal * parts, mixed: mixed * parts },
        }
    }
}

/// [`InverseMass`] in memory.
#[derive(Clone, Copy, Default)]
pub(super) struct WideInverseMass(pub [Wide3; 3]);

impl WideInverseMass {
    #[inline(always)]
    pub fn linear<L: Lanes>(&self, l: L) -> V3<L::F> {
        l.load3(&self.0[0])
    }

    #[inline(always)]
    pub fn angular<L: Lanes>(&self, l: L) -> S3<L::F> {
        S3 { diagonal: l.load3(&self.0[1]), mixed: l.load3(&self.0[2]) }
    }

    #[inline(always)]
    pub fn load<L: Lanes>(&self, l: L) -> InverseMass<L::F> {
        InverseMass { linear: self.linear(l), angular: self.angular(l) }
    }

    #[inline(always)]
    pub fn store<L: Lanes>(&mut self, l: L, value: InverseMass<L::F>) {
        l.store3(&mut self.0[0], value.linear);
        l.store3(&mut self.0[1], value.angular.diagonal);
        l.store3(&mut self.0[2], value.angular.mixed);
    }
}

impl<F: Float> Velocities<F> {
    #[inline(always)]
    pub fn scatter(self, l: impl Lanes<F = F>, mut row: impl FnMut(usize, Velocity)) {
        let Self { linear: v, angular: w, changed } = self;
        let values = [[v.x, v.y, v.z, changed], [w.x, w.y, w.z, changed]];
        l.scatter_pairs(values, |lane, quads| row(lane, bytemuck::must_cast(quads)));
    }

    /// Whether an impact has moved any of them since the last relax pass.
    #[inline(always)]
    pub fn are_struck(&self) -> bool {
        self.changed.constant(TURNED).lt(self.changed).any()
    }

    /// Applies an impulse and an angular impulse about the centre of mass.
    #[inline(always)]
    pub fn push(&mut self, body: InverseMass<F>, linear: V3<F>, angular: V3<F>) {
        self.linear = self.linear + body.linear.scale(linear);
        self.angular = self.angular + body.angular * angular;
    }

    /// Applies their opposites.
    #[inline(always)]
    pub fn pull(&mut self, body: InverseMass<F>, linear: V3<F>, angular: V3<F>) {
        self.linear = self.linear - body.linear.scale(linear);
        self.angular = self.angular - body.angular * angular;
    }
}

/// The bodies during a stage of constraints. Every [`Ends`] must index them.
#[derive(Clone, Copy)]
pub(super) struct BodyRows<'a> {
    velocities: Shared<'a, Velocity>,
    /// Where kernels write them. As a rule it is the same.
    written: Shared<'a, Velocity>,
    deltas: &'a [DeltaPose],
    inertials: &'a [Inertial],
}

impl BodyRows<'_> {
    /// The same, but kernels leave them as they are, and [`Ends::dynamic`] must index the `answers` instead.
    pub fn writing_to<'a>(&'a self, answers: &'a mut [Velocity]) -> BodyRows<'a> {
        BodyRows { written: Shared::new(answers), ..*self }
    }

    pub fn len(&self) -> usize {
        self.deltas.len()
    }

    #[inline(always)]
    pub fn velocities<L: Lanes>(&self, l: L, ends: &Ends) -> Velocities<L::F> {
        // SAFETY: the index is in bounds, and no other thread writes the row (see the module).
        let row = |lane: usize| unsafe { &*self.velocities.row(ends.index[lane] as usize) };
        let (linear, changed) = l.gather3(|i| quad(row(i).linear, row(i).changed));
        Velocities {
            linear,
            angular: l.gather3(|i| quad(row(i).angular, row(i).unused)).0,
            changed,
        }
    }

    #[inline(always)]
    pub fn set_velocities<L: Lanes>(&self, l: L, ends: &Ends, value: Velocities<L::F>) {
        // Other bodies' lanes go to a sink, which is faster than a branch that cannot be predicted.
        let mut sink = Velocity::default();
        let sink = &raw mut sink;
        // SAFETY: the sink is ours. A dynamic body's index is in bounds, and no other thread uses
        // its row (see the module). Each reference ends before the next is made.
        let row = |lane: usize| unsafe {
            let index = ends.dynamic[lane] as usize;
            &mut *std::hint::select_unpredictable(index == 0, sink, self.written.row(index))
        };
        value.scatter(l, |lane, velocity| *row(lane) = velocity);
    }

    /// One body. No other thread may be at work on the shard.
    #[inline]
    pub fn body(&self, row: u32) -> (Velocity, &DeltaPose, &Inertial) {
        let (delta, inertial) = (&self.deltas[row as usize], &self.inertials[row as usize]);
        // SAFETY: the arrays are equally long, so the index is in bounds.
        (unsafe { *self.velocities.row(row as usize) }, delta, inertial)
    }

    /// Likewise.
    #[inline]
    pub fn set_velocity(&self, row: u32, velocity: Velocity) {
        assert!((row as usize) < self.deltas.len());
        // SAFETY: the index is in bounds.
        unsafe { *self.velocities.row(row as usize) = velocity }
    }

    #[inline(always)]
    pub fn shift<L: Lanes>(&self, l: L, ends: &Ends) -> V3<L::F> {
        l.gather3(|i| quad(self.travel(ends, i).shift, self.travel(ends, i).distance)).0
    }

    #[inline(always)]
    pub fn turn<L: Lanes>(&self, l: L, ends: &Ends) -> V3<L::F> {
        l.gather3(|i| quad(self.travel(ends, i).turn, self.travel(ends, i).angle)).0
    }

    #[inline(always)]
    fn travel(&self, ends: &Ends, lane: usize) -> &DeltaPose {
        // SAFETY: the index is in bounds.
        unsafe { self.deltas.get_unchecked(ends.index[lane] as usize) }
    }

    /// Gathers one quad of each body's [`Inertial`].
    #[inline(always)]
    pub fn inertial<L: Lanes>(
        &self,
        l: L,
        ends: &Ends,
        field: impl Fn(&Inertial) -> Quad,
    ) -> (V3<L::F>, L::F) {
        // SAFETY: the index is in bounds.
        l.gather3(|i| field(unsafe { self.inertials.get_unchecked(ends.index[i] as usize) }))
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn inverse_mass<L: Lanes>(&self, l: L, ends: &Ends) -> InverseMass<L::F> {
        let (linear, _) = self.inertial(l, ends, |body| quad(body.inverse_mass, body.max_speed));
        let (diagonal, _) = self.inertial(l, ends, |body| quad(body.diagonal, body.max_spin));
        let (mixed, _) = self.inertial(l, ends, |body| quad(body.mixed, body.anisotropy));
        InverseMass { linear, angular: S3 { diagonal, mixed } }
    }
}

/// Hands each shard its own rows of the bodies.
pub(super) struct Spans<'a> {
    velocities: Shared<'a, Velocity>,
    deltas: Shared<'a, DeltaPose>,
    inertials: Shared<'a, Inertial>,
    waypoints: Shared<'a, [Waypoint; BUNDLE]>,
    substeps: usize,
}

impl<'a> Spans<'a> {
    pub fn new(bodies: &'a mut SolverBodies) -> Self {
        Self {
            velocities: Shared::new(&mut bodies.velocities),
            deltas: Shared::new(&mut bodies.deltas),
            inertials: Shared::new(&mut bodies.inertials),
            waypoints: Shared::new(&mut bodies.waypoints),
            substeps: bodies.substeps,
        }
    }

    /// # Safety
    ///
    /// No two spans that are alive at once may overlap.
    pub unsafe fn take(&self, rows: Range<usize>) -> BodySpan<'a> {
        let bundles = rows.start / BUNDLE * self.substeps..rows.end / BUNDLE * self.substeps;
        // SAFETY: `slice` checks the bounds, and the caller rules out any other use of these rows.
        unsafe {
            BodySpan {
                velocities: &mut *self.velocities.slice(rows.clone()),
                deltas: &mut *self.deltas.slice(rows.clone()),
                inertials: &mut *self.inertials.slice(rows),
                waypoints: &mut *self.waypoints.slice(bundles),
                substeps: self.substeps,
            }
        }
    }
}

impl BodySpan<'_> {
    pub fn rows(&mut self) -> BodyRows<'_> {
        let velocities = Shared::new(self.velocities);
        BodyRows { velocities, written: velocities, deltas: self.deltas, inertials: self.inertials }
    }

    /// Runs a stage over all bundles of bodies, each with its number.
    #[inline]
    pub fn for_each_bundle(
        &mut self,
        tasks: &mut TaskContext,
        substep: usize,
        work: impl Fn(usize, BodyBundle) + Sync,
    ) {
        let (length, substeps) = (self.velocities.len(), self.substeps);
        assert!(substep < substeps && self.waypoints.len() == length / BUNDLE * substeps);
        let deltas = Shared::new(self.deltas[..length].as_chunks_mut().0);
        let inertials = Shared::new(self.inertials[..length].as_chunks_mut().0);
        let waypoints = Shared::new(self.waypoints);
        tasks.split(self.velocities.as_chunks_mut().0, GRAIN, |first, piece| {
            for (index, velocities) in (first..).zip(piece) {
                // SAFETY: all arrays have this bundle, and only this piece has its index.
                let (deltas, inertials, waypoints) = unsafe {
                    (
                        &mut *deltas.row(index),
                        &mut *inertials.row(index),
                        &mut *waypoints.row(index * substeps + substep),
                    )
                };
                work(index, BodyBundle { velocities, deltas, inertials, waypoints });
            }
        });
    }
}
