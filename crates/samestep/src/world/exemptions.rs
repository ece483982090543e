//! Bodies that are switched off, and pairs that pass through each other.

use super::{Body, BodyMut, World};
use crate::def::{BodyId, check};
use crate::error::{Error, Result};
use crate::state::Motion;

/// Each change copies the list. Groups and masks serve for more.
const MAX_IGNORED: usize = 4096;

impl Body<'_> {
    /// Whether it is switched on.
    pub fn is_enabled(self) -> bool {
        !self.scene.state.motions[self.slot].is(Motion::OFF)
    }
}

impl BodyMut<'_> {
    /// Switches the body off or on again, as for a pool.
    ///
    /// While off it costs nothing, meets nothing and is seen by no query, and its joints hold nothing. It
    /// keeps its id, pose and velocity, which can be set meanwhile. Forces and impulses do nothing to it.
    pub fn set_enabled(&mut self, enabled: bool) {
        match (self.get().is_enabled(), enabled) {
            (true, false) => self.scene.switch_off(self.slot),
            (false, true) => self.scene.switch_on(self.slot),
            _ => {}
        }
    }
}

impl World {
    /// Has two bodies pass through each other, or with `false` collide again. Sensors and queries still
    /// see both.
    ///
    /// The pair is kept with `a`, which holds up to 4,096. So name the bullet first, and then its shooter.
    pub fn ignore_pair(&mut self, a: BodyId, b: BodyId, ignore: bool) -> Result<()> {
        if a == b {
            return Err(Error::invalid("the second body of a pair", b, "other than the first"));
        } else if self.is_pair_ignored(a, b)? == ignore {
            return Ok(());
        }
        let (owner, other) =
            if ignore || self.body(a)?.ignored().any(|id| id == b) { (a, b) } else { (b, a) };
        let mut list: Vec<_> = self.body(owner)?.ignored().filter(|&id| id != other).collect();
        if ignore {
            list.insert(list.partition_point(|&id| id < other), other);
            check::count("number of bodies that one ignores", list.len(), MAX_IGNORED)?;
        }
        self.scene.wake_dynamic(other.index);
        self.body_mut(owner)?.rebuild(usize::MAX, |row| row.ignored = list.into())
    }

    /// Whether two bodies were [told](Self::ignore_pair) to pass through each other.
    pub fn is_pair_ignored(&self, a: BodyId, b: BodyId) -> Result<bool> {
        let lists = [self.body(a)?, self.body(b)?].map(|body| &body.row().ignored);
        Ok(lists[0].contains(&b) || lists[1].contains(&a))
    }
}

impl<'a> Body<'a> {
    /// The second body of each [ignored pair](World::ignore_pair) that names this one first, in id order.
    pub fn ignored(self) -> impl Iterator<Item = BodyId> + 'a {
        self.row().ignored.iter().copied().filter(move |&id| self.scene.state.body_slot(id).is_ok())
    }
}
