//! A wheel on the plane that its cast found: a spring, a bump stop and a tyre.
//!
//! The wheel has no body. Its rows act between the vehicle and the ground, at the point of contact, and
//! are worked out anew in each substep, since a car turns and a road may.
//!
//! **The suspension** runs at an angle with the cosine c to the road's normal. A gap g along the normal is
//! then a compression of −g / c, so along the normal the spring and the damper are 1 / c² times as strong.
//! They are integrated implicitly, as a joint's are. At the top of the travel a contact takes over.
//! If that were rigid against a kerb, it would throw the car up along the edge's normal. So the tyre is taken
//! to wrap round what it rolls into, and to crush litter. It is then lifted out, which gives the car no speed.
//!
//! **The tyre** grips without slip up to μ times its load, with one budget for both directions. The wheel's
//! spin ω is a further unknown, with the inertia I, and its brake gives it an impulse β, up to B:
//!
//! ```text
//! v = v₀ + λ / m        ω = ω₀ + (β − λ R) / I        v = ω R unless it skids
//! ```
//!
//! A wheel is so much lighter than its car that taking turns between tyre and brake would not converge.
//! So they are solved together: the wheel is taken to be locked, and if that needs more than B, to roll
//! with all of B. A skid's friction opposes the slip that is left, so that slip is −s λ for one s ≥ 0 in both
//! directions. Newton's method on 1 / |λ|, which is nearly linear in s, finds the one that fits the budget.
//!
//! The result is that of solving the wheels one by one, in the order of their vehicles' slots (`schedule.rs`).

mod bundle;
mod solve;

use super::context::{Context, Pass};
use super::gather::BodyRows;
use super::row::{Pair, in_order};
use super::schedule::Schedule;
use crate::islands::Edge;
use crate::simd::each_part;
use crate::state::{State, WheelRow};
use bundle::WheelBundle;

/// A shard's wheels.
#[derive(Default)]
pub(super) struct Wheels {
    edges: Vec<Edge>,
    bundles: Vec<WheelBundle>,
    schedule: Schedule,
}

/// Each with the shard's row for its vehicle, that one's slot, and its index.
#[derive(Default)]
pub(super) struct SolvedWheels(Vec<(u32, u32, usize, WheelRow)>);

impl Wheels {
    pub fn prepare(&mut self, edges: impl Iterator<Item = Edge>, context: &Context) {
        let Self { edges: sorted, bundles, schedule } = self;
        in_order(edges, sorted);
        bundles.clear();
        schedule.clear();
        for edge in sorted {
            let pair = Pair::new(context, edge);
            let place = schedule.place([pair.rows[0], pair.rows[usize::from(pair.yields[1])]]);
            bundles.resize_with(bundles.len().max(place + 1), WheelBundle::default);
            bundles[place].add(edge, pair, context);
        }
    }

    pub fn run(&mut self, pass: Pass, context: &Context, rows: &BodyRows) {
        for bundle in self.bundles.iter_mut().filter(|_| pass != Pass::Settle) {
            each_part!(context.isa, bundle.lanes, |l| bundle.run(l, pass, &context.timing, rows));
        }
    }

    pub fn collect(&self, context: &Context, solved: &mut SolvedWheels) {
        solved.0.clear();
        for bundle in &self.bundles {
            solved.0.extend((0..bundle.lanes).map(|lane| {
                let (slot, index) = bundle.wheels[lane];
                (bundle.ends[0].index[lane], slot, index, bundle.result(lane, context))
            }));
        }
    }
}

impl SolvedWheels {
    pub fn store(&self, state: &mut State, counts: impl Fn(u32) -> bool) {
        for &(_, slot, index, row) in self.0.iter().filter(|it| counts(it.0)) {
            state.vehicles.edit(slot)[index] = row;
        }
    }
}
