//! Matches from GDScript. The netcode is all `samestep-net`'s; this makes a scene one of its games.
//!
//! ```text
//!      node              the script's calls and signals
//!    director            a frame: input, ticks, drawing, news
//!    session             who drives the ticks: a peer, a local clock or a replay
//!     rules              the match layer's view of a scene
//!     stage              a tick: script, step and signals; and following a restore
//! roster  drawing        which nodes exist; where they are seen between ticks
//!  actor  part           a spawned scene; one node's state
//!  value  input          a script's values as bytes
//!    monitors            the order in which areas and bodies tell of what they touch
//! ```
//!
//! The match layer owns a `World`, and nodes reach theirs through the physics server. It is the same
//! one: it lies in the server's space whenever a script runs, and is lent out while none does.

mod actor;
mod director;
mod drawing;
mod input;
mod monitors;
mod node;
mod numbers;
mod options;
mod part;
mod relay;
mod report;
mod roster;
mod rules;
mod session;
mod stage;
mod value;

use std::fmt::Display;

use godot::global::godot_error;

/// An error is a sentence for the script's author.
type Result<T> = std::result::Result<T, String>;

macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+));
        }
    };
}
use ensure;

/// Prints an error, as Godot's own functions do.
fn or_default<T: Default>(result: std::result::Result<T, impl Display>) -> T {
    result.inspect_err(|error| godot_error!("Samestep: {error}")).unwrap_or_default()
}

fn text(error: impl Display) -> String {
    error.to_string()
}
