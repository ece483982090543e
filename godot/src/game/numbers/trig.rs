use godot::prelude::*;
use samestep::{Quat, Vec3};
use samestep_game::trig;

/// Trigonometry and powers that give the same bits on every machine.
///
/// Godot's own call the platform's library, whose last bits differ. These work in single precision,
/// and angles are in radians. `sqrt` and arithmetic are exact everywhere, and need no replacement.
#[derive(GodotClass)]
#[class(no_init, base = Object)]
pub struct SamestepTrig;

#[godot_api]
impl SamestepTrig {
    /// The sine.
    #[func]
    fn sin(angle: f32) -> f32 {
        trig::sin(angle)
    }

    /// The cosine.
    #[func]
    fn cos(angle: f32) -> f32 {
        trig::cos(angle)
    }

    /// The tangent.
    #[func]
    fn tan(angle: f32) -> f32 {
        trig::tan(angle)
    }

    /// The arcsine, or NaN outside −1 to 1.
    #[func]
    fn asin(x: f32) -> f32 {
        trig::asin(x)
    }

    /// The arccosine, or NaN outside −1 to 1.
    #[func]
    fn acos(x: f32) -> f32 {
        trig::acos(x)
    }

    /// The arctangent.
    #[func]
    fn atan(x: f32) -> f32 {
        trig::atan(x)
    }

    /// The angle of the point (x, y), from −π to π.
    #[func]
    fn atan2(y: f32, x: f32) -> f32 {
        trig::atan2(y, x)
    }

    /// e to the power of `x`.
    #[func]
    fn exp(x: f32) -> f32 {
        trig::exp(x)
    }

    /// The natural logarithm, or NaN below zero.
    #[func]
    fn ln(x: f32) -> f32 {
        trig::ln(x)
    }

    /// `base` to the power of `exponent`.
    #[func]
    fn pow(base: f32, exponent: f32) -> f32 {
        trig::pow(base, exponent)
    }

    /// A turn about an axis, in place of `Quaternion(axis, angle)` and `rotated`.
    #[func]
    fn rotation(axis: Vector3, angle: f32) -> Quaternion {
        let axis = Vec3::from(axis.to_array()).normalized();
        let Quat { x, y, z, w } =
            axis.map_or(Quat::IDENTITY, |it| Quat::from_axis_angle(it, angle));
        Quaternion::new(x, y, z, w)
    }
}
