//! The space state's queries with points and shapes.

use std::collections::BTreeSet;

use godot::prelude::*;
use samestep::scalar::{max, min};
use samestep::{Collider, ColliderId, ExactPose, Hit, Pose, QueryFilter, Shape, Vec3};

use super::body::velocity_at;
use super::commit::{layer_of, slot_of};
use super::error::{BOUNDS, MAX_RATE, number, placement};
use super::overlaps::is_solid;
use super::{Error, Physics, Result, Space, vector};

/// In metres: how far on either side of a touch its safe and unsafe fractions lie.
pub(super) const CLEARANCE: f32 = 1e-4;

/// A shape of an object, as Godot names it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Party {
    pub rid: Rid,
    pub instance: u64,
    pub shape: i32,
}

impl Party {
    pub fn object(self) -> Option<Gd<Object>> {
        Gd::try_from_instance_id(InstanceId::try_from_i64(self.instance as i64)?).ok()
    }
}

/// Which objects a query sees.
#[derive(Clone, Copy)]
pub struct Sight<'a> {
    pub mask: u32,
    pub bodies: bool,
    pub areas: bool,
    pub excludes: &'a dyn Fn(Rid, &super::Object) -> bool,
}

/// Where a query touches an object.
#[derive(Clone, Copy)]
pub struct Found {
    pub party: Party,
    /// On the object.
    pub point: Vec3,
    /// Out of the object.
    pub normal: Vec3,
    /// The gap, which is negative in overlap.
    pub gap: f32,
    /// The object's velocity at the point, and its spin.
    pub velocity: [Vec3; 2],
}

/// A space, as one query sees it.
pub(super) struct View<'a> {
    pub physics: &'a Physics,
    pub space: &'a Space,
    pub sight: Sight<'a>,
}

impl View<'_> {
    pub fn sees(&self, id: ColliderId, collider: &Collider) -> bool {
        let Sight { mask, bodies, areas, excludes } = self.sight;
        layer_of(collider) & mask != 0
            && (if collider.sensor { areas } else { bodies })
            && self
                .physics
                .object_of(self.space, id.body)
                .is_some_and(|(rid, it)| !excludes(rid, it))
    }

    pub fn collider(&self, id: ColliderId) -> Option<&Collider> {
        self.space.world.body(id.body).ok()?.colliders().get(id.index as usize)
    }

    pub fn nearby(&self, shape: &Shape, pose: ExactPose, reach: f32) -> Result<Vec<Hit>> {
        let sees = |id: ColliderId, collider: &Collider| self.sees(id, collider);
        Ok(self.space.world.nearby(shape, pose, reach, QueryFilter::ALL.only(&sees))?)
    }

    fn overlapping(&self, shape: &Shape, pose: ExactPose) -> Result<Vec<ColliderId>> {
        let sees = |id: ColliderId, collider: &Collider| self.sees(id, collider);
        Ok(self.space.world.overlap_shape(shape, pose, QueryFilter::ALL.only(&sees))?)
    }

    pub fn cast(
        &self,
        (shape, pose): (&Shape, ExactPose),
        motion: Vec3,
        passed: &[ColliderId],
    ) -> Result<Option<Hit>> {
        let sees = |id: ColliderId, it: &Collider| !passed.contains(&id) && self.sees(id, it);
        let filter = QueryFilter::ALL.only(&sees);
        Ok(self.space.world.cast_shape(shape, pose, motion, motion.length(), filter)?)
    }

    pub fn found(&self, hit: &Hit) -> Option<Found> {
        let body = self.space.world.body(hit.collider.body).ok()?;
        let props = self.space.notes.props_of(body);
        let spin = body.angular_velocity() + props.surface[1];
        Some(Found {
            party: self.physics.party(self.space, hit.collider)?,
            point: hit.point,
            normal: hit.normal,
            gap: hit.distance,
            velocity: [velocity_at(body, props, hit.exact_point), spin],
        })
    }

    /// Each shape once, though it may be several colliders.
    fn parties(&self, ids: impl IntoIterator<Item = ColliderId>) -> Vec<Party> {
        let mut seen = BTreeSet::new();
        let parties = ids.into_iter().filter_map(|id| self.physics.party(self.space, id));
        parties.filter(|&party| seen.insert(party)).collect()
    }
}

/// The shares of a motion that end just short of a touch, and just within it.
///
/// Far from the origin a position is coarser than [`CLEARANCE`].
pub(super) fn fractions(hit: &Hit, length: f32) -> [f32; 2] {
    let clearance = max(CLEARANCE, 2.0 * f32::EPSILON * hit.point.abs().max_element());
    [max(hit.distance - clearance, 0.0) / length, min((hit.distance + clearance) / length, 1.0)]
}

impl Physics {
    pub(super) fn party(&self, space: &Space, id: ColliderId) -> Option<Party> {
        let (rid, object) = self.object_of(space, id.body)?;
        let collider = space.world.body(id.body).ok()?.colliders().get(id.index as usize)?;
        Some(Party { rid, instance: object.instance, shape: slot_of(collider) as i32 })
    }

    pub(super) fn look<'a>(&'a mut self, space: Rid, sight: Sight<'a>) -> Result<View<'a>> {
        self.commit(space)?;
        Ok(View { physics: self, space: self.space(space)?, sight })
    }

    fn probes(&mut self, shape: Rid, transform: Transform3D) -> Result<Vec<(Shape, ExactPose)>> {
        let (pose, stretch) = placement(transform)?;
        let shape = self.shapes.get_mut(shape)?;
        if matches!(shape.form, super::shape::Form::Plane { .. }) {
            return Err(Error::invalid("a query's shape", "a world boundary", "finite"));
        }
        let place = |(part, local): &(Shape, Pose)| (part.clone(), ExactPose::from(pose) * *local);
        Ok(shape.bake(stretch, true)?.iter().map(place).collect())
    }

    pub fn intersect_point(&mut self, space: Rid, sight: Sight, at: Vector3) -> Result<Vec<Party>> {
        let (view, at) = (self.look(space, sight)?, vector("the point", at, BOUNDS)?);
        let sees = |id: ColliderId, collider: &Collider| view.sees(id, collider);
        Ok(view.parties(view.space.world.overlap_point(at, QueryFilter::ALL.only(&sees))?))
    }

    pub fn intersect_shape(
        &mut self,
        space: Rid,
        sight: Sight,
        (shape, transform): (Rid, Transform3D),
        margin: f32,
    ) -> Result<Vec<Party>> {
        let probes = self.probes(shape, transform)?;
        let (view, mut ids) = (self.look(space, sight)?, Vec::new());
        for (shape, pose) in probes {
            if margin > 0.0 {
                ids.extend(view.nearby(&shape, pose, margin)?.iter().map(|hit| hit.collider));
            } else {
                ids.extend(view.overlapping(&shape, pose)?);
            }
        }
        Ok(view.parties(ids))
    }

    /// All that lies within a margin of a shape, deepest first.
    pub fn touches(
        &mut self,
        space: Rid,
        sight: Sight,
        (shape, transform): (Rid, Transform3D),
        margin: f32,
    ) -> Result<Vec<Found>> {
        let reach = max(number("the margin", margin, [-MAX_RATE, MAX_RATE])?, 0.0) + CLEARANCE;
        let probes = self.probes(shape, transform)?;
        let (view, mut found) = (self.look(space, sight)?, Vec::new());
        for (shape, pose) in probes {
            found
                .extend(view.nearby(&shape, pose, reach)?.iter().filter_map(|hit| view.found(hit)));
        }
        found.sort_by(|a, b| a.gap.total_cmp(&b.gap));
        Ok(found)
    }

    /// The safe and unsafe fractions of a motion, and what ends it. As in Godot's engines, a shape that
    /// it starts in does not.
    pub fn cast_motion(
        &mut self,
        space: Rid,
        sight: Sight,
        (shape, transform): (Rid, Transform3D),
        motion: Vector3,
    ) -> Result<Option<([f32; 2], Found)>> {
        let (motion, probes) =
            (vector("the motion", motion, BOUNDS)?, self.probes(shape, transform)?);
        let (view, mut hits) = (self.look(space, sight)?, Vec::new());
        for (shape, pose) in probes.iter().filter(|_| motion.normalized().is_some()) {
            hits.extend(view.cast((shape, *pose), motion, &view.overlapping(shape, *pose)?)?);
        }
        let first = hits.iter().min_by(|a, b| a.distance.total_cmp(&b.distance));
        Ok(first.and_then(|hit| Some((fractions(hit, motion.length()), view.found(hit)?))))
    }

    /// The point of an object's convex shapes that is nearest to another.
    pub fn closest_point(&mut self, rid: Rid, point: Vector3) -> Result<Vec3> {
        let point = vector("the point", point, BOUNDS)?;
        self.commit_object(rid);
        let (object, Some(body)) = self.view(rid)? else { return Ok(point) };
        let world = &self.space(object.space)?.world;
        let is_own =
            |id: ColliderId, collider: &Collider| id.body == body.id() && is_solid(collider);
        let filter = QueryFilter::ALL.only(&is_own);
        let hits = world.nearby(&Shape::sphere(CLEARANCE)?, point, f32::INFINITY, filter)?;
        Ok(hits
            .first()
            .map_or(body.position(), |hit| if hit.distance > 0.0 { hit.point } else { point }))
    }
}
