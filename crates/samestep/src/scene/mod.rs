//! The state together with the caches that mirror it. Whatever changes both goes through here.

mod bodies;
mod body_set;
mod drivers;
mod edit;
mod interval;
mod joints;
mod motion_bounds;
mod pair_frame;
mod predict;
mod relation;
mod restore;
mod wake;

pub(crate) use bodies::{Bodies, BodyCache, RUN};
pub(crate) use body_set::{BodySet, Node};
pub(crate) use interval::Interval;
pub(crate) use joints::{
    Block, Incidence, JointPlan, Link, LinkPattern, Measure, Mechanism, Mode, Panel, Pattern,
    RowKind, RowPlan,
};
pub(crate) use motion_bounds::ROUNDING;
pub(crate) use predict::unlocked;

use crate::broad_phase::{BroadPhase, Compound, Pair, Proxy, Stride};
use crate::def::BodyKind;
use crate::math::{Pose, both};
use crate::nested::shared;
use crate::simd::HAS_PREFETCH;
use crate::sort::order_by_key;
use crate::state::{ContactRow, Ending, Motion, PairKey, State};

#[derive(Default)]
pub(crate) struct Scene {
    pub state: State,
    pub bodies: Bodies,
    pub broad_phase: BroadPhase,
    pub motion_bounds: motion_bounds::MotionBounds,
    joints: joints::Joints,
    /// The slots of each body and a vehicle that has a wheel on it, and maybe some that have left.
    riders: relation::Relation,
    /// Bodies whose neighbours have yet to be woken.
    waking: Vec<u32>,
    around: Vec<u32>,
    restoring: restore::Changes,
}

impl Scene {
    /// Builds every cache from a state, which must be consistent.
    pub fn new(state: State) -> Self {
        fn slots<T>(rows: impl Iterator<Item = (u32, T)>) -> Vec<u32> {
            rows.map(|(slot, _)| slot).collect()
        }
        let mut scene = Self { state, ..Self::default() };
        slots(scene.state.bodies.iter()).into_iter().for_each(|slot| scene.attach_body(slot));
        slots(scene.state.joints.iter()).into_iter().for_each(|slot| scene.attach_joint(slot));
        slots(scene.state.contacts.iter()).into_iter().for_each(|slot| scene.attach_contact(slot));
        slots(scene.state.vehicles.iter()).into_iter().for_each(|slot| scene.attach_vehicle(slot));
        scene.bodies.any_slept = true;
        scene
    }

    /// Builds the caches of a body that has no proxies.
    fn attach_body(&mut self, slot: u32) {
        let (row, motion) = (&self.state.bodies[slot], &self.state.motions[slot]);
        let cache = self.bodies.derive(slot, row, motion);
        self.motion_bounds.include(slot);
        if !motion.is(Motion::OUT) {
            let planes = row.colliders.iter().map(|it| it.shape.is_plane());
            let is_compound = row.kind != BodyKind::Fixed && Compound::suits(planes);
            cache.proxies.reserve_exact(row.colliders.len());
            for (collider, index) in row.colliders.iter().zip(0..=u16::MAX) {
                let local = collider.pose;
                let from_center = Pose::new(local.position - cache.mass.center, local.rotation);
                let proxy =
                    Proxy::new((slot, index), row.kind, collider, from_center, cache.center);
                cache.proxies.push(self.broad_phase.insert(proxy, !is_compound));
            }
            cache.compound =
                is_compound.then(|| self.broad_phase.add_compound(&cache.proxies, cache.center));
        }
        self.bodies.set_awake(slot, motion.is(Motion::AWAKE));
    }

    /// Drops a body's proxies, and adds the slots of the contacts that hung on them to `rows`.
    fn detach_body(&mut self, slot: u32, rows: &mut Vec<u32>) {
        let first = rows.len();
        rows.extend(self.contacts_of(slot));
        rows[first..].iter().for_each(|&row| self.broad_phase.pairs.unlink(row));
        self.bodies[slot].proxies.drain(..).for_each(|proxy| self.broad_phase.remove(proxy));
        self.bodies[slot].compound.take().inspect(|&index| self.broad_phase.remove_compound(index));
        self.bodies.set_awake(slot, false);
    }

    pub fn attach_contact(&mut self, slot: u32) {
        let key = self.state.contacts[slot].key;
        let proxies = self.proxies_of(key);
        proxies.iter().for_each(|&id| self.broad_phase.fit(id, &|slot| self.bodies[slot].center));
        let pair = self.broad_phase.pairs.find_or_create(proxies, key.bodies);
        self.link_contact(pair, slot);
    }

    /// The same where its pair is known.
    pub fn link_contact(&mut self, pair: u32, slot: u32) {
        let (contacts, pairs) = (&self.state.contacts, &mut self.broad_phase.pairs);
        pairs.link(pair, slot, |other| contacts[other].ordinal < contacts[slot].ordinal);
    }

    /// Adds a row after those that a pair has.
    pub fn add_contact(&mut self, pair: u32, row: ContactRow) {
        self.broad_phase.footprints.tie(row.key.bodies);
        let slot = self.state.contacts.push(row);
        self.broad_phase.pairs.link(pair, slot, |_| true);
    }

    /// Removes a row. If its pair touched, the end is reported after the step.
    pub fn remove_contact(&mut self, slot: u32) {
        let row = &self.state.contacts[slot];
        self.broad_phase.footprints.tie(row.key.bodies);
        if row.ordinal == 0 && row.is(ContactRow::TOUCHING) {
            let generations = row.key.bodies.map(|body| self.state.body_id(body).generation);
            let sensor = u32::from(row.is(ContactRow::SENSOR)) + u32::from(row.sensor_is_b());
            self.state.endings.push(Ending { key: row.key, generations, sensor });
        }
        self.drop_contact(slot);
    }

    /// Removes a row without a word.
    pub fn drop_contact(&mut self, slot: u32) {
        self.broad_phase.pairs.unlink(slot);
        self.state.contacts.remove(slot);
    }

    /// Brings a body's centre and boxes up to its pose in the state.
    pub fn place(&mut self, slot: u32) {
        self.place_center(slot);
        self.fit_boxes(slot);
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn place_center(&mut self, slot: u32) {
        let (cache, pose) = (&mut self.bodies[slot], self.state.motions[slot].pose);
        let center = cache.center_at(pose);
        self.motion_bounds.count(slot, cache.center, center, cache.extent);
        cache.center = center;
    }

    /// Asks for the first proxy of each of some bodies.
    #[inline(always)]
    pub fn prefetch_proxies(&self, slots: &[u32]) {
        for &slot in slots.iter().filter(|_| HAS_PREFETCH) {
            self.bodies[slot].proxies.first().inspect(|&&id| self.broad_phase.prefetch(id));
        }
    }

    #[inline(always)]
    pub fn fit_boxes(&mut self, slot: u32) {
        self.fit_boxes_on_way(slot, false);
    }

    /// A body that `retraces` its way has been taken back in time.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn fit_boxes_on_way(&mut self, slot: u32, retraces: bool) {
        let cache = &self.bodies[slot];
        self.broad_phase.for_each_fitted(cache, |proxy| {
            proxy.tight = proxy.bounds(cache.center);
            proxy.predicted = proxy.tight.padded(proxy.margin).in_world(cache.center.position);
        });
        let ahead = self.state.motions[slot].linear * self.state.settings().dt();
        self.broad_phase.cover_body(cache, Stride::default, |broad_phase, id| {
            let at_rest = broad_phase.proxy(id).predicted;
            if retraces {
                broad_phase.stretch(id, at_rest);
            }
            broad_phase.cover(id, at_rest, ahead);
        });
    }

    /// Brings the pairs up to date with the boxes that have moved.
    pub fn find_pairs(&mut self) {
        self.broad_phase.find_pairs(&|slot| self.bodies[slot].center);
    }

    pub fn proxies_of(&self, key: PairKey) -> [u32; 2] {
        both(|side| self.bodies[key.bodies[side]].proxies[key.colliders[side] as usize])
    }

    #[inline]
    pub fn proxies(&self, pair: &Pair) -> [&Proxy; 2] {
        [self.broad_phase.proxy(pair.proxies[0]), self.broad_phase.proxy(pair.proxies[1])]
    }

    #[inline]
    pub fn key(&self, pair: &Pair) -> PairKey {
        let [a, b] = self.proxies(pair);
        PairKey { bodies: pair.bodies, colliders: [a.collider, b.collider] }
    }

    /// The ids of a body's pairs, in no meaningful order.
    #[inline]
    pub fn pairs_of(&self, body: u32) -> impl Iterator<Item = u32> {
        shared(self.bodies[body].proxies.iter().flat_map(|&proxy| self.broad_phase.pairs.of(proxy)))
    }

    /// The same for those that have a contact or a sensor overlap.
    #[inline]
    pub fn pairs_with_rows(&self, body: u32) -> impl Iterator<Item = &Pair> {
        let pairs = &self.broad_phase.pairs;
        self.bodies[body].proxies.iter().flat_map(|&id| pairs.with_rows(id)).map(|id| &pairs[id])
    }

    /// The slots of a body's contacts and sensor overlaps, in no meaningful order.
    pub fn contacts_of(&self, body: u32) -> impl Iterator<Item = u32> {
        shared(self.pairs_with_rows(body).flat_map(|pair| self.broad_phase.pairs.rows(pair)))
    }

    /// Makes a list of its contacts alone, in order.
    pub fn list_contacts(&self, body: u32, slots: &mut Vec<u32>) {
        let contacts = &self.state.contacts;
        slots.clear();
        slots.extend(self.contacts_of(body).filter(|&it| !contacts[it].is(ContactRow::SENSOR)));
        order_by_key(slots, |&it| contacts[it].order());
    }
}
