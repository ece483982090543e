//! Plain JavaScript values to the engine's types and back.
//!
//! The callers need not be TypeScript, so reading checks every type and refuses unknown fields. The
//! engine checks the ranges.
//!
//! `serde-wasm-bindgen` 0.6 cannot do this. It asks an object only for the fields that it expects,
//! so even with `deny_unknown_fields` it accepts `positon`, and it takes four numbers for a vector.
//! For bodies, colliders, contacts and hits alone it also adds 12 kB to the gzipped file. It is
//! quicker, by 2 to 6 µs for each of those, which does not make up for a silent typo.

mod body;
mod character;
mod fields;
mod joint;
mod lists;
mod math;
mod primitives;
mod reports;
mod vehicle;
mod words;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::Display;

use js_sys::{Array, Object, Reflect};
use wasm_bindgen::prelude::*;

pub(crate) use self::fields::Fields;
pub(crate) use self::lists::{read_flags, read_samples, read_triangles, read_vertices};
pub(crate) use self::math::read_pose_over;
pub(crate) use self::primitives::id_number;
pub(crate) use self::words::words;
use crate::Result;

pub(crate) trait FromJs: Sized {
    /// `what` names the value in an error.
    fn from_js(value: &JsValue, what: &str) -> Result<Self>;
}

pub(crate) trait ToJs {
    fn to_js(&self) -> JsValue;
}

pub(crate) fn read<T: FromJs>(value: &JsValue, what: &str) -> Result<T> {
    T::from_js(value, what)
}

/// An error in the engine's own form.
pub(crate) fn invalid(what: &str, value: &JsValue, requirement: impl Display) -> JsError {
    JsError::new(&format!("{what} is {}; it must be {requirement}", describe(value)))
}

fn describe(value: &JsValue) -> String {
    const MAX_QUOTED_CHARS: usize = 40;
    if let Some(text) = value.as_string() {
        format!("{:?}", text.chars().take(MAX_QUOTED_CHARS).collect::<String>())
    } else if let Some(array) = value.dyn_ref::<Array>() {
        format!("an array of length {}", array.length())
    } else if value.is_object() || value.is_function() {
        "an object".into()
    } else if value.is_undefined() {
        "missing".into()
    } else {
        stringify(value)
    }
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = String)]
    fn stringify(value: &JsValue) -> String;
}

/// A field's name in JavaScript. It is made once, since decoding it costs more than using it.
fn js_key(key: &'static str) -> JsValue {
    thread_local! {
        static KEYS: RefCell<BTreeMap<&'static str, JsValue>> = RefCell::default();
    }
    KEYS.with_borrow_mut(|keys| keys.entry(key).or_insert_with(|| key.into()).clone())
}

/// Makes a plain object, without the fields that are `undefined`.
pub(crate) fn build_object(fields: &[(&'static str, &dyn ToJs)]) -> JsValue {
    let object = Object::new();
    for (key, value) in fields {
        let value = value.to_js();
        if !value.is_undefined() {
            Reflect::set(&object, &js_key(key), &value).unwrap_throw();
        }
    }
    object.into()
}

macro_rules! object {
    ($($key:literal: $value:expr),* $(,)?) => {
        $crate::convert::build_object(&[$(($key, &$value)),*])
    };
}
pub(crate) use object;

pub(crate) fn array(items: impl IntoIterator<Item = impl ToJs>) -> JsValue {
    items.into_iter().map(|item| item.to_js()).collect::<Array>().into()
}
