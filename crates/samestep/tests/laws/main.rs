//! Laws that hold in every scene, tested on generated ones through the public API alone.
//!
//! `cargo test -p samestep --test laws`
//!
//! | Variable | Does |
//! |---|---|
//! | `SAMESTEP_SEEDS=N` | Runs N seeds of each generator |
//! | `SAMESTEP_FIRST_SEED=K` | Starts at seed K |
//! | `SAMESTEP_REFINE=N` | Multiplies the tick rate by up to 16, as a reference. Ticks stay 1/60 s |

#[path = "../engine/chaos.rs"]
mod chaos;
#[allow(dead_code, unused_imports, reason = "the accuracy tests use the rest")]
#[path = "../accuracy/kit.rs"]
mod kit;
#[path = "../accuracy/measure.rs"]
mod measure;
#[path = "../accuracy/random.rs"]
mod random;

mod barriers;
mod cases;
mod crowds;
mod energy;
mod gaps;
mod holding;
mod mechanisms;
mod rafts;
mod reuse;
mod rig;
mod rocking;
mod seeds;
mod stacks;
mod travel;
mod trial;
mod walls;
