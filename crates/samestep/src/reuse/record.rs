//! What one tick did: its groups, what each depended on, and how it left them.

use bytemuck::{bytes_of, cast_slice};

use super::packed::Packed;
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
    /// Where its rows end among the record's `others`.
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

/// A member with its rows, contacts aside. Of two members, the one in the lower slot has the joints between them.
#[derive(Clone, Copy)]
pub(super) struct Outcome<'a> {
    pub member: &'a Member,
    pub motion: &'a Motion,
    pub others: &'a [Other],
}

/// A length for each of a record's lists.
pub(super) type Room = [usize; 7];

#[derive(Default)]
pub(super) struct Record {
    pub tick: u64,
    pub settings: u128,
    /// The bodies that the game changed before the tick, each with its fingerprint as that began.
    pub edited: Vec<(u32, u128)>,
    pub members: Vec<Member>,
    /// By member. They are apart, since most passes over the members need none.
    pub motions: Vec<Motion>,
    pub others: Vec<Other>,
    /// Those of all members, mostly in the order of their slots.
    pub contacts: Packed,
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
        clear(&mut self.contacts.heads, room[2]);
        clear(&mut self.others, room[3]);
        clear(&mut self.neighbours, room[4]);
        clear(&mut self.events, room[5]);
        clear(&mut self.contacts.blocks, room[6]);
    }

    pub fn note_room(&self, room: &mut Room) {
        let Self { edited, members, contacts, others, neighbours, events, .. } = self;
        let used = [
            edited.len(),
            members.len(),
            contacts.heads.len(),
            others.len(),
            neighbours.len(),
            events.len(),
            contacts.blocks.len(),
        ];
        room.iter_mut().zip(used).for_each(|(room, used)| *room = used.max(*room));
    }

    /// Where the other rows of the member in a place begin, or would.
    #[inline]
    fn start(&self, place: usize) -> usize {
        place.checked_sub(1).map_or(0, |last| self.members[last].others_end as usize)
    }

    #[inline]
    pub fn outcome(&self, place: usize) -> Outcome<'_> {
        Outcome {
            member: &self.members[place],
            motion: &self.motions[place],
            others: &self.others[self.start(place)..self.start(place + 1)],
        }
    }

    /// Adds a member, whose other rows are those that were added since the last.
    #[inline]
    pub fn close(&mut self, member: Member, motion: &Motion) {
        self.members.push(Member { others_end: self.others.len() as u32, ..member });
        self.motions.push(*motion);
    }

    /// Keeps only the members in these places, which rise, and the groups that are not `void`. It leaves
    /// the contacts as they are.
    pub fn retain(&mut self, places: &[u32], is_void: impl Fn(u32) -> bool) {
        let (mut count, mut end) = (0, 0);
        for run in places.chunk_by(|&a, &b| a + 1 == b) {
            let run = run[0] as usize..run[0] as usize + run.len();
            // The member just before the run is dropped, and nothing has been moved onto it yet.
            let (from, to) = (self.start(run.start), self.start(run.end));
            self.members.copy_within(run.clone(), count);
            self.motions.copy_within(run.clone(), count);
            (from..to).zip(end..).for_each(|(old, new)| self.others.swap(old, new));
            for member in &mut self.members[count..count + run.len()] {
                member.others_end -= (from - end) as u32;
            }
            count += run.len();
            end = self.start(count);
        }
        self.members.truncate(count);
        self.motions.truncate(count);
        self.others.truncate(end);
        self.neighbours.retain(|it| !is_void(it[0]));
        self.events.retain(|it| !is_void(it.0));
    }

    /// Takes in the groups of a newer run of its tick, and what that run says of the tick as a whole.
    pub fn append(&mut self, newer: &Self) {
        for place in 0..newer.members.len() {
            let Outcome { member, motion, others } = newer.outcome(place);
            self.others.extend_from_slice(others);
            self.close(*member, motion);
        }
        self.contacts.append(&newer.contacts);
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
            + size_of_val(&self.contacts.heads[..])
            + size_of_val(&self.contacts.blocks[..])
            + size_of_val(&self.others[..])
            + size_of_val(&self.neighbours[..])
            + size_of_val(&self.events[..])
    }
}

impl Outcome<'_> {
    /// Bit for bit.
    pub fn equals(self, other: Self) -> bool {
        bytes_of(self.motion) == bytes_of(other.motion)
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
