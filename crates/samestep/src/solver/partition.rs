//! Deals the islands into shards. Islands do not affect each other, so no result depends on how.
//!
//! There are two ways to share a step among threads. All can work on one colour at a time, but
//! that takes a barrier for each colour of each pass, and streams the whole world through the cache
//! each time. Or each can take whole islands through all their substeps alone, with no barrier, and
//! from its own cache. So small islands are packed into *shards* that one thread solves, and only an
//! island too large for that goes into a *shared* shard, which is solved the first way.
//!
//! The islands of a shard have one level of refinement. A kinematic body may touch islands in many
//! shards, so each of those moves a copy of it, a *guest*.

use super::refinement::Island;
use super::shard::Shard;
use crate::broad_phase::NONE;
use crate::islands::{Graph, Kind};
use crate::reserve::Reserve;
use crate::scene::{BodySet, Scene};
use crate::simd::BUNDLE;
use crate::sort::put_in_order;
use crate::state::FACTORS;

/// How many bodies and constraints fill a shard. More would spill from a core's own cache, and fewer
/// would leave many lanes empty.
const CAPACITY: usize = 700;
/// With fewer, an island is never worth sharing among threads, and a shard never worth making.
const LEAST: usize = 160;

#[derive(Default)]
pub(super) struct Partition {
    /// It only grows. The first `count` are in use.
    shards: Vec<Shard>,
    count: usize,
    /// By island, its shard, or `NONE` if it is not being dealt.
    homes: Vec<u32>,
    /// By node, its shard and its row there.
    places: Vec<(u32, u32)>,
    /// By body slot, its row among those of all shards, or 0.
    rows: Vec<u32>,
}

impl Partition {
    pub fn shards(&self) -> &[Shard] {
        &self.shards[..self.count]
    }

    #[inline]
    pub fn row(&self, slot: u32) -> usize {
        self.rows[slot as usize] as usize
    }

    pub fn withdraw(&mut self, slot: u32) {
        self.rows[slot as usize] = 0;
    }

    /// How many rows the shards need.
    pub fn rows(&self) -> usize {
        self.shards().last().map_or(BUNDLE, |shard| shard.rows().end)
    }

    /// The shards from the `first` on, and where each node is.
    pub fn parts(&mut self, first: usize) -> (&mut [Shard], &[(u32, u32)]) {
        (&mut self.shards[first..self.count], &self.places)
    }

    pub fn clear(&mut self, scene: &Scene, set: &BodySet) {
        for &slot in self.shards[..self.count].iter().flat_map(|shard| &shard.slots) {
            self.rows.get_mut(slot as usize).into_iter().for_each(|row| *row = 0);
        }
        self.rows.reserve_for(scene.bodies.slots());
        self.rows.resize(scene.bodies.slots(), 0);
        self.places.clear();
        self.places.resize(set.nodes(), (0, 0));
        self.count = 0;
    }

    /// Adds shards for the islands that are pending. A body that had a row gets a new one.
    pub fn deal(&mut self, set: &BodySet, graph: &Graph, islands: &[Island], threads: usize) {
        let first = self.count;
        self.place_islands(set, graph, islands, threads);
        for (&slot, node) in
            set.slots().iter().zip(1..).filter(|&(&slot, _)| set.node(slot).index != 0)
        {
            let home = self.homes[graph.island(node)];
            if let Some(shard) = self.shards.get_mut(home as usize) {
                self.places[node as usize] = (home, shard.slots.len() as u32);
                shard.slots.push(slot);
            }
        }
        for kind in Kind::ALL {
            for (edge, index) in graph.edges[kind].iter().zip(0..) {
                if let Some(shard) =
                    self.shards.get_mut(self.homes[graph.island(edge.dynamic_end())] as usize)
                {
                    shard.edges[kind].push(index);
                    shard.guests.extend(Some(edge.kinematic_end()).filter(|&node| node != 0));
                }
            }
        }
        for index in first..self.count {
            let base = index.checked_sub(1).map_or(0, |last| self.shards[last].rows().end);
            let shard = &mut self.shards[index];
            shard
                .slots
                .iter()
                .zip(base as u32..)
                .skip(1)
                .for_each(|(&slot, row)| self.rows[slot as usize] = row);
            put_in_order(&mut shard.guests);
            shard.guests.dedup();
            (shard.base, shard.first_guest) = (base, shard.slots.len() as u32);
            shard.slots.extend(shard.guests.iter().map(|&node| set.slots()[node as usize - 1]));
            shard.slots.resize(shard.slots.len().next_multiple_of(BUNDLE), NONE);
        }
    }

    fn place_islands(&mut self, set: &BodySet, graph: &Graph, islands: &[Island], threads: usize) {
        let pending = islands.iter().zip(&graph.sizes).filter(|(island, _)| island.pending);
        let total: usize = pending.map(|(_, &size)| size as usize).sum();
        let share =
            total.div_ceil(total.div_ceil(CAPACITY).next_multiple_of(threads).max(1)).max(LEAST);
        // By level: its shared shard, and its newest other one with that one's room and mechanisms.
        let (mut shared, mut open) = ([NONE; FACTORS.len()], [(NONE, 0, 0); FACTORS.len()]);
        self.homes.clear();
        self.homes.resize(islands.len(), 0);
        // Each island's home starts as the count of its mechanisms.
        graph.mechanisms().for_each(|slot| self.homes[graph.island(set.node(slot).index)] += 1);
        for (index, (island, &size)) in islands.iter().zip(&graph.sizes).enumerate() {
            let level = usize::from(island.level);
            let home = if !island.pending {
                NONE
            } else if total <= share || size as usize > share {
                if shared[level] == NONE {
                    shared[level] = self.open(FACTORS[level], true);
                }
                shared[level]
            } else {
                let (shard, room, mechanisms) = &mut open[level];
                // A bundle of mechanisms costs the same however few it has, so one thread fills it up.
                let stretch = if threads == 1 && *mechanisms % BUNDLE != 0 { share } else { 0 };
                if *room + stretch as isize <= 0 {
                    *shard = self.open(FACTORS[level], false);
                    (*room, *mechanisms) = ((*room + share as isize).max(share as isize / 2), 0);
                }
                *room -= size as isize;
                *mechanisms += self.homes[index] as usize;
                *shard
            };
            self.homes[index] = home;
            if graph.may_be_cut(index) && home != NONE {
                self.shards[home as usize].tallies = true;
            }
        }
    }

    fn open(&mut self, factor: f32, shared: bool) -> u32 {
        self.count += 1;
        self.shards.resize_with(self.shards.len().max(self.count), Shard::default);
        let shard = &mut self.shards[self.count - 1];
        (shard.factor, shard.shared, shard.tallies) = (factor, shared, false);
        shard.edges.0.iter_mut().for_each(Vec::clear);
        shard.guests.clear();
        shard.slots.clear();
        shard.slots.push(NONE);
        self.count as u32 - 1
    }
}
