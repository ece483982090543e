//! The state as one CBOR map, so that a desync can name the entity, the component and the field.
//!
//! ```text
//! { "next_id": 9,
//!   "shapes": { hash: pieces, ... },
//!   "resources": { "Score": ..., ... },
//!   "ball #7": { "Collider": ..., "Player": ..., ... }, ... }
//! ```
//!
//! Entities come in the order of their ids, and their components in that of their names.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use ciborium_ll::{Decoder, Encoder, Header};
use serde::de::{DeserializeOwned, IgnoredAny};

use super::kind::{Kind, Mapper, Role, Shapes, from_cbor};
use super::ledger::Record;
use super::{Ledger, StateId};
use crate::components::Collider;

const RESOURCES: &str = "resources";

/// A snapshot, cut into its parts.
pub(super) struct Snapshot<'a> {
    pub next_id: StateId,
    pub shapes: Shapes,
    /// The encoded values by kind, or `None` if they are those that the ledger has.
    pub entries: BTreeMap<StateId, Option<BTreeMap<String, &'a [u8]>>>,
}

impl Ledger {
    /// The state at the last capture. It is written over `bytes`, whose memory it reuses.
    pub fn snapshot(&mut self, world: &World, mut bytes: Vec<u8>) -> Result<Vec<u8>, String> {
        if let Some(fault) = self.fault.take() {
            return Err(fault);
        }
        if std::mem::take(&mut self.have_shapes_changed) {
            self.shapes = self.large_shapes();
        }
        bytes.clear();
        push(&mut bytes, Header::Map(Some(2 + self.records.len())));
        push_text(&mut bytes, "next_id");
        push(&mut bytes, Header::Positive(self.next_id.0.into()));
        push_text(&mut bytes, "shapes");
        push(&mut bytes, Header::Map(Some(self.shapes.len())));
        for (&hash, shape) in &self.shapes {
            push(&mut bytes, Header::Positive(hash));
            bytes.extend(shape.cbor());
        }
        for (&id, record) in &mut self.records {
            if record.entry.is_empty() {
                record.entry = entry(world, id, record);
            }
            bytes.extend_from_slice(&record.entry);
        }
        Ok(bytes)
    }

    /// Those in use that the level lacks.
    pub fn large_shapes(&self) -> Shapes {
        (self.records.values().filter_map(|record| record.values.get("Collider")?.shape.as_ref()))
            .filter_map(|shape| Some((shape.hash_if_large()?, shape)))
            .filter(|(hash, _)| !self.level.contains_key(hash))
            .map(|(hash, shape)| (hash, shape.clone()))
            .collect()
    }

    /// Cuts a snapshot apart. An entry that the ledger has too is passed over at the cost of a
    /// comparison, so a rollback decodes only what changed.
    pub(super) fn parse<'a>(&self, mut bytes: &'a [u8]) -> Result<Snapshot<'a>, String> {
        let bytes = &mut bytes;
        let count = map_length(bytes)?.checked_sub(2).ok_or("it is too short")?;
        let (IgnoredAny, next_id, IgnoredAny) = (read(bytes)?, read(bytes)?, read(bytes)?);
        let mut snapshot = Snapshot { next_id, shapes: Shapes::new(), entries: BTreeMap::new() };
        for _ in 0..map_length(bytes)? {
            let hash = read(bytes)?;
            let shape = match self.shapes.get(&hash) {
                Some(known) if bytes.starts_with(known.cbor()) => {
                    *bytes = &bytes[known.cbor().len()..];
                    known.clone()
                }
                _ => Collider::from_pieces(read(bytes)?),
            };
            snapshot.shapes.insert(hash, shape);
        }
        let mut known = self.records.iter().peekable();
        for _ in 0..count {
            let is_next = |it: &Record| !it.entry.is_empty() && bytes.starts_with(&it.entry);
            if let Some((&id, record)) = known.next_if(|(_, record)| is_next(record)) {
                *bytes = &bytes[record.entry.len()..];
                snapshot.entries.insert(id, None);
                continue;
            }
            let id = id_in(&read::<String>(bytes)?, next_id)?;
            let values = (0..map_length(bytes)?).map(|_| Ok((read(bytes)?, item(bytes)?)));
            snapshot.entries.insert(id, Some(values.collect::<Result<_, String>>()?));
            while known.next_if(|&(&known, _)| known <= id).is_some() {}
        }
        if !bytes.is_empty() || !snapshot.entries.contains_key(&StateId::RESOURCES) {
            return Err("it is not a snapshot of a Bevy world".into());
        }
        Ok(snapshot)
    }
}

/// Refuses a snapshot that a restore could not carry out in full.
pub(crate) fn check(bytes: &[u8], kinds: &[Kind], level: &Shapes) -> Result<(), String> {
    let Snapshot { shapes, entries, .. } = Ledger::default().parse(bytes)?;
    let shape = |hash| shapes.get(&hash).or(level.get(&hash)).cloned();
    for (id, values) in entries {
        for (name, bytes) in values.into_iter().flatten() {
            let is_resource = id == StateId::RESOURCES;
            let fits = |it: &&Kind| *it.name == name && (it.role == Role::Resource) == is_resource;
            let kind = kinds.iter().find(fits);
            let kind =
                kind.ok_or_else(|| format!("it holds a `{name}`, which is not registered"))?;
            let decoded = (kind.decode)(bytes, &mut Mapper::new(&Some), &shape);
            drop(decoded.map_err(|cause| format!("a `{name}` in it cannot be read: {cause}"))?);
        }
    }
    Ok(())
}

fn entry(world: &World, id: StateId, record: &Record) -> Vec<u8> {
    let mut bytes = Vec::new();
    match id {
        StateId::RESOURCES => push_text(&mut bytes, RESOURCES),
        _ => push_text(&mut bytes, &id.label(world.get(record.entity))),
    }
    push(&mut bytes, Header::Map(Some(record.values.len())));
    for (name, value) in &record.values {
        push_text(&mut bytes, name);
        bytes.extend_from_slice(&value.bytes);
    }
    bytes
}

fn id_in(key: &str, next_id: StateId) -> Result<StateId, String> {
    if key == RESOURCES {
        return Ok(StateId::RESOURCES);
    }
    let id = key.rsplit_once('#').and_then(|(_, number)| number.parse().ok()).map(StateId);
    id.filter(|id| (StateId::FIRST..next_id).contains(id))
        .ok_or_else(|| format!("{key:?} names no entity"))
}

fn push(bytes: &mut Vec<u8>, header: Header) {
    Encoder::from(bytes).push(header).expect("a vector takes any bytes");
}

fn push_text(bytes: &mut Vec<u8>, text: &str) {
    push(bytes, Header::Text(Some(text.len())));
    bytes.extend_from_slice(text.as_bytes());
}

fn map_length(bytes: &mut &[u8]) -> Result<usize, String> {
    match Decoder::from(bytes).pull() {
        Ok(Header::Map(Some(length))) => Ok(length),
        _ => Err("a map is missing".into()),
    }
}

/// Takes the next item off the front.
fn read<T: DeserializeOwned>(bytes: &mut &[u8]) -> Result<T, String> {
    from_cbor(bytes)
}

/// The same, without decoding it.
fn item<'a>(bytes: &mut &'a [u8]) -> Result<&'a [u8], String> {
    let start = *bytes;
    read::<IgnoredAny>(bytes)?;
    Ok(&start[..start.len() - bytes.len()])
}
