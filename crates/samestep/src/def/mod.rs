//! The plain values in which users describe a world, and the checks that they must pass.

mod body;
mod character;
pub(crate) mod check;
mod collider;
mod controls;
mod coupling;
mod id;
mod joint;
mod material;
mod settings;
mod wheel;

pub use body::{BodyDef, BodyKind, Locks, MassDef};
pub(crate) use body::{BodyRow, INERTIA_RANGE, MASS_RANGE};
pub use character::Gait;
pub(crate) use character::SHEER;
pub use collider::{Collider, Filter};
pub use controls::Controls;
pub use coupling::Coupling;
pub(crate) use id::MAX_SLOTS;
pub use id::{BodyId, ColliderId, JointId};
pub use joint::{Axis, Drive, JointDef, Limit};
pub use material::{Combine, Material};
pub use settings::Settings;
pub use wheel::Wheel;
