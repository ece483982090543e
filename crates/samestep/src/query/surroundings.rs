//! The colliders around a shape that is about to be cast.

use super::QueryFilter;
use super::pieces::Pieces;
use crate::broad_phase::Sight;
use crate::def::ColliderId;
use crate::geometry::Vicinity;
use crate::geometry::manifold::Polytope;
use crate::math::{Aabb, ExactPoint, Pose};
use crate::scene::Scene;

/// A collider nearby.
#[derive(Clone, Copy)]
pub(crate) struct Obstacle {
    pub id: ColliderId,
    pub proxy: u32,
    pub(super) pose: Pose,
    pub(super) bounds: Aabb,
}

/// Scratch memory.
#[derive(Default)]
pub(crate) struct Surroundings {
    /// In the order of their ids.
    pub(super) obstacles: Vec<Obstacle>,
    pub(super) pieces: Pieces,
    pub(super) polytope: Polytope,
    /// Only while the broad phase keeps footprints.
    pub sight: Sight,
    /// For the first mesh that each of some movers meets, and whose turn it is.
    pub(super) vicinities: Vec<Vicinity>,
    pub(super) turn: usize,
    /// A region in which the proxies are known without a search, and those.
    known: Option<Aabb>,
    proxies: Vec<u32>,
}

impl Surroundings {
    /// Numbers the coming movers. It only saves time, if each number stays near one place from tick to tick.
    pub fn serve(&mut self, number: usize) {
        self.vicinities.resize(self.vicinities.len().max(number + 1), Vicinity::default());
        self.turn = number;
    }

    /// Searches a region once for all the movers of some `work`, which must pass through a `body`.
    pub fn within(
        &mut self,
        scene: &Scene,
        (region, body): (Aabb, u32),
        work: impl FnOnce(&mut Self),
    ) {
        self.known = Some(region);
        self.proxies.clear();
        scene.broad_phase.query(&region, |id| {
            self.proxies.extend((scene.broad_phase.proxy(id).body != body).then_some(id));
        });
        work(self);
        self.known = None;
    }

    /// Lists the obstacles in a box that is `seen` from an origin, and places them from there.
    pub(super) fn gather(
        &mut self,
        scene: &Scene,
        origin: ExactPoint,
        seen: Aabb,
        filter: &QueryFilter,
    ) {
        let Self { obstacles, sight, known, proxies, .. } = self;
        let (is_watched, in_world) = (scene.broad_phase.footprints.is_on, seen.in_world(origin));
        sight.regions.extend(is_watched.then_some(in_world));
        obstacles.clear();
        let add = |proxy: u32| {
            let body = scene.broad_phase.proxy(proxy).body;
            // A reused body is still where it began the tick, which it may have left by now.
            if scene.broad_phase.reused.contains(body) {
                return;
            }
            sight.bodies.extend(is_watched.then_some(body));
            let Some(found) = scene.candidate(proxy, filter) else { return };
            let pose = found.facing(origin).pose.measured_from(origin);
            let bounds = found.shape.bounds(pose);
            if bounds.overlaps(&seen) {
                let place = obstacles.partition_point(|it| it.id < found.id);
                obstacles.insert(place, Obstacle { id: found.id, proxy, pose, bounds });
            }
        };
        if known.is_some_and(|it| it.contains(&in_world)) {
            let near = proxies.iter().filter(|&&id| scene.broad_phase.may_lie_in(id, &in_world));
            near.copied().for_each(add);
        } else {
            scene.broad_phase.query(&in_world, add);
        }
    }
}
