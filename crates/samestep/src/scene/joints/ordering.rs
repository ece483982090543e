//! The order in which a block's links are eliminated.
//!
//! Eliminating a link ties all its neighbours to each other, which is *fill-in*. Taking the link with
//! the fewest neighbouring rows first (minimum degree) peels a tree from its leaves, so a chain or a
//! ragdoll costs time in proportion to its links, as in David Baraff's "Linear-time dynamics using
//! Lagrange multipliers" (1996). A loop costs a little more, and a net much more.
//!
//! Of leaves with as few, the one that has waited longest goes first. So the ends of a chain take turns, and the
//! processor works on one while it waits for the divisions of the other. In a net that rule would make more fill-in.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::pattern::{Layout, PASSIVE};

/// A block may take this many multiplications to factor: about a tenth of a millisecond...
const MAX_WORK: usize = 400_000;
/// ...and this many more for each row, which is enough for any chain of loops.
const MAX_WORK_PER_ROW: usize = 150;

/// A square net with n rows across it takes at least this many multiplications for each n³.
const NET_WORK: usize = 5;

fn budget(rows: usize) -> usize {
    MAX_WORK + MAX_WORK_PER_ROW * rows
}

/// Whether a net with so many links across it is sure to cost too much, given how many links and rows it has in all.
pub(super) fn is_too_wide(width: usize, links: usize, rows: usize) -> bool {
    let across = width as u64 * rows as u64 / links as u64;
    across.saturating_pow(3) > (budget(rows) / NET_WORK) as u64
}

/// The links in the order of elimination, each with the neighbours that it has by then.
pub(super) fn eliminate(layout: &Layout, dynamic: usize) -> Option<Vec<(usize, Vec<usize>)>> {
    let sizes: Vec<usize> = (0..layout.links.len()).map(|it| layout.rows_of(it).len()).collect();
    let mut budget = budget(layout.rows.len());
    let mut on_body = vec![Vec::new(); dynamic];
    for link in 0..sizes.len() {
        let ends = layout.ends[layout.ends_of(link)].iter();
        ends.filter(|&&end| end != PASSIVE).for_each(|&end| on_body[end as usize].push(link));
    }
    let mut graph = LinkGraph::new(&sizes);
    on_body.iter().for_each(|links| graph.tie(links));

    // A link is queued again whenever its degree changes, and its older entries are passed by.
    let entry = |graph: &LinkGraph, link: usize, since: usize| {
        let since = if graph.neighbours[link].len() == 1 { since } else { 0 };
        Reverse((graph.degrees[link] as u32, since as u32, link as u32))
    };
    let mut queue: BinaryHeap<_> = (0..sizes.len()).map(|link| entry(&graph, link, 0)).collect();
    let mut order = Vec::with_capacity(sizes.len());
    while let Some(Reverse((rows, _, link))) = queue.pop() {
        let (rows, link) = (rows as usize, link as usize);
        if rows != graph.degrees[link] {
            continue;
        }
        for below in rows..rows + sizes[link] {
            budget = budget.checked_sub(below * (below + 1) / 2)?;
        }
        let around = graph.remove(link);
        graph.tie(&around);
        around.iter().for_each(|&other| queue.push(entry(&graph, other, order.len() + 1)));
        order.push((link, around));
    }
    Some(order)
}

/// Which of the links that are left meet each other.
struct LinkGraph<'a> {
    /// How many rows each has.
    sizes: &'a [usize],
    neighbours: Vec<Vec<usize>>,
    /// How many rows its neighbours have, or the greatest number once it is removed.
    degrees: Vec<usize>,
    /// The last link that was found to be its neighbour.
    marks: Vec<usize>,
}

impl<'a> LinkGraph<'a> {
    fn new(sizes: &'a [usize]) -> Self {
        let count = sizes.len();
        let (neighbours, marks) = (vec![Vec::new(); count], vec![usize::MAX; count]);
        Self { sizes, neighbours, degrees: vec![0; count], marks }
    }

    /// Makes some links neighbours of each other.
    fn tie(&mut self, links: &[usize]) {
        for &link in links {
            let neighbours = &mut self.neighbours[link];
            neighbours.iter().for_each(|&other| self.marks[other] = link);
            for &other in links.iter().filter(|&&other| other != link) {
                if std::mem::replace(&mut self.marks[other], link) != link {
                    neighbours.push(other);
                    self.degrees[link] += self.sizes[other];
                }
            }
        }
    }

    /// Returns the neighbours that it had.
    fn remove(&mut self, link: usize) -> Vec<usize> {
        let around = std::mem::take(&mut self.neighbours[link]);
        for &other in &around {
            self.neighbours[other].retain(|&third| third != link);
            self.degrees[other] -= self.sizes[link];
        }
        self.degrees[link] = usize::MAX;
        around
    }
}

#[test]
fn a_chain_is_peeled_from_both_ends_and_a_net_of_twelve_knots_a_side_is_factored_whole() {
    use super::plan::{Measure, Mode, RowKind};

    let pivots = |pairs: Vec<[u32; 2]>| {
        let mut layout = Layout::default();
        for ends in pairs {
            layout.ends.extend(ends);
            let row = |axis| RowKind { measure: Measure::Pivot(axis), mode: Mode::Lock };
            layout.rows.extend((0..3).map(row));
            layout.end_link();
        }
        layout
    };
    let chain = eliminate(&pivots((0..6).map(|it| [it, it + 1]).collect()), 7).unwrap();
    assert_eq!(chain.iter().map(|it| it.0).take(4).collect::<Vec<_>>(), [0, 5, 1, 4]);
    let links = |knot: u32| {
        [(!knot.is_multiple_of(12), 1), (knot >= 12, 12)]
            .map(|(has, back)| has.then(|| [knot - back, knot]))
    };
    assert!(eliminate(&pivots((0..144).flat_map(links).flatten().collect()), 144).is_some());
}
