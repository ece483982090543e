use samestep_game::{Fixed, FixedVec3, Rng, trig};

fn fixed(text: &str) -> Fixed {
    text.parse().unwrap()
}

/// Numbers of every magnitude, and the extremes.
fn samples() -> impl Iterator<Item = Fixed> {
    let mut rng = Rng::new(1);
    let random = (0..300).map(move |_| Fixed::from_bits(rng.next_u64() as i64 >> rng.range(0..64)));
    [Fixed::MIN, Fixed::MAX, Fixed::ZERO, Fixed::EPSILON, -Fixed::EPSILON, -Fixed::ONE]
        .into_iter()
        .chain(random)
}

#[test]
fn arithmetic_is_wide_integer_arithmetic_saturated() {
    let saturated =
        |bits: i128| Fixed::from_bits(bits.clamp(i64::MIN.into(), i64::MAX.into()) as i64);
    for (a, b) in samples().flat_map(|a| samples().map(move |b| (a, b))) {
        let (x, y) = (i128::from(a.to_bits()), i128::from(b.to_bits()));
        assert_eq!([a + b, a - b, a * b], [x + y, x - y, (x * y) >> 32].map(saturated));
        assert_eq!(a / b, saturated((x << 32).checked_div(y).unwrap_or(x << 64)));
        assert_eq!(a % b, saturated(x.checked_rem(y).unwrap_or(0)));
        assert_eq!(a.checked_mul(b).is_some(), i64::try_from((x * y) >> 32).is_ok());
    }
    assert_eq!([-Fixed::MIN, Fixed::MIN.abs(), Fixed::MAX.ceil()], [Fixed::MAX; 3]);
}

#[test]
fn a_square_root_is_the_greatest_that_fits() {
    for number in samples() {
        let (root, square) =
            (i128::from(number.sqrt().to_bits()), i128::from(number.to_bits().max(0)) << 32);
        assert!(root * root <= square && square < (root + 1) * (root + 1));
    }
}

#[test]
fn conversions_are_exact_or_refused() {
    for number in samples() {
        assert_eq!(fixed(&number.to_string()), number);
        assert_eq!(serde_json::from_value::<Fixed>(serde_json::json!(number)).unwrap(), number);
        assert_eq!(number.to_f32(), number.to_bits() as f32 / 4_294_967_296.0);
        if number.abs() < Fixed::from(1 << 21) {
            assert_eq!(Fixed::from_f64(number.to_f64()), Some(number));
        }
    }
    assert_eq!([f32::NAN, f32::INFINITY, 3e9].map(Fixed::from_f32), [None; 3]);
    assert_eq!(Fixed::from_f32(0.1).unwrap().to_f32(), 0.1);
    assert_eq!((fixed("-2.5").to_int(), fixed("-2.5").round()), (-3, Fixed::from(-3)));
    assert!("3e9".parse::<Fixed>().is_err() && "".parse::<Fixed>().is_err());
}

#[test]
fn fixed_trigonometry_is_within_a_step_of_the_truth() {
    let cases = [
        (Fixed::PI, "3.14159265358979"),
        (Fixed::ONE.sin(), "0.84147098480790"),
        (Fixed::ONE.cos(), "0.54030230586814"),
        (Fixed::ONE.tan(), "1.55740772465490"),
        (fixed("-0.5").sin(), "-0.47942553860420"),
        (fixed("1000000000").sin(), "0.54584344944870"),
        (fixed("0.5").asin(), "0.52359877559830"),
        (fixed("-7").acos(), "3.14159265358979"),
        (Fixed::ONE.atan2(-Fixed::ONE), "2.35619449019234"),
    ];
    for (value, truth) in cases {
        assert!((value - fixed(truth)).abs() <= Fixed::EPSILON, "{value} is not {truth}");
    }
}

#[test]
fn float_trigonometry_keeps_its_bits() {
    let values =
        [trig::sin(1.0), trig::cos(1.0), trig::tan(1.0), trig::atan2(1.0, -1.0), trig::exp(1.0)];
    assert_eq!(
        values.map(f32::to_bits),
        [0x3f57_6aa4, 0x3f0a_5140, 0x3fc7_5923, 0x4016_cbe4, 0x402d_f854]
    );
    assert_eq!([trig::acos(2.0), trig::ln(-1.0)].map(f32::to_bits), [0x7fc0_0000; 2]);
}

#[test]
fn vectors_are_right_at_every_scale() {
    let vector = |x: i32, y: i32, z: i32| FixedVec3::new(x.into(), y.into(), z.into());
    assert_eq!(vector(1, 2, 3).dot(vector(4, -5, 6)), 12.into());
    assert_eq!(vector(1, 2, 3).cross(vector(4, 5, 6)), vector(-3, 6, -3));
    assert_eq!(vector(1 << 20, 1 << 20, 1).dot(vector(1 << 20, -1 << 20, 7)), 7.into());
    assert_eq!(FixedVec3::ZERO.normalized(), None);
    for scale in [Fixed::EPSILON, Fixed::ONE, Fixed::from(100_000_000)] {
        assert_eq!((vector(2, -3, 6) * scale).length(), Fixed::from(7) * scale);
    }
    for number in samples().filter(|&number| number != Fixed::ZERO) {
        let length = FixedVec3::new(number, number, -number).normalized().unwrap().length();
        assert!((length - Fixed::ONE).abs() <= Fixed::from_bits(3), "{number}: {length}");
    }
}
