//! Whole matches, through the public API.

mod admission;
mod bad_input;
mod commands;
mod desync;
mod invites;
mod joining;
mod lobby;
mod pacing;
mod presentation;
mod pucks;
mod rematch;
mod seeded;
#[cfg(feature = "sockets")]
mod sockets;
mod table;
