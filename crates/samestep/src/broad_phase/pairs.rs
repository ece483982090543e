//! The graph of candidate pairs, in linked lists so that a step need not allocate.
//!
//! In a heap most pairs have no contact. So a proxy has two lists: of those that have none, and of those that have.

use std::iter::successors;
use std::ops::Index;

use crate::reserve::Reserve;

/// The end of a list.
pub(crate) const NONE: u32 = u32::MAX;

/// Two colliders whose padded boxes overlap, or that have a contact.
#[derive(Clone, Copy)]
pub(crate) struct Pair {
    /// The lower slot comes first, as in a contact's key.
    pub bodies: [u32; 2],
    pub proxies: [u32; 2],
    /// The slot of its first contact row.
    pub first_row: u32,
    /// Its place in [`Pairs::active`].
    active_at: u32,
    /// The neighbours in each proxy's list, as ends: twice a pair's id, plus the proxy's side.
    next: [u32; 2],
    previous: [u32; 2],
}

impl Pair {
    /// One that is in no list.
    pub fn unlinked(proxies: [u32; 2], bodies: [u32; 2]) -> Self {
        let (next, previous) = ([NONE; 2], [NONE; 2]);
        Self { bodies, proxies, first_row: NONE, active_at: NONE, next, previous }
    }
}

/// What every step reads of a pair with an awake body. It repeats the pair, so as to be read in order.
#[derive(Clone, Copy)]
pub(crate) struct Active {
    pub id: u32,
    pub first_row: u32,
    pub bodies: [u32; 2],
    /// The narrow phase skips it until its bodies' motion bounds add up to this.
    pub skip_until: f64,
}

impl Active {
    /// The `skip_until` of a pair that a joint keeps from colliding, until that joint changes.
    pub const JOINED: f64 = f64::INFINITY;

    /// Motion bounds do not look ahead for all the bodies of a slice.
    #[inline]
    pub fn in_slice(self) -> Self {
        Self {
            skip_until: if self.skip_until == Self::JOINED { Self::JOINED } else { 0.0 },
            ..self
        }
    }
}

#[derive(Clone, Copy)]
struct RowLink {
    pair: u32,
    next: u32,
}

#[derive(Default)]
pub(crate) struct Pairs {
    pairs: Vec<Pair>,
    free: Vec<u32>,
    /// By proxy, the first of its pairs without a contact, and of those with one.
    lists: Vec<[u32; 2]>,
    /// By contact slot.
    rows: Vec<RowLink>,
    /// Holds every pair with an awake body, in no meaningful order.
    pub active: Vec<Active>,
}

const UNLINKED: RowLink = RowLink { pair: NONE, next: NONE };

fn present(link: u32) -> Option<u32> {
    (link != NONE).then_some(link)
}

fn split(end: u32) -> (usize, usize) {
    (end as usize / 2, end as usize % 2)
}

impl Pairs {
    pub(super) fn add_list(&mut self, proxy: u32) {
        let length = self.lists.len().max(proxy as usize + 1);
        self.lists.reserve_for(length);
        self.lists.resize(length, [NONE; 2]);
    }

    /// The ids of a proxy's pairs.
    #[inline]
    pub fn of(&self, proxy: u32) -> impl Iterator<Item = u32> {
        self.walk(self.lists[proxy as usize])
    }

    /// The ids of those that have a contact.
    #[inline]
    pub fn with_rows(&self, proxy: u32) -> impl Iterator<Item = u32> {
        self.walk([self.lists[proxy as usize][1], NONE])
    }

    /// Goes through one list and then another.
    #[inline]
    fn walk(&self, [mut end, mut later]: [u32; 2]) -> impl Iterator<Item = u32> {
        std::iter::from_fn(move || {
            if end == NONE {
                end = std::mem::replace(&mut later, NONE);
            }
            let (id, side) = split(present(end)?);
            end = self.pairs[id].next[side];
            Some(id as u32)
        })
    }

    pub(super) fn create(&mut self, mut proxies: [u32; 2], mut bodies: [u32; 2]) -> u32 {
        if bodies[0] > bodies[1] {
            proxies.reverse();
            bodies.reverse();
        }
        let pair = Pair::unlinked(proxies, bodies);
        let id = self.free.pop().unwrap_or(self.pairs.len() as u32);
        match self.pairs.get_mut(id as usize) {
            Some(place) => *place = pair,
            None => {
                self.pairs.reserve_for(id as usize + 1);
                self.pairs.push(pair);
                self.free.reserve_for(self.pairs.len());
            }
        }
        self.enlist(id);
        self.activate(id);
        id
    }

    /// Puts a pair at the front of the lists that it belongs in.
    fn enlist(&mut self, id: u32) {
        let Pair { proxies, first_row, .. } = self[id];
        for (side, proxy) in proxies.into_iter().enumerate() {
            let (end, list) = (2 * id + side as u32, &mut self.lists[proxy as usize]);
            let next = std::mem::replace(&mut list[usize::from(first_row != NONE)], end);
            let pair = &mut self.pairs[id as usize];
            (pair.previous[side], pair.next[side]) = (NONE, next);
            if let Some((after, its_side)) = present(next).map(split) {
                self.pairs[after].previous[its_side] = end;
            }
        }
    }

    fn delist(&mut self, id: u32) {
        let Pair { proxies, next, previous, first_row, .. } = self[id];
        for side in 0..2 {
            let list = &mut self.lists[proxies[side] as usize];
            match present(previous[side]).map(split) {
                Some((before, its_side)) => self.pairs[before].next[its_side] = next[side],
                None => list[usize::from(first_row != NONE)] = next[side],
            }
            if let Some((after, its_side)) = present(next[side]).map(split) {
                self.pairs[after].previous[its_side] = previous[side];
            }
        }
    }

    pub fn find_or_create(&mut self, proxies: [u32; 2], bodies: [u32; 2]) -> u32 {
        // It would be in both proxies' lists, so the search ends with the shorter.
        let is_it = |&id: &u32| self[id].proxies == proxies;
        let found = self
            .of(proxies[0])
            .zip(self.of(proxies[1]))
            .find_map(|(a, b)| [a, b].into_iter().find(is_it));
        found.unwrap_or_else(|| self.create(proxies, bodies))
    }

    /// The pair that now has an id, if one does and is active.
    pub fn get_active(&self, id: u32) -> Option<&Pair> {
        self.pairs.get(id as usize).filter(|pair| pair.active_at != NONE)
    }

    /// Destroys those of a proxy's pairs without a contact that `keep` refuses. It is told the other proxy.
    pub(super) fn retain(&mut self, proxy: u32, mut keep: impl FnMut(u32) -> bool) {
        let mut end = self.lists[proxy as usize][0];
        while let Some((id, side)) = present(end).map(split) {
            let pair = &self.pairs[id];
            end = pair.next[side];
            if !keep(pair.proxies[1 - side]) {
                self.deactivate(id as u32);
                self.delist(id as u32);
                self.free.push(id as u32);
            }
        }
    }

    fn activate(&mut self, id: u32) {
        if self[id].active_at == NONE {
            self.pairs[id as usize].active_at = self.active.len() as u32;
            let Pair { first_row, bodies, .. } = self[id];
            self.active.reserve_for(self.active.len() + 1);
            self.active.push(Active { id, first_row, bodies, skip_until: 0.0 });
        }
    }

    pub fn activate_all_of(&mut self, proxy: u32) {
        for mut end in self.lists[proxy as usize] {
            while let Some((id, side)) = present(end).map(split) {
                self.activate(id as u32);
                end = self.pairs[id].next[side];
            }
        }
    }

    fn deactivate(&mut self, id: u32) {
        let place = std::mem::replace(&mut self.pairs[id as usize].active_at, NONE);
        if place != NONE {
            self.active.swap_remove(place as usize);
            if let Some(filler) = self.active.get(place as usize) {
                self.pairs[filler.id as usize].active_at = place;
            }
        }
    }

    /// Leaves active only the pairs with an awake body.
    pub fn deactivate_sleepers(&mut self, is_awake: impl Fn(u32) -> bool) {
        for place in (0..self.active.len()).rev() {
            let Active { id, bodies, .. } = self.active[place];
            if !bodies.into_iter().any(&is_awake) {
                self.deactivate(id);
            }
        }
    }

    /// The slots of a pair's contact rows, by ordinal.
    #[inline]
    pub fn rows(&self, pair: &Pair) -> impl Iterator<Item = u32> + use<'_> {
        self.rows_from(pair.first_row)
    }

    #[inline]
    pub fn rows_from(&self, first: u32) -> impl Iterator<Item = u32> + use<'_> {
        successors(present(first), |&row| present(self.rows[row as usize].next))
    }

    #[inline]
    pub fn pair_of_row(&self, row: u32) -> Option<u32> {
        present(self.rows.get(row as usize)?.pair)
    }

    #[inline]
    pub fn set_skip_until(&mut self, pair: u32, end: f64) {
        if let Some(active) = self.active.get_mut(self.pairs[pair as usize].active_at as usize) {
            active.skip_until = end;
        }
    }

    /// Hangs a row on a pair, after those for which `precedes` holds.
    pub fn link(&mut self, pair: u32, row: u32, precedes: impl Fn(u32) -> bool) {
        self.rows.reserve_for(row as usize + 1);
        self.rows.resize(self.rows.len().max(row as usize + 1), UNLINKED);
        let before = self.rows(&self[pair]).take_while(|&other| precedes(other)).last();
        let next = self.link_after(pair, before, row);
        self.rows[row as usize] = RowLink { pair, next };
    }

    /// Takes a row off its pair, if it is on one.
    pub fn unlink(&mut self, row: u32) {
        let Some(pair) = self.pair_of_row(row) else { return };
        let before = self.rows(&self[pair]).take_while(|&other| other != row).last();
        let next = std::mem::replace(&mut self.rows[row as usize], UNLINKED).next;
        self.link_after(pair, before, next);
    }

    /// Makes `next` follow a row, or lead if there is none, and returns the row that did.
    fn link_after(&mut self, id: u32, row: Option<u32>, next: u32) -> u32 {
        let changes_lists = row.is_none() && (self[id].first_row == NONE) != (next == NONE);
        if changes_lists {
            self.delist(id);
        }
        let pair = &mut self.pairs[id as usize];
        let link = match row {
            Some(row) => &mut self.rows[row as usize].next,
            None => &mut pair.first_row,
        };
        let old = std::mem::replace(link, next);
        if let Some(active) = self.active.get_mut(pair.active_at as usize) {
            (active.first_row, active.skip_until) = (pair.first_row, 0.0);
        }
        if changes_lists {
            self.enlist(id);
        }
        old
    }
}

impl Index<u32> for Pairs {
    type Output = Pair;
    #[inline]
    fn index(&self, id: u32) -> &Pair {
        &self.pairs[id as usize]
    }
}
