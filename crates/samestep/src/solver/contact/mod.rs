//! Contact constraints: up to four points that push along the normal, and friction at their centre.
//!
//! A point at arms rA and rB from the centres of mass, with the normal n from A to B, is one row:
//!
//! ```text
//! Jacobian         d gap/dt = n · (vB − vA) + (rB × n) · ωB − (rA × n) · ωA
//! effective mass   1 / m    = n · (MA⁻¹ + MB⁻¹) n + Σ (r × n) · I⁻¹ (r × n)
//! ```
//!
//! A light body under many contacts shows each only a part of its mass (`islands/splitting.rs`).
//!
//! The Jacobian is kept for the whole step, and the gap follows it: it is linear in the bodies' travel,
//! along the very direction in which the point pushes. That is exact for a ball that rolls, and a
//! pushing row can then do no stray work. The rows are solved one after another, colour by colour
//! (projected Gauss–Seidel): each takes the impulse that `softness.rs` gives, and its sum over the
//! substep is kept from going negative. Across an open gap the contact is *speculative*: it lets the gap
//! close, but no further.
//!
//! | File | Does |
//! |---|---|
//! | `batches.rs` | Sorts a shard's contacts by colour into bundles of eight, and runs the passes over them |
//! | `rounds.rs` | Lets the many contacts of one body share bundles |
//! | `prepare.rs`, `bundle.rs` | Turn rows of the state into Jacobians and masses |
//! | `handover.rs` | Keeps a change of stiffness from throwing bodies |
//! | `solve.rs`, `friction.rs` | The passes |
//! | `solved.rs` | Keeps the impulses for the next step |
//! | `tally.rs` | Adds them up over the step, for continuous collision |

mod batches;
mod bundle;
mod friction;
mod handover;
mod prepare;
mod rounds;
mod solve;
mod solved;
mod tally;

pub(super) use batches::Contacts;
pub(super) use bundle::{ContactBundle, FAR};
pub(super) use solve::find_impacts;
pub(crate) use solved::Outcomes;
pub(super) use solved::SolvedContacts;
pub(crate) use tally::Borne;
pub(super) use tally::Tally;
