use godot::prelude::*;
use samestep_game::Fixed;

use crate::game::or_default;

/// Fixed-point numbers for scores, timers and money, whose sums are exact.
///
/// A number is an `int` that counts steps of 2⁻³², so it reaches ±2.1 billion. Compare, add and
/// store it as any `int`. A function's result that is out of range becomes `MIN` or `MAX`, and so does
/// a division by zero.
///
/// ```gdscript
/// var score := SamestepFixed.from_int(3) + SamestepFixed.ratio(1, 4)
/// print(SamestepFixed.to_text(score))  # 3.25
/// ```
#[derive(GodotClass)]
#[class(no_init, base = Object)]
pub struct SamestepFixed;

#[godot_api]
impl SamestepFixed {
    /// The number 1.
    #[constant]
    const ONE: i64 = 4_294_967_296;

    /// The step between neighbouring numbers.
    #[constant]
    const EPSILON: i64 = 1;

    /// The lowest number.
    #[constant]
    const MIN: i64 = i64::MIN;

    /// The highest number.
    #[constant]
    const MAX: i64 = i64::MAX;

    /// The number nearest to π.
    #[constant]
    const PI: i64 = Fixed::PI.to_bits();

    /// A whole number, exactly.
    #[func]
    fn from_int(value: i32) -> i64 {
        Fixed::from_int(value).to_bits()
    }

    /// `numerator / denominator`.
    #[func]
    fn ratio(numerator: i32, denominator: i32) -> i64 {
        Fixed::ratio(numerator, denominator).to_bits()
    }

    /// The nearest number. NaN and what is out of range are an error, and give 0.
    #[func]
    fn from_float(value: f64) -> i64 {
        let refusal = || format!("{value} is no number within ±2147483648");
        or_default(Fixed::from_f64(value).ok_or_else(refusal)).to_bits()
    }

    /// Reads a decimal such as `"1.5"` exactly. Any other text is an error, and gives 0.
    #[func]
    fn from_text(text: GString) -> i64 {
        or_default(text.to_string().parse::<Fixed>()).to_bits()
    }

    /// The largest integer that is not above the number.
    #[func]
    fn to_int(x: i64) -> i32 {
        Fixed::from_bits(x).to_int()
    }

    /// The nearest float.
    #[func]
    fn to_float(x: i64) -> f64 {
        Fixed::from_bits(x).to_f64()
    }

    /// The shortest decimal that reads back exactly.
    #[func]
    fn to_text(x: i64) -> GString {
        Fixed::from_bits(x).to_string().to_gstring()
    }

    /// The sum. Unlike `+`, it does not wrap.
    #[func]
    fn add(a: i64, b: i64) -> i64 {
        (Fixed::from_bits(a) + Fixed::from_bits(b)).to_bits()
    }

    /// The difference. Unlike `-`, it does not wrap.
    #[func]
    fn sub(a: i64, b: i64) -> i64 {
        (Fixed::from_bits(a) - Fixed::from_bits(b)).to_bits()
    }

    /// The product, rounded down.
    #[func]
    fn mul(a: i64, b: i64) -> i64 {
        (Fixed::from_bits(a) * Fixed::from_bits(b)).to_bits()
    }

    /// The quotient, rounded towards zero.
    #[func]
    fn div(a: i64, b: i64) -> i64 {
        (Fixed::from_bits(a) / Fixed::from_bits(b)).to_bits()
    }

    /// The remainder, or 0 if `b` is 0.
    #[func]
    fn rem(a: i64, b: i64) -> i64 {
        (Fixed::from_bits(a) % Fixed::from_bits(b)).to_bits()
    }

    /// Rounds down.
    #[func]
    fn floor(x: i64) -> i64 {
        Fixed::from_bits(x).floor().to_bits()
    }

    /// Rounds up.
    #[func]
    fn ceil(x: i64) -> i64 {
        Fixed::from_bits(x).ceil().to_bits()
    }

    /// Rounds to the nearest whole number, halves away from zero.
    #[func]
    fn round(x: i64) -> i64 {
        Fixed::from_bits(x).round().to_bits()
    }

    /// The magnitude.
    #[func]
    fn abs(x: i64) -> i64 {
        Fixed::from_bits(x).abs().to_bits()
    }

    /// The square root, rounded down. That of a negative number is 0.
    #[func]
    fn sqrt(x: i64) -> i64 {
        Fixed::from_bits(x).sqrt().to_bits()
    }

    /// The sine of an angle in radians.
    #[func]
    fn sin(x: i64) -> i64 {
        Fixed::from_bits(x).sin().to_bits()
    }

    /// The cosine of an angle in radians.
    #[func]
    fn cos(x: i64) -> i64 {
        Fixed::from_bits(x).cos().to_bits()
    }

    /// The tangent of an angle in radians.
    #[func]
    fn tan(x: i64) -> i64 {
        Fixed::from_bits(x).tan().to_bits()
    }

    /// The arcsine of the number, limited to −1 to 1.
    #[func]
    fn asin(x: i64) -> i64 {
        Fixed::from_bits(x).asin().to_bits()
    }

    /// The arccosine of the number, limited to −1 to 1.
    #[func]
    fn acos(x: i64) -> i64 {
        Fixed::from_bits(x).acos().to_bits()
    }

    /// The angle of the point (x, y), from −π to π.
    #[func]
    fn atan2(y: i64, x: i64) -> i64 {
        Fixed::from_bits(y).atan2(Fixed::from_bits(x)).to_bits()
    }
}
