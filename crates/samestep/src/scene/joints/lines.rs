//! Cuts a net that is too large to factor into *lines*: chains of links that run straight across it, as
//! the warp and the weft of a cloth do.
//!
//! Solved link by link, a net hands a load on by one knot in each pass, and stretches like rubber. A line is
//! solved exactly, for the same cost, and hands it from end to end (line Gauss–Seidel). Which links continue
//! each other is read off the graph, since a cache must not depend on where the bodies are: two links on a
//! knot do if they do not lie on one cell, that is, on a loop of three or four.

use super::Link;
use crate::broad_phase::NONE;
use crate::scene::Scene;
use crate::union_find::root;

/// A knot has at most this many joints: those of a cloth with both diagonals.
pub(super) const MOST_KNOT_JOINTS: usize = 8;

/// Each link is in one line. Lines and their links are in the order of `links`.
pub(super) fn lines(scene: &Scene, links: &[Link]) -> Vec<Vec<Link>> {
    // By knot: each of its joints' places, and the dynamic body at the far end, or `NONE`.
    let mut knots = vec![Vec::<(u32, u32)>::new(); scene.bodies.slots()];
    for (link, place) in links.iter().zip(0..).filter(|(link, _)| link.leader.is_none()) {
        let is_dynamic = |body: u32| body != NONE && scene.bodies[body].is_dynamic();
        let [a, b] =
            scene.joint_plan(link.joint).bodies.map(|it| if is_dynamic(it) { it } else { NONE });
        for (knot, far) in [(a, b), (b, a)].into_iter().filter(|it| it.0 != NONE) {
            knots[knot as usize].push((place, far));
        }
    }
    knots.iter_mut().filter(|joints| joints.len() > MOST_KNOT_JOINTS).for_each(Vec::clear);
    let around =
        |body: u32| knots.get(body as usize).into_iter().flatten().map(|it| it.1).chain([body]);

    let mut parents: Vec<u32> = (0..links.len() as u32).collect();
    for (knot, joints) in (0..).zip(&knots) {
        let share_a_cell = |a: u32, b: u32| {
            around(a).any(|it| it != knot && it != NONE && around(b).any(|other| other == it))
        };
        // A joint to the level shares no cell with any, so it gets the one that is left over.
        let mut left: Vec<_> = joints.iter().filter(|it| it.1 == NONE).collect();
        left.extend(joints.iter().filter(|it| it.1 != NONE));
        while let Some(&(place, far)) = left.pop() {
            if let Some(next) = left.iter().rposition(|it| !share_a_cell(far, it.1)) {
                let [a, b] = [place, left.remove(next).0].map(|it| root(&mut parents, it));
                parents[a.max(b)] = a.min(b) as u32;
            }
        }
    }
    let mut lines = vec![Vec::new(); links.len()];
    links.iter().zip(0..).for_each(|(&link, place)| lines[root(&mut parents, place)].push(link));
    lines.retain(|line| !line.is_empty());
    lines
}
