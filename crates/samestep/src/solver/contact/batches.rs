//! Deals a shard's contacts into bundles, and takes the passes over them colour by colour.

use std::ops::Range;

use super::bundle::ContactBundle;
use super::prepare::{self, Source};
use super::rounds::Rounds;
use super::solve;
use crate::islands::{CLASSES, Edge, sort_by_key};
use crate::reserve::Reserve;
use crate::scene::Node;
use crate::sieve::Sieve;
use crate::simd::{BUNDLE, HAS_PREFETCH, Lanes, wide};
use crate::solver::context::{Context, Pass};
use crate::solver::gather::BodyRows;
use crate::state::{COLORS, ContactRow};
use crate::threads::TaskContext;

/// The fewest bundles worth handing to another thread.
pub(super) const GRAIN: usize = 8;
/// Two for each colour and each half of the overflow: the contacts that are warm, and those that are cold.
const BATCHES: usize = 2 * (COLORS + 2);
/// How often cold contacts are solved before their first substep. A box that has just been put down
/// on a slope would slip before its friction had built up.
const SETTLING_PASSES: usize = 8;
/// Bundles of more bytes than this do not stay in a core's own cache from one pass to the next.
const CACHE: usize = 3 << 19;

/// Bundles that can be solved at the same time.
struct Batch {
    bundles: Range<usize>,
    cold: bool,
    /// They are one of the overflow's [`Rounds`], and may share bodies.
    is_round: bool,
}

/// A shard's contacts.
#[derive(Default)]
pub(in crate::solver) struct Contacts {
    batches: Vec<Batch>,
    /// It only grows. Those that the last batch reaches are in use.
    bundles: Vec<ContactBundle>,
    edges: Vec<Edge>,
    /// Into `edges`, by batch and then by class.
    indices: Vec<u32>,
    /// Where each class of each batch ends in `indices`.
    ends: Vec<[u32; CLASSES]>,
    rounds: Rounds,
}

/// Runs a kernel on each part of each bundle that has a lane in use. If they `stream`, the next but one is
/// fetched meanwhile, with or without its friction.
macro_rules! each_bundle {
    ($isa:expr, $bundles:expr, $stream:expr, $friction:expr, |$l:ident, $bundle:ident| $kernel:expr) => {
        wide!($isa, lanes => {
            let mut rest = $bundles;
            while let [$bundle, later @ ..] = rest {
                if HAS_PREFETCH && $stream && let [_, coming, ..] = later {
                    coming.prefetch($bundle, $friction);
                }
                for $l in lanes.parts() {
                    if $l.first() < $bundle.lanes {
                        $kernel
                    }
                }
                rest = later;
            }
        })
    };
}

impl Contacts {
    pub fn bundles(&mut self) -> &mut [ContactBundle] {
        &mut self.bundles[..self.batches.last().map_or(0, |batch| batch.bundles.end)]
    }

    pub fn prepare(
        &mut self,
        edges: impl Iterator<Item = Edge>,
        context: &Context,
        rows: &BodyRows,
        tasks: &mut TaskContext,
    ) {
        self.edges.clear();
        self.edges.extend(edges);
        if !HAS_PREFETCH {
            // The graph's order is nearly that of memory, and the colours' is not.
            context.scene.state.touch_contacts(self.edges.iter().map(|edge| edge.slot));
        }
        let used = self.sort();
        self.deal(used, context, rows.len());
        let empty = ContactRow::default();
        tasks.split(self.bundles(), GRAIN, |_, bundles| {
            wide!(context.isa, lanes => for index in 0..bundles.len() {
                if HAS_PREFETCH {
                    prepare::look_ahead(context.scene, &bundles[index..]);
                }
                let bundle = &mut bundles[index];
                let source = Source::new(context, bundle, &empty);
                for l in lanes.parts() {
                    prepare::prepare(l, bundle, &source, rows);
                }
            });
        });
    }

    /// A counting sort, which passes by the batches that are not in use. It returns a bit for each that is.
    fn sort(&mut self) -> u128 {
        let batch = |edge: &Edge| 2 * usize::from(edge.color) + usize::from(edge.cold);
        self.ends.clear();
        self.ends.resize(BATCHES, [0; CLASSES]);
        let (mut used, mut start) = (0, 0);
        for edge in &self.edges {
            self.ends[batch(edge)][usize::from(edge.class)] += 1;
            used |= 1 << batch(edge);
        }
        for batch in batches_in(used) {
            self.ends[batch].iter_mut().for_each(|count| start += std::mem::replace(count, start));
        }
        self.indices.resize(self.edges.len(), 0);
        for (edge, index) in self.edges.iter().zip(0..) {
            let end = &mut self.ends[batch(edge)][usize::from(edge.class)];
            self.indices[*end as usize] = index;
            *end += 1;
        }
        used
    }

    fn deal(&mut self, used: u128, context: &Context, rows: usize) {
        let Self { batches, bundles, edges, indices, ends, rounds } = self;
        batches.clear();
        let mut add = |indices: &[u32], cold: bool, is_round: bool| {
            let first = batches.last().map_or(0, |batch| batch.bundles.end);
            let end = first + indices.len().div_ceil(BUNDLE);
            bundles.reserve_well_for(end);
            bundles.resize_with(bundles.len().max(end), ContactBundle::default);
            for (bundle, members) in bundles[first..].iter_mut().zip(indices.chunks(BUNDLE)) {
                fill(bundle, context, members.iter().map(|&index| &edges[index as usize]));
            }
            batches.push(Batch { bundles: first..end, cold, is_round });
        };
        let mut start = 0;
        for batch in batches_in(used) {
            let (end, cold) = (ends[batch][CLASSES - 1] as usize, batch % 2 == 1);
            let indices = &mut indices[std::mem::replace(&mut start, end)..end];
            if batch / 2 < COLORS {
                add(indices, cold, false);
                continue;
            }
            sort_by_key(indices, edges, context.scene);
            rounds.deal(indices, edges, (context, rows), &mut |round| add(round, cold, true));
        }
    }

    pub fn run(&mut self, pass: Pass, context: &Context, rows: &BodyRows, tasks: &mut TaskContext) {
        let (isa, timing, settles) = (context.isa, &context.timing, pass == Pass::Settle);
        let stream = size_of_val(self.bundles()) > CACHE;
        let run = |bundles: &mut [ContactBundle], rows: &BodyRows| match pass {
            Pass::WarmStart { struck } => {
                each_bundle!(isa, bundles, stream, true, |l, it| solve::warm_start(
                    l, it, rows, struck
                ))
            }
            Pass::Solve => {
                each_bundle!(isa, bundles, stream, false, |l, it| solve::solve(l, it, rows, timing))
            }
            Pass::Settle | Pass::Relax => {
                each_bundle!(isa, bundles, stream, true, |l, it| solve::relax(
                    l, it, rows, timing, !settles
                ))
            }
        };
        for _ in 0..if settles { SETTLING_PASSES } else { 1 } {
            for batch in self.batches.iter().filter(|batch| batch.cold || !settles) {
                let bundles = &mut self.bundles[batch.bundles.clone()];
                if batch.is_round {
                    self.rounds.run(bundles, rows, &run);
                } else {
                    tasks.split(bundles, GRAIN, |_, bundles| run(bundles, rows));
                }
            }
        }
    }
}

fn batches_in(bits: u128) -> impl Iterator<Item = usize> {
    Sieve(bits as u64).chain(Sieve((bits >> Sieve::SIZE) as u64).map(|place| place + Sieve::SIZE))
}

/// Gives each edge a lane.
#[inline]
fn fill<'a>(
    bundle: &mut ContactBundle,
    context: &Context,
    edges: impl ExactSizeIterator<Item = &'a Edge>,
) {
    (bundle.ends, bundle.rows, bundle.lanes) =
        (Default::default(), Default::default(), edges.len());
    bundle.pieces = 0;
    for (lane, edge) in (0..BUNDLE).zip(edges) {
        bundle.pieces |= u8::from(edge.is_piece) << lane;
        bundle.rows[lane] = edge.slot;
        for (side, ends) in bundle.ends.iter_mut().enumerate() {
            let (index, dynamic) = (edge.ends[side], edge.dynamic[side]);
            ends.index[lane] = context.row(Node { index, dynamic });
            ends.dynamic[lane] = if dynamic == 0 { 0 } else { ends.index[lane] };
            bundle.splits[side].0[lane] = context.split(edge, side);
        }
    }
}
