//! Deals a shard's contacts into bundles, and takes the passes over them colour by colour.

use std::ops::Range;

use super::bundle::ContactBundle;
use super::prepare::{self, Source};
use super::solve;
use crate::islands::{CLASSES, Edge, sort_by_key};
use crate::reserve::Reserve;
use crate::scene::Node;
use crate::simd::{BUNDLE, HAS_PREFETCH, Lanes, wide};
use crate::solver::context::{Context, Pass};
use crate::solver::gather::BodyRows;
use crate::solver::schedule::Schedule;
use crate::sort::put_in_order;
use crate::state::{COLORS, ContactRow, OVERFLOW};
use crate::threads::TaskContext;

/// The fewest bundles worth handing to another thread.
pub(super) const GRAIN: usize = 8;
/// Two for each colour and the overflow: the contacts that are warm, and those that are cold.
const BATCHES: usize = 2 * (COLORS + 1);
/// How often cold contacts are solved before their first substep. A box that has just been put down
/// on a slope would slip before its friction had built up.
const SETTLING_PASSES: usize = 8;
/// Bundles of more bytes than this do not stay in a core's own cache from one pass to the next.
const CACHE: usize = 3 << 19;

/// Bundles that can be solved at the same time, unless they are `serial`.
struct Batch {
    bundles: Range<usize>,
    cold: bool,
    /// These are the overflow, which gives the result of one contact after another, in key order.
    serial: bool,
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
    schedule: Schedule,
    /// Each contact of the overflow after its bundle there.
    places: Vec<(u32, u32)>,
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
        self.deal(used, context);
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

    fn deal(&mut self, used: u128, context: &Context) {
        self.batches.clear();
        let (mut start, mut count) = (0, 0);
        for batch in batches_in(used) {
            let end = self.ends[batch][CLASSES - 1] as usize;
            let indices = &mut self.indices[std::mem::replace(&mut start, end)..end];
            let (first, serial) = (count, batch / 2 == usize::from(OVERFLOW));
            self.places.clear();
            if serial {
                sort_by_key(indices, &self.edges, context.scene);
                self.schedule.clear();
                self.places.extend(indices.iter().map(|&index| {
                    let rows = self.edges[index as usize]
                        .dynamic
                        .map(|node| context.places[node as usize].1);
                    (self.schedule.place(rows) as u32, index)
                }));
                put_in_order(&mut self.places);
                indices.iter_mut().zip(&self.places).for_each(|(index, it)| *index = it.1);
            }
            let (mut rest, mut sizes) =
                (&indices[..], self.places.chunk_by(|a, b| a.0 == b.0).map(<[_]>::len));
            while !rest.is_empty() {
                let (members, later) =
                    rest.split_at(sizes.next().unwrap_or(rest.len().min(BUNDLE)));
                self.bundles.reserve_for(count + 1);
                self.bundles.resize_with(self.bundles.len().max(count + 1), ContactBundle::default);
                fill(
                    &mut self.bundles[count],
                    context,
                    members.iter().map(|&index| &self.edges[index as usize]),
                );
                count += 1;
                rest = later;
            }
            self.batches.push(Batch { bundles: first..count, cold: batch % 2 == 1, serial });
        }
    }

    pub fn run(&mut self, pass: Pass, context: &Context, rows: &BodyRows, tasks: &mut TaskContext) {
        let (isa, timing, settles) = (context.isa, &context.timing, pass == Pass::Settle);
        let stream = size_of_val(self.bundles()) > CACHE;
        for _ in 0..if settles { SETTLING_PASSES } else { 1 } {
            for batch in self.batches.iter().filter(|batch| batch.cold || !settles) {
                let grain = if batch.serial { usize::MAX / 2 } else { GRAIN };
                tasks.split(
                    &mut self.bundles[batch.bundles.clone()],
                    grain,
                    |_, bundles| match pass {
                        Pass::WarmStart { struck } => {
                            each_bundle!(isa, bundles, stream, true, |l, it| solve::warm_start(
                                l, it, rows, struck
                            ))
                        }
                        Pass::Solve => {
                            each_bundle!(isa, bundles, stream, false, |l, it| solve::solve(
                                l, it, rows, timing
                            ))
                        }
                        Pass::Settle | Pass::Relax => {
                            each_bundle!(isa, bundles, stream, true, |l, it| solve::relax(
                                l, it, rows, timing, !settles
                            ))
                        }
                    },
                );
            }
        }
    }
}

fn batches_in(mut bits: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let batch = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        batch
    })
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
    for (lane, edge) in (0..BUNDLE).zip(edges) {
        bundle.rows[lane] = edge.slot;
        for (side, ends) in bundle.ends.iter_mut().enumerate() {
            let (index, dynamic) = (edge.ends[side], edge.dynamic[side]);
            ends.index[lane] = context.row(Node { index, dynamic });
            ends.dynamic[lane] = if dynamic == 0 { 0 } else { ends.index[lane] };
            let split = context.splits[dynamic as usize];
            bundle.splits[side].0[lane] =
                if edge.is_free() { split.on_bodies } else { split.on_level };
        }
    }
}
