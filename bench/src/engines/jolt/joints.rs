//! Copies joints into Jolt.

use std::mem::zeroed;

use oxijolt_sys::*;
use samestep::{BodyId, JointDef, Pose, Vec3, World};

use super::scene::vector;
use crate::engines::link::Link;

pub unsafe fn copy(scene: &World, system: *mut JPH_PhysicsSystem, bodies: &[*mut JPH_Body]) {
    let body = |id: BodyId| bodies[id.index() as usize];
    // SAFETY: the system and the bodies hold their own references to the joints and the filter.
    unsafe {
        // Jolt's jointed bodies collide unless a group filter says otherwise.
        let filter = JPH_GroupFilterTable_Create(bodies.len() as u32);
        for (index, &body) in (0..).zip(bodies) {
            let group =
                JPH_CollisionGroup { groupFilter: filter.cast(), groupID: 0, subGroupID: index };
            JPH_Body_SetCollisionGroup(body, &group);
        }
        for source in scene.joints().map(|it| it.def()) {
            let a = source.body_a.map_or(JPH_Body_GetFixedToWorldBody(), body);
            let joint = create(source, a, body(source.body_b));
            JPH_PhysicsSystem_AddConstraint(system, joint);
            JPH_Constraint_Destroy(joint);
            if let Some(a) = source.body_a.filter(|_| !source.collide) {
                JPH_GroupFilterTable_DisableCollision(filter, a.index(), source.body_b.index());
            }
        }
        JPH_GroupFilter_Destroy(filter.cast());
    }
}

/// Every jointed body has its centre of mass at its origin.
unsafe fn create(source: &JointDef, a: *mut JPH_Body, b: *mut JPH_Body) -> *mut JPH_Constraint {
    let parts = |it: Pose| [it.position, it.rotation * Vec3::X, it.rotation * Vec3::Y].map(vector);
    let (on_a, on_b) = (parts(source.frame_a), parts(source.frame_b));
    let space = JPH_ConstraintSpace_LocalToBodyCOM;
    // SAFETY: the settings are plain data.
    unsafe {
        match Link::of(source) {
            Link::Ball => {
                let mut def = zeroed();
                JPH_PointConstraintSettings_Init(&mut def);
                (def.space, def.point1, def.point2) = (space, on_a[0], on_b[0]);
                JPH_PointConstraint_Create(&def, a, b).cast()
            }
            Link::Hinge { range } => {
                let mut def = zeroed();
                JPH_HingeConstraintSettings_Init(&mut def);
                (def.space, [def.limitsMin, def.limitsMax]) = (space, range);
                [def.point1, def.hingeAxis1, def.normalAxis1] = on_a;
                [def.point2, def.hingeAxis2, def.normalAxis2] = on_b;
                JPH_HingeConstraint_Create(&def, a, b).cast()
            }
            Link::Socket { swing, twist } => {
                let mut def = zeroed();
                JPH_SwingTwistConstraintSettings_Init(&mut def);
                (def.space, [def.twistMinAngle, def.twistMaxAngle]) = (space, twist);
                (def.normalHalfConeAngle, def.planeHalfConeAngle) = (swing, swing);
                [def.position1, def.twistAxis1, def.planeAxis1] = on_a;
                [def.position2, def.twistAxis2, def.planeAxis2] = on_b;
                JPH_SwingTwistConstraint_Create(&def, a, b).cast()
            }
        }
    }
}
