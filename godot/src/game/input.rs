//! A player's input as bytes.
//!
//! The match's default input gives the keys and their types. So only the values travel, and a script
//! is never handed another shape, whatever a modified client sends.

use ciborium::Value;
use godot::prelude::*;

use super::value::{self, Codec, as_named, convert, named, type_name};
use super::{Result, ensure};

/// Bytes. A match on the network has this limit, so a local one has it too.
const MAX_INPUT: usize = 63;

pub struct InputFormat {
    default: VarDictionary,
    /// Each key's default, encoded.
    fields: Vec<Value>,
}

impl InputFormat {
    pub fn new(default: &VarDictionary, codec: &Codec) -> Result<Self> {
        let field = |(key, value): (Variant, Variant)| {
            use VariantType as T;
            let kind = value.get_type();
            ensure!(
                !matches!(kind, T::NIL | T::OBJECT | T::ARRAY | T::DICTIONARY),
                "{key} in default_input is of type {}; use a bool, a number, a vector or text",
                type_name(kind)
            );
            codec.encode(&value).map_err(|cause| format!("{key} in default_input: {cause}"))
        };
        let fields = default.iter_shared().map(field).collect::<Result<_>>()?;
        Ok(Self { default: default.duplicate_deep(), fields })
    }

    /// Keys that are left out have their default. The default itself is no bytes.
    pub fn encode(&self, input: &AnyDictionary, codec: &Codec) -> Result<Vec<u8>> {
        if let Some(key) = input.keys_shared().find(|key| !self.default.contains_key(key)) {
            return Err(format!("the input has the key {key}, which default_input lacks"));
        }
        let field = |(key, default): (Variant, Variant)| {
            let given = input.get(&key).unwrap_or_else(|| default.clone());
            let value = codec.encode(&conform(&key, given, default.get_type())?)?;
            ensure!(is_finite(&value), "{key} in the input is not finite");
            Ok(value)
        };
        let values: Vec<_> = self.default.iter_shared().map(field).collect::<Result<_>>()?;
        if values == self.fields {
            return Ok(Vec::new());
        }
        let bytes = value::to_bytes(&values.iter().map(content).collect::<Vec<_>>())?;
        let length = bytes.len();
        ensure!(length <= MAX_INPUT, "the input takes {length} bytes; it may take {MAX_INPUT}");
        Ok(bytes)
    }

    /// Bytes that are no input count as the default, on every peer alike.
    pub fn decode(&self, bytes: &[u8], codec: &Codec) -> VarDictionary {
        self.read(bytes, codec).unwrap_or_else(|| self.default.duplicate_deep())
    }

    fn read(&self, bytes: &[u8], codec: &Codec) -> Option<VarDictionary> {
        let values: Vec<Value> = value::from_bytes(bytes).ok()?;
        (values.len() == self.fields.len() && values.iter().all(is_finite)).then_some(())?;
        let mut input = VarDictionary::new();
        for ((key, default), (field, value)) in
            self.default.iter_shared().zip(self.fields.iter().zip(values))
        {
            let value = match as_named(field) {
                Some((name, _)) => named(name, value),
                None => value,
            };
            let value = codec.decode(&value).ok().filter(|it| it.get_type() == default.get_type());
            input.set(&key, &value?);
        }
        Some(input)
    }
}

/// Converts as GDScript does in an assignment.
fn conform(key: &Variant, value: Variant, wanted: VariantType) -> Result<Variant> {
    use VariantType as T;
    match (value.get_type(), wanted) {
        (found, _) if found == wanted => Ok(value),
        (T::INT, T::FLOAT) | (T::STRING, T::STRING_NAME) | (T::STRING_NAME, T::STRING) => {
            Ok(convert(&value, wanted))
        }
        (found, _) => {
            let [found, wanted] = [found, wanted].map(type_name);
            Err(format!("{key} in the input is of type {found}, but {wanted} in default_input"))
        }
    }
}

/// A value without the name of its type.
fn content(value: &Value) -> &Value {
    as_named(value).map_or(value, |(_, content)| content)
}

fn is_finite(value: &Value) -> bool {
    match content(value) {
        Value::Float(number) => (*number as f32).is_finite(),
        Value::Array(items) => items.iter().all(is_finite),
        _ => true,
    }
}
