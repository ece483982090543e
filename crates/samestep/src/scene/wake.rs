//! Waking. No island is stored: it is whatever contacts and joints connect, so waking floods them.
//!
//! The invariant is that no sleeping dynamic body has a contact or joint with an awake body.

use super::Scene;
use crate::math::Vec3;
use crate::state::{ContactRow, Motion};

impl Scene {
    /// Wakes a body of any kind, and the islands that it touches.
    pub fn wake(&mut self, slot: u32) {
        if self.bodies[slot].out {
            return;
        }
        let motion = self.state.motions.edit(slot);
        motion.reset_sleep_timer();
        (motion.unrest, motion.headway) = (0, 0);
        let mut waking = std::mem::take(&mut self.waking);
        waking.push(slot);
        while let Some(body) = waking.pop() {
            if self.bodies[body].is_awake() {
                continue;
            }
            let woke = if self.bodies[body].is_dynamic() { Motion::WOKE } else { 0 };
            self.state.motions.edit(body).flags |= Motion::AWAKE | woke;
            self.mirror_awake(body, true);
            waking.extend(self.neighbours(body).filter(|&other| self.is_sleeper(other)));
        }
        self.waking = waking;
    }

    /// Wakes a body only if physics moves it.
    pub fn wake_dynamic(&mut self, slot: u32) {
        if self.bodies[slot].is_dynamic() {
            self.wake(slot);
        }
    }

    /// Wakes the dynamic bodies that a joint acts on.
    pub(super) fn wake_around(&mut self, joint: u32) {
        let mut bodies = std::mem::take(&mut self.around);
        bodies.extend(self.bodies_around(joint));
        bodies.drain(..).for_each(|body| self.wake_dynamic(body));
        self.around = bodies;
    }

    /// Stops an awake dynamic body, and ends its wait for sleep. It sleeps now unless that would break the
    /// invariant.
    pub fn lull(&mut self, slot: u32) {
        self.state.loads.remove(slot);
        let one_second = self.state.settings().tick_rate as u16;
        let motion = self.state.motions.edit(slot);
        motion.reset_sleep_timer();
        (motion.linear, motion.angular, motion.still_ticks) = (Vec3::ZERO, Vec3::ZERO, one_second);
        let is_alone = self.neighbours(slot).all(|it| it == slot || !self.bodies[it].is_awake());
        if is_alone && self.state.settings().sleep {
            self.state.motions.edit(slot).flags &= !Motion::WOKE;
            self.put_to_sleep(slot);
        }
    }

    pub fn put_to_sleep(&mut self, slot: u32) {
        let motion = self.state.motions.edit(slot);
        let flags = motion.flags & !(Motion::AWAKE | Motion::DRIVEN);
        *motion = Motion { pose: motion.pose, flags, ..Motion::default() };
        self.mirror_awake(slot, false);
    }

    #[inline]
    pub fn is_sleeper(&self, slot: u32) -> bool {
        let body = &self.bodies[slot];
        !body.is_awake() && body.is_dynamic()
    }

    pub fn mirror_awake(&mut self, slot: u32, awake: bool) {
        if awake && !self.bodies[slot].is_awake() {
            for &proxy in &self.bodies[slot].proxies {
                self.broad_phase.pairs.activate_all_of(proxy);
            }
        } else if !awake {
            self.bodies[slot].proxies.iter().for_each(|&proxy| self.broad_phase.land(proxy));
        }
        self.bodies.set_awake(slot, awake);
    }

    /// Both ends of each of a body's contacts, but for those with sensors.
    pub fn touchers(&self, slot: u32) -> impl Iterator<Item = u32> {
        let contacts = self.contacts_of(slot).map(|row| &self.state.contacts[row]);
        contacts.filter(|row| !row.is(ContactRow::SENSOR)).flat_map(|row| row.key.bodies)
    }

    /// Those, both ends of each of its joints, and the far end of each wheel.
    fn neighbours(&self, slot: u32) -> impl Iterator<Item = u32> {
        let joined = self.links_of(slot).flat_map(|link| self.bodies_of(link));
        let wheels = self.roads_of(slot).chain(self.riders_of(slot));
        self.touchers(slot).chain(joined).chain(wheels)
    }
}
