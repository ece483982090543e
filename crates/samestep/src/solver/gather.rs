//! How kernels reach the rows of bodies, from many threads at once.
//!
//! Constraints of one colour share no dynamic body, only dynamic bodies are written, and colours
//! run one after another. So no row is written while another thread uses it.
#![allow(unsafe_code)]

use super::bodies::{BodySpan, Inertial, SolverBodies, Travel, Velocity};
use super::integrate::BodyBundle;
use super::shard::{Shard, Task};
use crate::lanes::{BUNDLE, Float, Lanes, Quad, S3, V3, Wide3, quad};
use crate::team::{Crew, Shared};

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
pub(super) struct Moving<F> {
    pub linear: V3<F>,
    pub angular: V3<F>,
    pub changed: F,
}

/// How the bodies at one end yield to impulses.
#[derive(Clone, Copy)]
pub(super) struct Yielding<F> {
    pub linear: V3<F>,
    pub angular: S3<F>,
}

/// [`Yielding`] in memory.
#[derive(Clone, Copy, Default)]
pub(super) struct WideYielding([Wide3; 3]);

impl WideYielding {
    #[inline(always)]
    pub fn linear<L: Lanes>(&self, l: L) -> V3<L::F> {
        l.load3(&self.0[0])
    }

    #[inline(always)]
    pub fn angular<L: Lanes>(&self, l: L) -> S3<L::F> {
        S3 { diagonal: l.load3(&self.0[1]), mixed: l.load3(&self.0[2]) }
    }

    #[inline(always)]
    pub fn load<L: Lanes>(&self, l: L) -> Yielding<L::F> {
        Yielding { linear: self.linear(l), angular: self.angular(l) }
    }

    #[inline(always)]
    pub fn store<L: Lanes>(&mut self, l: L, value: Yielding<L::F>) {
        l.store3(&mut self.0[0], value.linear);
        l.store3(&mut self.0[1], value.angular.diagonal);
        l.store3(&mut self.0[2], value.angular.mixed);
    }
}

impl<F: Float> Moving<F> {
    #[inline(always)]
    pub fn scatter(self, l: impl Lanes<F = F>, mut row: impl FnMut(usize, Velocity)) {
        let Self { linear: v, angular: w, changed } = self;
        let values = [[v.x, v.y, v.z, changed], [w.x, w.y, w.z, changed]];
        l.scatter_pairs(values, |lane, quads| row(lane, bytemuck::must_cast(quads)));
    }

    /// Applies an impulse and an angular impulse about the centre of mass.
    #[inline(always)]
    pub fn push(&mut self, body: Yielding<F>, linear: V3<F>, angular: V3<F>) {
        self.linear = self.linear + body.linear.scale(linear);
        self.angular = self.angular + body.angular * angular;
    }

    /// Applies their opposites.
    #[inline(always)]
    pub fn pull(&mut self, body: Yielding<F>, linear: V3<F>, angular: V3<F>) {
        self.linear = self.linear - body.linear.scale(linear);
        self.angular = self.angular - body.angular * angular;
    }
}

/// The bodies during a stage of constraints. Every [`Ends`] must index them.
#[derive(Clone, Copy)]
pub(super) struct BodyRows<'a> {
    velocities: Shared<'a, Velocity>,
    travels: &'a [Travel],
    inertials: &'a [Inertial],
}

impl BodyRows<'_> {
    #[inline(always)]
    pub fn moving<L: Lanes>(&self, l: L, ends: &Ends) -> Moving<L::F> {
        // SAFETY: the index is in bounds, and no other thread writes the row (see the module).
        let row = |lane: usize| unsafe { &*self.velocities.row(ends.index[lane] as usize) };
        let (linear, changed) = l.gather3(|i| quad(row(i).linear, row(i).changed));
        Moving { linear, angular: l.gather3(|i| quad(row(i).angular, row(i).unused)).0, changed }
    }

    #[inline(always)]
    pub fn set_moving<L: Lanes>(&self, l: L, ends: &Ends, value: Moving<L::F>) {
        // Other bodies' lanes go to a sink, which is faster than a branch that cannot be predicted.
        let mut sink = Velocity::default();
        let sink = &raw mut sink;
        // SAFETY: the sink is ours. A dynamic body's index is in bounds, and no other thread uses
        // its row (see the module). Each reference ends before the next is made.
        let row = |lane: usize| unsafe {
            let index = ends.dynamic[lane] as usize;
            &mut *std::hint::select_unpredictable(index == 0, sink, self.velocities.row(index))
        };
        value.scatter(l, |lane, velocity| *row(lane) = velocity);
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
    fn travel(&self, ends: &Ends, lane: usize) -> &Travel {
        // SAFETY: the index is in bounds.
        unsafe { self.travels.get_unchecked(ends.index[lane] as usize) }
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

    #[inline(always)]
    pub fn yielding<L: Lanes>(&self, l: L, ends: &Ends) -> Yielding<L::F> {
        let (linear, _) = self.inertial(l, ends, |body| quad(body.inverse_mass, body.max_speed));
        let (diagonal, _) = self.inertial(l, ends, |body| quad(body.diagonal, body.max_spin));
        let (mixed, _) = self.inertial(l, ends, |body| quad(body.mixed, body.anisotropy));
        Yielding { linear, angular: S3 { diagonal, mixed } }
    }
}

impl SolverBodies {
    /// Solves the first shard with the whole crew, and then each of the others on one thread.
    pub(super) fn solve(&mut self, task: &Task, shards: &mut [Shard], crew: &mut Crew) {
        assert!(shards.windows(2).all(|pair| pair[0].rows().end <= pair[1].rows().start));
        let (velocities, travels) =
            (Shared::new(&mut self.velocities), Shared::new(&mut self.travels));
        let (inertials, waypoints) =
            (Shared::new(&mut self.inertials), Shared::new(&mut self.waypoints));
        let substeps = self.substeps;
        let solve = |shards: &mut [Shard], crew: &mut Crew| {
            let mut batches = std::mem::take(&mut shards[0].batches);
            for shard in shards.iter_mut() {
                let rows = shard.rows();
                let bundles = rows.start / BUNDLE * substeps..rows.end / BUNDLE * substeps;
                // SAFETY: the shards' rows do not overlap, and each shard is in one piece only.
                let span = unsafe {
                    BodySpan {
                        velocities: &mut *velocities.slice(rows.clone()),
                        travels: &mut *travels.slice(rows.clone()),
                        inertials: &mut *inertials.slice(rows),
                        waypoints: &mut *waypoints.slice(bundles),
                    }
                };
                shard.solve(task, span, &mut batches, crew);
            }
            shards[0].batches = batches;
        };
        let (shared, small) = shards.split_at_mut(1);
        solve(shared, crew);
        crew.split(small, 1, |_, shards| solve(shards, &mut Crew::alone()));
    }
}

impl BodySpan<'_> {
    pub fn rows(&mut self) -> BodyRows<'_> {
        BodyRows {
            velocities: Shared::new(self.velocities),
            travels: self.travels,
            inertials: self.inertials,
        }
    }

    /// Runs a stage over all bundles of bodies, each with its number.
    #[inline]
    pub fn for_each_bundle(
        &mut self,
        crew: &mut Crew,
        substep: usize,
        work: impl Fn(usize, BodyBundle) + Sync,
    ) {
        let length = self.velocities.len();
        let substeps = self.waypoints.len() / (length / BUNDLE);
        assert!(substep < substeps);
        let travels = Shared::new(self.travels[..length].as_chunks_mut().0);
        let inertials = Shared::new(self.inertials[..length].as_chunks_mut().0);
        let waypoints = Shared::new(self.waypoints);
        crew.split(self.velocities.as_chunks_mut().0, GRAIN, |first, piece| {
            for (index, velocities) in (first..).zip(piece) {
                // SAFETY: all arrays have this bundle, and only this piece has its index.
                let (travels, inertials, waypoints) = unsafe {
                    (
                        &mut *travels.row(index),
                        &mut *inertials.row(index),
                        &mut *waypoints.row(index * substeps + substep),
                    )
                };
                work(index, BodyBundle { velocities, travels, inertials, waypoints });
            }
        });
    }
}
