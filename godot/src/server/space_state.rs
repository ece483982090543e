//! The direct state of a space, which answers queries.

use std::ffi::c_void;

use godot::classes::native::{
    PhysicsServer3DExtensionRayResult as RayResult,
    PhysicsServer3DExtensionShapeRestInfo as RestInfo,
    PhysicsServer3DExtensionShapeResult as ShapeResult,
};
use godot::classes::notify::ObjectNotification;
use godot::classes::{PhysicsDirectSpaceState3D, PhysicsDirectSpaceState3DExtension};
use godot::meta::conv::RawPtr;
use godot::prelude::*;

use super::results;
use super::table::{call, guard, subject};
use crate::convert::vector3;
use crate::physics::{self, Found, Physics, RayOptions, Result, Sight};

/// The `PhysicsDirectSpaceState3D` of a Samestep space.
#[derive(GodotClass)]
#[class(no_init, tool, internal, base = PhysicsDirectSpaceState3DExtension)]
pub struct SamestepSpaceState3D {
    base: Base<PhysicsDirectSpaceState3DExtension>,
}

pub fn of(physics: &mut Physics, space: Rid) -> Result<Gd<PhysicsDirectSpaceState3D>> {
    let state = &mut physics.space_mut(space)?.state;
    let new = || Gd::from_init_fn(|base| SamestepSpaceState3D { base }).upcast();
    let state = state.get_or_insert_with(new).clone();
    physics.states.insert(state.instance_id(), space);
    Ok(state)
}

/// That of a body's space.
pub fn around(physics: &mut Physics, body: Rid) -> Option<Gd<PhysicsDirectSpaceState3D>> {
    of(physics, physics.objects.get(body).ok()?.space).ok()
}

/// A collision mask, and whether to see bodies, areas, and only what the mouse can pick.
struct Wanted(u32, bool, bool, bool);

/// Runs a query, without the objects that its parameters exclude.
fn ask<T>(
    this: &Gd<SamestepSpaceState3D>,
    name: &str,
    Wanted(mask, bodies, areas, picks): Wanted,
    query: impl FnOnce(&mut Physics, Rid, Sight) -> Result<T>,
) -> Option<T> {
    let excludes = &|rid: Rid, object: &physics::Object| {
        (picks && !object.is_pickable) || this.is_body_excluded_from_query(rid)
    };
    let sight = Sight { mask, bodies, areas, excludes };
    call(name, |physics| query(physics, subject(physics, this), sight).map(Some))
}

/// Writes up to `most` items, and returns how many.
///
/// # Safety
///
/// `to` must be null, or have room for that many.
unsafe fn write<T>(to: *mut T, most: i32, items: impl IntoIterator<Item = T>) -> i32 {
    let most = if to.is_null() { 0 } else { most.max(0) };
    // SAFETY: the index is below `most`.
    let put = |(index, item): (i32, T)| unsafe { to.add(index as usize).write(item) };
    (0..most).zip(items).map(put).count() as i32
}

/// It stands in for the bindings' trait, for the reason that [`virtuals`](super::table::virtuals) gives.
trait IPhysicsDirectSpaceState3DExtension {
    fn on_notification(&mut self, notification: ObjectNotification);
}

#[godot_api]
impl IPhysicsDirectSpaceState3DExtension for SamestepSpaceState3D {
    fn on_notification(&mut self, notification: ObjectNotification) {
        guard(notification, || self.to_gd().upcast());
    }

    #[func(gd_self)]
    unsafe fn intersect_ray_rawptr(
        this: Gd<Self>,
        from: Vector3,
        to: Vector3,
        mask: u32,
        bodies: bool,
        areas: bool,
        hits_from_inside: bool,
        hits_back_faces: bool,
        picks: bool,
        result: RawPtr<*mut RayResult>,
    ) -> bool {
        let options = RayOptions { hits_from_inside, hits_back_faces };
        let hit =
            ask(&this, "intersect_ray", Wanted(mask, bodies, areas, picks), |it, space, sight| {
                it.intersect_ray(space, sight, [from, to], options)
            });
        let hit = hit.flatten().map(|(found, face)| results::ray(found, face));
        // SAFETY: Godot passes room for one result.
        unsafe { write(result.ptr(), 1, hit) == 1 }
    }

    #[func(gd_self)]
    unsafe fn intersect_point_rawptr(
        this: Gd<Self>,
        point: Vector3,
        mask: u32,
        bodies: bool,
        areas: bool,
        found: RawPtr<*mut ShapeResult>,
        most: i32,
    ) -> i32 {
        let wanted = Wanted(mask, bodies, areas, false);
        let parties = ask(&this, "intersect_point", wanted, |it, space, sight| {
            it.intersect_point(space, sight, point)
        });
        // SAFETY: Godot passes room for `most` results.
        unsafe { write(found.ptr(), most, parties.into_iter().flatten().map(results::shape)) }
    }

    #[func(gd_self)]
    unsafe fn intersect_shape_rawptr(
        this: Gd<Self>,
        shape: Rid,
        transform: Transform3D,
        _motion: Vector3,
        margin: f32,
        mask: u32,
        bodies: bool,
        areas: bool,
        found: RawPtr<*mut ShapeResult>,
        most: i32,
    ) -> i32 {
        let wanted = Wanted(mask, bodies, areas, false);
        let parties = ask(&this, "intersect_shape", wanted, |it, space, sight| {
            it.intersect_shape(space, sight, (shape, transform), margin)
        });
        // SAFETY: Godot passes room for `most` results.
        unsafe { write(found.ptr(), most, parties.into_iter().flatten().map(results::shape)) }
    }

    #[func(gd_self)]
    unsafe fn cast_motion_rawptr(
        this: Gd<Self>,
        shape: Rid,
        transform: Transform3D,
        motion: Vector3,
        _margin: f32,
        mask: u32,
        bodies: bool,
        areas: bool,
        safe: RawPtr<*mut f64>,
        not_safe: RawPtr<*mut f64>,
        info: RawPtr<*mut RestInfo>,
    ) -> bool {
        let wanted = Wanted(mask, bodies, areas, false);
        let cast = ask(&this, "cast_motion", wanted, |it, space, sight| {
            it.cast_motion(space, sight, (shape, transform), motion)
        });
        let (fractions, found) = cast.flatten().unzip();
        let [before, within] = fractions.unwrap_or([1.0; 2]);
        // SAFETY: Godot passes room for one of each, or null. It declares its `f32` fractions as `f64`.
        unsafe {
            write(safe.ptr().cast::<f32>(), 1, [before]);
            write(not_safe.ptr().cast::<f32>(), 1, [within]);
            write(info.ptr(), 1, found.map(results::rest));
        }
        cast.is_some()
    }

    #[func(gd_self)]
    unsafe fn collide_shape_rawptr(
        this: Gd<Self>,
        shape: Rid,
        transform: Transform3D,
        _motion: Vector3,
        margin: f32,
        mask: u32,
        bodies: bool,
        areas: bool,
        pairs: RawPtr<*mut c_void>,
        most: i32,
        count: RawPtr<*mut i32>,
    ) -> bool {
        let wanted = Wanted(mask, bodies, areas, false);
        let touches = ask(&this, "collide_shape", wanted, |it, space, sight| {
            it.touches(space, sight, (shape, transform), margin)
        });
        let pair = |it: Found| [it.point + it.normal * (it.gap - margin), it.point].map(vector3);
        // SAFETY: Godot passes room for `most` pairs of points, and for their count.
        unsafe {
            let written = write(pairs.ptr().cast(), most, touches.into_iter().flatten().map(pair));
            write(count.ptr(), 1, [written]);
            written > 0
        }
    }

    #[func(gd_self)]
    unsafe fn rest_info_rawptr(
        this: Gd<Self>,
        shape: Rid,
        transform: Transform3D,
        _motion: Vector3,
        margin: f32,
        mask: u32,
        bodies: bool,
        areas: bool,
        info: RawPtr<*mut RestInfo>,
    ) -> bool {
        let wanted = Wanted(mask, bodies, areas, false);
        let touches = ask(&this, "get_rest_info", wanted, |it, space, sight| {
            it.touches(space, sight, (shape, transform), margin)
        });
        // SAFETY: Godot passes room for one result.
        unsafe { write(info.ptr(), 1, touches.into_iter().flatten().map(results::rest)) == 1 }
    }

    #[func(gd_self)]
    fn get_closest_point_to_object_volume(_this: Gd<Self>, object: Rid, point: Vector3) -> Vector3 {
        call("get_closest_point_to_object_volume", |it| {
            it.closest_point(object, point).map(vector3)
        })
    }
}
