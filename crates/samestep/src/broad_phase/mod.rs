//! Finds the pairs of colliders that may touch.

mod tree;
