//! Serde forms of the engine's types that components hold, for `#[serde(with)]`.

use samestep::{Axis, Combine, Drive, Gait, Limit, Pose, Wheel};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// Stores a value as its place in a list.
macro_rules! listed {
    ($module:ident: $type:ident = $($variant:ident),+) => {
        pub(super) mod $module {
            use super::*;

            const ALL: &[$type] = &[$($type::$variant),+];

            pub fn serialize<S: Serializer>(value: &$type, to: S) -> Result<S::Ok, S::Error> {
                ALL.iter().position(|it| it == value).serialize(to)
            }

            pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<$type, D::Error> {
                let found = ALL.get(usize::deserialize(from)?).copied();
                found.ok_or_else(|| de::Error::custom(concat!("no such ", stringify!($type))))
            }
        }
    };
}

/// Stores a struct, or a list of them, by its fields. The engine's structs cannot be written out,
/// so reading starts from any one.
macro_rules! by_fields {
    ($module:ident: $type:ident = $any:expr; $($(#[$meta:meta])* $field:ident: $as:ty),+) => {
        pub(super) mod $module {
            use super::*;

            #[derive(Serialize, Deserialize)]
            pub struct Fields {
                $($(#[$meta])* $field: $as),+
            }

            impl From<&$type> for Fields {
                fn from(value: &$type) -> Self {
                    Self { $($field: value.$field),+ }
                }
            }

            impl From<Fields> for $type {
                fn from(fields: Fields) -> Self {
                    let mut value = $any;
                    $(value.$field = fields.$field;)+
                    value
                }
            }
        }

        impl Stored for $type {
            type Fields = $module::Fields;
        }
    };
}

listed!(axis: Axis = X, Y, Z);
listed!(combine: Combine = Average, Minimum, Maximum, Multiply, Unspecified, GeometricMean, Sum);
by_fields! {
    gait: Gait = Gait::default();
    step_height: f32, max_slope: f32, snap_distance: f32, push_force: f32, gravity: Option<f32>
}
by_fields! {
    limit: Limit = Limit::linear(&[], 0.0, 0.0);
    angular: bool, axes: [bool; 3], min: f32, max: f32, stiffness: Option<f32>, damping: f32
}
by_fields! {
    drive: Drive = Drive::linear(Axis::X);
    angular: bool, #[serde(with = "axis")] axis: Axis, position: f32, stiffness: f32, velocity: f32,
    damping: f32, max_force: f32, acceleration: bool
}
by_fields! {
    wheel: Wheel = Wheel::new(Pose::IDENTITY, 1.0);
    pose: Pose, radius: f32, width: f32, travel: f32, stiffness: Option<f32>, damping: Option<f32>,
    inertia: Option<f32>, grip: f32, rolling_resistance: f32, max_steer: f32, steer_speed: f32,
    drive_torque: Option<f32>, top_speed: f32, brake_torque: Option<f32>, anti_lock: bool,
    hand_brake: bool
}

pub(super) trait Stored: Sized {
    type Fields: Serialize + de::DeserializeOwned + for<'a> From<&'a Self> + Into<Self>;
}

pub(super) fn serialize<T: Stored, S: Serializer>(value: &T, to: S) -> Result<S::Ok, S::Error> {
    T::Fields::from(value).serialize(to)
}

pub(super) fn deserialize<'a, T: Stored, D: Deserializer<'a>>(from: D) -> Result<T, D::Error> {
    T::Fields::deserialize(from).map(Into::into)
}

pub(super) mod list {
    use super::*;

    pub fn serialize<T: Stored, S: Serializer>(values: &[T], to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(values.iter().map(T::Fields::from))
    }

    pub fn deserialize<'a, T: Stored, D: Deserializer<'a>>(from: D) -> Result<Vec<T>, D::Error> {
        Ok(Vec::<T::Fields>::deserialize(from)?.into_iter().map(Into::into).collect())
    }
}
