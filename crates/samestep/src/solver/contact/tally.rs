//! Adds up what each contact does to its bodies over a step, so that continuous collision can cut an island there
//! (`ccd/cut.rs`). A shard does so only if it has an island that [may be cut](crate::islands::Graph::may_be_cut).

use super::bundle::ContactBundle;
use super::solve::impulses;
use crate::math::Vec3;
use crate::simd::{Isa, Lanes, Wide3, put, take, wide};

/// The impulse on a contact's second body, and the angular impulse about each body's centre. The first body gets the
/// opposite of its own, as it does of the linear one.
#[derive(Clone, Copy)]
pub(crate) struct Borne {
    pub linear: Vec3,
    pub angular: [Vec3; 2],
}

/// By bundle. It is empty while nothing is added up.
#[derive(Default)]
pub(in crate::solver) struct Tally(Vec<[Wide3; 3]>);

impl Tally {
    pub fn begin(&mut self, bundles: usize) {
        self.0.clear();
        self.0.resize(bundles, Default::default());
    }

    pub fn add_substep(&mut self, isa: Isa, bundles: &[ContactBundle]) {
        wide!(isa, lanes => for (sums, bundle) in self.0.iter_mut().zip(bundles) {
            for l in lanes.parts() {
                for (sum, more) in sums.iter_mut().zip(impulses(l, bundle)) {
                    l.store3(sum, l.load3(sum) + more);
                }
            }
        });
    }

    pub fn add_impact(&mut self, (bundle, lane): (u32, usize), borne: impl FnOnce() -> Borne) {
        if let Some(sums) = self.0.get_mut(bundle as usize) {
            let Borne { linear, angular: [a, b] } = borne();
            for (sum, more) in sums.iter_mut().zip([linear, a, b]) {
                put(sum, lane, take(sum, lane) + more);
            }
        }
    }

    pub fn get(&self, bundle: usize, lane: usize) -> Option<Borne> {
        let [linear, a, b] = self.0.get(bundle)?;
        Some(Borne { linear: take(linear, lane), angular: [take(a, lane), take(b, lane)] })
    }
}
