//! The sparsity pattern of a block's equations: the symbolic half of a sparse LDLᵀ factorization.
//!
//! The solver factors A = J M⁻¹ Jᵀ, in which two rows meet only if their links share a dynamic body.
//! `ordering.rs` chooses the order in which they are eliminated.
//!
//! All the rows on one body meet, so a hub with many links would cost their number cubed. It is cut into
//! *copies*, which share its mass and its links, and are welded to each other in a chain. That changes
//! no answer.
//!
//! The commonest rows by far are the three of a pivot, which act on the same bodies and so meet the same
//! rows. They make one [`Panel`] (a supernode), which the kernels take as vectors and 3 × 3 matrices.
//!
//! Every index that the arithmetic will need is worked out here, once, so the kernels only run down
//! lists. Blocks with the same [`Layout`] run down the same lists, one in each SIMD lane.

use std::ops::Range;

use super::ordering::eliminate;
use super::plan::{Measure, Mode, RowKind};
use crate::broad_phase::NONE;
use crate::sort::put_in_order;

/// A body with more rows than this is cut into copies...
const HUB: usize = 42;
/// ...each of which takes about this many, beside the twelve of its two welds.
const ROWS_PER_COPY: usize = 12;

/// The end of a link at a body that is not dynamic.
pub(super) const PASSIVE: u32 = NONE;

/// All that a pattern depends on.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Layout {
    pub partial: bool,
    /// For each link, where its ends and its rows end.
    pub links: Vec<[usize; 2]>,
    /// Two for a joint, and four for a coupling. Dynamic bodies are numbered as they first appear.
    pub ends: Vec<u32>,
    pub rows: Vec<RowKind>,
}

impl Layout {
    pub fn reset(&mut self, partial: bool) {
        self.partial = partial;
        self.links.clear();
        self.ends.clear();
        self.rows.clear();
    }

    /// Makes a link of the ends and rows that were added since the last.
    pub fn end_link(&mut self) {
        self.links.push([self.ends.len(), self.rows.len()]);
    }

    fn range(&self, link: usize, list: usize) -> Range<usize> {
        link.checked_sub(1).map_or(0, |last| self.links[last][list])..self.links[link][list]
    }

    pub fn ends_of(&self, link: usize) -> Range<usize> {
        self.range(link, 0)
    }

    pub fn rows_of(&self, link: usize) -> &[RowKind] {
        &self.rows[self.range(link, 1)]
    }

    /// Deals the links of each hub among its copies, adds their welds, and returns the body that each
    /// dynamic one, old or new, is a copy of.
    fn cut_hubs(&mut self, dynamic: usize) -> Vec<u32> {
        let mut totals = vec![0; dynamic];
        for link in 0..self.links.len() {
            for &end in self.ends[self.ends_of(link)].iter().filter(|&&end| end != PASSIVE) {
                totals[end as usize] += self.rows_of(link).len();
            }
        }
        // By body, its newest copy and the rows on that.
        let mut newest: Vec<(u32, usize)> = (0..dynamic as u32).map(|body| (body, 0)).collect();
        let mut originals: Vec<u32> = (0..dynamic as u32).collect();
        for link in 0..self.links.len() {
            for place in self.ends_of(link) {
                let body = self.ends[place];
                if totals.get(body as usize).is_none_or(|&rows| rows <= HUB) {
                    continue;
                }
                let (copy, rows) = &mut newest[body as usize];
                if *rows >= ROWS_PER_COPY {
                    self.ends.extend([*copy, originals.len() as u32]);
                    self.rows.extend(
                        (0..6)
                            .map(|axis| RowKind { measure: Measure::Weld(axis), mode: Mode::Lock }),
                    );
                    self.end_link();
                    (*copy, *rows) = (originals.len() as u32, 0);
                    originals.push(body);
                }
                (self.ends[place], *rows) = (*copy, *rows + self.rows_of(link).len());
            }
        }
        originals
    }
}

pub(crate) struct LinkPattern {
    /// Its place in the layout.
    pub index: usize,
    /// Its bodies are these of [`Pattern::ends`].
    pub ends: Range<usize>,
    pub rows: Range<usize>,
    /// Its bodies are already tied to each other, or to the level, by earlier links.
    pub closes_loop: bool,
}

pub(crate) struct RowPattern {
    pub kind: RowKind,
    /// Its panel's part of the Jacobian: one term for each body that it acts on.
    pub terms: Range<usize>,
    panel: usize,
}

/// Rows that are eliminated together: the three of a pivot, or any other one.
pub(crate) struct Panel {
    /// The first.
    pub row: usize,
    pub is_pivot: bool,
    /// The later rows that it meets are these of [`Pattern::below`].
    pub below: Range<usize>,
    /// Its columns of the lower triangle. The part on the diagonal comes first, which for a pivot is laid out
    /// as a [`Symmetric`](crate::math::Symmetric). Then each row below has one entry for each column.
    pub entries: Range<usize>,
}

impl Panel {
    fn width(&self) -> usize {
        if self.is_pivot { 3 } else { 1 }
    }

    /// The entry in one of its columns, for a `place` among its own rows and then those below.
    #[inline]
    fn entry(&self, place: usize, column: usize) -> usize {
        self.entries.start
            + match place {
                _ if !self.is_pivot || place == column => place,
                ..3 => 6 - place - column,
                _ => 3 * (place - 1) + column,
            }
    }
}

/// A panel that acts on a body.
#[derive(Clone, Copy)]
pub(crate) struct Incidence {
    /// Its first.
    pub row: u32,
    pub term: u32,
    pub is_pivot: bool,
}

#[derive(Default)]
pub(crate) struct Pattern {
    /// Other blocks act on its bodies too.
    pub partial: bool,
    pub has_loops: bool,
    /// How many bodies it has. The dynamic ones come first, and each passive end is one more.
    pub bodies: usize,
    pub dynamic: usize,
    /// How many of the dynamic ones are not copies. Those come first.
    pub originals: usize,
    /// By body, its place among the block's, and into how many copies that is cut.
    pub sources: Vec<(usize, f32)>,
    /// The first of each weld's six rows.
    pub welds: Vec<usize>,
    pub ends: Vec<u32>,
    /// These three are in the order of elimination. Welds are not among the links.
    pub links: Vec<LinkPattern>,
    pub panels: Vec<Panel>,
    pub rows: Vec<RowPattern>,
    /// The rows that are not locks.
    pub bounded: Vec<usize>,
    /// The rows of ropes and rods.
    pub cords: Vec<usize>,
    /// The body of each term.
    pub term_bodies: Vec<u32>,
    /// For each dynamic body, the panels that act on it, in order.
    pub incidence: Vec<Vec<Incidence>>,
    /// See [`Panel::below`].
    pub below: Vec<u32>,
    /// The first entry that each product of two of a body's terms adds to.
    pub sums: Vec<u32>,
    /// The entry that each product of two rows below a panel is taken from, counted from the panel's end.
    pub updates: Vec<u32>,
}

impl Pattern {
    /// `None` if it would cost too much.
    pub(super) fn new(layout: &Layout) -> Option<Self> {
        let dynamic = layout
            .ends
            .iter()
            .filter(|&&end| end != PASSIVE)
            .max()
            .map_or(0, |&last| last as usize + 1);
        let (links, mut layout) = (layout.links.len(), layout.clone());
        let originals = layout.cut_hubs(dynamic);
        let order = eliminate(&layout, originals.len())?;
        let mut pattern = Self {
            partial: layout.partial,
            dynamic: originals.len(),
            originals: dynamic,
            ..Self::default()
        };
        let mut copies = vec![0.0; dynamic];
        originals.iter().for_each(|&body| copies[body as usize] += 1.0);
        pattern
            .sources
            .extend(originals.iter().map(|&body| (body as usize, copies[body as usize])));
        for &end in &layout.ends {
            pattern.ends.push(if end == PASSIVE { pattern.sources.len() as u32 } else { end });
            if end == PASSIVE {
                pattern.sources.push((dynamic + pattern.sources.len() - originals.len(), 1.0));
            }
        }
        pattern.bodies = pattern.sources.len();
        pattern.list_rows(&layout, &order);
        pattern.list_entries(&order);
        pattern.welds.extend(
            pattern.links.extract_if(.., |link| link.index >= links).map(|weld| weld.rows.start),
        );
        pattern.list_products();
        Some(pattern)
    }

    /// Whether a row is the length of a rope, in a block with loops.
    #[inline(always)]
    pub fn is_rope_in_loop(&self, row: usize) -> bool {
        let RowKind { measure, mode } = self.rows[row].kind;
        self.has_loops && mode == Mode::Range && measure.is_length()
    }

    /// How many entries the lower triangle has.
    pub fn entries(&self) -> usize {
        self.panels.last().map_or(0, |panel| panel.entries.end)
    }

    /// The entry where a row meets itself, or an earlier row of its own link.
    #[inline]
    pub fn entry_in_link(&self, row: usize, column: usize) -> usize {
        let panel = &self.panels[self.rows[column].panel];
        panel.entry(row - panel.row, column - panel.row)
    }

    fn list_rows(&mut self, layout: &Layout, order: &[(usize, Vec<usize>)]) {
        let closers = self.loop_closers(layout);
        self.has_loops = closers.contains(&true);
        self.incidence = vec![Vec::new(); self.dynamic];
        for &(index, _) in order {
            let (first, ends) = (self.rows.len(), layout.ends_of(index));
            for &kind in layout.rows_of(index) {
                let row = self.rows.len();
                let terms = match kind.measure {
                    Measure::Pivot(1..) => self.rows[row - 1].terms.clone(),
                    measure => self.add_panel(matches!(measure, Measure::Pivot(_)), ends.clone()),
                };
                self.bounded.extend((kind.mode != Mode::Lock).then_some(row));
                self.cords.extend(kind.measure.is_length().then_some(row));
                self.rows.push(RowPattern { kind, terms, panel: self.panels.len() - 1 });
            }
            let rows = first..self.rows.len();
            self.links.push(LinkPattern { index, ends, rows, closes_loop: closers[index] });
        }
    }

    /// Begins a panel at the next row, and returns its terms.
    fn add_panel(&mut self, is_pivot: bool, ends: Range<usize>) -> Range<usize> {
        let (row, first) = (self.rows.len(), self.term_bodies.len());
        // Two coupled joints may share a body.
        for &body in &self.ends[ends] {
            if !self.term_bodies[first..].contains(&body) {
                if let Some(terms) = self.incidence.get_mut(body as usize) {
                    let (row, term) = (row as u32, self.term_bodies.len() as u32);
                    terms.push(Incidence { row, term, is_pivot });
                }
                self.term_bodies.push(body);
            }
        }
        self.panels.push(Panel { row, is_pivot, below: 0..0, entries: 0..0 });
        first..self.term_bodies.len()
    }

    /// By link, whether it closes a loop. All passive ends count as one body.
    fn loop_closers(&self, layout: &Layout) -> Vec<bool> {
        let dynamic = self.originals;
        let mut parents: Vec<usize> = (0..=dynamic).collect();
        let closes = |link: usize| {
            let (mut first, mut closes) = (None, false);
            for &end in &self.ends[layout.ends_of(link)] {
                let mut root = dynamic.min(self.sources[end as usize].0);
                while parents[root] != root {
                    parents[root] = parents[parents[root]];
                    root = parents[root];
                }
                closes |= first == Some(root);
                parents[root] = *first.get_or_insert(root);
            }
            closes
        };
        (0..layout.links.len()).map(closes).collect()
    }

    fn list_entries(&mut self, order: &[(usize, Vec<usize>)]) {
        let mut rows_of = vec![0..0; order.len()];
        self.links.iter().for_each(|link| rows_of[link.index] = link.rows.clone());
        let (mut panels, mut entries) = (self.panels.iter_mut().peekable(), 0);
        for (link, (_, neighbours)) in self.links.iter().zip(order) {
            let later = neighbours.iter().flat_map(|&other| rows_of[other].clone());
            let mut later: Vec<u32> = later.map(|row| row as u32).collect();
            put_in_order(&mut later);
            while let Some(panel) = panels.next_if(|panel| panel.row < link.rows.end) {
                let (first, width) = (self.below.len(), panel.width());
                self.below.extend((panel.row + width) as u32..link.rows.end as u32);
                self.below.extend(&later);
                panel.below = first..self.below.len();
                let count = width * (width + 1) / 2 + width * panel.below.len();
                panel.entries = entries..entries + count;
                entries += count;
            }
        }
    }

    fn list_products(&mut self) {
        let (mut sums, mut updates) = (Vec::new(), Vec::new());
        for terms in &self.incidence {
            let rows: Vec<u32> = terms.iter().map(|it| it.row).collect();
            self.list_meetings(&rows, 0, &mut sums);
        }
        for panel in &self.panels {
            self.list_meetings(&self.below[panel.below.clone()], panel.entries.end, &mut updates);
        }
        (self.sums, self.updates) = (sums, updates);
    }

    /// Lists the entries, counted from the `first`, in which each of some rows meets itself and the later ones.
    fn list_meetings(&self, rows: &[u32], first: usize, entries: &mut Vec<u32>) {
        for (index, &column) in rows.iter().enumerate() {
            let panel = &self.panels[self.rows[column as usize].panel];
            // Both lists are in order, so each search goes on from the last.
            let (below, mut passed) = (&self.below[panel.below.clone()], 0);
            entries.extend(rows[index..].iter().map(|&row| {
                passed += below[passed..].iter().take_while(|&&other| other < row).count();
                let place = (row as usize - panel.row).min(panel.width() + passed);
                (panel.entry(place, column as usize - panel.row) - first) as u32
            }));
        }
    }
}
