//! What the Babylon.js plugin calls by the thousand. Reading an object from inside WebAssembly costs
//! more than these calls do, so they take bare numbers, whose order `web/src/babylon/bare.ts` repeats.

use samestep::{
    BodyDef, BodyId, BodyKind, Collider, ColliderId, Combine, ExactPoint, ExactPose, Filter,
    MassDef, Quat, QueryFilter, Vec3,
};
use wasm_bindgen::prelude::*;

use super::{World, busy};
use crate::Result;
use crate::convert::id_number;
use crate::shape::Shape;

/// In the order of Babylon's enum, which is also that of their priorities.
const RULES: [Combine; 5] = [
    Combine::GeometricMean,
    Combine::Minimum,
    Combine::Maximum,
    Combine::Average,
    Combine::Multiply,
];
const KINDS: [BodyKind; 3] = [BodyKind::Fixed, BodyKind::Kinematic, BodyKind::Dynamic];

/// Reads numbers one after another. The engine refuses the NaN that stands for a missing one.
struct Numbers<'a>(std::slice::Iter<'a, f64>);

impl Numbers<'_> {
    #[inline(never)]
    fn next(&mut self) -> f64 {
        self.0.next().copied().unwrap_or(f64::NAN)
    }

    fn point(&mut self) -> ExactPoint {
        [self.next(), self.next(), self.next()].into()
    }

    fn vector(&mut self) -> Vec3 {
        self.point().rounded()
    }

    fn rotation(&mut self) -> Quat {
        let Vec3 { x, y, z } = self.vector();
        [x, y, z, self.next() as f32].into()
    }

    fn pose(&mut self) -> ExactPose {
        ExactPose { position: self.point(), rotation: self.rotation() }
    }

    fn filter(&mut self) -> Filter {
        Filter::new(self.next() as u64, self.next() as u64)
    }

    fn rule(&mut self) -> (Combine, u8) {
        let priority = self.next() as u8;
        (RULES[usize::from(priority) % RULES.len()], priority)
    }
}

fn number(id: BodyId) -> f64 {
    id_number(id.index(), id.generation())
}

/// The reverse of [`id_number`].
fn body_id(number: f64) -> BodyId {
    let (number, slots) = (number as u64, id_number(0, 1) as u64);
    BodyId::from_bits(((number / slots) << 32) | (number % slots))
}

#[wasm_bindgen]
impl Shape {
    pub fn bare_cuboid(x: f32, y: f32, z: f32) -> Result<Shape> {
        Ok(Self(samestep::Shape::cuboid(Vec3::new(x, y, z))?))
    }

    pub fn bare_sphere(radius: f32) -> Result<Shape> {
        Ok(Self(samestep::Shape::sphere(radius)?))
    }

    pub fn bare_capsule(radius: f32, height: f32) -> Result<Shape> {
        Ok(Self(samestep::Shape::capsule(radius, height)?))
    }

    pub fn bare_cylinder(radius: f32, height: f32) -> Result<Shape> {
        Ok(Self(samestep::Shape::cylinder(radius, height)?))
    }
}

/// Colliders on their way to a body.
#[wasm_bindgen]
pub struct Colliders(Vec<Collider>);

#[wasm_bindgen]
impl Colliders {
    pub fn create() -> Colliders {
        Self(Vec::new())
    }

    pub fn add(&mut self, shape: &Shape, numbers: &[f64]) {
        let mut numbers = Numbers(numbers.iter());
        let mut collider =
            Collider::new(shape.0.clone()).pose(numbers.pose().rounded()).filter(numbers.filter());
        let material = &mut collider.material;
        [material.static_friction, material.dynamic_friction, material.restitution] =
            numbers.vector().to_array();
        (material.friction_combine, material.friction_priority) = numbers.rule();
        (material.restitution_combine, material.restitution_priority) = numbers.rule();
        (collider.density, collider.sensor) = (numbers.next() as f32, numbers.next() != 0.0);
        self.0.push(collider);
    }

    /// Replaces a body's colliders with these, and starts a new list.
    pub fn give(&mut self, world: &World, id: f64) -> Result<()> {
        let colliders = std::mem::take(&mut self.0);
        Ok(world.edit()?.body_mut(body_id(id))?.set_colliders(colliders)?)
    }
}

#[wasm_bindgen]
impl World {
    pub fn add_bare_body(&self, kind: usize, numbers: &[f64]) -> Result<f64> {
        let mut numbers = Numbers(numbers.iter());
        let def = BodyDef::new(KINDS[kind % KINDS.len()]).pose(numbers.pose());
        Ok(number(self.edit()?.add_body(def.damping(0.0, numbers.next() as f32))?))
    }

    pub fn set_bare_mass(&self, id: f64, numbers: &[f64]) -> Result<()> {
        let (mut numbers, mut mass) = (Numbers(numbers.iter()), MassDef::default());
        (mass.mass, mass.center) = (Some(numbers.next() as f32), Some(numbers.vector()));
        (mass.inertia, mass.inertia_rotation) = (Some(numbers.vector()), numbers.rotation());
        Ok(self.edit()?.body_mut(body_id(id))?.set_mass_def(mass)?)
    }

    pub fn bare_mass(&self, id: f64, numbers: &mut [f64]) -> Result<()> {
        let world = self.view()?;
        let body = world.body(body_id(id))?;
        let (center, (inertia, axes)) = (body.center_of_mass(), body.inertia());
        let parts = [
            [body.mass(), center.x, center.y, center.z],
            [inertia.x, inertia.y, inertia.z, 0.0],
            axes.to_array(),
        ];
        numbers.iter_mut().zip(parts.as_flattened()).for_each(|(to, &from)| *to = from.into());
        Ok(())
    }

    pub fn awake_ids(&self) -> Result<Vec<f64>> {
        let world = self.view()?;
        let moving = world.awake_bodies().filter(|body| !body.is_asleep());
        Ok(moving.map(|body| number(body.id())).collect())
    }

    /// A row for each id: the pose at the last tick or as drawn, and whether the body is awake.
    pub fn bare_poses(&self, ids: &[f64], as_drawn: bool) -> Result<Vec<f64>> {
        let (owner, mut rows) = (self.0.try_borrow().map_err(|_| busy())?, Vec::new());
        for &id in ids {
            let body = owner.world().body(body_id(id))?;
            let pose = if as_drawn { owner.pose(body, 1.0) } else { body.exact_pose() };
            let ExactPose { position: ExactPoint { x, y, z }, rotation } = pose;
            let [i, j, k, w] = rotation.to_array().map(f64::from);
            rows.push([x, y, z, i, j, k, w, f64::from(!body.is_asleep())]);
        }
        Ok(rows.into_flattened())
    }

    /// The first hit of a ray that passes over at most one body.
    pub fn cast_filtered_ray(&self, both_ways: &mut [f64]) -> Result<bool> {
        let mut numbers = Numbers(both_ways.iter());
        let (origin, direction, reach) = (numbers.point(), numbers.vector(), numbers.next() as f32);
        let seen = if numbers.next() == 0.0 { QueryFilter::SOLID } else { QueryFilter::ALL };
        let (filter, ignored) = (seen.filter(numbers.filter()), numbers.next());
        let filter = if ignored < 0.0 { filter } else { filter.ignore(body_id(ignored)) };
        let Some(hit) = self.view()?.cast_ray(origin, direction, reach, filter)? else {
            return Ok(false);
        };
        let ColliderId { body, index, .. } = hit.collider;
        let parts = [
            hit.exact_point.to_array(),
            ExactPoint::from(hit.normal).to_array(),
            [number(body), index.into(), hit.triangle.map_or(-1.0, f64::from)],
            [hit.distance.into(); 3],
        ];
        both_ways.iter_mut().zip(parts.as_flattened()).for_each(|(to, &from)| *to = from);
        Ok(true)
    }
}
