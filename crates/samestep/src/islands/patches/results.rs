//! Hands what the solver made of a patch back to its members.

use bytemuck::bytes_of;

use super::{Member, Patch, Patches};
use crate::math::{max, min};
use crate::scene::Scene;
use crate::simd::Float;
use crate::solver::{Outcomes, Solution};
use crate::state::ContactPoint;

impl Patches {
    /// It follows [`Solution::store`], which has left a patch's results in its leader.
    #[inline(never)]
    pub fn share_out(&self, scene: &mut Scene, solution: &Solution, outcomes: &mut Outcomes) {
        for patch in &self.all {
            let is_kept = |&slot: &u32| scene.bodies[slot].is_dynamic() && solution.row(slot) != 0;
            if patch.leader.key.bodies.iter().any(is_kept) {
                self.share_impulses(scene, patch);
                self.share_outcome(scene, patch, solution, outcomes);
            }
        }
    }

    /// The points at the corners bear it all, and their contacts share friction as they share the load.
    fn share_impulses(&self, scene: &mut Scene, patch: &Patch) {
        let whole = scene.state.contacts[patch.slot];
        let per_load = whole.impulses.iter().sum::<f32>().reciprocal();
        for Member { slot, points, .. } in &self.members[patch.members.clone()] {
            let mut row = scene.state.contacts[*slot];
            row.clear_impulses();
            let corners = patch.outline.corners().iter().zip(whole.impulses);
            for (corner, impulse) in corners.filter(|it| points.contains(it.0)) {
                row.impulses[corner - points.start] = impulse;
                row.friction_impulse += whole.friction_impulse * (impulse * per_load);
                row.twist_impulse += whole.twist_impulse * (impulse * per_load);
                row.rolling_impulse += whole.rolling_impulse * (impulse * per_load);
                row.set_sag(whole.sag());
            }
            // Most are as they were, and a write would go into the history.
            if bytes_of(&row) != bytes_of(&scene.state.contacts[*slot]) {
                *scene.state.contacts.edit(*slot) = row;
            }
        }
    }

    /// Its impulse is shared evenly by the members that end the step touching, or after a bounce by those that began it nearest.
    fn share_outcome(
        &self,
        scene: &Scene,
        patch: &Patch,
        solution: &Solution,
        outcomes: &mut Outcomes,
    ) {
        let (leader, members) = (&patch.leader, &self.members[patch.members.clone()]);
        let drift = solution.drift(scene, leader.key.bodies);
        let lowest = |member: &Member, gap: &dyn Fn(&ContactPoint) -> f32| {
            self.points[member.points.clone()].iter().map(gap).fold(f32::MAX, min)
        };
        let before = |member: &Member| lowest(member, &|point| point.separation);
        let after = |member: &Member| {
            lowest(member, &|&point| {
                drift.separation(
                    leader,
                    &ContactPoint { anchor: point.anchor + patch.shift, ..point },
                )
            })
        };
        let total = outcomes.by_slot[patch.slot as usize].impulse();
        let has_parted = total > 0.0 && members.iter().all(|it| after(it) > leader.slop);
        let nearest = if has_parted { members.iter().map(before).fold(f32::MAX, min) } else { 0.0 };
        let bears = |it: &Member| {
            (if has_parted { before(it) - nearest } else { after(it) }) <= leader.slop
        };
        let count = if total > 0.0 { members.iter().filter(|it| bears(it)).count() } else { 0 };
        for member in members {
            let impulse = if bears(member) { total / max(count as f32, 1.0) } else { 0.0 };
            outcomes.note(member.slot, &scene.state.contacts[member.slot], impulse, after(member));
        }
    }
}
