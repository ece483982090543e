//! Graph colouring, which lets the solver take many contacts at once and still give one result.
//!
//! Gauss–Seidel solves one contact after another, and its result depends on their order. But two
//! contacts that share no dynamic body do not affect each other, so their order is of no account.
//! Each contact therefore gets a *colour* that no other on either of its dynamic bodies has, and the
//! solver goes through the colours in turn. Within a colour it may put any eight contacts in the
//! lanes of a SIMD register, and give any of those to any thread. This is the scheme of Erin Catto's
//! "SIMD Matters" (2024), and of bepuphysics before it.
//!
//! A colour decides results, so it is state: a contact keeps it for life. New contacts choose in the
//! order of their keys, and look at their own two bodies alone, so nothing far away has a say. One
//! that finds all [`COLORS`] taken goes to the [`OVERFLOW`], and chooses again in the next step. So do all contacts of
//! a body that has every colour, though they keep theirs. The overflow is solved in rounds (`solver/contact/rounds.rs`).

use super::Edge;
use crate::reserve::Reserve;
use crate::scene::Scene;
use crate::sort::order_by_key;
use crate::state::{COLORS, OVERFLOW};

#[derive(Default)]
pub(super) struct Colors {
    /// By node, a bit for each colour in use.
    taken: Vec<u32>,
    uncolored: Vec<u32>,
}

impl Colors {
    /// How many contacts a dynamic body has, up to [`COLORS`].
    #[inline]
    pub fn count(&self, node: u32) -> u32 {
        self.taken[node as usize].count_ones()
    }

    pub fn assign(&mut self, contacts: &mut [Edge], nodes: usize, scene: &mut Scene) {
        self.taken.clear();
        self.taken.resize(nodes, 0);
        self.uncolored.clear();
        self.uncolored.reserve_for(contacts.len());
        for (edge, index) in contacts.iter().zip(0..) {
            if !claim(&mut self.taken, edge) {
                self.uncolored.push(index);
            }
        }
        sort_by_key(&mut self.uncolored, contacts, scene);
        for &index in &self.uncolored {
            let edge = &mut contacts[index as usize];
            scene.state.contacts.edit(edge.slot).color = choose(&mut self.taken, edge);
        }
        if self.taken.contains(&u32::MAX) {
            let is_hub = |node: u32| self.taken[node as usize] == u32::MAX;
            for edge in contacts.iter_mut().filter(|edge| edge.dynamic.into_iter().any(is_hub)) {
                // Here too, the level has the last word.
                edge.color = OVERFLOW + u8::from(!edge.is_free());
            }
        }
    }
}

fn taken(edge: &Edge, colors: &[u32]) -> u32 {
    colors[edge.dynamic[0] as usize] | colors[edge.dynamic[1] as usize]
}

/// Puts indices of contacts in an order that history cannot affect.
pub(crate) fn sort_by_key(indices: &mut [u32], contacts: &[Edge], scene: &Scene) {
    order_by_key(indices, |&index| scene.state.contacts[contacts[index as usize].slot].order());
}

/// Books an edge's colour, unless it has none or the colour is taken. Only a forged save can bring
/// such a clash, but threads must never share a body.
#[inline]
fn claim(colors: &mut [u32], edge: &Edge) -> bool {
    let free = edge.color < OVERFLOW && taken(edge, colors) & 1 << edge.color == 0;
    if free {
        for end in edge.dynamic {
            colors[end as usize] |= u32::from(end != 0) << edge.color;
        }
    }
    free
}

/// What holds a body against the level takes the last colours, and so has the last word.
fn choose(colors: &mut [u32], edge: &mut Edge) -> u8 {
    let taken = taken(edge, colors);
    edge.color = match (taken, !edge.is_free()) {
        (u32::MAX, _) => OVERFLOW,
        (_, true) => (COLORS as u32 - 1 - taken.leading_ones()) as u8,
        (_, false) => taken.trailing_ones() as u8,
    };
    claim(colors, edge);
    edge.color
}
