//! Joints, which are solved directly, a whole mechanism at a time.
//!
//! Solving one joint after another hands a load on by one body in each pass, so a long or unevenly
//! weighted mechanism stretches, and cannot be made stiff without going unstable (see
//! `softness.rs`). So all the rows of a mechanism make one *block*, whose impulses are found together
//! by a sparse factorization. It is then rigid at any mass ratio, with its limits, drives and loops.
//!
//! | File | Does |
//! |---|---|
//! | `scene/joints/` | Finds the mechanisms, and works out the pattern of each block once |
//! | `bundle.rs` | Holds eight blocks of one pattern, one in each lane |
//! | `measure.rs`, `linearize.rs` | Work out the rows anew in each substep |
//! | `system.rs`, `assemble.rs`, `factors.rs` | Make them a matrix, and factor it |
//! | `warm_start.rs` | Starts from the last substep's impulses, unless they were a blow |
//! | `solve.rs` | Finds the limits and drives that act |
//! | `tolerance.rs` | Says how far a row may stray |
//! | `passivity.rs` | Keeps the closing of their errors from adding energy |
//! | `response.rs`, `reconcile.rs` | Give an impact the whole block's mass, and its true speed |
//!
//! A net too large to factor is split into *partial* blocks, one for each line of links. Those are
//! coloured, take turns like contacts, and are as soft as that requires.
//!
//! What the linear equations do not see is that bodies move on arcs. So each rigid row is checked
//! after each substep against where it should have got to, and an island whose joints stray gets
//! more substeps (see `refinement.rs`).

mod assemble;
mod bundle;
mod factors;
mod linearize;
mod measure;
mod passivity;
mod reconcile;
mod response;
mod solve;
mod system;
mod tolerance;
mod warm_start;

pub(super) use bundle::SolvedLink;
pub(super) use response::StruckBlock;
pub(super) use system::Spatial;

use std::ops::Range;
use std::sync::Arc;

use super::context::{Context, Pass};
use super::gather::BodyRows;
use crate::broad_phase::NONE;
use crate::islands::Edge;
use crate::islands::calming::is_lively;
use crate::math::max;
use crate::scene::Interval;
use crate::simd::BUNDLE;
use crate::sort::order_by_key;
use crate::state::State;
use crate::threads::TaskContext;
use bundle::{BlockBundle, BlockId};
use linearize::Moment;

/// The fewest rows worth handing to another thread.
const GRAIN: usize = 24;

/// Where a body is in a whole block.
#[derive(Clone, Copy)]
pub(super) struct Seat {
    pub bundle: u32,
    pub lane: u32,
}

/// A shard's blocks.
#[derive(Default)]
pub(super) struct Joints {
    /// It only grows. Those that the last colour reaches are in use.
    bundles: Vec<BlockBundle>,
    /// The bundles of each colour.
    colors: Vec<Range<usize>>,
    /// Each block with its colour and the address of its pattern, which only decides its lane.
    sorted: Vec<(u32, usize, BlockId)>,
    /// By the shard's row, as far as the last body in a whole block.
    seats: Vec<Option<Seat>>,
}

/// What is kept of a shard's joints once they are solved.
#[derive(Default)]
pub(super) struct SolvedJoints {
    /// Each with the shard's row for one of its block's dynamic bodies.
    links: Vec<(u32, SolvedLink)>,
    /// For each block, its mechanism's first body and how far its joints strayed, in tolerances.
    pub errors: Vec<(u32, f32)>,
}

impl Joints {
    pub fn prepare(
        &mut self,
        edges: impl Iterator<Item = Edge>,
        context: &Context,
        rows: &BodyRows,
        tasks: &mut TaskContext,
    ) {
        self.deal(edges, context);
        let count = self.count();
        tasks.split(&mut self.bundles[..count], 1, |_, bundles| {
            for bundle in bundles {
                bundle.load(context);
                bundle.linearize(context, rows, Moment::Start);
            }
        });
        self.seats.clear();
        for (bundle, index) in self.bundles[..count].iter_mut().zip(0..) {
            let (lanes, (pattern, data)) = (bundle.lanes, bundle.parts());
            for ends in data.ends[..pattern.originals].iter().filter(|_| !pattern.partial) {
                for (&row, lane) in ends.index[..lanes].iter().zip(0..) {
                    self.seats.resize(self.seats.len().max(row as usize + 1), None);
                    self.seats[row as usize] = Some(Seat { bundle: index, lane });
                }
            }
        }
    }

    fn count(&self) -> usize {
        self.colors.last().map_or(0, |bundles| bundles.end)
    }

    fn deal(&mut self, edges: impl Iterator<Item = Edge>, context: &Context) {
        self.sorted.clear();
        for root in edges.map(|edge| edge.slot).filter(|&slot| slot != NONE) {
            let blocks = context.scene.bodies[root].mechanism.iter().flat_map(|it| &it.blocks);
            self.sorted.extend(blocks.zip(0..).map(|(it, index)| {
                (it.color, Arc::as_ptr(&it.pattern).addr(), BlockId { root, index })
            }));
        }
        order_by_key(&mut self.sorted, |&(color, pattern, id)| (color, pattern, id.root, id.index));
        self.colors.clear();
        for color in self.sorted.chunk_by(|a, b| a.0 == b.0) {
            let mut bundles = self.count()..self.count();
            for blocks in color.chunk_by(|a, b| a.1 == b.1).flat_map(|alike| alike.chunks(BUNDLE)) {
                self.bundles
                    .resize_with(self.bundles.len().max(bundles.end + 1), BlockBundle::default);
                let bundle = &mut self.bundles[bundles.end];
                bundle.blocks.iter_mut().zip(blocks).for_each(|(lane, block)| *lane = block.2);
                bundle.lanes = blocks.len();
                bundles.end += 1;
            }
            self.colors.push(bundles);
        }
    }

    pub fn run(&mut self, pass: Pass, context: &Context, rows: &BodyRows, tasks: &mut TaskContext) {
        // Relaxing goes back through the colours, so that the two passes together are symmetric. Many
        // links on one body would otherwise have modes that turn as they fade, which warm starting feeds.
        let count = if pass == Pass::Settle { 0 } else { self.colors.len() };
        for index in 0..count {
            let color = &self.colors[if pass == Pass::Relax { count - 1 - index } else { index }];
            let grain = GRAIN.div_ceil(self.bundles[color.start].data.rows.len());
            tasks.split(&mut self.bundles[color.clone()], grain, |_, bundles| {
                bundles.iter_mut().for_each(|bundle| bundle.run(pass, context, rows));
            });
        }
    }

    /// `None` for a body that an impact meets alone.
    pub fn seat(&self, row: u32) -> Option<Seat> {
        *self.seats.get(row as usize)?
    }

    pub fn struck(&mut self, seat: Seat) -> StruckBlock<'_> {
        StruckBlock { bundle: &mut self.bundles[seat.bundle as usize], lane: seat.lane as usize }
    }

    pub fn collect(&mut self, context: &Context, solved: &mut SolvedJoints) {
        solved.links.clear();
        solved.errors.clear();
        let (count, scene) = (self.count(), context.scene);
        // The last net that was asked about, and the answer.
        let mut last = (NONE, false);
        let mut swings = |root: u32| {
            if last.0 != root {
                let mut bodies = scene.bodies[root].mechanism.iter().flat_map(|it| &it.bodies);
                last = (root, bodies.any(|&slot| is_lively(scene, slot)));
            }
            last.1
        };
        for bundle in &mut self.bundles[..count] {
            bundle.collect(context, &mut solved.links);
            for lane in 0..bundle.lanes {
                // A row settles where what it strays in a substep is what it closes in one.
                let closed = context.timing.h * bundle.data.rate.0[lane];
                let root = bundle.blocks[lane].root;
                let stray = bundle.stray(lane, || swings(root));
                solved.errors.push((root, max(bundle.data.tautness.0[lane], stray / closed)));
            }
        }
    }
}

impl SolvedJoints {
    pub fn store(&self, state: &mut State, counts: impl Fn(u32) -> bool, interval: Interval) {
        for &(_, SolvedLink { link, impulses, force, torque, slip }) in
            self.links.iter().filter(|it| counts(it.0))
        {
            let row = state.joint_rows.edit(link.joint);
            if link.leader.is_some() {
                (row.coupling_impulse, row.slip) = (impulses[0], slip);
            } else if interval.index == 0 {
                (row.impulses, row.force, row.torque) = (impulses, force, torque);
            } else {
                (row.impulses, row.force, row.torque) =
                    (impulses, row.force + force, row.torque + torque);
            }
        }
    }
}
