//! A character's contacts. It grips what it stands on, and slides freely along all else.

use crate::def::SHEER;
use crate::math::{max, min};
use crate::scene::Scene;
use crate::state::ContactRow;

/// Its friction is at least this, so a blow sends it about as far as it would a person...
const LEAST_FRICTION: f32 = 1.0;
/// ...and this many times what would just hold it on its slope while it pushes its hardest.
const MARGIN: f32 = 1.25;
const MOST_FRICTION: f32 = 100.0;

/// Sets the material of a new row, if either of its bodies is a character.
#[inline(never)]
pub(super) fn fit(scene: &Scene, row: &mut ContactRow) {
    let mut friction = None;
    for (side, slot) in row.key.bodies.into_iter().enumerate() {
        let Some(gait) = &scene.state.bodies[slot].gait else { continue };
        let (up, stance) = (scene.up(slot), &scene.state.characters[slot].stance);
        let rise = row.normal.dot(up) * [-1.0, 1.0][side];
        let on_edge =
            stance.ground.what.id().is_some() && stance.ground.normal.dot(up) < gait.least_rise();
        let bears = rise >= gait.least_rise() || (on_edge && rise > SHEER);
        let weight = scene.bodies[slot].mass.mass * scene.gravity_on(slot).length();
        let slope = max(1.0 - rise * rise, 0.0).sqrt() / rise;
        let needed = MARGIN * (slope + gait.push_force / max(weight, f32::MIN_POSITIVE));
        let own = if bears { min(max(needed, LEAST_FRICTION), MOST_FRICTION) } else { 0.0 };
        friction = Some(max(own, friction.unwrap_or(0.0)));
        // A ball bounces off it, but it bounces off nothing.
        if bears || !scene.bodies[row.key.bodies[1 - side]].is_dynamic() {
            (row.restitution, row.flags) = (0.0, row.flags & !ContactRow::BOUNCY);
        }
    }
    if let Some(friction) = friction {
        (row.static_friction, row.dynamic_friction, row.rolling_arm) = (friction, friction, 0.0);
    }
}
