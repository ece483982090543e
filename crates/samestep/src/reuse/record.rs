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
    pub motion: Motion,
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

    #[inline]
    pub fn outcome(&self, index: usize) -> Outcome<'_> {
        let ends = |it: &Member| (it.contacts_end as usize, it.others_end as usize);
        let member = &self.members[index];
        let (from, to) =
            (index.checked_sub(1).map_or((0, 0), |it| ends(&self.members[it])), ends(member));
        Outcome {
            member,
            contacts: &self.contacts[from.0..to.0],
            others: &self.others[from.1..to.1],
        }
    }

    /// Adds a member, whose rows are those that were added since the last.
    #[inline]
    pub fn close(&mut self, member: Member) {
        let (contacts_end, others_end) = (self.contacts.len() as u32, self.others.len() as u32);
        self.members.push(Member { contacts_end, others_end, ..member });
    }

    #[inline]
    pub fn copy(&mut self, Outcome { member, contacts, others }: Outcome) {
        self.contacts.extend_from_slice(contacts);
        self.others.extend_from_slice(others);
        self.close(*member);
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&self.edited[..])
            + size_of_val(&self.members[..])
            + size_of_val(&self.contacts[..])
            + size_of_val(&self.others[..])
            + size_of_val(&self.neighbours[..])
            + size_of_val(&self.events[..])
    }
}

impl Outcome<'_> {
    /// Bit for bit.
    pub fn equals(self, other: Self) -> bool {
        bytes_of(&self.member.motion) == bytes_of(&other.member.motion)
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
