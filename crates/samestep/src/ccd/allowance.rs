//! How far a pair may sink in during a trial before it has hit, as a share of the thinner collider's inner radius.
//!
//! What is short of a hit is left to the next step, whose contact takes the blow and pushes the two back the way they
//! came. That is a little late, and along a normal that is a little off.
//!
//! A floor, a wall or a blade must not be passed, and a ball must bounce true, so as a rule the allowance is small.
//! But in a heap that lands, some piece is knocked into its neighbour in every tick, and slices would triple the cost
//! of all of them. Two that are *alike* only thud together. They have hit once their cores are about to meet, which is
//! still well before their centres would pass each other.

use crate::broad_phase::Proxy;
use crate::math::{both, clamp, max, min};
use crate::scene::Scene;

pub(super) const USUAL: f32 = 0.25;
/// In the finest slice a contact is left to push any pair back from this much, as holding it is worse.
pub(super) const FINEST: f32 = 0.45;
const ALIKE: f32 = 0.75;
/// Past the usual, it is at most this many metres, which contacts push out in a few ticks.
const DEEPEST: f32 = 0.15;
/// Neither of two bodies that are alike reaches further than this many inner radii of the thinner...
const STOUT: f32 = 7.0;
/// ...or has over this many times the other's mass.
const HEAVIER: f32 = 4.0;

#[inline]
pub(super) fn allowance(scene: &Scene, proxies: [&Proxy; 2]) -> f32 {
    let most = DEEPEST / min(proxies[0].thickness, proxies[1].thickness);
    if are_alike(scene, proxies) { clamp(most, USUAL, ALIKE) } else { USUAL }
}

pub(super) fn are_alike(scene: &Scene, proxies: [&Proxy; 2]) -> bool {
    let [a, b] = both(|side| &scene.bodies[proxies[side].body]);
    let thuds = |it: &Proxy| {
        it.material.restitution == 0.0 && !it.sensor && !scene.state.characters.contains(it.body)
    };
    a.is_dynamic()
        && b.is_dynamic()
        && max(a.extent, b.extent) < STOUT * min(a.thickness, b.thickness)
        && max(a.whole_mass(), b.whole_mass()) < HEAVIER * min(a.whole_mass(), b.whole_mass())
        && proxies.into_iter().all(thuds)
}
