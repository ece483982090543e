//! Brings the pairs up to date with the boxes that have moved.

use super::compound::Centers;
use super::sweep_and_prune::{SAMPLE, best_axis};
use super::{BroadPhase, Course, Leg, MOVED, NONE, Pairs, Proxy, Tree, tree_of};
use crate::def::{BodyKind, Filter};
use crate::math::{Aabb, ExactPoint, partner};

/// Sweep and prune is only thought of once one in so many proxies has outgrown its box.
const FEW: usize = 8;

impl BroadPhase {
    pub fn find_pairs(&mut self, centers: Centers) {
        self.trees[1].end_batch();
        let axis = self.axis_to_sweep();
        let Self { proxies, trees, pairs, courses, moved, seen, searches, sweep, .. } = self;
        let mut search = Search { proxies, courses, pairs, seen, searches };
        if let Some(axis) = axis {
            let live = |id: u32| live(proxies, id);
            moved.iter().for_each(|&id| search.seen[id as usize] = 0);
            let ids =
                (0..proxies.len() as u32).filter(|&id| plain(&proxies[id as usize]).is_some());
            let course = |id: u32| courses.get(id as usize).filter(|_| live(id).flies);
            let origin = ids.clone().find_map(course).map_or(ExactPoint::ZERO, |it| it.origin);
            let chord = |id: u32| course(id).map_or(Leg::ANYWHERE, |it| it.chord(origin));
            sweep.run(axis, ids, (|id| live(id).padded, chord), |id, near| {
                search.pair(id, &[], near)
            });
        }
        for &id in moved.iter() {
            if search.seen[id as usize] != MOVED {
                continue;
            }
            match live(proxies, id) {
                proxy if self.reused.contains(proxy.body) => self.put_off.push(id),
                proxy => search.pair(id, &trees[1 - tree_of(proxy)..], &[]),
            }
        }
        let count = if self.compounds.is_in_use() { self.moved.len() } else { 0 };
        for place in 0..count {
            let id = self.moved[place];
            if plain(&self.proxies[id as usize]).is_some() && self.seen[id as usize] != MOVED {
                self.pair_with_compounds(id, centers);
            }
        }
        self.moved.clear();
        self.pair_compounds(centers);
    }

    /// `None` if the tree is quicker.
    fn axis_to_sweep(&mut self) -> Option<usize> {
        let (count, refits) = (self.proxies.len(), std::mem::take(&mut self.refits));
        if refits < SAMPLE.max(count / FEW) || !self.reused.slots().is_empty() {
            return None;
        }
        // An odd stride does not fall in step with the rows of a grid.
        let spread = (0..SAMPLE).map(|it| it * ((count / SAMPLE) | 1) % count);
        let boxes = spread.flat_map(|id| plain(&self.proxies[id])).map(|it| it.padded);
        let mut sample = [Aabb::EMPTY; SAMPLE];
        let taken = sample.iter_mut().zip(boxes).map(|(place, it)| *place = it).count();
        best_axis(&sample[..taken], count, self.moved.len())
    }
}

fn plain(proxy: &Option<Proxy>) -> Option<&Proxy> {
    proxy.as_ref().filter(|it| it.compound == NONE)
}

fn live(proxies: &[Option<Proxy>], id: u32) -> &Proxy {
    proxies[id as usize].as_ref().expect("trees and pairs hold live proxies")
}

/// The parts of the broad phase that pairing needs.
pub(super) struct Search<'a> {
    proxies: &'a [Option<Proxy>],
    courses: &'a [Course],
    pairs: &'a mut Pairs,
    seen: &'a mut [u64],
    searches: &'a mut u64,
}

impl<'a> Search<'a> {
    pub fn of(
        BroadPhase { proxies, courses, pairs, seen, searches, .. }: &'a mut BroadPhase,
    ) -> Self {
        Self { proxies, courses, pairs, seen, searches }
    }

    /// Drops those of a proxy's pairs that have parted. It gets new ones from some `trees`, and from the
    /// proxies that are known to be `near`.
    pub fn pair(&mut self, id: u32, trees: &[Tree], near: &[u32]) {
        *self.searches += 1;
        let Self { proxies, courses, ref mut pairs, ref mut seen, searches: &mut search } = *self;
        let proxy = live(proxies, id);
        let course = courses.get(id as usize).filter(|_| proxy.flies);
        let passes = |other: u32| {
            course.zip(courses.get(other as usize)).is_some_and(|(own, its)| !own.meets(its))
        };
        seen[id as usize] = search;
        let mut note = |other: u32| seen[other as usize] = seen[other as usize].max(search);
        pairs.with_rows(id).for_each(|it| note(partner(pairs[it].proxies, id)));
        pairs.retain(id, |other| {
            note(other);
            // A compound's own search finds all that is near, and looks into fixed meshes.
            let (its, is_part) = (live(proxies, other), proxy.compound != NONE);
            let has_left = is_part && its.kind == BodyKind::Fixed && !near.contains(&other);
            proxy.padded.overlaps(&its.padded) && !passes(other) && !has_left
        });
        let mut offer = |other: u32| {
            let is_new = seen[other as usize] < search;
            if is_new && !passes(other) && proxy.may_meet(live(proxies, other)) {
                pairs.create([id, other], [proxy.body, live(proxies, other).body]);
            }
        };
        near.iter().copied().for_each(&mut offer);
        if proxy.filter.meets(Filter::ALL) {
            trees.iter().for_each(|tree| tree.query(&proxy.padded, &mut offer));
        }
    }
}
