use super::check;
use crate::error::Result;
use crate::math::{max, min};

/// How two colliders' values become one. When their rules differ, the one listed first wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Combine {
    /// The mean of the two.
    Average,
    /// The smaller.
    Minimum,
    /// The larger.
    Maximum,
    /// The product.
    Multiply,
    /// The other collider's rule, or the mean if it has none either.
    #[default]
    Unspecified,
}

impl Combine {
    fn apply(self, a: f32, b: f32) -> f32 {
        match self {
            Self::Average | Self::Unspecified => 0.5 * (a + b),
            Self::Minimum => min(a, b),
            Self::Maximum => max(a, b),
            Self::Multiply => a * b,
        }
    }
}

/// How a surface grips and bounces. Start from the default and set fields.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// The friction coefficient at rest. The default is 0.6.
    pub static_friction: f32,
    /// The friction coefficient while sliding. The default is 0.6.
    pub dynamic_friction: f32,
    /// The share of the approach speed that a bounce gives back, from 0 (the default) to 1.
    pub restitution: f32,
    /// The rule for both friction coefficients.
    pub friction_combine: Combine,
    /// The rule for restitution.
    pub restitution_combine: Combine,
}

/// Far above rubber's, for those who mean "never slip".
const MAX_FRICTION: f32 = 1e6;

impl Default for Material {
    fn default() -> Self {
        Self {
            static_friction: 0.6,
            dynamic_friction: 0.6,
            restitution: 0.0,
            friction_combine: Combine::Unspecified,
            restitution_combine: Combine::Unspecified,
        }
    }
}

impl Material {
    pub(crate) fn check(&self) -> Result<()> {
        check::range("static friction", self.static_friction, 0.0, MAX_FRICTION)?;
        check::range("dynamic friction", self.dynamic_friction, 0.0, MAX_FRICTION)?;
        check::range("restitution", self.restitution, 0.0, 1.0)?;
        Ok(())
    }

    /// The material of a contact between the two.
    #[inline]
    pub(crate) fn combined(&self, other: &Self) -> Self {
        let friction = self.friction_combine.min(other.friction_combine);
        let restitution = self.restitution_combine.min(other.restitution_combine);
        Self {
            static_friction: friction.apply(self.static_friction, other.static_friction),
            dynamic_friction: friction.apply(self.dynamic_friction, other.dynamic_friction),
            restitution: restitution.apply(self.restitution, other.restitution),
            friction_combine: friction,
            restitution_combine: restitution,
        }
    }
}
