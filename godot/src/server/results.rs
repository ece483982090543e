//! Fills the structs in which Godot takes the answers to queries.

use godot::classes::native::{
    ObjectId, PhysicsServer3DExtensionMotionCollision as MotionCollision,
    PhysicsServer3DExtensionMotionResult as MotionResult,
    PhysicsServer3DExtensionRayResult as RayResult,
    PhysicsServer3DExtensionShapeRestInfo as RestInfo,
    PhysicsServer3DExtensionShapeResult as ShapeResult,
};
use godot::meta::conv::RawPtr;

use crate::convert::vector3;
use crate::physics::{Found, Outcome, Party};

pub fn shape(party: Party) -> ShapeResult {
    let mut result = ShapeResult {
        rid: party.rid,
        collider_id: ObjectId { id: party.instance },
        // SAFETY: Godot takes null for a body that has no object.
        raw_collider_ptr: unsafe { RawPtr::null() },
        shape: party.shape,
    };
    if let Some(object) = party.object() {
        // SAFETY: the object is alive, and Godot reads the result before any script can free it.
        unsafe { result.set_collider(object) };
    }
    result
}

pub fn ray(found: Found, face: Option<u32>) -> RayResult {
    let ShapeResult { rid, collider_id, raw_collider_ptr, shape } = shape(found.party);
    let (position, normal) = (vector3(found.point), vector3(found.normal));
    let face_index = face.map_or(-1, |face| face as i32);
    RayResult { position, normal, rid, collider_id, raw_collider_ptr, shape, face_index }
}

pub fn rest(Found { party, point, normal, velocity, .. }: Found) -> RestInfo {
    RestInfo {
        point: vector3(point),
        normal: vector3(normal),
        rid: party.rid,
        collider_id: ObjectId { id: party.instance },
        shape: party.shape,
        linear_velocity: vector3(velocity[0]),
    }
}

/// Returns whether the body collided.
pub fn motion(outcome: &Outcome, most: i32, result: Option<&mut MotionResult>) -> bool {
    if let Some(result) = result {
        let count = outcome.collisions.len().min(result.collisions.len()).min(most.max(0) as usize);
        (result.travel, result.remainder) = (vector3(outcome.travel), vector3(outcome.remainder));
        [result.collision_safe_fraction, result.collision_unsafe_fraction] = outcome.fractions;
        result.collision_depth = outcome.collisions.first().map_or(0.0, |&(.., depth)| depth);
        result.collision_count = count as i32;
        for (place, &(found, own, depth)) in result.collisions.iter_mut().zip(&outcome.collisions) {
            *place = MotionCollision {
                position: vector3(found.point),
                normal: vector3(found.normal),
                collider_velocity: vector3(found.velocity[0]),
                collider_angular_velocity: vector3(found.velocity[1]),
                depth,
                local_shape: own as i32,
                collider_id: ObjectId { id: found.party.instance },
                collider: found.party.rid,
                collider_shape: found.party.shape,
            };
        }
    }
    !outcome.collisions.is_empty()
}
