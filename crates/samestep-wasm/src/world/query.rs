use std::collections::BinaryHeap;

use samestep::{
    BodyId, BodyKind, Collider, ColliderId, ExactPoint, ExactPose, QueryFilter, Shape, Vec3,
};
use wasm_bindgen::prelude::*;

use super::World;
use crate::Result;
use crate::convert::{Fields, ToJs, id_number, read, words};

#[derive(PartialEq)]
enum Colliders {
    Solids,
    Sensors,
    All,
}
words!(Colliders { "solids" => Self::Solids, "sensors" => Self::Sensors, "all" => Self::All });

/// What a query sees.
struct Sight {
    filter: QueryFilter<'static>,
    /// In id order.
    ignored: Vec<BodyId>,
}

/// A heap sorts in a tenth of the code of the standard sort.
pub(super) fn sorted(ids: Vec<BodyId>) -> Vec<BodyId> {
    BinaryHeap::from(ids).into_sorted_vec()
}

impl Sight {
    fn read(fields: &mut Fields<'_>) -> Result<Self> {
        let mut filter = match fields.optional("colliders")?.unwrap_or(Colliders::Solids) {
            Colliders::Solids => QueryFilter::SOLID,
            Colliders::Sensors => QueryFilter::SENSORS,
            Colliders::All => QueryFilter::ALL,
        };
        filter = fields.filter()?.map_or(filter, |bits| filter.filter(bits));
        filter = fields.build("kinds", filter, |all, kinds: Vec<BodyKind>| all.kinds(&kinds))?;
        Ok(Self { filter, ignored: sorted(fields.optional("ignore")?.unwrap_or_default()) })
    }

    /// With the greatest distance.
    fn of_cast(options: &JsValue) -> Result<(Self, f32)> {
        Fields::read(options, "options", |fields| {
            Ok((Self::read(fields)?, fields.optional("maxDistance")?.unwrap_or(f32::INFINITY)))
        })
    }

    fn ask<T>(&self, query: impl FnOnce(QueryFilter<'_>) -> Result<T>) -> Result<T> {
        let seen = |id: ColliderId, _: &Collider| self.ignored.binary_search(&id.body).is_err();
        query(self.filter.only(&seen))
    }
}

#[wasm_bindgen]
impl World {
    pub fn cast_ray(
        &self,
        origin: &JsValue,
        direction: &JsValue,
        options: &JsValue,
        all: bool,
    ) -> Result<JsValue> {
        let origin: ExactPoint = read(origin, "origin")?;
        let direction: Vec3 = read(direction, "direction")?;
        let (sight, reach) = Sight::of_cast(options)?;
        let world = self.view()?;
        sight.ask(|filter| match all {
            true => Ok(world.cast_ray_all(origin, direction, reach, filter)?.to_js()),
            false => Ok(world.cast_ray(origin, direction, reach, filter)?.to_js()),
        })
    }

    /// The first hit of a ray, with bare numbers going in and out. `web/src/ray.ts` has their order.
    pub fn cast_bare_ray(&self, numbers: &mut [f64], filter: &JsValue) -> Result<bool> {
        let [origin, direction, [reach, ..], ..] = *numbers.as_chunks::<3>().0 else {
            return Ok(false);
        };
        let sight = (!filter.is_undefined()).then(|| Sight::of_cast(filter)).transpose()?;
        let (world, direction) = (self.view()?, ExactPoint::from(direction).rounded());
        let cast = |filter: QueryFilter<'_>| {
            Ok(world.cast_ray(ExactPoint::from(origin), direction, reach as f32, filter)?)
        };
        let found = sight.map_or_else(|| cast(QueryFilter::SOLID), |(it, _)| it.ask(cast))?;
        let Some(hit) = found else { return Ok(false) };
        let ColliderId { body, index, .. } = hit.collider;
        let triangle = hit.triangle.map_or(-1.0, f64::from);
        let parts = [
            hit.exact_point.to_array(),
            ExactPoint::from(hit.point).to_array(),
            ExactPoint::from(hit.normal).to_array(),
            [id_number(body.index(), body.generation()), index.into(), triangle],
            [hit.distance.into(); 3],
        ];
        numbers.iter_mut().zip(parts.as_flattened()).for_each(|(to, &from)| *to = from);
        Ok(true)
    }

    pub fn cast_shape(
        &self,
        shape: &JsValue,
        pose: &JsValue,
        direction: &JsValue,
        options: &JsValue,
        all: bool,
    ) -> Result<JsValue> {
        let (shape, pose): (Shape, ExactPose) = (read(shape, "shape")?, read(pose, "pose")?);
        let direction: Vec3 = read(direction, "direction")?;
        let (sight, reach) = Sight::of_cast(options)?;
        let world = self.view()?;
        sight.ask(|filter| match all {
            true => Ok(world.cast_shape_all(&shape, pose, direction, reach, filter)?.to_js()),
            false => Ok(world.cast_shape(&shape, pose, direction, reach, filter)?.to_js()),
        })
    }

    pub fn nearby(&self, shape: &JsValue, pose: &JsValue, options: &JsValue) -> Result<JsValue> {
        let (shape, pose): (Shape, ExactPose) = (read(shape, "shape")?, read(pose, "pose")?);
        let (sight, reach) = Sight::of_cast(options)?;
        sight.ask(|filter| Ok(self.view()?.nearby(&shape, pose, reach, filter)?.to_js()))
    }

    pub fn overlap_shape(
        &self,
        shape: &JsValue,
        pose: &JsValue,
        filter: &JsValue,
    ) -> Result<JsValue> {
        let (shape, pose): (Shape, ExactPose) = (read(shape, "shape")?, read(pose, "pose")?);
        let sight = Fields::read(filter, "filter", Sight::read)?;
        sight.ask(|filter| Ok(self.view()?.overlap_shape(&shape, pose, filter)?.to_js()))
    }

    pub fn move_shape(
        &self,
        shape: &JsValue,
        pose: &JsValue,
        motion: &JsValue,
        options: &JsValue,
        walk: bool,
    ) -> Result<JsValue> {
        let (shape, pose): (Shape, ExactPose) = (read(shape, "shape")?, read(pose, "pose")?);
        let motion: Vec3 = read(motion, "motion")?;
        let (sight, gait) = Fields::read(options, "options", |fields| {
            Ok((Sight::read(fields)?, walk.then(|| fields.required("gait")).transpose()?))
        })?;
        let world = self.view()?;
        sight.ask(|filter| match gait {
            Some(gait) => Ok(world.walk_shape(&shape, pose, motion, gait, filter)?.to_js()),
            None => Ok(world.slide_shape(&shape, pose, motion, filter)?.to_js()),
        })
    }

    pub fn apply_radial_impulse(
        &self,
        center: &JsValue,
        radius: &JsValue,
        impulse: &JsValue,
        filter: &JsValue,
    ) -> Result<JsValue> {
        let center: ExactPoint = read(center, "center")?;
        let (radius, impulse) = (read(radius, "radius")?, read(impulse, "impulse")?);
        let sight = Fields::read(filter, "filter", Sight::read)?;
        sight.ask(|filter| {
            Ok(self.edit()?.apply_radial_impulse(center, radius, impulse, filter)?.to_js())
        })
    }

    pub fn overlap_point(&self, point: &JsValue, filter: &JsValue) -> Result<JsValue> {
        let point: ExactPoint = read(point, "point")?;
        let sight = Fields::read(filter, "filter", Sight::read)?;
        sight.ask(|filter| Ok(self.view()?.overlap_point(point, filter)?.to_js()))
    }
}
