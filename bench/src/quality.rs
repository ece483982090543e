//! How well a scene was simulated: speed at lower quality does not count.

use samestep::{BodyId, BodyKind, Joint, Pose};
use samestep_demos::Scene;

use crate::case::Case;
use crate::engines::Engine;

/// A height in metres below the lowest valley of the arena.
const UNDERGROUND: f32 = -1.0;

/// One figure about the last tick.
#[derive(Clone, Copy)]
pub struct Quality {
    pub what: &'static str,
    pub value: f32,
}

impl Quality {
    pub fn of(case: &Case, engine: &impl Engine) -> Option<Self> {
        let start = case.world();
        let pose = |id: BodyId| engine.pose(id.index() as usize);
        let dynamic = || start.bodies().filter(|body| body.kind() == BodyKind::Dynamic);
        let heights = || dynamic().map(|body| pose(body.id()).position.y);
        let gap = |joint: Joint<'_>| {
            let def = joint.def();
            let a = def.body_a.map_or(Pose::IDENTITY, pose) * def.frame_a.position;
            (pose(def.body_b) * def.frame_b.position - a).length()
        };
        let (what, value) = match case.scene {
            Scene::Pyramids(_) => {
                let top = dynamic().last()?;
                ("top moved, mm", 1e3 * (pose(top.id()).position - top.position()).length())
            }
            // Bodies that sink into each other make a lower pile.
            Scene::Pile(_) => ("mean height, m", heights().sum::<f32>() / heights().count() as f32),
            Scene::Arena(_) => {
                ("bodies lost", heights().filter(|&y| y < UNDERGROUND).count() as f32)
            }
            Scene::Chains(_) => {
                ("widest gap, mm", 1e3 * start.joints().map(gap).max_by(f32::total_cmp)?)
            }
            _ => return None,
        };
        Some(Self { what, value })
    }
}
