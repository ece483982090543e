use std::time::Duration;

use js_sys::{Array, ArrayBuffer, Uint8Array};
use samestep::{BodyId, JointId};
use wasm_bindgen::prelude::*;

use super::{FromJs, ToJs, array, invalid, read};
use crate::Result;

const MAX_SAFE_INTEGER: f64 = ((1_u64 << 53) - 1) as f64;
/// More than the colliders that a body can have, or the bodies that a world can.
const MAX_LIST_LENGTH: u32 = 1 << 20;
/// WebAssembly has 4 GB in all, and running out of it cannot be caught.
const MAX_FILE_BYTES: u32 = 512 << 20;
/// With the slot in this many bits and the generation above, an id fits a JavaScript number.
const SLOT_BITS: u32 = 20;

fn whole(value: &JsValue, max: f64) -> Option<u64> {
    let number = value.as_f64().filter(|number| (0.0..=max).contains(number))?;
    (number.fract() == 0.0).then_some(number as u64)
}

impl FromJs for f32 {
    fn from_js(value: &JsValue, what: &str) -> Result<Self> {
        value.as_f64().map(|number| number as f32).ok_or_else(|| invalid(what, value, "a number"))
    }
}

impl FromJs for u8 {
    fn from_js(value: &JsValue, what: &str) -> Result<Self> {
        let number = whole(value, u8::MAX.into()).map(|number| number as u8);
        number.ok_or_else(|| invalid(what, value, "a whole number from 0 to 255"))
    }
}

impl FromJs for u32 {
    fn from_js(value: &JsValue, what: &str) -> Result<Self> {
        let number = whole(value, u32::MAX.into()).map(|number| number as u32);
        number.ok_or_else(|| invalid(what, value, "a whole number from 0 to 4294967295"))
    }
}

impl FromJs for u64 {
    fn from_js(value: &JsValue, what: &str) -> Result<Self> {
        let number = whole(value, MAX_SAFE_INTEGER).or_else(|| value.clone().try_into().ok());
        let requirement = "a whole number from 0 to 2⁵³ - 1, or a bigint from 0 to 2⁶⁴ - 1";
        number.ok_or_else(|| invalid(what, value, requirement))
    }
}

/// From milliseconds, the unit of JavaScript's clocks.
impl FromJs for Duration {
    fn from_js(value: &JsValue, what: &str) -> Result<Self> {
        let time = value.as_f64().filter(|time| time.is_finite() && *time >= 0.0);
        let time = time.map(|time| Self::from_nanos((time * 1e6).round() as u64));
        time.ok_or_else(|| invalid(what, value, "a finite number of milliseconds, 0 or more"))
    }
}

impl FromJs for bool {
    fn from_js(value: &JsValue, what: &str) -> Result<Self> {
        value.as_bool().ok_or_else(|| invalid(what, value, "true or false"))
    }
}

impl FromJs for String {
    fn from_js(value: &JsValue, what: &str) -> Result<Self> {
        value.as_string().ok_or_else(|| invalid(what, value, "a string"))
    }
}

impl FromJs for Box<[u8]> {
    fn from_js(value: &JsValue, what: &str) -> Result<Self> {
        let bytes = match value.dyn_ref::<Uint8Array>() {
            Some(bytes) => bytes.clone(),
            None if value.is_instance_of::<ArrayBuffer>() => Uint8Array::new(value),
            None => return Err(invalid(what, value, "a Uint8Array or an ArrayBuffer")),
        };
        if bytes.length() > MAX_FILE_BYTES {
            let size = format!("the size of {what}");
            return Err(invalid(&size, &bytes.length().into(), "at most 512 MiB"));
        }
        Ok(bytes.to_vec().into())
    }
}

impl<T: FromJs> FromJs for Option<T> {
    fn from_js(value: &JsValue, what: &str) -> Result<Self> {
        (!value.is_null_or_undefined()).then(|| read(value, what)).transpose()
    }
}

impl<T: FromJs> FromJs for Vec<T> {
    fn from_js(value: &JsValue, what: &str) -> Result<Self> {
        let list = value.dyn_ref::<Array>().filter(|list| list.length() <= MAX_LIST_LENGTH);
        let list = list.ok_or_else(|| invalid(what, value, "an array of up to 2²⁰ items"))?;
        let item = |(index, item)| read(&item, &format!("{what}[{index}]"));
        list.iter().enumerate().map(item).collect()
    }
}

pub(crate) fn id_number(index: u32, generation: u32) -> f64 {
    (u64::from(generation) << SLOT_BITS | u64::from(index)) as f64
}

macro_rules! id {
    ($($type:ident),*) => {$(
        impl FromJs for $type {
            fn from_js(value: &JsValue, what: &str) -> Result<Self> {
                let id = whole(value, MAX_SAFE_INTEGER).filter(|id| id >> SLOT_BITS >> 32 == 0);
                let id = id.ok_or_else(|| invalid(what, value, "an id that the world gave"))?;
                Ok(Self::from_bits(id >> SLOT_BITS << 32 | (id % (1 << SLOT_BITS))))
            }
        }

        impl ToJs for $type {
            fn to_js(&self) -> JsValue {
                id_number(self.index(), self.generation()).into()
            }
        }
    )*};
}
id!(BodyId, JointId);

macro_rules! plain {
    ($($type:ty),*) => {$(
        impl ToJs for $type {
            fn to_js(&self) -> JsValue {
                JsValue::from(self.to_owned())
            }
        }
    )*};
}
plain!(f32, f64, u32, u64, usize, bool, str, String, JsValue);

impl<T: ToJs + ?Sized> ToJs for &T {
    fn to_js(&self) -> JsValue {
        T::to_js(self)
    }
}

impl<T: ToJs> ToJs for Option<T> {
    fn to_js(&self) -> JsValue {
        self.as_ref().map_or(JsValue::UNDEFINED, T::to_js)
    }
}

impl<T: ToJs> ToJs for Vec<T> {
    fn to_js(&self) -> JsValue {
        array(self)
    }
}
