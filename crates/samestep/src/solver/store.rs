//! Writes the solved impulses back into the state, for the next step to start from.

use super::Solver;
use crate::lanes::Wide3;
use crate::math::{Vec3, min};
use crate::scene::Scene;
use crate::state::ContactRow;

/// A touch ends only at this many slops, so that a resting contact does not flicker.
const PARTING: f32 = 4.0;

/// What a step made of one manifold.
#[derive(Clone, Copy, Default)]
pub(crate) struct Outcome {
    /// The normal impulse over the whole step.
    pub impulse: f32,
    pub touching: bool,
}

/// Keeps NaN out of the state, and denormals, which are slow.
#[inline]
pub(super) fn tidy(impulse: f32) -> f32 {
    if (1e-20..1e30).contains(&impulse.abs()) { impulse } else { 0.0 }
}

impl Solver {
    pub(super) fn store(&mut self, scene: &mut Scene) {
        let dt = scene.state.settings().dt();
        self.changed.clear();
        self.outcomes.resize(scene.state.contacts.slots(), Outcome::default());
        let shards = self.partition.shards_mut();
        for bundle in shards.iter_mut().flat_map(|shard| shard.batches.bundles().0) {
            for (lane, &slot) in bundle.rows[..bundle.lanes].iter().enumerate() {
                let row = scene.state.contacts.edit(slot);
                let mut gap = f32::MAX;
                for (point, impulse) in
                    bundle.points.iter().zip(&mut row.impulses).take(row.count.into())
                {
                    *impulse = tidy(point.impulse.0[lane]);
                    gap = min(gap, point.gap.0[lane]);
                }
                let friction = &bundle.friction;
                let along = |[x, y, z]: &Wide3, impulse: f32| {
                    Vec3::new(x.0[lane], y.0[lane], z.0[lane]) * tidy(impulse)
                };
                row.friction_impulse = along(&friction.tangents[0], friction.impulses[0].0[lane])
                    + along(&friction.tangents[1], friction.impulses[1].0[lane]);
                row.twist_impulse = tidy(friction.twist_impulse.0[lane]);

                let (impulse, touched) = (tidy(bundle.total.0[lane]), row.is(ContactRow::TOUCHING));
                let touching =
                    impulse > 0.0 || gap <= if touched { PARTING * row.slop } else { row.slop };
                self.outcomes[slot as usize] = Outcome { impulse, touching };
                if touching != touched {
                    self.changed.push(slot);
                }
            }
        }
        for bundle in shards.iter_mut().flat_map(|shard| shard.batches.bundles().1) {
            for (lane, &slot) in bundle.joints[..bundle.lanes].iter().enumerate() {
                bundle.store(lane, scene.state.joint_rows.edit(slot), dt);
            }
        }
    }
}
