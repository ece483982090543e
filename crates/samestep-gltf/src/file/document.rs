//! What the import and the export both read.

use super::Source;
use super::accessor::Accessors;
use super::animation::Animations;
use super::extensions::{IMPLICIT_SHAPES, RIGID_BODIES};
use super::hierarchy::{Hierarchy, Node};
use super::json::Json;
use crate::error::Result;
use crate::transform::Transform;

/// A file's nodes, data and animations, read and checked.
pub(crate) struct Document<'a> {
    pub root: Json<'a>,
    pub hierarchy: Hierarchy<'a>,
    pub accessors: Accessors<'a>,
    pub animations: Animations<'a>,
    /// Each node's transform within its parent, at time zero.
    pub local: Vec<Transform>,
    /// Each node's transform in the world, at time zero.
    pub world: Vec<Transform>,
}

impl<'a> Document<'a> {
    pub fn read(source: &'a Source) -> Result<Self> {
        let root = source.root();
        let hierarchy = Hierarchy::read(root)?;
        let accessors = Accessors::new(source);
        let animations = Animations::read(root, &accessors)?;
        let start = |node: &Node<'_>| animations.start(node.index, node.local);
        let local: Vec<_> = hierarchy.nodes.iter().map(start).collect();
        let world = hierarchy.compose(&local);
        Ok(Self { root, hierarchy, accessors, animations, local, world })
    }

    pub fn node(&self, index: usize) -> &Node<'a> {
        &self.hierarchy.nodes[index]
    }

    /// The nodes of the scene, by index.
    pub fn scene(&self) -> impl Iterator<Item = &Node<'a>> {
        self.hierarchy.nodes.iter().filter(|node| node.in_scene)
    }

    /// One of the lists at the top of the file that nodes point into.
    pub fn list(&self, key: &'static str) -> Json<'a> {
        self.root.extension(if key == "shapes" { IMPLICIT_SHAPES } else { RIGID_BODIES }).get(key)
    }
}
