//! What the constraints of a shard are told.

use super::softness::Timing;
use crate::islands::{Edge, Split};
use crate::scene::{BodySet, Node, Scene};
use crate::simd::Isa;

/// One pass over the constraints.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pass {
    /// Applies the impulses of the last substep. `struck` tells that an impact has just moved bodies.
    WarmStart { struck: bool },
    /// Finds impulses for the contacts that have none to start from. Only the first substep has it.
    Settle,
    /// Finds the velocities with which the bodies will move, and which correct errors of position.
    Solve,
    /// Catches up with the bodies' move, takes that correction out again, and applies friction.
    Relax,
}

pub(super) struct Context<'a> {
    pub scene: &'a Scene,
    pub set: &'a BodySet,
    pub isa: Isa,
    pub timing: Timing,
    /// By node, its shard and its row there.
    pub places: &'a [(u32, u32)],
    /// By node, into how many parts contacts take its mass to be split.
    pub splits: &'a [Split],
    /// The nodes, in order, of the kinematic bodies that the shard has copies of...
    pub guests: &'a [u32],
    /// ...from this row on.
    pub first_guest: u32,
}

impl Context<'_> {
    /// What a contact multiplies the inverse mass at one end by.
    #[inline(always)]
    pub fn split(&self, edge: &Edge, side: usize) -> f32 {
        let split = self.splits[edge.dynamic[side] as usize];
        if edge.is_free() { split.on_bodies } else { split.on_level }
    }

    /// A node's row in the shard.
    #[inline(always)]
    pub fn row(&self, Node { index, dynamic }: Node) -> u32 {
        if index == dynamic {
            return self.places[index as usize].1;
        }
        self.first_guest + self.guests.partition_point(|&guest| guest < index) as u32
    }
}
