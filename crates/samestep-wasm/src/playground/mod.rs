//! What only the playground calls. `web/bindgen` leaves these classes out of the package.

mod any_replay;
mod doctor;
mod online;
mod practice;

use samestep_demos::sumo::Sumo;

fn scores(game: &Sumo, players: usize) -> Vec<f32> {
    (0..players).map(|player| game.score(player).to_f32()).collect()
}
