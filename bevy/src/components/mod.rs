//! The components in which users describe physics.

/// Declares a component that holds one value, with its default, and derefs to it.
macro_rules! value_component {
    ($(#[$meta:meta])* $name:ident($(#[$inner:meta])* $type:ty) = $default:expr) => {
        #[derive(Component, Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        $(#[$meta])*
        pub struct $name($(#[$inner])* pub $type);

        impl Default for $name {
            fn default() -> Self {
                Self($default)
            }
        }

        impl std::ops::Deref for $name {
            type Target = $type;

            fn deref(&self) -> &$type {
                &self.0
            }
        }

        impl std::ops::DerefMut for $name {
            fn deref_mut(&mut self) -> &mut $type {
                &mut self.0
            }
        }
    };
}

/// Declares a component that holds nothing.
macro_rules! marker_component {
    ($(#[$meta:meta])* $name:ident) => {
        #[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[derive(serde::Serialize, serde::Deserialize)]
        $(#[$meta])*
        pub struct $name;
    };
}

mod body;
mod character;
mod collider;
mod forces;
mod joint;
mod piece;
mod stored;
mod surface;
mod vehicle;

pub use self::body::*;
pub use self::character::{Character, Ground, Touch, WantedVelocity};
pub use self::collider::Collider;
pub use self::forces::{Forces, ForcesItem};
pub(crate) use self::forces::{Push, Pushes};
pub use self::joint::{Joint, JointDisabled};
pub(crate) use self::piece::Piece;
pub use self::surface::*;
pub use self::vehicle::{VehicleControls, Wheel};
