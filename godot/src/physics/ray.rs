//! Rays. Godot's pass through the backs of triangles, and out of a shape that they start in.

use godot::prelude::*;
use samestep::scalar::max;
use samestep::{Collider, ColliderId, ExactPoint, Geometry, Hit, QueryFilter, Vec3};

use super::commit::slot_of;
use super::error::BOUNDS;
use super::query::{CLEARANCE, View};
use super::shape::{Form, Shape};
use super::{Found, Physics, Result, Sight, vector};

/// A ray gives a mesh up after this many backs in a row.
const MAX_BACKS: usize = 256;

#[derive(Clone, Copy, Default)]
pub struct RayOptions {
    pub hits_from_inside: bool,
    pub hits_back_faces: bool,
}

impl View<'_> {
    fn shape(&self, id: ColliderId) -> Option<&Shape> {
        let (_, object) = self.physics.object_of(self.space, id.body)?;
        let slot = object.slots.get(slot_of(self.collider(id)?) as usize)?;
        self.physics.shapes.get(slot.shape).ok()
    }

    fn is_on_hidden_back(&self, hit: &Hit, options: RayOptions) -> Option<bool> {
        let (shape, collider) = (self.shape(hit.collider)?, self.collider(hit.collider)?);
        let Form::Mesh { two_sided, .. } = shape.form else { return None };
        let Geometry::Mesh { vertices, triangles, .. } = collider.shape.geometry() else {
            return None;
        };
        let [a, b, c] = triangles[hit.triangle? as usize].map(|index| vertices[index as usize]);
        let rotation =
            self.space.world.body(hit.collider.body).ok()?.rotation() * collider.pose.rotation;
        let is_back = (rotation * (b - a).cross(c - a)).dot(hit.normal) > 0.0;
        Some(is_back && !(shape.baked.has_repeats || (two_sided && options.hits_back_faces)))
    }

    /// The first hit that counts on the collider of one that may not.
    fn settle(
        &self,
        mut hit: Hit,
        way: Vec3,
        limit: f32,
        options: RayOptions,
    ) -> Result<Option<Hit>> {
        if hit.distance == 0.0 && hit.triangle.is_none() {
            hit.normal = Vec3::ZERO;
            return Ok(options.hits_from_inside.then_some(hit));
        }
        let id = hit.collider;
        let is_same = |other: ColliderId, _: &Collider| other == id;
        for _ in 0..MAX_BACKS {
            if self.is_on_hidden_back(&hit, options) != Some(true) {
                return Ok(Some(hit));
            }
            let skip = max(CLEARANCE, 4.0 * f32::EPSILON * hit.point.abs().max_element());
            let (from, gone) = (hit.exact_point + way * skip, hit.distance + skip);
            let filter = QueryFilter::ALL.only(&is_same);
            match self.space.world.cast_ray(from, way, max(limit - gone, 0.0), filter)? {
                Some(next) => hit = next,
                None => break,
            }
            hit.distance += gone;
        }
        Ok(None)
    }

    pub fn cast_ray(
        &self,
        from: ExactPoint,
        motion: Vec3,
        options: RayOptions,
    ) -> Result<Option<Hit>> {
        let Some(way) = motion.normalized() else { return Ok(None) };
        let (mut limit, mut best, mut tried) = (motion.length(), None, Vec::new());
        loop {
            let sees = |id: ColliderId, it: &Collider| !tried.contains(&id) && self.sees(id, it);
            let filter = QueryFilter::ALL.only(&sees);
            let Some(first) = self.space.world.cast_ray(from, way, limit, filter)? else {
                return Ok(best);
            };
            match self.settle(first, way, limit, options)? {
                Some(hit) if hit.distance == first.distance => return Ok(Some(hit)),
                Some(hit) => (limit, best) = (hit.distance, Some(hit)),
                None => {}
            }
            tried.push(first.collider);
        }
    }

    /// Godot's index of the triangle of a concave shape.
    fn face(&self, hit: &Hit) -> Option<u32> {
        let shape = self.shape(hit.collider).filter(|it| matches!(it.form, Form::Mesh { .. }))?;
        shape.baked.faces.get(hit.triangle? as usize).copied().or(hit.triangle)
    }
}

impl Physics {
    /// The first hit, with the index of its triangle.
    pub fn intersect_ray(
        &mut self,
        space: Rid,
        sight: Sight,
        [from, to]: [Vector3; 2],
        options: RayOptions,
    ) -> Result<Option<(Found, Option<u32>)>> {
        let (from, to) = (vector("the ray's start", from, BOUNDS)?, vector("its end", to, 1e18)?);
        let view = self.look(space, sight)?;
        let hit = view.cast_ray(from.into(), to - from, options)?;
        Ok(hit.and_then(|hit| Some((view.found(&hit)?, view.face(&hit)))))
    }
}
