//! Deals a mechanism's links into blocks: all into one, unless that would cost too much to factor.

use std::sync::Arc;

use super::Link;
use super::lines::Lines;
use super::ordering::is_too_wide;
use super::pattern::{Layout, PASSIVE, Pattern};
use super::plan::RowKind;
use crate::broad_phase::NONE;
use crate::simd::BUNDLE;
use crate::sort::sort_by_key;

/// Unused patterns are kept up to this many, since a rollback or a respawn soon asks for them again.
const SPARE_PATTERNS: usize = 64;
/// Lines may take this many lanes for each link, the empty ones included. Single links need more substeps.
const LANES_PER_LINK: usize = 4;
/// With this many loops it may be a net, which need not even be tried as a whole.
const MANY_LOOPS: usize = 150;
/// As many as a body has in a square net.
const FEW_LINKS: u32 = 4;

/// Links that are solved together, exactly.
pub(crate) struct Block {
    pub pattern: Arc<Pattern>,
    pub links: Vec<Link>,
    /// The slots of its dynamic bodies, and then of its passive ends. The world's is `NONE`.
    pub bodies: Vec<u32>,
    /// Blocks of one colour share no dynamic body.
    pub color: u32,
    /// The share of the usual stiffness at which a partial block is stable.
    pub firmness: f32,
}

/// Equal layouts share a pattern, and so can share a bundle.
#[derive(Default)]
pub(super) struct Patterns {
    /// In order. `None` is one that costs too much.
    known: Vec<(Layout, Option<Arc<Pattern>>)>,
    /// How many there were when the unused ones were last dropped.
    kept: usize,
}

impl Patterns {
    fn get(&mut self, layout: &Layout) -> Option<Arc<Pattern>> {
        let place = self.known.binary_search_by(|it| it.0.cmp(layout)).unwrap_or_else(|place| {
            self.known.insert(place, (layout.clone(), Pattern::new(layout).map(Arc::new)));
            place
        });
        self.known[place].1.clone()
    }

    pub fn drop_unused(&mut self) {
        if self.known.len() > 2 * self.kept + SPARE_PATTERNS {
            self.known.retain(|it| it.1.as_ref().is_some_and(|it| Arc::strong_count(it) > 1));
            self.kept = self.known.len();
        }
    }
}

/// The links of a mechanism that have rows, side by side in memory. Its dynamic bodies are numbered, as *knots*.
#[derive(Default)]
pub(super) struct Wiring {
    links: Vec<Link>,
    /// Its ends are knots.
    whole: Layout,
    /// By end, the body's slot.
    slots: Vec<u32>,
    /// The block that is being made, and by knot, its number there or else `NONE`.
    part: Layout,
    numbers: Vec<u32>,
}

impl Wiring {
    pub fn new(knots: usize) -> Self {
        Self { numbers: vec![NONE; knots], ..Self::default() }
    }

    /// Each of the `ends` is a body's slot, and its knot or [`PASSIVE`].
    pub fn add(
        &mut self,
        link: Link,
        rows: impl Iterator<Item = RowKind>,
        ends: impl Iterator<Item = (u32, u32)>,
    ) {
        let first = self.whole.rows.len();
        self.whole.rows.extend(rows);
        if self.whole.rows.len() > first {
            ends.for_each(|(slot, knot)| {
                self.slots.push(slot);
                self.whole.ends.push(knot);
            });
            self.whole.end_link();
            self.links.push(link);
        }
    }

    /// For a world with so many body `slots`.
    pub fn blocks(mut self, patterns: &mut Patterns, slots: usize) -> Vec<Block> {
        let (count, rows) = (self.links.len(), self.whole.rows.len());
        let all: Vec<u32> = (0..count as u32).collect();
        let lines = (count > self.numbers.len() + MANY_LOOPS).then(|| self.lines());
        let is_net = lines.as_ref().is_some_and(|it| is_too_wide(it.width, count, rows));
        if count == 0 {
            return Vec::new();
        } else if !is_net && let Some(whole) = self.block(patterns, &all, false) {
            return vec![whole];
        }
        let mut blocks = Vec::new();
        for line in lines.unwrap_or_else(|| self.lines()).lines {
            self.add_line(patterns, &line, &mut blocks);
        }
        // Lines that are too unlike to share bundles are slower than single links.
        if lanes(&blocks) > LANES_PER_LINK * count {
            blocks.clear();
            all.chunks(1).for_each(|link| self.add_line(patterns, link, &mut blocks));
        }
        color(&mut blocks, slots);
        blocks
    }

    fn lines(&self) -> Lines {
        let ends = |link: usize| match self.whole.ends[self.whole.ends_of(link)] {
            [a, b] => [a, b],
            _ => [PASSIVE; 2],
        };
        Lines::new(&(0..self.links.len()).map(ends).collect::<Vec<_>>(), self.numbers.len())
    }

    /// A line that closes a loop is halved: pulled taut, it would take a boundless tension.
    fn add_line(&mut self, patterns: &mut Patterns, line: &[u32], blocks: &mut Vec<Block>) {
        match self.block(patterns, line, true) {
            Some(block) if line.len() == 1 || !block.pattern.has_loops => blocks.push(block),
            _ => line
                .chunks(line.len().div_ceil(2))
                .for_each(|it| self.add_line(patterns, it, blocks)),
        }
    }

    /// That of the links in some `places`, unless it would cost too much. A `partial` one shares its bodies with others.
    fn block(&mut self, patterns: &mut Patterns, places: &[u32], partial: bool) -> Option<Block> {
        let Self { links, whole, slots, part, numbers } = self;
        let (mut knots, mut passive) = (Vec::with_capacity(places.len() + 1), Vec::new());
        part.reset(partial);
        for &place in places {
            for end in whole.ends_of(place as usize) {
                let number = numbers.get_mut(whole.ends[end] as usize);
                part.ends.push(match number {
                    Some(number @ &mut NONE) => {
                        *number = knots.len() as u32;
                        knots.push(end);
                        *number
                    }
                    Some(number) => *number,
                    None => {
                        passive.push(end);
                        PASSIVE
                    }
                });
            }
            part.rows.extend_from_slice(whole.rows_of(place as usize));
            part.end_link();
        }
        knots.iter().for_each(|&end| numbers[whole.ends[end] as usize] = NONE);
        Some(Block {
            pattern: patterns.get(part)?,
            links: places.iter().map(|&place| links[place as usize]).collect(),
            bodies: knots.iter().chain(&passive).map(|&end| slots[end]).collect(),
            color: 0,
            firmness: 1.0,
        })
    }
}

/// How many lanes the links of some blocks take, the empty ones included.
fn lanes(blocks: &[Block]) -> usize {
    let mut patterns: Vec<_> = blocks.iter().map(|block| &block.pattern).collect();
    sort_by_key(&mut patterns, |pattern| Arc::as_ptr(pattern));
    let lanes =
        |alike: &[&Arc<Pattern>]| alike.len().next_multiple_of(BUNDLE) * alike[0].links.len();
    patterns.chunk_by(|a, b| Arc::ptr_eq(a, b)).map(lanes).sum()
}

/// Gives each partial block the lowest colour that none of its bodies has yet, and its firmness.
fn color(blocks: &mut [Block], slots: usize) {
    // For each body: a bit for each of the first colours, and how many more it has.
    let mut taken = vec![(0_u64, 0_u32); slots];
    for block in blocks.iter_mut() {
        let bodies = &block.bodies[..block.pattern.originals];
        let all = bodies.iter().map(|&body| taken[body as usize]);
        let (bits, more) = all.fold((0, 0), |(bits, more), it| (bits | it.0, it.1.max(more)));
        block.color = bits.trailing_ones() + if bits == u64::MAX { more } else { 0 };
        for &body in bodies {
            let entry = &mut taken[body as usize];
            match block.color.checked_sub(u64::BITS) {
                Some(more) => entry.1 = more + 1,
                None => entry.0 |= 1 << block.color,
            }
        }
    }
    // A pass over many links on one body converges more slowly, by their number squared.
    for block in blocks.iter_mut() {
        let links = |&body: &u32| taken[body as usize].0.count_ones() + taken[body as usize].1;
        let most =
            block.bodies[..block.pattern.originals].iter().map(links).fold(FEW_LINKS, u32::max);
        let share = FEW_LINKS as f32 / most as f32;
        block.firmness = share * share;
    }
}
