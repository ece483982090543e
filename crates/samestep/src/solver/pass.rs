//! Chooses the kernels for each pass over the constraints.

use super::contact::{self, ContactBundle};
use super::gather::BodyRows;
use super::joint::{self, JointBundle};
use super::softness::Timing;
use crate::lanes::{Isa, Lanes, wide};

/// One pass over the constraints.
#[derive(Clone, Copy)]
pub(super) enum Pass {
    WarmStart { fresh: bool, struck: bool },
    Solve,
    Relax { first: bool, last: bool },
}

/// Runs a kernel on each part of each bundle that has a lane in use.
macro_rules! each_part {
    ($isa:expr, $bundles:expr, |$l:ident, $bundle:ident| $kernel:expr) => {
        wide!($isa, lanes => for $bundle in $bundles {
            for $l in lanes.parts() {
                if $l.first() < $bundle.lanes {
                    $kernel
                }
            }
        })
    };
}

impl Pass {
    pub fn over_contacts(
        self,
        isa: Isa,
        bundles: &mut [ContactBundle],
        rows: &BodyRows,
        timing: &Timing,
    ) {
        match self {
            Self::WarmStart { struck, .. } => {
                each_part!(isa, bundles, |l, bundle| contact::warm_start(l, bundle, rows, struck))
            }
            Self::Solve => {
                each_part!(isa, bundles, |l, bundle| contact::solve(l, bundle, rows, timing))
            }
            Self::Relax { first, last } => each_part!(isa, bundles, |l, bundle| contact::relax(
                l,
                bundle,
                rows,
                timing,
                [first, last]
            )),
        }
    }

    pub fn over_joints(
        self,
        isa: Isa,
        bundles: &mut [JointBundle],
        rows: &BodyRows,
        timing: &Timing,
    ) {
        match self {
            Self::WarmStart { fresh, struck } => {
                each_part!(isa, bundles, |l, bundle| joint::warm_start(
                    l,
                    bundle,
                    rows,
                    timing.h,
                    [fresh, struck]
                ))
            }
            Self::Solve => {
                each_part!(isa, bundles, |l, bundle| joint::solve(l, bundle, rows, timing))
            }
            Self::Relax { first, last } => each_part!(isa, bundles, |l, bundle| joint::relax(
                l,
                bundle,
                rows,
                timing,
                [first, last]
            )),
        }
    }
}
