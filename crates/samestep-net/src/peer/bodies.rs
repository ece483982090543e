//! Gives each body an identity that survives rollbacks.
//!
//! Ids must be equal on every peer, so a rollback hands the same id out again, perhaps for another
//! body. A body's *origin* is its name, its user data and the tick that made it. A rollback sets
//! aside the bodies that it unmakes. One that is then made with an equal name and user data, within
//! the tolerance of that tick, is the same body and gets its key back. The rest never were.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use samestep::{Body, BodyId, World};
use samestep_game::Game;

use super::Peer;

/// Names one body for as long as a peer runs, whatever rollbacks do to its id. It means nothing to
/// other peers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyKey(u64);

impl BodyKey {
    /// The key as a number, for a binding.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// The reverse of [`to_bits`](Self::to_bits).
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

/// What became of a body in an update.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BodyChange {
    /// Draw it from now on. One that was gone appears again if its removal was a wrong guess.
    Appeared,
    /// The game removed it.
    Gone,
    /// It came of a wrong guess. Take it away without an effect.
    NeverWas,
}

struct Tracked {
    key: BodyKey,
    name: String,
    user_data: u64,
    tick: u64,
}

impl Tracked {
    fn resembles(&self, body: Body<'_>) -> bool {
        self.name == body.name() && self.user_data == body.user_data()
    }
}

#[derive(Default)]
pub(super) struct BodyTracker {
    /// Ticks by which a body's making may move.
    pub tolerance: u64,
    live: BTreeMap<BodyId, Tracked>,
    ids: BTreeMap<BodyKey, BodyId>,
    /// What unconfirmed ticks did: made a body, or removed the one that is kept here.
    journal: VecDeque<(u64, BodyId, Option<Tracked>)>,
    /// Unmade in this update, and not made again so far.
    undone: Vec<Tracked>,
    /// The keys that have come or gone in this update, and whether each was live before it.
    touched: BTreeMap<BodyKey, bool>,
    next_key: u64,
    notices: Vec<(BodyKey, BodyChange)>,
}

impl BodyTracker {
    pub fn key(&self, id: BodyId) -> Option<BodyKey> {
        self.live.get(&id).map(|tracked| tracked.key)
    }

    pub fn id(&self, key: BodyKey) -> Option<BodyId> {
        self.ids.get(&key).copied()
    }

    fn insert(&mut self, id: BodyId, tracked: Tracked) {
        self.touched.entry(tracked.key).or_insert(false);
        self.ids.insert(tracked.key, id);
        self.live.insert(id, tracked);
    }

    fn remove(&mut self, id: BodyId) -> Option<Tracked> {
        self.live.remove(&id).inspect(|tracked| {
            self.touched.entry(tracked.key).or_insert(true);
            self.ids.remove(&tracked.key);
        })
    }

    /// Notes what `tick` made and removed.
    pub fn observe(&mut self, tick: u64, world: &World) {
        if world.bodies().map(Body::id).eq(self.live.keys().copied()) {
            return;
        }
        let gone: Vec<_> =
            self.live.keys().copied().filter(|&id| world.body(id).is_err()).collect();
        for id in gone {
            let tracked = self.remove(id);
            self.journal.push_back((tick, id, tracked));
        }
        for body in world.bodies() {
            if !self.live.contains_key(&body.id()) {
                let key = self.key_for(body, tick);
                let (name, user_data) = (body.name().into(), body.user_data());
                self.insert(body.id(), Tracked { key, name, user_data, tick });
                self.journal.push_back((tick, body.id(), None));
            }
        }
    }

    /// Of equal origins the earliest is taken, so a burst of like bodies keeps its order.
    fn key_for(&mut self, body: Body<'_>, tick: u64) -> BodyKey {
        let earliest = (self.undone.iter().enumerate())
            .filter(|(_, old)| old.tick.abs_diff(tick) <= self.tolerance && old.resembles(body))
            .min_by_key(|(_, old)| (old.tick, old.key));
        match earliest {
            Some((index, _)) => self.undone.swap_remove(index).key,
            None => {
                self.next_key += 1;
                BodyKey(self.next_key)
            }
        }
    }

    pub fn roll_back_to(&mut self, tick: u64) {
        while let Some((_, id, removed)) = self.journal.pop_back_if(|entry| entry.0 > tick) {
            match removed {
                Some(tracked) => self.insert(id, tracked),
                None => {
                    let unmade = self.remove(id);
                    self.undone.extend(unmade);
                }
            }
        }
    }

    pub fn confirm_through(&mut self, tick: u64) {
        while self.journal.pop_front_if(|entry| entry.0 <= tick).is_some() {}
    }

    /// Follows a world that was loaded. In the `same_match`, a like body with the same id is kept.
    pub fn adopt(&mut self, tick: u64, world: &World, same_match: bool) {
        let stays =
            |id, old: &Tracked| same_match && world.body(id).is_ok_and(|it| old.resembles(it));
        let others: Vec<_> =
            self.live.iter().filter(|it| !stays(*it.0, it.1)).map(|it| *it.0).collect();
        others.into_iter().for_each(|id| _ = self.remove(id));
        self.observe(tick, world);
        self.journal.clear();
    }

    /// Ends an update, and works out its notices.
    pub fn publish(&mut self) {
        let unmade: BTreeSet<BodyKey> = self.undone.drain(..).map(|tracked| tracked.key).collect();
        self.notices.clear();
        for (key, was_live) in std::mem::take(&mut self.touched) {
            let change = match (was_live, self.ids.contains_key(&key)) {
                (false, true) => BodyChange::Appeared,
                (true, false) if unmade.contains(&key) => BodyChange::NeverWas,
                (true, false) => BodyChange::Gone,
                _ => continue,
            };
            self.notices.push((key, change));
        }
    }
}

impl<G: Game> Peer<G> {
    /// Gives every body a [`BodyKey`] from now on, which costs a pass over the bodies in each tick.
    /// Call it before the first update, which then announces them all.
    ///
    /// A body that a rollback makes again keeps its key if its name and user data are the same, and
    /// its tick is within 0.2 s. So put whoever made it in one of those.
    pub fn track_bodies(&mut self) {
        self.timeline.track_bodies();
    }

    /// The bodies that came or went in the last update, if they are [tracked](Self::track_bodies).
    pub fn body_changes(&self) -> &[(BodyKey, BodyChange)] {
        self.timeline.bodies.as_ref().map_or(&[], |tracker| &tracker.notices)
    }

    /// The id that a tracked body has now. Ask again after each update.
    pub fn body_id(&self, key: BodyKey) -> Option<BodyId> {
        self.timeline.bodies.as_ref()?.id(key)
    }

    /// The key of a tracked body.
    pub fn body_key(&self, id: BodyId) -> Option<BodyKey> {
        self.timeline.bodies.as_ref()?.key(id)
    }
}
