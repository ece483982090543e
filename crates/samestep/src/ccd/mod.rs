//! Continuous collision (CCD): finds the hits that a step missed, so that they can become contacts.
//!
//! The narrow phase makes speculative contacts for the motion that it expects. But a body that is struck
//! takes another path, on which it may have none, and a contact is only a plane, which goes stale as a
//! body turns. So the solver's answer is a *trial*. Its paths are swept, and where one sinks into
//! something, the trial is not kept for those bodies. They are stepped again through [`PARTS`] slices of
//! the same time, each with a fresh narrow phase, in which the hit is now expected. Each slice is a trial
//! too, so only the instants that need it are cut finer, down to [`FINEST_RATE`]. Short of the last
//! resort no body is stopped, so none loses time, leaves its joints or is overtaken.
//! `world/step.rs` has the recursion.
//!
//! | File | Does |
//! |---|---|
//! | `paths/`, `bounds.rs` | Trace the paths of a trial, and bound them |
//! | `allowance.rs` | Says how far a pair may sink in |
//! | `hits.rs`, `clearing.rs` | Find the pairs that sank in, and clear most without a sweep |
//! | `stale.rs` | Finds the contacts that a whole step is too long for |
//! | `group.rs` | Chooses who is stepped again: those that hit, and all that they may hit in turn |
//! | `cut.rs` | Takes them out of a large island, and leaves the rest of it alone |
//! | `last_resort.rs` | Holds together what still sinks in within the finest slice |
//! | `sliding.rs` | Finds the ways in which a held body can still slide |

mod allowance;
mod bounds;
mod clearing;
mod cut;
mod group;
mod hits;
mod last_resort;
mod paths;
mod sliding;
mod stale;

pub(crate) use group::Group;
pub(crate) use hits::{FAST, Hits, Trial};
pub(crate) use last_resort::LastResort;
pub(crate) use paths::{Paths, Reach};

/// How many slices an interval is cut into. With four, those of a tick are its substeps at 60 Hz.
pub(crate) const PARTS: u32 = crate::broad_phase::LEGS as u32;
/// Slices are cut until there are this many in a second: 64 in a tick at 60 Hz.
const FINEST_RATE: u32 = 3840;

/// How many lengths of interval there are, the tick's included.
pub(crate) fn depth(tick_rate: u32) -> usize {
    std::iter::successors(Some(tick_rate), |&rate| (rate < FINEST_RATE).then(|| rate * PARTS))
        .count()
}
