//! Shows the components to inspectors and scene files.

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_reflect::prelude::*;
use bevy_reflect::{impl_reflect, impl_reflect_opaque};

use crate::prelude::*;

/// Each is declared again here, so that only this file depends on the feature.
macro_rules! by_fields {
    ($($item:item)+) => {
        $(impl_reflect! {
            #[type_path = "bevy_samestep"]
            #[reflect(Component, Clone, Debug, Default, PartialEq)]
            $item
        })+
    };
}

/// For those that hold the engine's types, whose fields reflection cannot reach.
macro_rules! as_a_whole {
    ($($name:ident),+) => {
        $(impl_reflect_opaque!(
            (in bevy_samestep) $name(Component, Clone, Debug, PartialEq, Serialize, Deserialize)
        );)+
    };
}

by_fields! {
    enum RigidBody { Dynamic, Static, Kinematic }
    struct LinearVelocity(Vec3);
    struct AngularVelocity(Vec3);
    struct Mass(f32);
    struct CenterOfMass(Vec3);
    struct AngularInertia(Vec3);
    struct GravityScale(f32);
    struct LinearDamping(f32);
    struct AngularDamping(f32);
    struct MaxLinearSpeed(f32);
    struct MaxAngularSpeed(f32);
    struct LockedAxes { translation: [bool; 3], rotation: [bool; 3] }
    struct SleepingDisabled;
    struct RigidBodyDisabled;
    struct CollisionLayers { memberships: u64, filters: u64 }
    struct ColliderDensity(f32);
    struct RollingResistance(f32);
    struct SurfaceVelocity(Vec3);
    struct CollisionEventsEnabled;
    struct Sensor;
    struct ColliderDisabled;
    struct JointDisabled;
    struct WantedVelocity(Vec3);
    struct VehicleControls { throttle: f32, steering: f32, brake: f32, hand_brake: f32 }
}

#[cfg(feature = "collider-from-mesh")]
by_fields! {
    enum ColliderConstructor { TrimeshFromMesh, ConvexHullFromMesh, ConvexDecompositionFromMesh }
    struct ColliderConstructorHierarchy(ColliderConstructor);
}

as_a_whole!(Collider, Friction, Restitution, Joint, Character, Wheel);
