//! Writes Godot's virtual methods as a table, with one entry for each.

use godot::classes::notify::ObjectNotification;
use godot::classes::physics_server_3d::{BodyMode, JointType, ShapeType};
use godot::prelude::*;

use crate::physics::{self, Physics, Result};

/// Implements the virtual methods of a class, each by an expression that may use `?`.
///
/// The bindings' own trait takes `self`, and a borrow of that costs system calls, blocks other threads,
/// and fails when a callback calls back. All state is in [`Physics`], so the methods take no `self`, and go
/// into a private trait of the same name. The bindings still check their parameters.
macro_rules! virtuals {
    (
        impl $interface:ident for $class:ident { $($plain:tt)* }
        |$physics:ident| {$(fn $name:ident($($arg:ident: $type:ty),*) $(-> $result:ty)? = $body:expr;)*}
    ) => {
        #[allow(dead_code)]
        trait $interface {
            fn on_notification(&mut self, _: godot::classes::notify::ObjectNotification) {}
            $(fn $name($($arg: $type),*) $(-> $result)?;)*
        }

        #[godot_api]
        #[allow(unused_variables, clippy::needless_question_mark, clippy::unit_arg)]
        impl $interface for $class {
            $($plain)*
            $(fn $name($($arg: $type),*) $(-> $result)? {
                $crate::server::table::call(stringify!($name), |$physics| Ok($body))
            })*
        }
    };
}

/// The same for the two direct states of bodies, whose expressions also get the body.
macro_rules! state_virtuals {
    (
        impl $interface:ident for $own:ident, $shared:ident { $($plain:tt)* }
        |$physics:ident, $rid:ident| {
            $(fn $name:ident($($arg:ident: $type:ty),*) $(-> $result:ty)? = $body:expr;)*
        }
    ) => {
        virtuals! {
            impl $interface for $own {
                $($plain)*
                $(#[func(gd_self)]
                fn $name(this: Gd<Self>, $($arg: $type),*) $(-> $result)? {
                    $crate::server::table::call(stringify!($name), |$physics| {
                        let $rid = $crate::server::table::subject($physics, &this);
                        Ok($body)
                    })
                })*
            }
            |$physics| {}
        }

        mod shared {
            use super::*;

            virtuals! {
                impl $interface for $shared { $($plain)* }
                |$physics| {
                    $(fn $name($($arg: $type),*) $(-> $result)? = {
                        let $rid = $physics.syncing;
                        $body
                    };)*
                }
            }
        }
    };
}
pub(super) use {state_virtuals, virtuals};

/// Answers one of Godot's calls. An error is printed under the call's name.
#[inline]
pub fn call<T: Fallback>(name: &str, work: impl FnOnce(&mut Physics) -> Result<T>) -> T {
    physics::with(|physics| {
        work(physics).unwrap_or_else(|error| {
            physics.report(format_args!("{}: {error}", name.trim_end_matches("_rawptr")));
            T::fallback()
        })
    })
}

/// The body or the space of a direct state.
#[inline]
pub fn subject(physics: &Physics, state: &Gd<impl GodotClass>) -> Rid {
    physics.states.get(&state.instance_id_unchecked()).copied().unwrap_or(Rid::Invalid)
}

/// Keeps a direct state alive that a script tries to free, since Godot would go on using it.
pub fn guard(notification: ObjectNotification, state: impl FnOnce() -> Gd<Object>) {
    if notification == ObjectNotification::PREDELETE {
        let mut state = state();
        if physics::with(|physics| physics.states.contains_key(&state.instance_id_unchecked())) {
            godot_error!("Samestep: a direct state belongs to the server, and cannot be freed");
            state.cancel_free();
        }
    }
}

/// What a call that was refused returns.
pub trait Fallback {
    fn fallback() -> Self;
}

macro_rules! fallbacks {
    ($($($type:ty),+ => $value:expr;)*) => {$($(
        impl Fallback for $type {
            fn fallback() -> Self {
                $value
            }
        }
    )+)*};
}

fallbacks! {
    (), bool, i32, u32, u64, f32, Vector3, Basis, Transform3D, Aabb => Self::default();
    Variant, Array<Rid>, PackedVector3Array => Self::default();
    Rid => Self::Invalid;
    BodyMode => Self::STATIC;
    JointType => Self::MAX;
    ShapeType => Self::CUSTOM;
}

impl<T> Fallback for Option<T> {
    fn fallback() -> Self {
        None
    }
}
