//! Typed reading of JSON, with errors that name the property and its value.

use std::collections::BinaryHeap;

use samestep::{ExactPoint, Quat, Vec3};
use serde_json::Value;

use crate::error::{Error, Result, bail, quoted};

/// A property, which may be absent. Readers give `None` for an absent property and an error for one
/// of the wrong type.
#[derive(Clone, Copy)]
pub(crate) struct Json<'a> {
    pub value: &'a Value,
    key: &'a str,
}

impl<'a> Json<'a> {
    pub fn root(value: &'a Value) -> Self {
        Self::named(value, "the file")
    }

    pub fn named(value: &'a Value, key: &'a str) -> Self {
        Self { value, key }
    }

    pub fn get(self, key: &'a str) -> Self {
        Self { value: &self.value[key], key }
    }

    pub fn extension(self, name: &'a str) -> Self {
        self.get("extensions").get(name)
    }

    pub fn exists(self) -> bool {
        !self.value.is_null()
    }

    /// The keys of an object, sorted whatever features `serde_json` was built with.
    pub fn keys(self) -> Vec<&'a str> {
        let keys = self.value.as_object().into_iter().flat_map(|object| object.keys());
        sorted(keys.map(String::as_str).collect())
    }

    /// The length of an array, or 0 for anything else.
    pub fn len(self) -> usize {
        self.value.as_array().map_or(0, Vec::len)
    }

    pub fn at(self, index: usize) -> Self {
        Self { value: &self.value[index], key: self.key }
    }

    pub fn invalid(self, requirement: impl std::fmt::Display) -> Error {
        Error::new(format_args!("{} is {}; it must be {requirement}", self.key, show(self.value)))
    }

    fn read<T>(
        self,
        requirement: &str,
        read: impl FnOnce(&'a Value) -> Option<T>,
    ) -> Result<Option<T>> {
        if !self.exists() {
            return Ok(None);
        }
        read(self.value).map(Some).ok_or_else(|| self.invalid(requirement))
    }

    pub fn required<T>(self, read: impl FnOnce(Self) -> Result<Option<T>>) -> Result<T> {
        read(self)?.ok_or_else(|| Error::new(format_args!("{} is missing", self.key)))
    }

    pub fn object(self) -> Result<Option<Self>> {
        self.read("an object", |value| value.is_object().then_some(self))
    }

    /// The items of an array. An absent array has none.
    pub fn items(self) -> Result<impl Iterator<Item = Self>> {
        let items = self.read("an array", Value::as_array)?;
        Ok(items.into_iter().flatten().map(move |value| Self { value, key: self.key }))
    }

    pub fn objects(self) -> Result<impl Iterator<Item = Self>> {
        if let Some((index, item)) = self.items()?.enumerate().find(|(_, i)| !i.value.is_object()) {
            bail!("{}[{index}] is {}; it must be an object", self.key, show(item.value));
        }
        self.items()
    }

    pub fn flag(self) -> Result<bool> {
        Ok(self.read("true or false", Value::as_bool)?.unwrap_or(false))
    }

    pub fn text(self) -> Result<Option<&'a str>> {
        self.read("a string", Value::as_str)
    }

    /// The value that goes with one of a fixed set of strings.
    pub fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Result<Option<T>> {
        let Some(text) = self.text()? else { return Ok(None) };
        let names = || choices.iter().map(|(name, _)| quoted(name)).collect::<Vec<_>>().join(", ");
        match choices.iter().find(|(name, _)| *name == text) {
            Some(&(_, choice)) => Ok(Some(choice)),
            None => Err(self.invalid(format_args!("one of {}", names()))),
        }
    }

    pub fn number(self) -> Result<Option<f32>> {
        self.read("a number between -3.4e38 and 3.4e38", number)
    }

    pub fn positive(self) -> Result<Option<f32>> {
        self.number()?;
        self.read("positive", |value| number(value).filter(|&number| number > 0.0))
    }

    pub fn non_negative(self) -> Result<Option<f32>> {
        self.number()?;
        self.read("zero or positive", |value| number(value).filter(|&number| number >= 0.0))
    }

    pub fn numbers<const N: usize>(self) -> Result<Option<[f32; N]>> {
        let all = |value: &Value| {
            let items = value.as_array().filter(|items| items.len() == N)?;
            items.iter().map(number).collect::<Option<Vec<_>>>()?.try_into().ok()
        };
        match all(self.value) {
            None if self.exists() => {
                Err(self.invalid(format_args!("{N} numbers between -3.4e38 and 3.4e38")))
            }
            numbers => Ok(numbers),
        }
    }

    pub fn vector(self) -> Result<Option<Vec3>> {
        Ok(self.numbers::<3>()?.map(Vec3::from))
    }

    /// Three of `N` numbers, from index `first`, with all their digits.
    pub fn point<const N: usize>(self, first: usize) -> Result<Option<ExactPoint>> {
        let exact = |index: usize| self.value[first + index].as_f64().unwrap_or_default();
        Ok(self.numbers::<N>()?.map(|_| [0, 1, 2].map(exact).into()))
    }

    pub fn rotation(self) -> Result<Option<Quat>> {
        let numbers = self.numbers::<4>()?;
        self.read("a unit quaternion", |_| Quat::from(numbers?).normalized())
    }

    /// A whole number that fits in 32 bits, so that every platform accepts the same files.
    pub fn count(self) -> Result<Option<usize>> {
        self.read("a whole number from 0 to 4294967295", count)
    }

    /// An index into the array `list`.
    pub fn index(self, list: Json<'_>) -> Result<Option<usize>> {
        match count(self.value).filter(|&index| index < list.len()) {
            None if self.exists() => Err(self.invalid(match list.len() {
                0 => format!("an index into {}, but the file has none", list.key),
                length => format!("an index into {}, from 0 to {}", list.key, length - 1),
            })),
            index => Ok(index),
        }
    }

    /// An array of indices into the array `list`.
    pub fn indices(self, list: Json<'_>) -> Result<Vec<usize>> {
        self.items()?.map(|item| item.required(|item| item.index(list))).collect()
    }
}

fn number(value: &Value) -> Option<f32> {
    Some(value.as_f64()? as f32).filter(|number| number.is_finite())
}

fn count(value: &Value) -> Option<usize> {
    let number = value.as_f64()?;
    (f64::from(number as u32) == number).then_some(number as usize)
}

/// A short form of a value, however large it is.
fn show(value: &Value) -> String {
    const MAX_ITEMS: usize = 16;
    match value {
        Value::String(text) => quoted(text),
        Value::Object(_) => "an object".into(),
        Value::Array(items) if items.len() > MAX_ITEMS || items.iter().any(Value::is_array) => {
            format!("an array of {} items", items.len())
        }
        Value::Array(items) => {
            format!("[{}]", items.iter().map(show).collect::<Vec<_>>().join(", "))
        }
        _ => value.to_string(),
    }
}

/// A heap sorts in a tenth of the code, which counts in WebAssembly.
pub(super) fn sorted(names: Vec<&str>) -> Vec<&str> {
    BinaryHeap::from(names).into_sorted_vec()
}
