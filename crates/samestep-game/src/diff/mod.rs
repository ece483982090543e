//! Names what differs between two states.

mod data;
mod world;

use std::fmt;

use serde::Serialize;

pub(crate) use self::data::{KEY_ORDER, compare_cbor};
use crate::Save;
use crate::error::Result;

/// One value that differs between two states.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The body's name, or its id if it has none. `None` for what belongs to no body.
    pub body: Option<String>,
    /// A field such as `linear_velocity`, or a path such as `game.scores[1]`.
    pub field: String,
    /// Both values as JSON text, with `null` for one that is absent.
    pub values: [String; 2],
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(body) = &self.body {
            write!(f, "body {body:?}: ")?;
        }
        write!(f, "{}: {} vs {}", self.field, self.values[0], self.values[1])
    }
}

pub(crate) fn saves(a: &Save, b: &Save) -> Result<Vec<Difference>> {
    let mut differences = Vec::new();
    if a.world != b.world {
        differences = world::compare(&mut a.world()?, &mut b.world()?);
    }
    let level = |save: &Save| format!("\"{:032x}\"", save.level.hash());
    let still_ticks = |save: &Save| save.still_ticks.to_string();
    for (field, values) in [("level", [a, b].map(level)), ("still_ticks", [a, b].map(still_ticks))]
    {
        if values[0] != values[1] {
            differences.push(Difference { body: None, field: field.into(), values });
        }
    }
    if a.game != b.game {
        let values = [quoted(&a.game), quoted(&b.game)];
        differences.push(Difference { body: None, field: "game".into(), values });
    } else {
        differences.extend(compare_cbor("game", [&a.state, &b.state]));
    }
    Ok(differences)
}

/// Text as a JSON string.
fn quoted(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        c if c.is_control() => format!("\\u{:04x}", u32::from(c)),
        c => c.into(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

fn array(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", items.into_iter().collect::<Vec<_>>().join(", "))
}

/// A float as JSON, with the fewest digits that identify it.
fn number(value: f64) -> String {
    if !value.is_finite() {
        quoted(&value.to_string())
    } else if f64::from(value as f32) == value {
        format!("{:?}", value as f32)
    } else {
        format!("{value:?}")
    }
}
