//! Compares the user's own data, by walking its CBOR.

use std::collections::BTreeMap;

use ciborium::Value;
use xxhash_rust::xxh3::xxh3_128;

use super::{Difference, array, number, quoted};
use crate::Fixed;
use crate::codec::from_cbor;

/// Bytes of CBOR that are compared by field. Decoding can take 32 times as much memory.
const MAX_WALKED: usize = 1 << 23;

/// Ends the path of two maps that differ only in their order.
pub(crate) const KEY_ORDER: &str = " (order of keys)";

/// The paths under `root` at which two encoded values differ. Bytes that are too many, or are in
/// a game's own encoding, are compared as a whole.
pub(crate) fn compare_cbor(root: &str, bytes: [&[u8]; 2]) -> Vec<Difference> {
    let mut differences = Vec::new();
    if bytes[0] == bytes[1] {
        return differences;
    }
    let decode = |b: &[u8]| (b.len() <= MAX_WALKED).then(|| from_cbor::<Value>(b, root).ok())?;
    if let [Some(a), Some(b)] = bytes.map(decode) {
        walk(root, &a, &b, &mut differences);
    } else {
        let summary =
            |b: &[u8]| quoted(&format!("{} bytes with hash {:032x}", b.len(), xxh3_128(b)));
        report(root, bytes.map(summary), &mut differences);
    }
    differences
}

fn walk(path: &str, a: &Value, b: &Value, out: &mut Vec<Difference>) {
    match (a, b) {
        (Value::Array(a), Value::Array(b)) => {
            for index in 0..a.len().max(b.len()) {
                either(&format!("{path}[{index}]"), [a.get(index), b.get(index)], out);
            }
        }
        (Value::Map(left), Value::Map(right)) if as_fixed(a).or(as_fixed(b)).is_none() => {
            maps(path, [left, right], out);
        }
        (Value::Tag(left, a), Value::Tag(right, b)) if left == right => walk(path, a, b, out),
        (Value::Float(a), Value::Float(b)) if a.to_bits() != b.to_bits() => {
            // The short form is ambiguous between NaNs, and between an `f32` and a nearby `f64`.
            let mut values = [number(*a), number(*b)];
            if values[0] == values[1] {
                values = [a, b].map(|x| quoted(&format!("{x} (bits {:016x})", x.to_bits())));
            }
            report(path, values, out);
        }
        _ => report(path, [text(a), text(b)], out),
    }
}

fn maps(path: &str, maps: [&[(Value, Value)]; 2], out: &mut Vec<Difference>) {
    let found = out.len();
    let [left, right] = maps.map(|entries| {
        entries.iter().map(|(key, value)| (step(key), value)).collect::<BTreeMap<_, _>>()
    });
    for (key, value) in maps[0] {
        let step = step(key);
        either(&format!("{path}{step}"), [Some(value), right.get(&step).copied()], out);
    }
    for (step, &value) in right.iter().filter(|(step, _)| !left.contains_key(*step)) {
        either(&format!("{path}{step}"), [None, Some(value)], out);
    }
    // The same entries in another order are the mark of a hash map.
    if out.len() == found {
        let keys = maps.map(|entries| array(entries.iter().map(|(key, _)| text(key))));
        report(&format!("{path}{KEY_ORDER}"), keys, out);
    }
}

fn either(path: &str, values: [Option<&Value>; 2], out: &mut Vec<Difference>) {
    match values {
        [Some(a), Some(b)] => walk(path, a, b, out),
        _ => {
            let values = values.map(|value| value.map_or("null".into(), text));
            out.push(Difference { body: None, field: path.into(), values });
        }
    }
}

fn report(path: &str, values: [String; 2], out: &mut Vec<Difference>) {
    if values[0] != values[1] {
        out.push(Difference { body: None, field: path.into(), values });
    }
}

/// The part of a path that a key adds.
fn step(key: &Value) -> String {
    let is_word = |name: &str| name.chars().all(|c| c.is_alphanumeric() || c == '_');
    match key {
        Value::Text(name) if !name.is_empty() && is_word(name) => format!(".{name}"),
        _ => format!("[{}]", text(key)),
    }
}

fn as_fixed(value: &Value) -> Option<Fixed> {
    match value.as_map()?.as_slice() {
        [(key, Value::Integer(bits))] if key.as_text() == Some(Fixed::FIELD) => {
            i64::try_from(*bits).ok().map(Fixed::from_bits)
        }
        _ => None,
    }
}

fn text(value: &Value) -> String {
    if let Some(fixed) = as_fixed(value) {
        return fixed.to_string();
    }
    match value {
        Value::Integer(integer) => i128::from(*integer).to_string(),
        Value::Float(float) => number(*float),
        Value::Bool(flag) => flag.to_string(),
        Value::Text(string) => quoted(string),
        Value::Bytes(bytes) => array(bytes.iter().map(u8::to_string)),
        Value::Tag(tag, inner) => format!("{{\"tag {tag}\": {}}}", text(inner)),
        Value::Array(items) => array(items.iter().map(text)),
        Value::Map(entries) if entries.iter().all(|(key, _)| key.is_text()) => {
            let entry = |(key, value): &(Value, Value)| format!("{}: {}", text(key), text(value));
            format!("{{{}}}", entries.iter().map(entry).collect::<Vec<_>>().join(", "))
        }
        Value::Map(entries) => array(entries.iter().map(|(k, v)| array([text(k), text(v)]))),
        _ => "null".into(),
    }
}
