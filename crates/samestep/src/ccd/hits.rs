//! Finds the pairs that sank into each other in a trial.

use super::Paths;
use super::allowance::allowance;
use super::clearing::{is_clear, is_foreseen, is_plainly_clear, slab};
use crate::broad_phase::{Active, BroadPhase, NONE};
use crate::def::BodyKind;
use crate::geometry::{Convex, Target};
use crate::islands::Graph;
use crate::math::{both, max};
use crate::narrow_phase::{Drift, SLOPS_PER_MARGIN};
use crate::scene::{BodySet, Scene};
use crate::sieve::Sieve;
use crate::solver::Solution;
use crate::state::ContactRow;
use crate::threads::TaskContext;

/// Two colliders cannot pass each other if they move this share of the thinner one's inner radius. The
/// next step's contact pushes them back the way they came.
pub(crate) const FAST: f32 = 0.5;
/// A contact that is pressed in by this share of the way to a collider's centre, and past its allowance, is giving
/// way. At 1 the centre would be across, and a mesh or a thin wall would then push it out on the far side.
const CRUSHED: f32 = 0.5;
/// The fewest candidates worth handing to another thread.
const GRAIN: usize = 16;

/// A step that has been solved, but not yet kept.
#[derive(Clone, Copy)]
pub(crate) struct Trial<'a> {
    pub set: &'a BodySet,
    pub graph: &'a Graph,
    pub solution: &'a Solution,
}

#[derive(Default)]
pub(crate) struct Hits {
    /// Pairs that no quick test could clear. One that has been cleared is `NONE`.
    candidates: Vec<u32>,
    /// The slots of the contacts that gave way.
    pub(super) crushed: Vec<u32>,
}

impl Hits {
    /// Lists the pairs that may have sunk in. A slice takes in the kinematic bodies that its paths near.
    pub fn gather(
        &mut self,
        scene: &mut Scene,
        set: &mut BodySet,
        solution: &Solution,
        paths: &mut Paths,
        tasks: &mut TaskContext,
    ) {
        paths.clear();
        self.candidates.clear();
        self.crushed.clear();
        solution.for_each_pressed(|slot, gap| {
            // Bodies that were made in overlap press each other in as they part, and are left to it.
            let row = &scene.state.contacts[slot];
            if !row.is(ContactRow::EMBEDDED) && is_crushed(scene, row, gap) {
                self.crushed.push(slot);
            }
        });
        let is_fast = |scene: &Scene, slot: u32| {
            let (body, delta) = (&scene.bodies[slot], solution.delta(slot));
            let moved = match body.kind {
                BodyKind::Dynamic => delta.distance + delta.angle * body.spin_reach,
                _ => body.travel.length() + body.spin_travel,
            };
            // A mesh has no thickness to be judged by.
            moved > FAST * body.thickness || (moved > 0.0 && body.thickness.is_infinite())
        };
        let needs_paths = !set.interval.is_tick() || scene.broad_phase.footprints.is_on;
        if !needs_paths && !set.slots().iter().any(|&slot| is_fast(scene, slot)) {
            return;
        }
        paths.cover(scene, set, solution);
        if !paths.mark_fast(scene, |slot| is_fast(scene, slot)) {
            return;
        }
        let is_fast = |pair: &Active| {
            (paths.glance(pair.bodies[0]).is_fast | paths.glance(pair.bodies[1]).is_fast)
                & (pair.skip_until != Active::JOINED)
                & !is_foreseen(paths, pair)
        };
        scene.for_each_pair(set, is_fast, &mut |pair| self.candidates.push(pair.id));
        let paths = &*paths;
        tasks.split(&mut self.candidates, GRAIN, |_, ids| {
            for run in ids.chunks_mut(Sieve::SIZE) {
                let pair = |place: usize| &scene.broad_phase.pairs[run[place]];
                let near =
                    Sieve::all(run).keep(|place| !is_plainly_clear(scene, paths, pair(place)));
                let left = near.keep(|place| !is_clear(scene, solution, paths, pair(place)));
                Sieve::all(run).without(left).for_each(|place| run[place] = NONE);
            }
        });
        self.candidates.retain(|&id| id != NONE);
        let BroadPhase { footprints, pairs, .. } = &mut scene.broad_phase;
        self.candidates.iter().for_each(|&id| footprints.tie(pairs[id].bodies));
        footprints
            .enter_far(set.slots().iter().copied().filter(|&slot| paths.glance(slot).is_fast));
    }

    /// Adds the contacts of a body that give way because the last resort has changed its path. The solver
    /// knows nothing of that, and one hold after another would let even a slow neighbour through. That goes for
    /// a pair that began in overlap too, since a hold may be what put it there.
    pub(super) fn gather_held(
        &mut self,
        scene: &Scene,
        set: &BodySet,
        solution: &Solution,
        slot: u32,
    ) {
        for contact in scene.contacts_of(slot) {
            let row = &scene.state.contacts[contact];
            if row.key.bodies.iter().any(|&body| scene.is_hidden_from(set, body)) {
                continue;
            }
            let moved = solution.drift(scene, row.key.bodies);
            let before = Drift::since(row, scene);
            let after = Drift {
                shift: before.shift + moved.shift,
                turns: both(|side| before.turns[side] + moved.turns[side]),
            };
            let (before, after) = (before.lowest(row), after.lowest(row));
            if after < before && is_crushed(scene, row, after) && !self.crushed.contains(&contact) {
                self.crushed.push(contact);
            }
        }
    }

    /// Tells `found` the bodies of each pair that sank in past its allowance and the `least` one, in no meaningful
    /// order. One is only swept if it is `news`.
    pub(super) fn find<T>(
        &self,
        scene: &Scene,
        solution: &Solution,
        (paths, least): (&mut Paths, f32),
        known: &mut T,
        is_news: impl Fn(&mut T, [u32; 2]) -> bool,
        found: impl Fn(&mut T, [u32; 2]),
    ) {
        for pair in self.candidates.iter().map(|&id| &scene.broad_phase.pairs[id]) {
            if !is_news(known, pair.bodies) {
                continue;
            }
            let share = allowance(scene, scene.proxies(pair));
            let sweep = (pair.proxies, Target::Sinking(max(share, least)));
            if paths.first_hit(scene, solution, sweep, slab(scene, pair, share)).is_some() {
                found(known, pair.bodies);
            }
        }
    }
}

/// Whether a contact that has been pressed further in, to this `gap`, is giving way.
fn is_crushed(scene: &Scene, row: &ContactRow, gap: f32) -> bool {
    if gap > -row.slop * SLOPS_PER_MARGIN {
        return false;
    }
    let ways = [row.normal, -row.normal].into_iter().zip(row.rotations);
    let proxies = scene.proxies_of(row.key).map(|id| scene.broad_phase.proxy(id));
    let share = max(CRUSHED, allowance(scene, proxies));
    proxies.into_iter().zip(ways).any(|(proxy, (way, rotation))| {
        let way = (rotation * proxy.from_center.rotation).inverse() * way;
        let depth = |convex: Convex| convex.extent(way) - way.dot(proxy.shape.inner_center());
        -gap > share * proxy.thickness
            && proxy.shape.convex().is_some_and(|convex| -gap > share * depth(convex))
    })
}
