//! Finds the pairs of colliders that are near enough to be worth a closer look.
//!
//! All of it is cache. Which pairs it holds depends on history, but they always include every pair
//! whose [`Proxy::predicted`] boxes overlap, and only that test, which depends on the state alone,
//! decides anything. Of two that fly, their courses must meet too (`course.rs`).

mod compound;
mod course;
mod footprints;
mod pairs;
mod proxy;
mod search;
mod sweep_and_prune;
mod tree;

pub(crate) use compound::{Compound, Stride};
pub(crate) use course::{Course, FLYING, LEGS, Leg, nearest};
pub(crate) use footprints::{Footprints, Sight};
pub(crate) use pairs::{Active, NONE, Pair, Pairs};
pub(crate) use proxy::Proxy;
pub(crate) use tree::Tree;

use std::cell::Cell;

use crate::def::BodyKind;
use crate::math::branch::Boxes;
use crate::math::{Aabb, Vec3, min};
use crate::reserve::Reserve;
use crate::scene::BodyCache;
use crate::simd::prefetch_item;
use crate::slot_set::SlotSet;
use compound::Compounds;
use sweep_and_prune::SweepAndPrune;

/// How far a padded box reaches past its collider at most, in metres. More means fewer tree
/// updates and more pairs.
const PADDING: f32 = 0.05;
/// A padded box also covers this many steps of travel.
const LOOKAHEAD: f32 = 3.0;
/// The most that travel adds to a padded box, in metres, so that bullets do not clog the tree.
const MAX_LOOKAHEAD: f32 = 0.5;
/// Marks a proxy whose own search is still to come. Other searches pass it by.
const MOVED: u64 = u64::MAX;

#[derive(Default)]
pub(crate) struct BroadPhase {
    proxies: Vec<Option<Proxy>>,
    free: Vec<u32>,
    /// Fixed colliders, and the others that are *plain*: not part of a compound. Leaves are proxy ids.
    trees: [Tree; 2],
    compounds: Compounds,
    pub pairs: Pairs,
    /// By proxy, as far as the last that has flown. Like the padded box, it has room to spare.
    courses: Vec<Course>,
    /// Proxies whose padded box or course is new since the last search for pairs.
    moved: Vec<u32>,
    /// How many have outgrown their boxes in that time.
    refits: usize,
    sweep: SweepAndPrune,
    /// For each proxy, the last search that found it already paired, or [`MOVED`].
    seen: Vec<u64>,
    searches: u64,
    pub sensors: usize,
    pub footprints: Footprints,
    /// The bodies that sit this step out, since it is known how they end it. See [`reuse`](crate::reuse).
    pub reused: SlotSet,
    /// Their moved proxies, which need no pairs until they take part again.
    put_off: Vec<u32>,
}

impl BroadPhase {
    #[inline]
    pub fn proxy(&self, id: u32) -> &Proxy {
        self.proxies[id as usize].as_ref().expect("pairs and bodies name only live proxies")
    }

    #[inline]
    pub fn proxy_mut(&mut self, id: u32) -> &mut Proxy {
        self.proxies[id as usize].as_mut().expect("pairs and bodies name only live proxies")
    }

    #[inline(always)]
    pub fn prefetch(&self, id: u32) {
        prefetch_item(&self.proxies, id, size_of::<Proxy>());
    }

    /// Unless it `is_plain`, it must then be made part of a compound.
    pub fn insert(&mut self, mut proxy: Proxy, is_plain: bool) -> u32 {
        let id = self.free.pop().unwrap_or(self.proxies.len() as u32);
        if id as usize == self.proxies.len() {
            self.proxies.reserve_for(id as usize + 1);
            self.proxies.push(None);
            self.seen.reserve_for(id as usize + 1);
            self.moved.reserve_for(id as usize + 1);
            self.seen.push(0);
        }
        if is_plain {
            proxy.padded = padded(&proxy, proxy.predicted, Vec3::ZERO);
            self.trees[tree_of(&proxy)].insert(id, proxy.padded);
            self.note_move(id);
        }
        self.sensors += usize::from(proxy.sensor);
        self.proxies[id as usize] = Some(proxy);
        self.pairs.add_list(id);
        id
    }

    /// Removes a proxy and its pairs, which must hold no contacts.
    pub fn remove(&mut self, id: u32) {
        self.pairs.retain(id, |_| false);
        self.seen[id as usize] = 0;
        self.courses.get_mut(id as usize).into_iter().for_each(|it| *it = Course::ANYWHERE);
        let Some(proxy) = self.proxies[id as usize].take() else { return };
        if proxy.compound == NONE {
            self.trees[tree_of(&proxy)].remove(id);
        }
        self.sensors -= usize::from(proxy.sensor);
        self.free.push(id);
    }

    /// Visits those of a body's proxies whose boxes must be kept up to date.
    #[inline(always)]
    pub fn for_each_fitted(&mut self, body: &BodyCache, mut visit: impl FnMut(&mut Proxy)) {
        let ids = body.compound.map_or(&body.proxies, |index| self.compounds.fitted(index));
        for &id in ids {
            self.proxies[id as usize].iter_mut().for_each(&mut visit);
        }
    }

    /// Has the next search pair a body with all that it comes near. A compound is covered whole, through its `stride`.
    /// Any other body has each proxy covered by a call of `cover`.
    #[inline(always)]
    pub fn cover_body(
        &mut self,
        body: &BodyCache,
        stride: impl FnOnce() -> Stride,
        mut cover: impl FnMut(&mut Self, u32),
    ) {
        match body.compound {
            Some(index) => self.cover_compound(index, body.center, stride()),
            None => body.proxies.iter().for_each(|&id| cover(self, id)),
        }
    }

    /// Has the next search pair a plain proxy with all that comes into `bounds`. `travel` hints at where it goes after that.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn cover(&mut self, id: u32, bounds: Aabb, travel: Vec3) {
        let Proxy { body, kind, padded, .. } = *self.proxy(id);
        self.footprints.extend(body, bounds);
        let (below, above) = (bounds.min - padded.min, padded.max - bounds.max);
        let slack = 0.5 * (below + above).max_element();
        // A box that the next step's travel and spin may fill again is not worth shrinking.
        let is_loose =
            slack > MAX_LOOKAHEAD && slack > MAX_LOOKAHEAD + 2.0 * travel.abs().max_element();
        // A fixed mesh may have moved within its box, and so come near other parts of a compound.
        if below.min(above).min_element() < 0.0 || is_loose || kind == BodyKind::Fixed {
            self.refit(id, bounds, travel);
        }
    }

    /// Has the padded box of a proxy that was taken back to `bounds` cover its way from there, unless that
    /// is long. It will most likely go the same way again, and then needs no refit until it is back.
    pub fn stretch(&mut self, id: u32, bounds: Aabb) {
        let proxy = self.proxy(id);
        if !proxy.padded.contains(&bounds) && proxy.kind != BodyKind::Fixed {
            let way = proxy.padded.union(padded(proxy, bounds, Vec3::ZERO));
            if (way.half_extents() - bounds.half_extents()).max_element() < MAX_LOOKAHEAD {
                self.set_padded(id, way);
            }
        }
    }

    #[inline(never)]
    fn refit(&mut self, id: u32, bounds: Aabb, travel: Vec3) {
        self.refits += 1;
        self.set_padded(id, padded(self.proxy(id), bounds, travel));
    }

    fn set_padded(&mut self, id: u32, bounds: Aabb) {
        let proxy = self.proxy_mut(id);
        proxy.padded = bounds;
        let tree = tree_of(proxy);
        self.trees[tree].update(id, bounds);
        self.note_move(id);
    }

    /// Until it lands, a proxy need not be paired with another that flies unless their courses meet.
    #[inline(never)]
    pub fn fly(&mut self, id: u32, course: &Course) {
        let (index, spare, proxy) = (id as usize, course.spare(), self.proxy(id));
        if proxy.sensor || proxy.flies && self.courses[index].contains(&course.widened(spare)) {
            return;
        }
        self.courses.reserve_for(index + 1);
        self.courses.resize(self.courses.len().max(index + 1), Course::ANYWHERE);
        (self.courses[index], self.proxy_mut(id).flies) = (course.widened(2.0 * spare), true);
        self.note_move(id);
    }

    #[inline(always)]
    pub fn land(&mut self, id: u32) {
        if self.proxy(id).flies {
            (self.courses[id as usize], self.proxy_mut(id).flies) = (Course::ANYWHERE, false);
            self.note_move(id);
        }
    }

    fn note_move(&mut self, id: u32) {
        if std::mem::replace(&mut self.seen[id as usize], MOVED) != MOVED {
            self.moved.push(id);
        }
    }

    /// Visits the proxies that may lie in a box.
    #[inline]
    pub fn query(&self, bounds: &Aabb, mut visit: impl FnMut(u32)) {
        self.trees[0].query(bounds, &mut visit);
        self.query_moving(bounds, &mut visit);
    }

    /// The same for those that are not fixed.
    pub fn query_moving(&self, bounds: &Aabb, visit: &mut dyn FnMut(u32)) {
        self.trees[1].query(bounds, &mut *visit);
        self.compounds.tree.query(bounds, |index| self.compound(index).query(bounds, visit));
    }

    /// Visits the proxies that a box may meet on its way, as [`Tree::cast`] does.
    #[inline]
    pub fn cast(
        &self,
        (origin, half_extents): (Vec3, Vec3),
        (direction, limit): (Vec3, f32),
        mut visit: impl FnMut(u32) -> f32,
    ) {
        let (path, mut limit) =
            (&tree::path(origin, direction, half_extents), min(limit, f32::MAX));
        let visit = &mut |id, limit| min(visit(id), limit);
        for tree in &self.trees {
            limit = tree.cast((path, limit), &self.proxies, visit);
        }
        self.compounds.tree.cast((path, limit), &self.proxies[..0], &mut |index, limit| {
            let limit = Cell::new(limit);
            let test = |boxes: &Boxes, used: u8| path.enters(boxes, limit.get()).1 as u8 & used;
            self.compound(index).search(&test, &mut |id| limit.set(visit(id, limit.get())));
            limit.get()
        });
    }

    /// False if a query for a box would not find a proxy.
    #[inline]
    pub fn may_lie_in(&self, id: u32, bounds: &Aabb) -> bool {
        !self.proxy(id).is_fitted || self.proxy(id).padded.overlaps(bounds)
    }

    /// Whether either of two bodies sits this step out.
    #[inline]
    pub fn is_reused(&self, [a, b]: [u32; 2]) -> bool {
        !self.reused.slots().is_empty() && (self.reused.contains(a) || self.reused.contains(b))
    }

    /// Has all bodies take part again.
    pub fn end_reuse(&mut self) {
        self.reused.clear();
        self.moved.append(&mut self.put_off);
    }

    /// Says that many boxes may change, and that nothing searches for any before [`Self::find_pairs`].
    pub fn begin_batch(&mut self) {
        self.trees[1].begin_batch();
    }
}

fn tree_of(proxy: &Proxy) -> usize {
    usize::from(proxy.kind != BodyKind::Fixed)
}

fn padded(proxy: &Proxy, bounds: Aabb, travel: Vec3) -> Aabb {
    if proxy.kind == BodyKind::Fixed {
        return bounds;
    }
    let ahead =
        (travel * LOOKAHEAD).min(Vec3::splat(MAX_LOOKAHEAD)).max(Vec3::splat(-MAX_LOOKAHEAD));
    bounds.padded(min(PADDING, 0.5 * proxy.tight.half_extents().max_element())).swept(ahead)
}
