//! A body's mass properties, from what its owner gave and from its colliders.

use crate::def::{BodyRow, INERTIA_RANGE, Locks, MASS_RANGE};
use crate::math::{Quat, Symmetric, Vec3, clamp, max, min};

/// Moments closer than this ratio are made equal, so that rounding gives a cube no wobble.
const ISOTROPIC: f32 = 1.0001;
/// The least moment as a share of the greatest. A thinner needle's would drown in rounding.
const THINNEST: f32 = 1e-5;
/// The inertia per kilogram of a ball 1 m across, in m².
const BALL: f32 = 0.1;

/// Infinite values stand for what cannot be moved or turned.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mass {
    pub mass: f32,
    /// In the body's frame.
    pub center: Vec3,
    pub moments: Vec3,
    /// Turns the axes of `moments` into the body's frame.
    pub axes: Quat,
    pub inverse_mass: f32,
    pub inverse_moments: Vec3,
    /// The greatest moment over the least, less one.
    pub anisotropy: f32,
    /// The coefficients of Euler's equations, if all moments are finite.
    pub euler: Option<Vec3>,
}

impl Mass {
    pub fn of(body: &BodyRow) -> Self {
        let given = &body.mass;
        let (weighed, centroid, spread) = weigh(body);
        let infinite_if_zero = |value: f32| if value == 0.0 { f32::INFINITY } else { value };
        let mass = given.mass.map_or(weighed, infinite_if_zero);
        let (moments, axes) = match given.inertia {
            Some(moments) => (moments.map(infinite_if_zero), given.inertia_rotation),
            None => {
                let (spread, axes) = principal(spread);
                let scale = if mass.is_finite() { mass } else { weighed };
                (spread.map(|s| clamp(s * scale, INERTIA_RANGE[0], INERTIA_RANGE[1])), axes)
            }
        };
        Self::new(mass, given.center.unwrap_or(centroid), moments, axes)
    }

    pub fn new(mass: f32, center: Vec3, moments: Vec3, axes: Quat) -> Self {
        let (inverse_moments, Vec3 { x, y, z }) = (moments.map(|moment| 1.0 / moment), moments);
        let euler = Vec3::new(y - z, z - x, x - y).scale(inverse_moments);
        Self {
            mass,
            center,
            moments,
            axes,
            inverse_mass: 1.0 / mass,
            inverse_moments,
            anisotropy: min(moments.max_element() / moments.min_element() - 1.0, 1e6),
            // Only moments that no real body has can pass ±1.
            euler: moments.is_finite().then(|| euler.map(|k| clamp(k, -1.0, 1.0))),
        }
    }

    /// The inverse mass along each world axis, and the inverse inertia in world axes.
    #[inline]
    pub fn inverse(&self, rotation: Quat, locks: Locks) -> (Vec3, Symmetric) {
        (self.inverse_mass(locks), self.inverse_inertia(rotation, locks))
    }

    #[inline(always)]
    pub fn inverse_mass(&self, locks: Locks) -> Vec3 {
        let along = |axis: usize| if locks.translation[axis] { 0.0 } else { self.inverse_mass };
        Vec3::new(along(0), along(1), along(2))
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn inverse_inertia(&self, rotation: Quat, locks: Locks) -> Symmetric {
        let inverse = self.inverse_moments;
        let mut angular = if self.is_isotropic() {
            isotropic(inverse.x)
        } else {
            Symmetric::from_principal(inverse, rotation * self.axes)
        };
        if locks.rotation != [false; 3] {
            angular = (0..3).filter(|&axis| locks.rotation[axis]).fold(angular, lock);
        }
        angular
    }

    /// Whether it is as easy to turn about one axis as about any other.
    #[inline]
    pub fn is_isotropic(&self) -> bool {
        self.moments.x == self.moments.y && self.moments.y == self.moments.z
    }
}

/// The inverse inertia that is left when a constraint holds one axis still: a Schur complement.
#[cold]
fn lock(inverse: Symmetric, axis: usize) -> Symmetric {
    let column = inverse * Vec3::AXES[axis];
    let mut left = inverse;
    if column[axis] > 0.0 {
        left = left + Symmetric::outer(column) * (-1.0 / column[axis]);
    }
    left.diagonal = left.diagonal.max(Vec3::ZERO);
    (left.diagonal[axis], left.mixed[(axis + 1) % 3], left.mixed[(axis + 2) % 3]) = (0.0, 0.0, 0.0);
    left
}

/// The colliders' mass, their centroid, and their inertia about it per kilogram.
fn weigh(body: &BodyRow) -> (f32, Vec3, Symmetric) {
    let solids = || body.colliders.iter().filter(|c| !c.sensor && c.shape.is_solid());
    // Weightless colliders still give a shape to a body whose mass is given.
    let weightless = solids().all(|collider| collider.density == 0.0);
    let parts = || {
        solids().map(move |collider| {
            let part = collider.shape.mass_properties();
            let mass = part.volume * if weightless { 1.0 } else { collider.density };
            (mass, collider.pose * part.center, part.inertia, collider.pose.rotation)
        })
    };
    let total = parts().fold(0.0, |total, (mass, ..)| total + mass);
    if total <= 0.0 {
        return (1.0, Vec3::ZERO, isotropic(BALL));
    }
    let centroid =
        parts().fold(Vec3::ZERO, |sum, (mass, center, ..)| sum + center * (mass / total));
    let spread = parts().fold(Symmetric::default(), |sum, (mass, center, inertia, rotation)| {
        let (moments, axes) = inertia.principal();
        let arm = center - centroid;
        let parallel_axis = isotropic(arm.length_squared()) + Symmetric::outer(arm) * -1.0;
        sum + (Symmetric::from_principal(moments, rotation * axes) + parallel_axis) * (mass / total)
    });
    let mass = if weightless { 1.0 } else { clamp(total, MASS_RANGE[0], MASS_RANGE[1]) };
    (mass, centroid, spread)
}

fn isotropic(moment: f32) -> Symmetric {
    Symmetric { diagonal: Vec3::splat(moment), mixed: Vec3::ZERO }
}

fn principal(tensor: Symmetric) -> (Vec3, Quat) {
    let (moments, axes) = tensor.principal();
    let greatest = moments.max_element();
    if greatest <= moments.min_element() * ISOTROPIC {
        return (Vec3::splat(greatest), Quat::IDENTITY);
    }
    (moments.map(|moment| max(moment, greatest * THINNEST)), axes)
}
