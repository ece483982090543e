//! A script's values as CBOR, which the match layer compares field by field.
//!
//! What CBOR has stays itself. Any other type becomes a map of one entry that names it, such as
//! `{"Vector2": [1.0, 0.0]}`. Decoding makes no object but a generator and loads no resource, so it
//! is safe on another machine's bytes.

use std::cell::Cell;

use ciborium::Value;
use godot::global::{bytes_to_var, str_to_var, type_convert, type_string, var_to_bytes};
use godot::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::numbers::SamestepRng;
use super::{Result, ensure, text};

/// Containers within containers. It also ends the walk of one that holds itself.
const MAX_DEPTH: usize = 32;

/// How a type's content is written.
#[derive(Clone, Copy)]
enum Layout {
    Floats(usize),
    Ints(usize),
    Text,
    Items,
}

const TYPES: [(VariantType, &str, Layout); 27] = [
    (VariantType::VECTOR3, "Vector3", Layout::Floats(3)),
    (VariantType::VECTOR2, "Vector2", Layout::Floats(2)),
    (VariantType::VECTOR4, "Vector4", Layout::Floats(4)),
    (VariantType::QUATERNION, "Quaternion", Layout::Floats(4)),
    (VariantType::BASIS, "Basis", Layout::Floats(9)),
    (VariantType::TRANSFORM3D, "Transform3D", Layout::Floats(12)),
    (VariantType::TRANSFORM2D, "Transform2D", Layout::Floats(6)),
    (VariantType::PROJECTION, "Projection", Layout::Floats(16)),
    (VariantType::PLANE, "Plane", Layout::Floats(4)),
    (VariantType::AABB, "AABB", Layout::Floats(6)),
    (VariantType::RECT2, "Rect2", Layout::Floats(4)),
    (VariantType::COLOR, "Color", Layout::Floats(4)),
    (VariantType::VECTOR2I, "Vector2i", Layout::Ints(2)),
    (VariantType::VECTOR3I, "Vector3i", Layout::Ints(3)),
    (VariantType::VECTOR4I, "Vector4i", Layout::Ints(4)),
    (VariantType::RECT2I, "Rect2i", Layout::Ints(4)),
    (VariantType::STRING_NAME, "StringName", Layout::Text),
    (VariantType::NODE_PATH, "NodePath", Layout::Text),
    (VariantType::PACKED_INT32_ARRAY, "PackedInt32Array", Layout::Items),
    (VariantType::PACKED_INT64_ARRAY, "PackedInt64Array", Layout::Items),
    (VariantType::PACKED_FLOAT32_ARRAY, "PackedFloat32Array", Layout::Items),
    (VariantType::PACKED_FLOAT64_ARRAY, "PackedFloat64Array", Layout::Items),
    (VariantType::PACKED_STRING_ARRAY, "PackedStringArray", Layout::Items),
    (VariantType::PACKED_VECTOR2_ARRAY, "PackedVector2Array", Layout::Items),
    (VariantType::PACKED_VECTOR3_ARRAY, "PackedVector3Array", Layout::Items),
    (VariantType::PACKED_VECTOR4_ARRAY, "PackedVector4Array", Layout::Items),
    (VariantType::PACKED_COLOR_ARRAY, "PackedColorArray", Layout::Items),
];

pub fn to_bytes(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes).map_err(text)?;
    Ok(bytes)
}

pub fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    ciborium::from_reader(bytes).map_err(text)
}

/// Converts the values of one match, whose nodes it writes as paths.
pub struct Codec {
    root: Gd<Node>,
    dropped_node: Cell<bool>,
}

impl Codec {
    pub fn new(root: Gd<Node>) -> Self {
        Self { root, dropped_node: Cell::new(false) }
    }

    pub fn encode(&self, value: &Variant) -> Result<Value> {
        self.encode_at(value, 1)
    }

    /// Leaves out a container's element type, which its property declares.
    pub fn encode_property(&self, value: &Variant) -> Result<Value> {
        self.encode_at(value, 0)
    }

    /// Whether a property already is all that decoding `saved` would make it.
    pub fn holds(&self, present: &Variant, saved: &Value) -> bool {
        self.take_dropped_node();
        // As bytes, since 0 and −0 are equal numbers.
        let bytes = self.encode_property(present).and_then(|value| to_bytes(&value));
        bytes == to_bytes(saved) && !self.take_dropped_node()
    }

    /// Whether a node that has left the match was written as `null`, since the last call.
    pub fn take_dropped_node(&self) -> bool {
        self.dropped_node.take()
    }

    /// Keeps the `present` value's element type, and its identity if it is a generator.
    pub fn decode_property(&self, saved: &Value, present: &Variant) -> Result<Variant> {
        let value = self.decode(saved)?;
        let is_container = matches!(value.get_type(), VariantType::ARRAY | VariantType::DICTIONARY);
        if is_container && value.get_type() == present.get_type() {
            return Ok(assigned(present.call("duplicate", &[]), value));
        }
        let generators = [present, &value].map(|it| it.try_to::<Gd<SamestepRng>>());
        if let [Ok(mut present), Ok(saved)] = generators {
            present.bind_mut().rng = saved.bind().rng.clone();
            return Ok(present.to_variant());
        }
        Ok(value)
    }

    fn encode_at(&self, value: &Variant, depth: usize) -> Result<Value> {
        ensure!(depth <= MAX_DEPTH, "it is nested more than {MAX_DEPTH} deep, or holds itself");
        Ok(match value.get_type() {
            VariantType::NIL => Value::Null,
            VariantType::BOOL => value.to::<bool>().into(),
            VariantType::INT => value.to::<i64>().into(),
            VariantType::FLOAT => float(value.to()),
            VariantType::STRING => value.to_string().into(),
            VariantType::PACKED_BYTE_ARRAY => value.to::<PackedByteArray>().to_vec().into(),
            VariantType::ARRAY => typed(value, &[""], self.items(&value.to(), depth)?, depth)?,
            VariantType::DICTIONARY => {
                typed(value, &["_key", "_value"], self.entries(&value.to(), depth)?, depth)?
            }
            VariantType::OBJECT => self.object(value)?,
            kind => {
                let found = TYPES.iter().find(|it| it.0 == kind);
                let &(_, name, layout) = found.ok_or_else(|| unfit(type_name(kind)))?;
                named(name, self.content(value, layout, depth)?)
            }
        })
    }

    fn content(&self, value: &Variant, layout: Layout, depth: usize) -> Result<Value> {
        // Godot writes a header of one word, and then the components.
        let words = |read: fn([u8; 4]) -> Value| {
            let bytes = var_to_bytes(value);
            Value::Array(bytes.as_slice().as_chunks().0[1..].iter().copied().map(read).collect())
        };
        Ok(match layout {
            Layout::Floats(_) => words(|word| float(f32::from_le_bytes(word).into())),
            Layout::Ints(_) => words(|word| i32::from_le_bytes(word).into()),
            Layout::Text => value.to_string().into(),
            Layout::Items => self.items(&convert(value, VariantType::ARRAY).to(), depth)?,
        })
    }

    fn items(&self, array: &AnyArray, depth: usize) -> Result<Value> {
        let items = array.iter_shared().map(|item| self.encode_at(&item, depth + 1));
        items.collect::<Result<_>>().map(Value::Array)
    }

    fn entries(&self, dictionary: &AnyDictionary, depth: usize) -> Result<Value> {
        let entries = dictionary.iter_shared().map(|(key, value)| {
            Ok((self.encode_at(&key, depth + 1)?, self.encode_at(&value, depth + 1)?))
        });
        let map = Value::Map(entries.collect::<Result<_>>()?);
        Ok(if as_named(&map).is_some() { named("Dictionary", map) } else { map })
    }

    fn object(&self, value: &Variant) -> Result<Value> {
        if let Ok(generator) = value.try_to::<Gd<SamestepRng>>() {
            let content = Value::serialized(&generator.bind().rng);
            return Ok(named("SamestepRng", content.map_err(text)?));
        }
        match value.try_to::<Gd<Object>>().map(Gd::try_cast::<Node>) {
            Ok(Err(object)) => Err(unfit(object.get_class())),
            Ok(Ok(node)) if self.contains(&node) => {
                let path = self.root.get_path_to(&node).to_string();
                ensure!(!path.contains('@'), "{path} has a name that Godot made up; give it one");
                Ok(named("Node", path.into()))
            }
            Ok(Ok(node)) if node.is_inside_tree() => {
                Err(format!("the node {} is not under the match", node.get_name()))
            }
            _ => {
                self.dropped_node.set(true);
                Ok(Value::Null)
            }
        }
    }

    fn contains(&self, node: &Gd<Node>) -> bool {
        *node == self.root || self.root.is_ancestor_of(node)
    }

    pub fn decode(&self, value: &Value) -> Result<Variant> {
        if let Some((name, content)) = as_named(value) {
            return self.decode_named(name, content);
        }
        Ok(match value {
            Value::Null => Variant::nil(),
            Value::Bool(flag) => flag.to_variant(),
            Value::Integer(it) => i64::try_from(*it).map_err(|_| malformed())?.to_variant(),
            Value::Float(number) => number.to_variant(),
            Value::Text(text) if !text.contains('\0') => text.to_variant(),
            Value::Bytes(bytes) => PackedByteArray::from(bytes.as_slice()).to_variant(),
            Value::Array(items) => {
                items.iter().map(|it| self.decode(it)).collect::<Result<VarArray>>()?.to_variant()
            }
            Value::Map(entries) => self.decode_entries(entries)?,
            _ => return Err(malformed()),
        })
    }

    fn decode_entries(&self, entries: &[(Value, Value)]) -> Result<Variant> {
        let mut dictionary = VarDictionary::new();
        for (key, value) in entries {
            dictionary.set(&self.decode(key)?, &self.decode(value)?);
        }
        Ok(dictionary.to_variant())
    }

    fn decode_named(&self, name: &str, content: &Value) -> Result<Variant> {
        match (name, content) {
            ("Dictionary", Value::Map(entries)) => self.decode_entries(entries),
            ("SamestepRng", _) => {
                let rng = content.deserialized().map_err(|_| malformed())?;
                Ok(Gd::from_object(SamestepRng { rng }).to_variant())
            }
            ("Node", Value::Text(path)) if !path.contains(['\0', ':']) => {
                let node = self.root.get_node_or_null(path.as_str());
                Ok(node.filter(|node| self.contains(node)).to_variant())
            }
            _ if name.ends_with(']') => {
                let (empty, content) = (empty_container(name)?, self.decode(content)?);
                let fits = !empty.is_nil() && empty.get_type() == content.get_type();
                ensure!(fits, "{}", malformed());
                Ok(assigned(empty, content))
            }
            _ => self.decode_content(name, content),
        }
    }

    fn decode_content(&self, name: &str, content: &Value) -> Result<Variant> {
        let &(kind, _, layout) = TYPES.iter().find(|it| it.1 == name).ok_or_else(malformed)?;
        let from_words = |items: &[Value], write: fn(&Value) -> Option<[u8; 4]>| {
            let words = [Some(kind.ord().to_le_bytes())].into_iter().chain(items.iter().map(write));
            let words = words.collect::<Option<Vec<_>>>().ok_or_else(malformed)?;
            Ok(bytes_to_var(&words.as_flattened().into()))
        };
        match (layout, content) {
            (Layout::Floats(count), Value::Array(items)) if items.len() == count => {
                from_words(items, |it| Some((it.as_float()? as f32).to_le_bytes()))
            }
            (Layout::Ints(count), Value::Array(items)) if items.len() == count => {
                from_words(items, |it| Some(i32::try_from(it.as_integer()?).ok()?.to_le_bytes()))
            }
            (Layout::Text, Value::Text(_)) | (Layout::Items, Value::Array(_)) => {
                Ok(convert(&self.decode(content)?, kind))
            }
            _ => Err(malformed()),
        }
    }
}

/// Processors disagree about the bits of a NaN.
fn float(number: f64) -> Value {
    Value::Float(if number.is_nan() { f64::from_bits(0x7ff8 << 48) } else { number })
}

pub fn named(name: &str, content: Value) -> Value {
    Value::Map(vec![(name.into(), content)])
}

pub fn as_named(value: &Value) -> Option<(&str, &Value)> {
    let [(Value::Text(name), content)] = value.as_map()?.as_slice() else { return None };
    name.starts_with(|first: char| first.is_ascii_uppercase()).then_some((name, content))
}

/// Names a container with its element types, as in `Array[int]`, if it has any.
///
/// It asks Godot by name. The bindings' `element_type` makes their first use of that class panic.
fn typed(container: &Variant, sides: &[&str], content: Value, depth: usize) -> Result<Value> {
    if depth == 0 || !container.call("is_typed", &[]).booleanize() {
        return Ok(content);
    }
    let name = |side: &&str| {
        let ask = |what: &str| container.call(format!("get_typed{side}_{what}").as_str(), &[]);
        ensure!(!ask("script").booleanize(), "a container of a script's class must be a property");
        Ok(match VariantType::from_ord(ask("builtin").to()) {
            VariantType::NIL => "Variant".into(),
            VariantType::OBJECT => ask("class_name").to_string(),
            kind => type_name(kind),
        })
    };
    let names = sides.iter().map(name).collect::<Result<Vec<_>>>()?.join(", ");
    Ok(named(&format!("{}[{names}]", type_name(container.get_type())), content))
}

/// Godot's parser is the only way to a typed container whose type is known at run time.
fn empty_container(name: &str) -> Result<Variant> {
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "[], ".contains(c));
    match name.split_once('[') {
        Some(("Array", _)) if is_plain => Ok(str_to_var(&format!("{name}([])"))),
        Some(("Dictionary", _)) if is_plain => Ok(str_to_var(&format!("{name}({{}})"))),
        _ => Err(malformed()),
    }
}

fn assigned(container: Variant, content: Variant) -> Variant {
    container.call("assign", &[content]);
    container
}

pub fn convert(value: &Variant, kind: VariantType) -> Variant {
    type_convert(value, kind.ord().into())
}

pub fn type_name(kind: VariantType) -> String {
    type_string(kind.ord().into()).to_string()
}

fn unfit(kind: impl std::fmt::Display) -> String {
    format!(
        "a {kind} cannot be sent or saved; use plain data, a SamestepRng or a node of the match"
    )
}

fn malformed() -> String {
    "it is no value that a script could have written".into()
}
