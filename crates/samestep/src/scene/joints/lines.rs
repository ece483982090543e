//! Cuts a net that is too large to factor into *lines*: chains of links that run straight across it, as
//! the warp and the weft of a cloth do.
//!
//! Solved link by link, a net hands a load on by one knot in each pass, and stretches like rubber. A line is
//! solved exactly, for the same cost, and hands it from end to end (line Gauss–Seidel). Which links continue
//! each other is read off the graph, since a cache must not depend on where the bodies are: two links on a
//! knot do if they do not lie on one cell, that is, on a loop of three or four.

use crate::broad_phase::NONE;
use crate::union_find::root;

/// A knot has at most this many joints: those of a cloth with both diagonals.
pub(super) const MOST_KNOT_JOINTS: usize = 8;

/// A dynamic body. With too many joints it is a hub, at which all lines end.
#[derive(Clone)]
struct Knot {
    count: usize,
    /// The link of each joint, and the knot at its far end or `NONE`.
    links: [u32; MOST_KNOT_JOINTS],
    fars: [u32; MOST_KNOT_JOINTS],
}

impl Knot {
    const BARE: Self = Self { count: 0, links: [NONE; _], fars: [NONE; _] };
}

/// Each link is in one line. Lines are in the order of their first links, and their links are in order.
pub(super) struct Lines {
    pub lines: Vec<Vec<u32>>,
    /// How many others a line crosses on average, which in a square net is the number of knots along a side.
    pub width: usize,
}

impl Lines {
    /// For links that are each given by the numbers of two of the knots, or by `NONE`.
    pub fn new(ends: &[[u32; 2]], knots: usize) -> Self {
        let mut knots = vec![Knot::BARE; knots];
        for (&[a, b], link) in ends.iter().zip(0..) {
            for (own, far) in [(a, b), (b, a)] {
                if let Some(knot) = knots.get_mut(own as usize) {
                    let place = knot.count % MOST_KNOT_JOINTS;
                    (knot.links[place], knot.fars[place], knot.count) = (link, far, knot.count + 1);
                }
            }
        }
        knots.iter_mut().filter(|it| it.count > MOST_KNOT_JOINTS).for_each(|it| *it = Knot::BARE);

        let mut homes: Vec<u32> = (0..ends.len() as u32).collect();
        (0..knots.len()).for_each(|knot| join_across(&knots, knot, &mut homes));
        // A link's parent comes before it, and so has its line already.
        let mut lines: Vec<Vec<u32>> = Vec::new();
        for link in 0..homes.len() {
            let parent = homes[link] as usize;
            homes[link] = if parent == link { lines.len() as u32 } else { homes[parent] };
            lines.resize_with(lines.len() + usize::from(parent == link), Vec::new);
            lines[homes[link] as usize].push(link as u32);
        }

        let (mut crossed_by, mut crossings) = (vec![NONE; lines.len()], 0);
        for (links, line) in lines.iter().zip(0..) {
            crossed_by[line as usize] = line;
            for &end in links.iter().flat_map(|&link| &ends[link as usize]) {
                let Knot { count, links, .. } = knots.get(end as usize).unwrap_or(&Knot::BARE);
                for &other in &links[..*count] {
                    let last = &mut crossed_by[homes[other as usize] as usize];
                    crossings += usize::from(std::mem::replace(last, line) != line);
                }
            }
        }
        Self { width: crossings / lines.len().max(1), lines }
    }
}

/// Unites the links that continue each other across a knot.
fn join_across(knots: &[Knot], own: usize, parents: &mut [u32]) {
    let Knot { count, links, fars } = &knots[own];
    let share_a_cell = |a: u32, b: u32| {
        let (Some(first), Some(second)) = (knots.get(a as usize), knots.get(b as usize)) else {
            return false;
        };
        let is_on_second = |&it: &u32| {
            (it as usize != own) & (it != NONE) & ((it == b) | second.fars.contains(&it))
        };
        is_on_second(&a) || first.fars[..first.count].iter().any(is_on_second)
    };
    // A joint to the level shares no cell with any, so it gets a lower bit, and the one that is left over.
    let bit = |joint: usize| 1 << (joint + if fars[joint] == NONE { 0 } else { MOST_KNOT_JOINTS });
    let mut left = (0..*count).fold(0_u32, |all, joint| all | bit(joint));
    let take_last = |bits: &mut u32| {
        let last = bits.checked_ilog2()?;
        *bits ^= 1 << last;
        Some(last as usize % MOST_KNOT_JOINTS)
    };
    while let Some(joint) = take_last(&mut left) {
        let mut others = left;
        let mut others = std::iter::from_fn(|| take_last(&mut others));
        if let Some(next) = others.find(|&it| !share_a_cell(fars[joint], fars[it])) {
            left ^= bit(next);
            let [a, b] = [joint, next].map(|it| root(parents, links[it]));
            parents[a.max(b)] = a.min(b) as u32;
        }
    }
}
