//! Clears most pairs of a trial without sweeping their paths.

use super::Paths;
use super::allowance::{USUAL, allowance};
use super::hits::FAST;
use crate::broad_phase::{Active, NONE, Pair};
use crate::geometry::{Relative, Segment};
use crate::math::{Pose, Vec3, both, max, min};
use crate::narrow_phase::{gap_along, gap_between, gap_of_balls, gaps_along};
use crate::scene::Scene;
use crate::solver::Solution;

/// An overlap of this share of a pair's allowance is less than a sweep would count as sinking in.
const HARMLESS: f32 = 0.72;

/// Whether the narrow phase found that a pair would stay apart, and it went as was expected then. Bodies that move
/// fast together, in a drum or on a train, are all cleared by this.
#[inline]
pub(super) fn is_foreseen(paths: &Paths, pair: &Active) -> bool {
    let [a, b] = both(|side| paths.glance(pair.bodies[side]));
    (pair.first_row == NONE)
        & (a.surprise + b.surprise <= HARMLESS * USUAL * min(a.thickness, b.thickness))
}

/// Whether a pair moved too little against each other to sink in, or kept too far apart.
#[inline]
pub(super) fn is_plainly_clear(scene: &Scene, paths: &Paths, pair: &Pair) -> bool {
    let (proxies @ [a, b], (shift, swerve)) =
        (scene.proxies(pair), paths.relative_shift(pair.bodies));
    let spin = paths.spin_travel(a.body) + paths.spin_travel(b.body);
    (a.sensor | b.sensor)
        | (shift.length() + swerve + spin <= FAST * min(a.thickness, b.thickness))
        | (gap_of_balls(proxies, scene.offset(scene.key(pair)), shift) > swerve)
}

/// Whether it is sure without tracing its paths that any other pair did not sink in. Only their motion across the gap
/// between them counts.
pub(super) fn is_clear(scene: &Scene, solution: &Solution, paths: &Paths, pair: &Pair) -> bool {
    let proxies @ [a, b] = scene.proxies(pair);
    let thickness = min(a.thickness, b.thickness);
    let spin = paths.spin_travel(a.body) + paths.spin_travel(b.body);
    let (bend, centers) =
        (paths.bend(a.body) + paths.bend(b.body), || scene.centers(scene.key(pair)));
    let shifts = || {
        let [a, b] = both(|side| paths.shifts(scene, solution, pair.bodies[side]));
        a.zip(b).map(|(a, b)| b - a)
    };
    let allowance = allowance(scene, proxies);
    let harmless = HARMLESS * allowance * thickness;
    let is_parted = |gap: f32, normal: Vec3| {
        let closed = shifts().map(|shift| normal.dot(shift)).fold(0.0, min);
        let tilt = |slot: u32| paths.spin_travel_along(scene, solution, slot, normal);
        gap + closed - bend - tilt(a.body) - tilt(b.body) > -harmless
    };
    // A pair with a contact is near for certain, and most often just slides on it.
    let normal = scene.state.contacts.get(pair.first_row).map(|row| row.normal);
    let slides =
        |normal| gap_along(proxies, centers(), normal).is_some_and(|it| is_parted(it, normal));
    if normal.is_some_and(slides)
        || !paths.may_cross(scene, proxies)
        || scene.are_exempt(pair.bodies)
        || shifts().map(Vec3::length_squared).fold(0.0, max).sqrt() + bend + spin
            <= FAST * thickness
    {
        return true;
    }
    let centers = centers();
    let steady = || both(|side| paths.steady(scene, solution, pair.bodies[side]));
    if pair.bodies.iter().any(|&slot| scene.bodies[slot].proxies.len() > 1) {
        // One collider of many may move far less than its body's furthest point.
        let (shapes, steady) =
            (both(|side| scene.bodies[pair.bodies[side]].swept_shape(proxies[side])), steady());
        let segments = both(|side| Segment { start: centers[side], ..steady[side].0 });
        let moved = |it: Relative| it.travel.length() + it.stray() + steady[0].1 + steady[1].1;
        if Relative::of(&shapes, &segments).is_some_and(|it| moved(it) <= FAST * thickness) {
            return true;
        }
    }
    let apart = normal.is_none().then(|| gap_between(proxies, centers)).flatten();
    if apart.is_some_and(|(gap, normal)| is_parted(gap, normal)) {
        return true;
    }
    // What is left may still be done at once for all the legs of paths that are nearly steady.
    let [(a, off_a), (b, off_b)] = steady();
    let (off, placed) =
        (off_a + off_b, both(|side| Segment { start: centers[side], ..[a, b][side] }));
    let gaps = normal.or(apart.map(|it| it.1)).and_then(|axis| gaps_along(proxies, &placed, axis));
    gaps.is_some_and(|[now, then]| min(now, then) - off > -harmless)
        || off < harmless && scene.sweep(pair.proxies, [a, b]).keeps_clear(allowance, off)
}

/// Tells for each stretch of a pair's paths in turn whether the plane of its contact still parts it.
///
/// A point at the radius r that turns by θ keeps within ½ r θ² s (1 − s) of its chord, a share s of the way. And a
/// gap, as the least of its points', keeps above the chord between its own ends. So those ends are enough to clear a
/// body that bounces off and spins away.
pub(super) fn slab<'a>(
    scene: &'a Scene,
    pair: &Pair,
    allowance: f32,
) -> impl FnMut(&[Segment; 2], [Pose; 2]) -> bool + use<'a> {
    let (proxies, offset) = (scene.proxies(pair), scene.offset(scene.key(pair)));
    let normal = scene.state.contacts.get(pair.first_row).map(|row| row.normal);
    let gap = move |[a, b]: [Pose; 2]| {
        gap_along(proxies, [a, Pose { position: b.position + offset, ..b }], normal?)
    };
    let thickness = min(proxies[0].thickness, proxies[1].thickness);
    let (harmless, mut last) = (HARMLESS * allowance * thickness, None);
    move |segments, ends| {
        let before = last.or_else(|| gap(both(|side| segments[side].start)));
        last = gap(ends);
        let curve = |side: usize| {
            0.5 * segments[side].turn.length_squared() * scene.bodies[proxies[side].body].spin_reach
        };
        let curve = curve(0) + curve(1);
        before.zip(last).is_some_and(|(a, b)| {
            // The parabola's lowest point is dip² ÷ 4 curve under the narrower end.
            let dip = max(curve - (a - b).abs(), 0.0);
            dip * dip <= 4.0 * curve * (min(a, b) + harmless) && min(a, b) > -harmless
        })
    }
}
