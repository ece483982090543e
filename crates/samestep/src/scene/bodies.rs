//! What is derived from each body's rows, and the list of those that are awake.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use super::Mechanism;
use crate::broad_phase::{FLYING, NONE, Proxy};
use crate::def::{BodyKind, BodyRow};
use crate::geometry::{Segment, SweptShape};
use crate::math::{Aabb, ExactPose, Pose, Vec3, max, min};
use crate::reserve::Reserve;
use crate::simd::prefetch_item;
use crate::state::{Mass, Motion};

/// Stages take the awake bodies in runs of this many, with one short loop for each thing to do. The
/// processor then overlaps the rounds, none waits for what it has just stored, and all hit the cache.
pub(crate) const RUN: usize = 64;

/// The fields that each pair reads come first, to share a cache line.
#[derive(Clone, Default)]
#[repr(C)]
pub(crate) struct BodyCache {
    /// The centre of mass in the world, with the body's rotation.
    pub center: ExactPose,
    /// It is fixed, and one of its colliders is a plane.
    pub has_fixed_plane: bool,
    pub kind: BodyKind,
    pub out: bool,
    /// It lists bodies that it passes through.
    pub ignores: bool,
    /// Its place in [`Bodies::awake`], or `NONE`.
    awake_at: u32,
    /// How far its velocity would carry it in this step. Zero unless it began the step awake.
    pub travel: Vec3,
    /// Likewise, a bound on how far its spin would move its surface.
    pub spin_travel: f32,
    /// The distance from the centre of mass to the furthest point.
    pub extent: f32,
    /// The same less any rounding, since a turn does not move a ball's surface.
    pub spin_reach: f32,
    /// How far its spin would turn it in this step, as a rotation vector.
    pub turn: Vec3,
    /// For a body that may rock, how far ahead its contacts are built, as a fraction of the step.
    /// See `narrow_phase/rocking.rs`. It is zero unless the body began the step awake.
    pub lead: f32,
    /// How blunt its corners are in this step. See `islands/calming.rs`.
    pub bluntness: f32,
    /// What gravity and forces would add to `travel`.
    pub fall: Vec3,
    /// The inner radius of its thinnest solid collider.
    pub thickness: f32,
    /// One of its solid colliders is round, and no disc.
    pub is_round: bool,
    pub joints: Vec<u32>,
    /// For a dynamic body that a joint holds. It is up to date during a step.
    pub mechanism: Option<Arc<Mechanism>>,
    /// By collider index. Empty while the body is out of play.
    pub proxies: Vec<u32>,
    /// The index of its [`Compound`](crate::broad_phase::Compound), if it has so many.
    pub compound: Option<u32>,
    pub mass: Mass,
    /// A tick that moved the body, and its pose before it.
    pub previous: Option<(u64, ExactPose)>,
}

impl BodyCache {
    #[inline]
    pub fn is_awake(&self) -> bool {
        self.awake_at != NONE
    }

    #[inline]
    pub fn is_dynamic(&self) -> bool {
        self.kind == BodyKind::Dynamic
    }

    /// Whether contacts may pull at it, as at a hook or a ring. A convex body can only be pushed.
    #[inline]
    pub fn may_hang(&self) -> bool {
        self.proxies.len() > 1 && self.is_dynamic() && self.joints.is_empty()
    }

    /// A joined body has all of its mechanism behind it.
    #[inline]
    pub fn whole_mass(&self) -> f32 {
        self.mechanism.as_ref().map_or(self.mass.mass, |mechanism| mechanism.mass)
    }

    /// Whether it has a [`Course`](crate::broad_phase::Course), given the square of how far it goes.
    #[inline]
    pub fn flies(&self, squared: f32) -> bool {
        squared > (FLYING * self.extent) * (FLYING * self.extent) && self.is_dynamic()
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn center_at(&self, origin: ExactPose) -> ExactPose {
        if self.mass.center == Vec3::ZERO {
            return origin;
        }
        ExactPose::new(origin * self.mass.center, origin.rotation)
    }

    /// The predicted path of its centre, which is at `start` in the caller's frame.
    #[inline(always)]
    pub fn expected_path(&self, start: Pose) -> Segment {
        Segment { start, travel: self.travel + self.fall, turn: self.turn }
    }

    /// Covers one of its colliders, and its margin, on the predicted path. It is measured from the centre.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn predicted_box(&self, proxy: &Proxy) -> Aabb {
        self.swept_box(proxy, (self.travel + self.fall, self.turn), self.spin_travel, proxy.margin)
    }

    /// The same for any steady motion, whose turn moves the surface by at most `spin_travel`.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn swept_box(
        &self,
        proxy: &Proxy,
        (travel, turn): (Vec3, Vec3),
        spin_travel: f32,
        margin: f32,
    ) -> Aabb {
        if self.proxies.len() > 1 && spin_travel > 0.0 {
            // One collider of many goes where the turn carries its own centre.
            let orbit = turn.cross(self.center.rotation * proxy.arm);
            let stray = turn.length() * (proxy.spin_reach + 0.5 * orbit.length());
            if stray < spin_travel {
                return self.tight_box(proxy).swept(travel + orbit).padded(stray + margin);
            }
        }
        self.turned_box(proxy, spin_travel).swept(travel).padded(margin)
    }

    /// A collider's tight box through a turn that moves its surface by at most `spin_travel`. No turn leaves its orbit.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn turned_box(&self, proxy: &Proxy, spin_travel: f32) -> Aabb {
        let (turned, orbit) = (self.tight_box(proxy).padded(spin_travel), Vec3::splat(proxy.orbit));
        Aabb { min: turned.min.max(-orbit), max: turned.max.min(orbit) }
    }

    /// [`Proxy::tight`], also for a collider that is in no pair.
    #[inline(always)]
    pub fn tight_box(&self, proxy: &Proxy) -> Aabb {
        if proxy.is_fitted { proxy.tight } else { self.measure(proxy) }
    }

    #[cold]
    fn measure(&self, proxy: &Proxy) -> Aabb {
        proxy.bounds(self.center)
    }

    /// One of its colliders, for a sweep.
    #[inline]
    pub fn swept_shape<'a>(&self, proxy: &'a Proxy) -> SweptShape<'a> {
        let &Proxy { ref shape, from_center, thickness, arm, .. } = proxy;
        SweptShape {
            shape,
            from_center,
            thickness,
            extent: self.extent,
            spin_reach: self.spin_reach,
            arm,
            own_extent: proxy.extent,
            own_spin_reach: proxy.spin_reach,
        }
    }

    fn stand_still(&mut self) {
        (self.travel, self.turn, self.fall, self.spin_travel) =
            (Vec3::ZERO, Vec3::ZERO, Vec3::ZERO, 0.0);
        (self.lead, self.bluntness) = (0.0, 0.0);
    }
}

/// By body slot.
#[derive(Default)]
pub(crate) struct Bodies {
    caches: Vec<BodyCache>,
    /// Slots, in no meaningful order.
    pub awake: Vec<u32>,
    /// Some body has stopped being awake since this was last cleared.
    pub any_slept: bool,
    /// Until it has, a slice need not look for any.
    pub has_had_kinematic: bool,
}

impl Bodies {
    /// One more than the highest slot that has been used.
    pub fn slots(&self) -> usize {
        self.caches.len()
    }

    /// Asks for the fields that a pair reads.
    #[inline(always)]
    pub fn prefetch(&self, slot: u32) {
        prefetch_item(&self.caches, slot, std::mem::offset_of!(BodyCache, joints));
    }

    pub(super) fn derive(&mut self, slot: u32, row: &BodyRow, motion: &Motion) -> &mut BodyCache {
        if slot as usize >= self.caches.len() {
            self.caches.reserve_for(slot as usize + 1);
            self.caches
                .resize(slot as usize + 1, BodyCache { awake_at: NONE, ..Default::default() });
        }
        self.has_had_kinematic |= row.kind == BodyKind::Kinematic;
        let cache = &mut self[slot];
        cache.kind = row.kind;
        cache.out = motion.is(Motion::OUT);
        cache.ignores = !row.ignored.is_empty();
        cache.has_fixed_plane =
            row.kind == BodyKind::Fixed && row.colliders.iter().any(|it| it.shape.is_plane());
        cache.is_round =
            row.colliders.iter().any(|it| !it.sensor && it.shape.is_round() && !it.shape.is_disc());
        cache.mass = Mass::of(row);
        cache.center = cache.center_at(motion.pose);
        (cache.extent, cache.spin_reach, cache.thickness) = (0.0, 0.0, f32::INFINITY);
        for collider in &row.colliders {
            let shape = &collider.shape;
            let reach = shape.reach(collider.pose.to_local(cache.mass.center));
            cache.extent = max(cache.extent, reach);
            cache.spin_reach = max(cache.spin_reach, reach - shape.rounding());
            if !collider.sensor {
                cache.thickness = min(cache.thickness, shape.inner_radius());
            }
        }
        if row.gait.is_some() {
            cache.spin_reach = 0.0;
        }
        cache
    }

    pub(super) fn set_awake(&mut self, slot: u32, awake: bool) {
        let place = self[slot].awake_at;
        if awake && place == NONE {
            self[slot].awake_at = self.awake.len() as u32;
            self.awake.reserve_for(self.awake.len() + 1);
            self.awake.push(slot);
        } else if !awake && place != NONE {
            self.awake.swap_remove(place as usize);
            if let Some(&filler) = self.awake.get(place as usize) {
                self[filler].awake_at = place;
            }
            self[slot].awake_at = NONE;
            self[slot].stand_still();
            self.any_slept = true;
        }
    }
}

impl Index<u32> for Bodies {
    type Output = BodyCache;
    #[inline]
    fn index(&self, slot: u32) -> &BodyCache {
        &self.caches[slot as usize]
    }
}

impl IndexMut<u32> for Bodies {
    #[inline]
    fn index_mut(&mut self, slot: u32) -> &mut BodyCache {
        &mut self.caches[slot as usize]
    }
}
