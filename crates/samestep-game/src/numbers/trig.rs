//! Trigonometry and powers of `f32` that give the same bits everywhere. Angles are in radians.
//!
//! The standard library's versions call the platform's own, which differ in the last bit.
//! `f32::sqrt` is exact everywhere, and needs no replacement.

macro_rules! from_libm {
    ($($(#[$doc:meta])* $name:ident($($argument:ident),+) = $source:ident;)+) => {$(
        $(#[$doc])*
        pub fn $name($($argument: f32),+) -> f32 {
            one_nan(libm::$source($($argument),+))
        }
    )+};
}

from_libm! {
    /// The sine.
    sin(angle) = sinf;
    /// The cosine.
    cos(angle) = cosf;
    /// The tangent.
    tan(angle) = tanf;
    /// The arcsine, or NaN outside −1 to 1.
    asin(x) = asinf;
    /// The arccosine, or NaN outside −1 to 1.
    acos(x) = acosf;
    /// The arctangent.
    atan(x) = atanf;
    /// The angle of the point (x, y), from −π to π.
    atan2(y, x) = atan2f;
    /// e to the power of `x`.
    exp(x) = expf;
    /// The natural logarithm, or NaN below zero.
    ln(x) = logf;
    /// `base` to the power of `exponent`.
    pow(base, exponent) = powf;
}

/// Processors disagree about the sign and payload of a NaN.
fn one_nan(value: f32) -> f32 {
    if value.is_nan() { f32::from_bits(0x7fc0_0000) } else { value }
}
