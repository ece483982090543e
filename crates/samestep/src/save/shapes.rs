//! A save's distinct shapes, numbered in the order in which its bodies first use them.

use std::collections::BTreeMap;
use std::ops::Range;

use super::expect_end;
use super::fields::get_items;
use crate::World;
use crate::codec::{Reader, Writer};
use crate::error::{Error, Result};
use crate::geometry::{Kind, Shape};
use crate::state::State;

/// Each shape's number, by its content hash.
pub(super) type Numbers = BTreeMap<u128, u32>;

/// Takes the place of a shape's tag where only its hash follows.
const KNOWN: u8 = u8::MAX;

/// The hulls, meshes and height fields of a world, from [`World::known_shapes`]. Machines that both
/// have them can exchange saves [without](World::save_without) them. Clones share the shapes.
#[doc(hidden)]
#[derive(Clone, Debug, Default)]
pub struct KnownShapes(Numbers, Vec<Shape>);

impl KnownShapes {
    fn get(&self, hash: u128) -> Option<&Shape> {
        self.0.get(&hash).map(|&number| &self.1[number as usize])
    }
}

impl World {
    /// Its hulls, meshes and height fields. None is copied.
    #[doc(hidden)]
    pub fn known_shapes(&self) -> KnownShapes {
        let is_large = |shape: &&Shape| matches!(shape.kind(), Kind::Hull(_) | Kind::Mesh(_));
        let (numbers, shapes) = number(&mut shapes_of(&self.scene.state).filter(is_large));
        KnownShapes(numbers, shapes.into_iter().cloned().collect())
    }
}

fn shapes_of(state: &State) -> impl Iterator<Item = &Shape> {
    state.bodies.iter().flat_map(|(_, body)| &body.colliders).map(|collider| &collider.shape)
}

fn number<'a>(shapes: &mut dyn Iterator<Item = &'a Shape>) -> (Numbers, Vec<&'a Shape>) {
    let mut numbers = Numbers::new();
    let mut distinct = Vec::new();
    for shape in shapes {
        numbers.entry(shape.content_hash()).or_insert_with(|| {
            distinct.push(shape);
            distinct.len() as u32 - 1
        });
    }
    (numbers, distinct)
}

pub(super) fn write(state: &State, known: &KnownShapes, out: &mut Writer) -> Numbers {
    let (numbers, distinct) = number(&mut shapes_of(state));
    out.put(distinct.len() as u32);
    for shape in distinct {
        let (mut encoded, hash) = (Writer::default(), shape.content_hash());
        if known.get(hash).is_some() {
            encoded.put(KNOWN);
            encoded.put(hash);
        } else {
            shape.write(&mut encoded);
        }
        out.put_list(&encoded.bytes);
    }
    numbers
}

pub(super) fn read(reader: &mut Reader, known: &KnownShapes) -> Result<Vec<Shape>> {
    get_items(reader, |reader| {
        let mut encoded = Reader { bytes: next(reader)?, format: reader.format };
        if let [KNOWN, hash @ ..] = encoded.bytes {
            let shape = hash.try_into().ok().and_then(|hash| known.get(u128::from_le_bytes(hash)));
            let missing = || Error::DamagedSave("it leaves out a shape that is not known".into());
            return shape.cloned().ok_or_else(missing);
        }
        let shape = Shape::read(&mut encoded)?;
        expect_end(&encoded).map(|()| shape)
    })
}

/// Where each shape lies, given the offset at which the reader's bytes end.
pub(super) fn ranges(reader: &mut Reader, end: usize) -> Result<Vec<Range<usize>>> {
    get_items(reader, |reader| {
        let length = next(reader)?.len();
        let shape_end = end - reader.bytes.len();
        Ok(shape_end - length..shape_end)
    })
}

fn next<'a>(reader: &mut Reader<'a>) -> Result<&'a [u8]> {
    let length = reader.get::<u32>()?;
    reader.take(length as usize)
}
