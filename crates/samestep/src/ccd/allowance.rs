//! How far a pair may sink in during a trial before it has hit, as a share of the thinner collider's inner radius.
//!
//! What is short of a hit is left to the next step, whose contact takes the blow and pushes the two back the way they
//! came. That is a little late, and along a normal that is a little off. A thin wall or a blade must not be passed,
//! and a ball must bounce true, so as a rule the allowance is small. Two kinds of pair that only thud together get
//! more, though under a whole inner radius. That is when a hit is called, and no bound on the overlap that is left:
//!
//! | Pair | Or else |
//! |---|---|
//! | Two dynamic bodies of one collider each that are *alike* | A heap that lands is sliced in every tick, as some piece is knocked into the next |
//! | A coin or a card on something far thicker | It is sliced again and again as it clatters, for a dip that nobody sees |

use crate::broad_phase::Proxy;
use crate::math::{both, clamp, max, min};
use crate::scene::Scene;

pub(super) const USUAL: f32 = 0.25;
/// In the finest slice a contact is left to push any pair back from this much, as holding it is worse.
pub(super) const FINEST: f32 = 0.45;
const MOST: f32 = 0.75;
/// Past the usual, two that are alike get at most this many metres, which contacts push out in a few ticks...
const BETWEEN_ALIKE: f32 = 0.15;
/// ...and a thin body on a thick one this many.
const UNSEEN: f32 = 0.002;
/// Neither of two bodies that are alike reaches further than this many inner radii of the thinner...
const STOUT: f32 = 7.0;
/// ...or has over this many times the other's mass.
const HEAVIER: f32 = 4.0;

#[inline]
pub(super) fn allowance(scene: &Scene, proxies @ [a, b]: [&Proxy; 2]) -> f32 {
    let [thin, thick] = if b.thickness < a.thickness { [b, a] } else { [a, b] };
    let is_dwarfed = thin.extent < thick.thickness && thick.shape.as_mesh().is_none();
    let depth = if are_alike(scene, proxies) {
        BETWEEN_ALIKE
    } else if is_dwarfed && thud(scene, proxies) {
        UNSEEN
    } else {
        return USUAL;
    };
    clamp(depth / thin.thickness, USUAL, MOST)
}

pub(super) fn are_alike(scene: &Scene, proxies: [&Proxy; 2]) -> bool {
    let [a, b] = both(|side| &scene.bodies[proxies[side].body]);
    [a, b].iter().all(|it| it.is_dynamic() && it.proxies.len() == 1)
        && max(a.extent, b.extent) < STOUT * min(a.thickness, b.thickness)
        && max(a.whole_mass(), b.whole_mass()) < HEAVIER * min(a.whole_mass(), b.whole_mass())
        && thud(scene, proxies)
}

/// Whether they meet without a bounce.
fn thud(scene: &Scene, proxies: [&Proxy; 2]) -> bool {
    proxies.iter().all(|it| it.material.restitution == 0.0) && !is_touchy(scene, proxies)
}

/// Whether even a graze matters. A sensor reports it, and a character must be kept out of all things.
pub(super) fn is_touchy(scene: &Scene, proxies: [&Proxy; 2]) -> bool {
    proxies.iter().any(|it| it.sensor || scene.state.characters.contains(it.body))
}
