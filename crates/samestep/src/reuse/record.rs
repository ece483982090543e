//! What one tick did: its groups, what each depended on, and how it left them.

use bytemuck::{bytes_of, cast_slice};

use crate::events::Event;
use crate::math::Aabb;
use crate::reserve::Reserve;
use crate::state::{CharacterRow, JointRow, Motion, VehicleRow};

/// A dynamic body that was stepped.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub footprint: Aabb,
    pub slot: u32,
    /// A group goes by the slot of one of its members.
    pub group: u32,
    /// Where its rows end in the record's lists.
    pub contacts_end: u32,
    pub others_end: u32,
    /// It has a pose to interpolate from.
    pub moved: bool,
    /// The last resort held it.
    pub held: bool,
    pub is_far_reaching: bool,
}

/// A row that few bodies have.
#[derive(Clone)]
pub(super) enum Other {
    Joint(u32, JointRow),
    Character(CharacterRow),
    Vehicle(VehicleRow),
}

/// A member with its rows. Of two members, the one in the lower slot has the rows that they share.
#[derive(Clone, Copy)]
pub(super) struct Outcome<'a> {
    pub member: &'a Member,
    pub motion: &'a Motion,
    /// [Packed](super::packed), in the order of their keys.
    pub contacts: &'a [u32],
    pub others: &'a [Other],
}

/// A length for each of a record's lists.
pub(super) type Room = [usize; 6];

#[derive(Default)]
pub(super) struct Record {
    pub tick: u64,
    pub settings: u128,
    /// The bodies that the game changed before the tick, each with its fingerprint as that began.
    pub edited: Vec<(u32, u128)>,
    pub members: Vec<Member>,
    /// By member. They are apart, since most passes over the members need none.
    pub motions: Vec<Motion>,
    pub contacts: Vec<u32>,
    pub others: Vec<Other>,
    /// A group, and a body that it depended on without stepping it: the level, a sleeper, a platform.
    pub neighbours: Vec<[u32; 2]>,
    /// Each after its group.
    pub events: Vec<(u32, Event)>,
    /// A joint broke or a body left the world, which takes more than writing rows.
    pub is_irregular: bool,
}

impl Record {
    pub fn clear(&mut self, room: &Room) {
        fn clear<T>(list: &mut Vec<T>, room: usize) {
            list.clear();
            list.reserve_for(room);
        }
        clear(&mut self.edited, room[0]);
        clear(&mut self.members, room[1]);
        clear(&mut self.motions, room[1]);
        clear(&mut self.contacts, room[2]);
        clear(&mut self.others, room[3]);
        clear(&mut self.neighbours, room[4]);
        clear(&mut self.events, room[5]);
    }

    pub fn note_room(&self, room: &mut Room) {
        let Self { edited, members, contacts, others, neighbours, events, .. } = self;
        let used = [
            edited.len(),
            members.len(),
            contacts.len(),
            others.len(),
            neighbours.len(),
            events.len(),
        ];
        room.iter_mut().zip(used).for_each(|(room, used)| *room = used.max(*room));
    }

    /// Where the rows of the member in a place begin, or would.
    #[inline]
    fn starts(&self, place: usize) -> [usize; 2] {
        let last = place.checked_sub(1).map(|last| &self.members[last]);
        last.map_or([0; 2], |it| [it.contacts_end as usize, it.others_end as usize])
    }

    #[inline]
    pub fn outcome(&self, place: usize) -> Outcome<'_> {
        let (from, to) = (self.starts(place), self.starts(place + 1));
        Outcome {
            member: &self.members[place],
            motion: &self.motions[place],
            contacts: &self.contacts[from[0]..to[0]],
            others: &self.others[from[1]..to[1]],
        }
    }

    /// Adds a member, whose rows are those that were added since the last.
    #[inline]
    pub fn close(&mut self, member: Member, motion: &Motion) {
        let (contacts_end, others_end) = (self.contacts.len() as u32, self.others.len() as u32);
        self.members.push(Member { contacts_end, others_end, ..member });
        self.motions.push(*motion);
    }

    /// Keeps only the members in these places, which rise, and the groups that are not `void`.
    pub fn retain(&mut self, places: &[u32], is_void: impl Fn(u32) -> bool) {
        let (mut count, mut ends) = (0, [0; 2]);
        for run in places.chunk_by(|&a, &b| a + 1 == b) {
            let run = run[0] as usize..run[0] as usize + run.len();
            // The member just before the run is dropped, and nothing has been moved onto it yet.
            let (from, to) = (self.starts(run.start), self.starts(run.end));
            self.members.copy_within(run.clone(), count);
            self.motions.copy_within(run.clone(), count);
            self.contacts.copy_within(from[0]..to[0], ends[0]);
            (from[1]..to[1]).zip(ends[1]..).for_each(|(old, new)| self.others.swap(old, new));
            for member in &mut self.members[count..count + run.len()] {
                member.contacts_end -= (from[0] - ends[0]) as u32;
                member.others_end -= (from[1] - ends[1]) as u32;
            }
            count += run.len();
            ends = self.starts(count);
        }
        self.members.truncate(count);
        self.motions.truncate(count);
        self.contacts.truncate(ends[0]);
        self.others.truncate(ends[1]);
        self.neighbours.retain(|it| !is_void(it[0]));
        self.events.retain(|it| !is_void(it.0));
    }

    /// Takes in the groups of a newer run of its tick, and what that run says of the tick as a whole.
    pub fn append(&mut self, newer: &Self) {
        for place in 0..newer.members.len() {
            let Outcome { member, motion, contacts, others } = newer.outcome(place);
            self.contacts.extend_from_slice(contacts);
            self.others.extend_from_slice(others);
            self.close(*member, motion);
        }
        self.neighbours.extend_from_slice(&newer.neighbours);
        self.events.extend_from_slice(&newer.events);
        self.edited.clone_from(&newer.edited);
        self.is_irregular = newer.is_irregular;
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&self.edited[..])
            + size_of_val(&self.members[..])
            + size_of_val(&self.motions[..])
            + size_of_val(&self.contacts[..])
            + size_of_val(&self.others[..])
            + size_of_val(&self.neighbours[..])
            + size_of_val(&self.events[..])
    }
}

impl Outcome<'_> {
    /// Bit for bit.
    pub fn equals(self, other: Self) -> bool {
        bytes_of(self.motion) == bytes_of(other.motion)
            && self.contacts == other.contacts
            && self.others.iter().map(Other::bytes).eq(other.others.iter().map(Other::bytes))
    }
}

impl Other {
    fn bytes(&self) -> [&[u8]; 3] {
        match self {
            Self::Joint(slot, row) => [bytes_of(slot), bytes_of(row), &[]],
            Self::Character(CharacterRow { velocity, stance, hits }) => {
                [bytes_of(velocity), bytes_of(stance), cast_slice(hits)]
            }
            Self::Vehicle(wheels) => [&[], &[], cast_slice(wheels)],
        }
    }
}
