//! How a collider meets others. Each of these may be on the collider's entity, or on its body's for
//! all colliders that lack their own.

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use samestep::{Combine, Filter, Material};
use serde::{Deserialize, Serialize};

use super::stored;

/// How a surface grips. Without it, both coefficients are 0.6.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Friction {
    /// At rest.
    pub static_coefficient: f32,
    /// While sliding.
    pub dynamic_coefficient: f32,
    /// How it is combined with the other surface's.
    #[serde(with = "stored::combine")]
    pub combine_rule: Combine,
}

impl Default for Friction {
    fn default() -> Self {
        Self::new(Material::default().dynamic_friction)
    }
}

impl Friction {
    /// The same at rest and while sliding.
    pub const fn new(coefficient: f32) -> Self {
        let combine_rule = Combine::Unspecified;
        Self { static_coefficient: coefficient, dynamic_coefficient: coefficient, combine_rule }
    }

    /// Sets the coefficient at rest.
    pub const fn with_static_coefficient(self, static_coefficient: f32) -> Self {
        Self { static_coefficient, ..self }
    }

    /// Sets how it is combined with the other surface's.
    pub const fn with_combine_rule(self, combine_rule: Combine) -> Self {
        Self { combine_rule, ..self }
    }
}

/// How a surface bounces. Without it, it does not.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Restitution {
    /// The share of the approach speed that a bounce gives back, from 0 to 1.
    pub coefficient: f32,
    /// How it is combined with the other surface's.
    #[serde(with = "stored::combine")]
    pub combine_rule: Combine,
}

impl Default for Restitution {
    fn default() -> Self {
        Self::new(0.0)
    }
}

impl Restitution {
    /// Takes the mean with the other surface's, unless that has a rule.
    pub const fn new(coefficient: f32) -> Self {
        Self { coefficient, combine_rule: Combine::Unspecified }
    }

    /// Sets how it is combined with the other surface's.
    pub const fn with_combine_rule(self, combine_rule: Combine) -> Self {
        Self { combine_rule, ..self }
    }
}

/// Which colliders meet: two do when each is a member of a layer that the other filters for.
/// Without it, a collider is in all layers and meets all.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CollisionLayers {
    /// The layers that it is in, a bit each.
    pub memberships: u64,
    /// The layers that it meets.
    pub filters: u64,
}

impl Default for CollisionLayers {
    fn default() -> Self {
        Self::new(u64::MAX, u64::MAX)
    }
}

impl CollisionLayers {
    /// From the two bit sets.
    pub const fn new(memberships: u64, filters: u64) -> Self {
        Self { memberships, filters }
    }
}

impl From<CollisionLayers> for Filter {
    fn from(layers: CollisionLayers) -> Self {
        Self::new(layers.memberships, layers.filters)
    }
}

value_component! {
    /// In kg/m³. Without it, a collider has the density of water, 1,000.
    ColliderDensity(f32) = 1000.0
}
value_component! {
    /// The force that resists rolling, as a share of the load: about 0.1 for a ball on grass.
    RollingResistance(f32) = 0.0
}
value_component! {
    /// How fast the surface runs, like a conveyor's belt, in m/s in the body's frame.
    SurfaceVelocity(Vec3) = Vec3::ZERO
}
marker_component! {
    /// Asks for [`CollisionStart`](crate::CollisionStart) and [`CollisionEnd`](crate::CollisionEnd).
    /// It is enough that one of two colliders has it.
    CollisionEventsEnabled
}
marker_component! {
    /// Makes this entity's collider stop nothing and weigh nothing. It reports
    /// [`SensorEntered`](crate::SensorEntered) and [`SensorLeft`](crate::SensorLeft).
    Sensor
}
marker_component! {
    /// Takes this entity's collider off its body.
    ColliderDisabled
}
