//! The engine as its users see it.

mod diagnosis;
mod joints;
mod queries;
