//! Forgives what editors and JSON tools do to a file without changing its meaning.

use std::borrow::Cow;

use serde::de::{Deserialize, Deserializer, Error as _};

use crate::error::{Error, Result};

/// The largest integer that every JSON tool keeps exactly.
pub(super) const MAX_EXACT: u64 = (1 << 53) - 1;

/// UTF-8 or UTF-16, with or without a byte order mark.
pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, odd) = bytes.as_chunks();
        let units: Vec<_> = pairs.iter().copied().map(unit).collect();
        String::from_utf16(&units).ok().filter(|_| odd.is_empty()).map(Cow::Owned)
    };
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] | rest @ [_, 0, ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] | rest @ [0, _, ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => str::from_utf8(rest).ok().map(Cow::Borrowed),
    };
    text.ok_or_else(|| Error::damaged("the replay's JSON is not valid text; save it as UTF-8"))
}

/// Turns comments and trailing commas into spaces, so that errors keep their line and column.
pub(super) fn blank_extras(text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    let (mut at, mut comma) = (0, None);
    while at < bytes.len() {
        let rest = &text.as_bytes()[at..];
        let length = token_length(rest);
        match rest {
            [b'/', b'/' | b'*', ..] => {
                bytes[at..at + length].iter_mut().filter(|b| **b != b'\n').for_each(|b| *b = b' ');
            }
            [b']' | b'}', ..] => {
                comma.take().into_iter().for_each(|comma: usize| bytes[comma] = b' ')
            }
            [b',', ..] => comma = Some(at),
            _ if rest[0].is_ascii_whitespace() => {}
            _ => comma = None,
        }
        at += length;
    }
    bytes
}

/// A string or a comment is one token, up to the end of the text at most. Any other byte is too.
fn token_length(text: &[u8]) -> usize {
    let mut escaped = false;
    let mut closes = |&byte: &u8| {
        let literal = std::mem::take(&mut escaped);
        escaped = !literal && byte == b'\\';
        !literal && byte == b'"'
    };
    let length = match text {
        [b'"', rest @ ..] => rest.iter().position(&mut closes).map(|end| end + 2),
        [b'/', b'/', ..] => text.iter().position(|byte| b"\r\n".contains(byte)),
        [b'/', b'*', rest @ ..] => {
            rest.windows(2).position(|pair| pair == b"*/").map(|end| end + 4)
        }
        _ => Some(1),
    };
    length.unwrap_or(text.len())
}

/// The integer that a float stands for: some tools write 60 as `60.0` or `6e1`.
pub(super) fn as_integer(value: f64) -> Option<i64> {
    (value as i64 as f64 == value && value.abs() <= MAX_EXACT as f64).then_some(value as i64)
}

pub(super) fn whole<'de, D: Deserializer<'de>, T: TryFrom<u64>>(
    deserializer: D,
) -> std::result::Result<T, D::Error> {
    let value = serde_json::Number::deserialize(deserializer)?;
    let whole = value
        .as_f64()
        .and_then(as_integer)
        .and_then(|integer| u64::try_from(integer).ok()?.try_into().ok());
    whole.ok_or_else(|| D::Error::custom(format!("{value} is negative, fractional or too large")))
}
