//! What only the playground calls. `web/bindgen` leaves these classes out of the package.

mod any_replay;
mod demo;
mod doctor;
mod online;
mod practice;
