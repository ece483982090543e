use godot::prelude::*;
use samestep::Vec3;
use samestep_game::{Fixed, FixedVec3};

use crate::game::or_default;

/// Vectors of fixed-point numbers.
///
/// A vector is a `PackedInt64Array` of three `SamestepFixed` numbers: x, y and z.
#[derive(GodotClass)]
#[class(no_init, base = Object)]
pub struct SamestepFixedVec3;

#[godot_api]
impl SamestepFixedVec3 {
    /// The nearest vector. NaN and what is out of range are an error, and give zero.
    #[func]
    fn from_vector3(v: Vector3) -> PackedInt64Array {
        let refusal = || format!("{v} is no vector within ±2147483648");
        pack(or_default(FixedVec3::from_vec3(v.to_array().into()).ok_or_else(refusal)))
    }

    /// The nearest `Vector3`.
    #[func]
    fn to_vector3(v: PackedInt64Array) -> Vector3 {
        Vector3::from_array(Vec3::from(unpack(&v)).to_array())
    }

    /// The sum.
    #[func]
    fn add(a: PackedInt64Array, b: PackedInt64Array) -> PackedInt64Array {
        pack(unpack(&a) + unpack(&b))
    }

    /// The difference.
    #[func]
    fn sub(a: PackedInt64Array, b: PackedInt64Array) -> PackedInt64Array {
        pack(unpack(&a) - unpack(&b))
    }

    /// The vector times a fixed-point number.
    #[func]
    fn mul(v: PackedInt64Array, factor: i64) -> PackedInt64Array {
        pack(unpack(&v) * Fixed::from_bits(factor))
    }

    /// The vector divided by a fixed-point number.
    #[func]
    fn div(v: PackedInt64Array, divisor: i64) -> PackedInt64Array {
        pack(unpack(&v) / Fixed::from_bits(divisor))
    }

    /// The dot product.
    #[func]
    fn dot(a: PackedInt64Array, b: PackedInt64Array) -> i64 {
        unpack(&a).dot(unpack(&b)).to_bits()
    }

    /// The cross product.
    #[func]
    fn cross(a: PackedInt64Array, b: PackedInt64Array) -> PackedInt64Array {
        pack(unpack(&a).cross(unpack(&b)))
    }

    /// The length, rounded down. It is right even where its square is out of range.
    #[func]
    fn length(v: PackedInt64Array) -> i64 {
        unpack(&v).length().to_bits()
    }

    /// The vector of length 1 in this direction. Zero stays zero.
    #[func]
    fn normalized(v: PackedInt64Array) -> PackedInt64Array {
        pack(unpack(&v).normalized().unwrap_or_default())
    }
}

fn pack(FixedVec3 { x, y, z }: FixedVec3) -> PackedInt64Array {
    [x, y, z].map(Fixed::to_bits).into()
}

fn unpack(v: &PackedInt64Array) -> FixedVec3 {
    let bits = <[i64; 3]>::try_from(v.as_slice());
    let bits = bits.map_err(|_| format!("a fixed-point vector has 3 numbers, not {}", v.len()));
    let [x, y, z] = or_default(bits).map(Fixed::from_bits);
    FixedVec3::new(x, y, z)
}
