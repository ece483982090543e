//! The one container for all state. Every write passes through it, so it can keep an undo journal
//! and a running checksum whose costs follow what changed.
//!
//! **The journal** is the undo log of a database. A checkpoint copies nothing: it is only the
//! journal's length at that moment, a *mark*. The first write to a slot after the newest mark
//! appends the row as it was, and sets `SAVED` so that later writes append nothing:
//!
//! ```text
//! journal   [3 7 9] [3 7] [7 2]      slots whose old rows were kept
//! marks     A       B     C
//! ```
//!
//! To restore B, each slot gets back the oldest row that was kept for it after that mark: the one that
//! it held at B. To forget A, the entries before B
//! are dropped. A row that nobody writes, such as a sleeping body's, is never touched.
//!
//! **The checksum** is the wrapping sum of the rows' 128-bit hashes. A write only marks its slot
//! `DIRTY`; the next checksum subtracts each dirty slot's old hash and adds its new one.

use std::collections::VecDeque;
use std::ops::{Index, Range};

use crate::reserve::Reserve;
use crate::simd::prefetch_item;

/// Something that a table can hold.
pub(crate) trait Row: Clone + Default {
    /// `seed` differs for each table and slot. A row that holds its own key must ignore it, since
    /// its slot is then an accident of history.
    fn hash(&self, seed: u64) -> u128;

    /// Only the game writes it.
    const IS_DEFINITION: bool = false;
}

const LIVE: u8 = 1;
/// The journal has this slot as it was at the last checkpoint.
const SAVED: u8 = 2;
/// The slot's hash is out of date.
const DIRTY: u8 = 4;
/// The slot is in the list of those that were edited.
const EDITED: u8 = 8;

/// An entry of the journal, but for its row.
#[derive(Clone, Copy)]
struct Undo {
    slot: u32,
    live: bool,
}

/// Rows by slot.
#[derive(Default)]
pub(crate) struct Table<T> {
    rows: Vec<T>,
    flags: Vec<u8>,
    /// A bit for each live slot, to find the lowest free one quickly.
    occupied: Vec<u64>,
    /// No word of `occupied` below this one has a free slot.
    first_gap: usize,
    /// How many slots are live.
    count: usize,

    journal: VecDeque<Undo>,
    /// The entries' rows, which are apart since most passes need few of them.
    old_rows: VecDeque<T>,
    /// How many entries have left the front of the journal. Marks count those too.
    forgotten: u64,
    /// The mark of the newest checkpoint. Without one, nothing is saved.
    newest: Option<u64>,

    /// Empty until the first checksum.
    hashes: Vec<u128>,
    dirty: Vec<u32>,
    sum: u128,

    /// What a write must see to: `SAVED` while there is a checkpoint, and `EDITED` while it is watched.
    notes: u8,
    edited: Vec<u32>,
}

impl<T: Row> Table<T> {
    #[inline]
    pub fn contains(&self, slot: u32) -> bool {
        self.flags.get(slot as usize).is_some_and(|flags| flags & LIVE != 0)
    }

    #[inline]
    pub fn get(&self, slot: u32) -> Option<&T> {
        self.contains(slot).then(|| &self.rows[slot as usize])
    }

    /// Asks for the first `bytes` of a row. Any slot will do.
    #[inline(always)]
    pub fn prefetch(&self, slot: u32, bytes: usize) {
        prefetch_item(&self.rows, slot, bytes);
    }

    /// One more than the highest slot that has been used.
    pub fn slots(&self) -> usize {
        self.rows.len()
    }

    /// How many rows it has.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Live rows in slot order.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        (0..self.rows.len() as u32).filter_map(|slot| Some((slot, self.get(slot)?)))
    }

    pub fn lowest_free(&mut self) -> u32 {
        while self.occupied.get(self.first_gap) == Some(&u64::MAX) {
            self.first_gap += 1;
        }
        let word = self.occupied.get(self.first_gap).copied().unwrap_or(0);
        self.first_gap as u32 * 64 + word.trailing_ones()
    }

    /// The lowest free slot in a range.
    pub fn lowest_free_in(&self, mut slots: Range<u32>) -> Option<u32> {
        while slots.start < slots.end {
            let word = self.occupied.get(slots.start as usize / 64).copied().unwrap_or(0);
            match (word >> (slots.start % 64)).trailing_ones() {
                0 => return Some(slots.start),
                taken => slots.start += taken,
            }
        }
        None
    }

    /// The only way to change a live row.
    #[inline]
    pub fn edit(&mut self, slot: u32) -> &mut T {
        debug_assert!(self.contains(slot));
        self.before_write(slot);
        &mut self.rows[slot as usize]
    }

    /// Creates or replaces a row.
    #[inline]
    pub fn set(&mut self, slot: u32, row: T) {
        if slot as usize >= self.rows.len() {
            self.rows.reserve_for(slot as usize + 1);
            self.rows.resize(slot as usize + 1, T::default());
            self.flags.resize(self.rows.len(), 0);
            self.occupied.resize(self.rows.len().div_ceil(64), 0);
            self.dirty.reserve_for(self.rows.len());
        }
        self.before_write(slot);
        self.put(slot, true, row);
    }

    /// Creates a row in the lowest free slot.
    pub fn push(&mut self, row: T) -> u32 {
        let slot = self.lowest_free();
        self.set(slot, row);
        slot
    }

    #[inline]
    pub fn remove(&mut self, slot: u32) {
        if self.contains(slot) {
            self.before_write(slot);
            self.put(slot, false, T::default());
        }
    }

    #[inline]
    fn put(&mut self, slot: u32, live: bool, row: T) {
        let (index, bit) = (slot as usize, 1 << (slot % 64));
        self.rows[index] = row;
        self.count = self.count + usize::from(live) - usize::from(self.flags[index] & LIVE);
        if live {
            self.flags[index] |= LIVE;
            self.occupied[index / 64] |= bit;
        } else {
            self.flags[index] &= !LIVE;
            self.occupied[index / 64] &= !bit;
            self.first_gap = self.first_gap.min(index / 64);
        }
    }

    #[inline(always)]
    fn before_write(&mut self, slot: u32) {
        if !self.flags[slot as usize] & (self.notes | DIRTY) != 0 {
            self.note_write(slot);
        }
    }

    #[inline(never)]
    fn note_write(&mut self, slot: u32) {
        let flags = self.flags[slot as usize];
        if !flags & self.notes & SAVED != 0 {
            self.journal.push_back(Undo { slot, live: flags & LIVE != 0 });
            self.old_rows.push_back(self.rows[slot as usize].clone());
            self.flags[slot as usize] |= SAVED;
        }
        if !flags & self.notes & EDITED != 0 {
            self.flags[slot as usize] |= EDITED;
            self.edited.push(slot);
        }
        self.mark_dirty(slot);
    }

    /// Visits and forgets the slots that have been written while it was watched.
    pub fn take_edits(&mut self, visit: &mut dyn FnMut(u32)) {
        for slot in self.edited.drain(..) {
            self.flags[slot as usize] &= !EDITED;
            visit(slot);
        }
    }

    pub fn watch(&mut self, is_watched: bool) {
        self.notes = if is_watched { self.notes | EDITED } else { self.notes & !EDITED };
    }

    /// A row's hash as of the last sum.
    pub fn summed_hash(&self, slot: u32) -> u128 {
        self.hashes.get(slot as usize).copied().unwrap_or(0)
    }

    #[inline]
    fn mark_dirty(&mut self, slot: u32) {
        if self.flags[slot as usize] & DIRTY == 0 {
            self.flags[slot as usize] |= DIRTY;
            self.dirty.push(slot);
        }
    }

    /// Each slot written since a mark, with a row that it held. A slot may come more than once, and comes
    /// first with the row that it held at the mark.
    pub fn changes(&self, mark: u64) -> impl DoubleEndedIterator<Item = (u32, Option<&T>)> {
        let first = (mark - self.forgotten) as usize;
        let entries = self.journal.range(first..).zip(self.old_rows.range(first..));
        entries.map(|(undo, row)| (undo.slot, undo.live.then_some(row)))
    }

    /// A copy of the rows as they were at a mark, without history.
    pub fn at(&self, mark: u64) -> Self {
        let mut past = Self::default();
        self.iter().for_each(|(slot, row)| past.set(slot, row.clone()));
        for (slot, row) in self.changes(mark).rev() {
            match row {
                Some(row) => past.set(slot, row.clone()),
                None => past.remove(slot),
            }
        }
        past
    }

    pub fn journal_bytes(&self) -> usize {
        self.journal.len() * (size_of::<Undo>() + size_of::<T>())
    }

    /// Makes the next write to each slot save it again.
    fn close_period(&mut self) {
        let Some(newest) = self.newest else { return };
        for undo in self.journal.range((newest - self.forgotten) as usize..) {
            self.flags[undo.slot as usize] &= !SAVED;
        }
    }
}

impl<T: Row> Index<u32> for Table<T> {
    type Output = T;
    #[inline]
    fn index(&self, slot: u32) -> &T {
        debug_assert!(self.contains(slot));
        &self.rows[slot as usize]
    }
}

/// What history and checksums need of a table, whatever it holds.
pub(super) trait Journal {
    /// Starts saving rows, and returns the place to rewind to.
    fn mark(&mut self) -> u64;
    fn rewind(&mut self, mark: u64);
    fn forget_before(&mut self, mark: u64);
    /// Forgets all, but keeps the memory.
    fn stop_saving(&mut self);
    fn forget_all(&mut self);
    /// The wrapping sum of the rows' hashes.
    fn sum(&mut self, table: u32) -> u128;
    fn is_definition(&self) -> bool;
    /// Frees the slots above all that are in use or that a restore may need. It must follow a sum.
    fn shrink(&mut self);
}

impl<T: Row> Journal for Table<T> {
    fn mark(&mut self) -> u64 {
        self.close_period();
        self.notes |= SAVED;
        *self.newest.insert(self.forgotten + self.journal.len() as u64)
    }

    fn rewind(&mut self, mark: u64) {
        self.close_period();
        (self.newest, self.notes) = (Some(mark), self.notes | SAVED);
        let keep = (mark - self.forgotten) as usize;
        for place in keep..self.journal.len() {
            let Undo { slot, live } = self.journal[place];
            if self.flags[slot as usize] & SAVED == 0 {
                self.flags[slot as usize] |= SAVED;
                self.mark_dirty(slot);
                let row = std::mem::take(&mut self.old_rows[place]);
                self.put(slot, live, row);
            }
        }
        self.close_period();
        self.journal.truncate(keep);
        self.old_rows.truncate(keep);
    }

    fn forget_before(&mut self, mark: u64) {
        self.journal.drain(..(mark - self.forgotten) as usize);
        self.old_rows.drain(..(mark - self.forgotten) as usize);
        self.forgotten = mark;
    }

    fn stop_saving(&mut self) {
        self.close_period();
        self.journal.clear();
        self.old_rows.clear();
        (self.newest, self.notes) = (None, self.notes & !SAVED);
    }

    fn forget_all(&mut self) {
        self.stop_saving();
        (self.journal, self.old_rows) = Default::default();
    }

    fn shrink(&mut self) {
        let saved = self.journal.iter().map(|undo| undo.slot as usize).max();
        let last = self.flags.iter().rposition(|&flags| flags != 0).max(saved);
        let length = last.map_or(0, |last| last + 1);
        cut(&mut self.rows, length);
        cut(&mut self.flags, length);
        cut(&mut self.hashes, length);
        cut(&mut self.occupied, length.div_ceil(64));
        self.first_gap = 0;
        self.dirty.shrink_to(length);
        self.journal.shrink_to_fit();
        self.old_rows.shrink_to_fit();
    }

    fn is_definition(&self) -> bool {
        T::IS_DEFINITION
    }

    fn sum(&mut self, table: u32) -> u128 {
        self.hashes.reserve_for(self.rows.len());
        self.hashes.resize(self.rows.len(), 0);
        for slot in self.dirty.drain(..) {
            let index = slot as usize;
            self.flags[index] &= !DIRTY;
            let seed = u64::from(table) << 32 | u64::from(slot);
            let hash = if self.flags[index] & LIVE != 0 { self.rows[index].hash(seed) } else { 0 };
            self.sum = self.sum.wrapping_sub(self.hashes[index]).wrapping_add(hash);
            self.hashes[index] = hash;
        }
        self.sum
    }
}

fn cut<T>(list: &mut Vec<T>, length: usize) {
    list.truncate(length);
    list.shrink_to_fit();
}
