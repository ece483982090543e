//! Where two bodies are from each other: the way from the world's `f64` to a pair's `f32`.
//!
//! Whatever is compared with a contact's anchors or offset must be measured here.

use super::Scene;
use crate::geometry::{Segment, Sweep, slide_under};
use crate::math::{Aabb, ExactPose, Pose, Vec3, both};
use crate::state::PairKey;

impl Scene {
    /// The centres of mass of a pair's bodies. That of a fixed plane is brought under the other.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn exact_centers(&self, key: PairKey) -> [ExactPose; 2] {
        let [a, b] = both(|side| &self.bodies[key.bodies[side]]);
        if a.has_fixed_plane | b.has_fixed_plane {
            return self.centers_by_plane(key);
        }
        [a.center, b.center]
    }

    #[inline(never)]
    fn centers_by_plane(&self, key: PairKey) -> [ExactPose; 2] {
        let bodies = both(|side| &self.bodies[key.bodies[side]]);
        both(|side| {
            let (body, mut center) = (bodies[side], bodies[side].center);
            if body.has_fixed_plane {
                let proxy = self.broad_phase.proxy(body.proxies[usize::from(key.colliders[side])]);
                if proxy.shape.is_plane() {
                    let rotation = proxy.pose(center.turn_only()).rotation;
                    let (plane, other) = (ExactPose { rotation, ..center }, bodies[1 - side]);
                    center.position = slide_under(plane, other.center.position).position;
                }
            }
            center
        })
    }

    /// From a pair's first centre to its second.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn offset(&self, key: PairKey) -> Vec3 {
        let [a, b] = self.exact_centers(key);
        b.position - a.position
    }

    /// A pair's centres, measured from the first.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn centers(&self, key: PairKey) -> [Pose; 2] {
        let [a, b] = self.exact_centers(key);
        [a.turn_only(), b.measured_from(a.position)]
    }

    /// Whether two boxes overlap, each measured from a body's centre. Far out the world's boxes are
    /// metres coarse, so they only rule pairs out, and this decides.
    #[inline]
    pub fn boxes_overlap(&self, [a, b]: [u32; 2], [around_a, around_b]: [Aabb; 2]) -> bool {
        around_a
            .overlaps_at(around_b, self.bodies[b].center.position - self.bodies[a].center.position)
    }

    /// Two proxies, with their bodies on segments that are each measured from that body's centre.
    #[inline]
    pub fn sweep(&self, proxies: [u32; 2], mut segments: [Segment; 2]) -> Sweep<'_> {
        let proxies @ [a, b] = both(|side| self.broad_phase.proxy(proxies[side]));
        let key = PairKey { bodies: [a.body, b.body], colliders: [a.collider, b.collider] };
        segments[1].start.position += self.offset(key);
        Sweep::new(
            both(|side| self.bodies[proxies[side].body].swept_shape(proxies[side])),
            segments,
        )
    }
}
