//! Between ticks, nodes stand where they should be seen. The rules never meet them there.

use godot::prelude::*;
use samestep::ExactPose;

use super::part::unheard;
use crate::convert;

/// The nodes that are out of place, with their true local transforms.
#[derive(Default)]
pub struct Drawing(Vec<(Gd<Node3D>, Transform3D)>);

impl Drawing {
    /// Parents must come before their children.
    pub fn show(&mut self, mut node: Gd<Node3D>, pose: ExactPose) {
        self.0.push((node.clone(), node.get_transform()));
        let scale = node.get_global_basis().get_scale();
        let seen = convert::transform(pose.rounded()).scaled_local(scale);
        unheard(&mut node, |node| node.set_global_transform(seen));
    }

    pub fn put_back(&mut self) {
        for (mut node, transform) in self.0.drain(..).filter(|it| it.0.is_instance_valid()) {
            unheard(&mut node, |node| node.set_transform(transform));
        }
    }
}
