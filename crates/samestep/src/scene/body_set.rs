//! The bodies that a step works on.

use super::{Bodies, Interval, Scene};
use crate::broad_phase::{Active, Pair};
use crate::def::BodyKind;
use crate::math::{both, partner};
use crate::reserve::Reserve;
use crate::sieve::Sieve;

/// A slice with one in so many of the awake bodies finds its pairs sooner among all than by its members' lists.
const MANY: usize = 8;

/// A body's number in the constraint graph, twice. Node 0 stands for all that do not move.
#[derive(Clone, Copy, Default)]
pub(crate) struct Node {
    pub index: u32,
    /// The same for a dynamic body, and 0 for any other.
    pub dynamic: u32,
}

/// Awake bodies that are stepped together, and the time that they are stepped through.
///
/// Being awake is state, and this is only a work list: no result depends on its order. For a tick it
/// holds every awake body that is not reused. For a slice it holds whole islands, which do not see the other awake
/// dynamic bodies, and the kinematic bodies that they come near, which are posed for that time.
#[derive(Default)]
pub(crate) struct BodySet {
    pub interval: Interval,
    slots: Vec<u32>,
    /// By slot.
    nodes: Vec<Node>,
}

impl BodySet {
    pub fn reset(&mut self, interval: Interval) {
        self.slots.drain(..).for_each(|slot| self.nodes[slot as usize] = Node::default());
        self.interval = interval;
    }

    /// Adds bodies that are not yet members.
    pub fn extend(&mut self, bodies: &Bodies, slots: &[u32]) {
        self.nodes.reserve_for(bodies.slots());
        self.nodes.resize(bodies.slots(), Node::default());
        self.slots.reserve_for(self.slots.len() + slots.len());
        for &slot in slots {
            self.slots.push(slot);
            let index = self.slots.len() as u32;
            self.nodes[slot as usize] = match bodies[slot].kind {
                BodyKind::Fixed => Node::default(),
                BodyKind::Kinematic => Node { index, dynamic: 0 },
                BodyKind::Dynamic => Node { index, dynamic: index },
            };
        }
    }

    /// The members. Unless it is fixed, the one in place `i` is node `i + 1`.
    #[inline]
    pub fn slots(&self) -> &[u32] {
        &self.slots
    }

    /// How many nodes there are, node 0 included.
    #[inline]
    pub fn nodes(&self) -> usize {
        self.slots.len() + 1
    }

    /// `slot` may be `NONE`, for the world.
    #[inline]
    pub fn node(&self, slot: u32) -> Node {
        self.nodes.get(slot as usize).copied().unwrap_or_default()
    }
}

impl Scene {
    /// Visits the pairs that a step of the set works on and that are `wanted`, once, in no meaningful order.
    /// `wanted` may be asked about a pair well before that is visited.
    #[inline]
    pub fn for_each_pair(
        &self,
        set: &BodySet,
        wanted: impl Fn(&Active) -> bool,
        visit: &mut dyn FnMut(Active),
    ) {
        if !set.interval.is_tick() && set.slots.len() * MANY < self.bodies.awake.len() {
            return self.visit_members(set, 0, &mut |pair| {
                if wanted(&pair) {
                    visit(pair);
                }
            });
        }
        for run in self.broad_phase.pairs.active.chunks(Sieve::SIZE) {
            self.visit_own(set, run, Sieve::all(run).keep(|place| wanted(&run[place])), visit);
        }
    }

    /// Visits those at some `places` of a run that a step of the set works on.
    fn visit_own(
        &self,
        set: &BodySet,
        run: &[Active],
        mut places: Sieve,
        visit: &mut dyn FnMut(Active),
    ) {
        if !self.broad_phase.reused.slots().is_empty() {
            places = places.keep(|place| !self.broad_phase.is_reused(run[place].bodies));
        }
        if set.interval.is_tick() {
            return places.for_each(|place| visit(run[place]));
        }
        let [first, second] =
            both(|side| places.keep(|place| set.node(run[place].bodies[side]).dynamic != 0));
        let hidden = |others: Sieve, side: usize| {
            others.keep(|place| self.is_stepped(run[place].bodies[side]))
        };
        let hidden = hidden(second.without(first), 0) | hidden(first.without(second), 1);
        (first | second).without(hidden).for_each(|place| visit(run[place].in_slice()));
    }

    /// Whether a body is dynamic and awake. A slice does not see one that is no member.
    #[inline]
    fn is_stepped(&self, slot: u32) -> bool {
        self.bodies[slot].is_awake() && self.bodies[slot].is_dynamic()
    }

    /// Whether a body is stepped, but apart from a set. It may still have contacts with members, across a cut.
    pub fn is_hidden_from(&self, set: &BodySet, slot: u32) -> bool {
        set.node(slot).dynamic == 0 && self.is_stepped(slot)
    }

    /// Visits the pairs that the members from place `first` on bring to a slice.
    pub fn for_each_pair_from(&self, set: &BodySet, first: usize, visit: &mut dyn FnMut(Active)) {
        match first {
            0 => self.for_each_pair(set, |_| true, visit),
            _ => self.visit_members(set, first, visit),
        }
    }

    /// The same, by those members' own lists.
    fn visit_members(&self, set: &BodySet, first: usize, visit: &mut dyn FnMut(Active)) {
        for &slot in set.slots[first..].iter().filter(|&&slot| set.node(slot).dynamic != 0) {
            let node = set.node(slot).index;
            self.pairs_of(slot).for_each(|id| {
                let Pair { bodies, first_row, .. } = self.broad_phase.pairs[id];
                let other = partner(bodies, slot);
                let is_ours = match set.node(other).dynamic {
                    0 => !self.is_stepped(other),
                    its_node => its_node > node,
                };
                if is_ours && !self.broad_phase.reused.contains(other) {
                    visit(Active { id, first_row, bodies, skip_until: 0.0 });
                }
            });
        }
    }

    /// Has a slice take in the moving kinematic bodies that its members from place `first` on are
    /// paired with, jointed to or driving on. Taking in more than they really meet changes no result.
    pub fn invite_kinematic(&mut self, set: &mut BodySet, first: usize) {
        if !self.bodies.has_had_kinematic {
            return;
        }
        let mut found = std::mem::take(&mut self.around);
        for &slot in set.slots[first..].iter().filter(|&&slot| set.node(slot).dynamic != 0) {
            let paired = self.pairs_of(slot).flat_map(|id| self.broad_phase.pairs[id].bodies);
            let mechanism = self.bodies[slot].mechanism.iter().filter(|it| it.bodies[0] == slot);
            let others = paired
                .chain(mechanism.flat_map(|it| it.bodies.iter().copied()))
                .chain(self.roads_of(slot));
            found.extend(others.filter(|&other| {
                self.bodies[other].kind == BodyKind::Kinematic && self.bodies[other].is_awake()
            }));
        }
        for slot in found.drain(..) {
            if set.node(slot).index == 0 {
                set.extend(&self.bodies, &[slot]);
                self.pose_kinematic(slot, set.interval);
            }
        }
        self.around = found;
    }

    /// Poses a set's kinematic bodies for an interval.
    pub fn pose_all_kinematic(&mut self, set: &BodySet, interval: Interval) {
        for &slot in
            set.slots.iter().filter(|&&slot| set.node(slot).index != set.node(slot).dynamic)
        {
            self.pose_kinematic(slot, interval);
        }
    }

    /// Adds the sleepers that have just been woken, from place `first` in the awake list.
    pub fn admit_woken(&mut self, set: &mut BodySet, first: usize) {
        let place = set.slots.len();
        set.extend(&self.bodies, &self.bodies.awake[first..]);
        if set.interval.is_tick() {
            return;
        }
        // The slices add to a joint's mean force. So far in this tick, it bore what it bore in its sleep.
        let elapsed = set.interval.index as f32 / set.interval.slices as f32;
        for &slot in &set.slots[place..] {
            for &joint in self.bodies[slot]
                .mechanism
                .iter()
                .filter(|it| it.bodies[0] == slot)
                .flat_map(|it| &it.joints)
            {
                let row = self.state.joint_rows.edit(joint);
                (row.force, row.torque) = (row.force * elapsed, row.torque * elapsed);
            }
        }
        self.invite_kinematic(set, place);
    }
}
