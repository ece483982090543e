use js_sys::{Array, Object, Reflect};
use wasm_bindgen::prelude::*;

use super::{FromJs, invalid, js_key, read};
use crate::Result;

/// An object being read. It notes the keys that are asked for, so that it can refuse a misspelt one.
pub(crate) struct Fields<'a> {
    object: &'a JsValue,
    what: &'a str,
    known: Vec<&'static str>,
    found: u32,
}

impl<'a> Fields<'a> {
    /// Reads a whole object. `undefined` counts as an empty one.
    pub fn read<T>(
        object: &'a JsValue,
        what: &'a str,
        body: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if !object.is_undefined() && (!object.is_object() || Array::is_array(object)) {
            return Err(invalid(what, object, "an object"));
        }
        let mut fields = Self { object, what, known: Vec::new(), found: 0 };
        let value = body(&mut fields)?;
        fields.refuse_unknown().map(|()| value)
    }

    pub fn required<T: FromJs>(&mut self, key: &'static str) -> Result<T> {
        self.with(key, read)
    }

    /// Reads a field, there or not, with a function of the caller's.
    pub fn with<T>(
        &mut self,
        key: &'static str,
        read: fn(&JsValue, &str) -> Result<T>,
    ) -> Result<T> {
        let value = self.raw(key)?;
        read(&value, &self.path(key))
    }

    pub fn optional<T: FromJs>(&mut self, key: &'static str) -> Result<Option<T>> {
        let value = self.raw(key)?;
        (!value.is_null_or_undefined()).then(|| read(&value, &self.path(key))).transpose()
    }

    /// Overwrites a default if the field is there.
    pub fn update<T: FromJs>(&mut self, key: &'static str, slot: &mut T) -> Result<()> {
        if let Some(value) = self.optional(key)? {
            *slot = value;
        }
        Ok(())
    }

    /// Calls a builder's method if the field is there.
    pub fn build<T: FromJs, B>(
        &mut self,
        key: &'static str,
        builder: B,
        method: impl FnOnce(B, T) -> B,
    ) -> Result<B> {
        Ok(match self.optional(key)? {
            Some(value) => method(builder, value),
            None => builder,
        })
    }

    pub fn raw(&mut self, key: &'static str) -> Result<JsValue> {
        self.known.push(key);
        if self.object.is_undefined() {
            return Ok(JsValue::UNDEFINED);
        }
        let value = Reflect::get(self.object, &js_key(key))
            .map_err(|_| JsError::new(&format!("reading {} threw", self.path(key))))?;
        self.found += u32::from(!value.is_undefined());
        Ok(value)
    }

    pub fn path(&self, key: &str) -> String {
        [self.what, ".", key].concat()
    }

    fn refuse_unknown(&self) -> Result<()> {
        if self.object.is_undefined() {
            return Ok(());
        }
        let keys = Object::keys(self.object.unchecked_ref::<Object>());
        if keys.length() == self.found {
            return Ok(());
        }
        let is_known =
            |key: &JsValue| key.as_string().is_some_and(|key| self.known.contains(&&*key));
        keys.iter().find(|key| !is_known(key)).map_or(Ok(()), |key| {
            let choices = format!("one of {}", self.known.join(", "));
            Err(invalid(&format!("a field of {}", self.what), &key, choices))
        })
    }
}
