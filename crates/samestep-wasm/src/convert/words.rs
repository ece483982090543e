//! Choices, which JavaScript spells as strings.

use samestep::{Axis, BodyKind, Combine, Overrun};

/// Converts between the values of a type and their words, both ways.
macro_rules! words {
    ($type:ty { $($word:literal => $value:expr),* $(,)? }) => {
        impl $crate::convert::FromJs for $type {
            fn from_js(value: &wasm_bindgen::JsValue, what: &str) -> $crate::Result<Self> {
                match value.as_string().as_deref() {
                    $(Some($word) => Ok($value),)*
                    _ => {
                        let choices = concat!("one of ", stringify!($($word),*)).replace('\n', " ");
                        Err($crate::convert::invalid(what, value, choices))
                    }
                }
            }
        }

        impl $crate::convert::ToJs for $type {
            fn to_js(&self) -> wasm_bindgen::JsValue {
                let word = [$(($word, $value)),*].into_iter().find(|(_, value)| value == self);
                word.map(|(word, _)| word).into()
            }
        }
    };
}
pub(crate) use words;

words!(BodyKind { "fixed" => Self::Fixed, "kinematic" => Self::Kinematic, "dynamic" => Self::Dynamic });
words!(Axis { "x" => Self::X, "y" => Self::Y, "z" => Self::Z });
words!(Overrun { "drop" => Self::Drop, "carry" => Self::Carry });
words!(Combine {
    "average" => Self::Average,
    "minimum" => Self::Minimum,
    "maximum" => Self::Maximum,
    "multiply" => Self::Multiply,
    "geometricMean" => Self::GeometricMean,
    "sum" => Self::Sum,
    "unspecified" => Self::Unspecified,
});
words!([bool; 3] {
    "" => [false, false, false],
    "x" => [true, false, false],
    "y" => [false, true, false],
    "z" => [false, false, true],
    "xy" => [true, true, false],
    "xz" => [true, false, true],
    "yz" => [false, true, true],
    "xyz" => [true, true, true],
});
