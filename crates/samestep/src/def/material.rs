use std::cmp::Reverse;

use super::check;
use crate::error::Result;
use crate::math::{max, min};

/// How two colliders' values become one.
///
/// When their rules differ, that of higher priority wins, and then the one listed first.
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
    /// The square root of the product.
    GeometricMean,
    /// The two added up. A restitution stops at 1.
    Sum,
}

impl Combine {
    fn apply(self, a: f32, b: f32) -> f32 {
        match self {
            Self::Average | Self::Unspecified => 0.5 * (a + b),
            Self::Minimum => min(a, b),
            Self::Maximum => max(a, b),
            Self::Multiply => a * b,
            Self::GeometricMean => (a * b).sqrt(),
            Self::Sum => a + b,
        }
    }

    /// The rule that holds between two, each with its priority.
    fn winner(a: (Self, u8), b: (Self, u8)) -> (Self, u8) {
        let rank =
            |&(rule, priority): &(Self, u8)| (rule == Self::Unspecified, Reverse(priority), rule);
        std::cmp::min_by_key(a, b, rank)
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
    /// The force that resists rolling, as a share of the load: about 0.01 for a tyre on a road, and
    /// 0.1 for a ball on grass. A contact takes the larger of its two. The default is 0.
    pub rolling_resistance: f32,
    /// The rule for both friction coefficients.
    pub friction_combine: Combine,
    /// The rule for restitution.
    pub restitution_combine: Combine,
    /// The priority of the rule for friction, from 0 (the default) to 15.
    pub friction_priority: u8,
    /// The priority of the rule for restitution, likewise.
    pub restitution_priority: u8,
}

/// Far above rubber's, for those who mean "never slip".
const MAX_FRICTION: f32 = 1e6;
/// In saves and checksums a priority is the upper half of its rule's byte.
const MAX_PRIORITY: usize = 15;

impl Default for Material {
    fn default() -> Self {
        Self {
            static_friction: 0.6,
            dynamic_friction: 0.6,
            restitution: 0.0,
            rolling_resistance: 0.0,
            friction_combine: Combine::Unspecified,
            restitution_combine: Combine::Unspecified,
            friction_priority: 0,
            restitution_priority: 0,
        }
    }
}

impl Material {
    pub(crate) fn check(&self) -> Result<()> {
        check::range("static friction", self.static_friction, 0.0, MAX_FRICTION)?;
        check::range("dynamic friction", self.dynamic_friction, 0.0, MAX_FRICTION)?;
        check::range("restitution", self.restitution, 0.0, 1.0)?;
        check::range("rolling resistance", self.rolling_resistance, 0.0, MAX_FRICTION)?;
        check::count("friction priority", self.friction_priority.into(), MAX_PRIORITY)?;
        check::count("restitution priority", self.restitution_priority.into(), MAX_PRIORITY)
    }

    /// The material of a contact between the two.
    #[inline]
    pub(crate) fn combined(&self, other: &Self) -> Self {
        let (friction, friction_priority) = Combine::winner(
            (self.friction_combine, self.friction_priority),
            (other.friction_combine, other.friction_priority),
        );
        let (restitution, restitution_priority) = Combine::winner(
            (self.restitution_combine, self.restitution_priority),
            (other.restitution_combine, other.restitution_priority),
        );
        Self {
            static_friction: friction.apply(self.static_friction, other.static_friction),
            dynamic_friction: friction.apply(self.dynamic_friction, other.dynamic_friction),
            restitution: min(restitution.apply(self.restitution, other.restitution), 1.0),
            rolling_resistance: max(self.rolling_resistance, other.rolling_resistance),
            friction_combine: friction,
            restitution_combine: restitution,
            friction_priority,
            restitution_priority,
        }
    }
}
