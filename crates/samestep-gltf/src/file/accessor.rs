//! Accessors: strided, sparse and quantized arrays, checked against their buffers before any is read.

use std::cell::Cell;

use super::json::Json;
use super::{Source, compression};
use crate::error::{Result, Within, bail};

/// How many numbers an import may unpack. This bounds its time and memory even if a small file
/// names the same large mesh many times over.
const MAX_NUMBERS: u64 = 100_000_000;
/// An accessor without a buffer view takes no room in the file. It may be as long as the buffers
/// have bytes, or this long.
const MAX_UNBACKED_COUNT: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn read(json: Json<'_>) -> Result<Self> {
        Ok(match json.required(Json::count)? {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(json.invalid("5120, 5121, 5122, 5123, 5125 or 5126")),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    fn is_unsigned(self) -> bool {
        matches!(self, Self::U8 | Self::U16 | Self::U32)
    }

    fn bits(self, bytes: &[u8]) -> u32 {
        bytes[..self.size()].iter().rfold(0, |bits, &byte| bits << 8 | u32::from(byte))
    }

    fn number(self, bits: u32, normalized: bool) -> f32 {
        let (value, one) = match self {
            Self::I8 => (f32::from(bits as i8), 127.0),
            Self::U8 => (bits as f32, 255.0),
            Self::I16 => (f32::from(bits as i16), 32767.0),
            Self::U16 => (bits as f32, 65535.0),
            Self::U32 => return bits as f32,
            Self::F32 => return f32::from_bits(bits),
        };
        match normalized {
            true if value < -one => -1.0,
            true => value / one,
            false => value,
        }
    }
}

/// Elements that are known to lie inside their buffer view.
#[derive(Clone, Copy)]
struct Elements<'a> {
    bytes: &'a [u8],
    stride: usize,
    count: usize,
}

impl<'a> Elements<'a> {
    fn iter(self) -> impl Iterator<Item = &'a [u8]> {
        (0..self.count).map(move |index| &self.bytes[index * self.stride..])
    }
}

struct Layout<'a> {
    component: Component,
    normalized: bool,
    width: usize,
    count: usize,
    dense: Option<Elements<'a>>,
    /// The type of the indices, the indices and the values.
    sparse: Option<(Component, Elements<'a>, Elements<'a>)>,
}

pub(crate) struct Accessors<'a> {
    source: &'a Source,
    buffer_bytes: usize,
    /// The accessors that cannot be read, each with the extension that compresses it.
    compressed: Vec<Option<&'static str>>,
    unpacked: Cell<u64>,
}

impl<'a> Accessors<'a> {
    pub fn new(source: &'a Source) -> Self {
        let buffer_bytes = source.buffers.iter().map(Vec::len).sum();
        let compressed = compression::of_accessors(source.root());
        Self { source, buffer_bytes, compressed, unpacked: Cell::new(0) }
    }

    pub fn is_compressed(&self, index: usize) -> bool {
        self.compressed.get(index).is_some_and(Option::is_some)
    }

    pub fn any_compressed(&self) -> bool {
        !self.compressed.is_empty()
    }

    /// The index of the accessor that a property names.
    pub fn index(&self, property: Json<'_>) -> Result<Option<usize>> {
        property.index(self.source.root().get("accessors"))
    }

    /// Checks an accessor without reading it, and gives its number of elements.
    pub fn count(&self, index: usize) -> Result<usize> {
        match self.is_compressed(index) {
            true => {
                self.source.root().get("accessors").at(index).get("count").required(Json::count)
            }
            false => self.layout(index).map(|layout| layout.count),
        }
        .within(format_args!("accessor {index}"))
    }

    /// Finite numbers, `N` to an element.
    pub fn numbers<const N: usize>(&self, index: usize) -> Result<Vec<[f32; N]>> {
        let read = || {
            let layout = self.layout(index)?;
            let convert = |bits| layout.component.number(bits, layout.normalized);
            let elements: Vec<[f32; N]> = self.unpack(&layout, convert)?;
            if let Some(at) = elements.iter().position(|e| !e.iter().all(|x| x.is_finite())) {
                bail!("element {at} is {:?}; it must be finite", elements[at]);
            }
            Ok(elements)
        };
        read().within(format_args!("accessor {index}"))
    }

    /// Indices of a mesh with this many vertices.
    pub fn vertex_indices(&self, index: usize, vertices: usize) -> Result<Vec<u32>> {
        let read = || {
            let layout = self.layout(index)?;
            if !layout.component.is_unsigned() {
                bail!("indices must be unsigned: componentType 5121, 5123 or 5125");
            }
            let indices = self.unpack::<_, 1>(&layout, |bits| bits)?.into_flattened();
            if let Some(bad) = indices.iter().find(|&&index| index as usize >= vertices) {
                bail!("it holds the vertex index {bad}, but there are only {vertices} vertices");
            }
            Ok(indices)
        };
        read().within(format_args!("accessor {index}"))
    }

    /// Counts work against the limit of the whole import.
    pub fn charge(&self, numbers: u64) -> Result<()> {
        self.unpacked.set(self.unpacked.get() + numbers);
        if self.unpacked.get() > MAX_NUMBERS {
            bail!(
                "meshes and animations come to more than {MAX_NUMBERS} numbers; use simpler \
                 meshes, or share them at one scale"
            );
        }
        Ok(())
    }

    fn unpack<T: Copy + Default, const N: usize>(
        &self,
        layout: &Layout<'_>,
        convert: impl Fn(u32) -> T,
    ) -> Result<Vec<[T; N]>> {
        if layout.width != N {
            bail!("its type has {} components; it must have {N} here", layout.width);
        }
        self.charge(layout.count as u64 * N as u64)?;
        let size = layout.component.size();
        let element = |bytes: &[u8]| {
            std::array::from_fn(|i| convert(layout.component.bits(&bytes[i * size..])))
        };
        let mut elements = match layout.dense {
            Some(dense) => dense.iter().map(element).collect(),
            None => vec![[T::default(); N]; layout.count],
        };
        if let Some((component, indices, values)) = layout.sparse {
            for (index, value) in indices.iter().zip(values.iter()) {
                let index = component.bits(index) as usize;
                if index >= layout.count {
                    bail!(
                        "a sparse index is {index}; it must be below the count, {}",
                        layout.count
                    );
                }
                elements[index] = element(value);
            }
        }
        Ok(elements)
    }

    fn layout(&self, index: usize) -> Result<Layout<'a>> {
        if let Some(Some(name)) = self.compressed.get(index) {
            return Err(compression::refusal(name));
        }
        let accessor = self.source.root().get("accessors").at(index);
        let component = Component::read(accessor.get("componentType"))?;
        let types = [
            ("SCALAR", 1),
            ("VEC2", 2),
            ("VEC3", 3),
            ("VEC4", 4),
            ("MAT2", 4),
            ("MAT3", 9),
            ("MAT4", 16),
        ];
        let width = accessor.get("type").required(|json| json.choice(&types))?;
        let count = accessor.get("count").required(Json::count)?;
        let size = width * component.size();
        let dense = if accessor.get("bufferView").exists() {
            Some(self.elements(accessor, count, size)?)
        } else if count > self.buffer_bytes.max(MAX_UNBACKED_COUNT) {
            bail!("count is {count}, but there is no bufferView to hold that many elements");
        } else {
            None
        };
        let sparse = accessor.get("sparse").object()?.map(|sparse| {
            let changed = sparse.get("count").required(Json::count)?;
            if changed > count {
                bail!("count is {changed}; it must be at most the accessor's count, {count}");
            }
            let component = Component::read(sparse.get("indices").get("componentType"))?;
            let indices = self.elements(sparse.get("indices"), changed, component.size())?;
            Ok((component, indices, self.elements(sparse.get("values"), changed, size)?))
        });
        let sparse = sparse.transpose().within("sparse")?;
        let normalized = accessor.get("normalized").flag()?;
        Ok(Layout { component, normalized, width, count, dense, sparse })
    }

    /// `count` elements of `size` bytes, at the `bufferView` and `byteOffset` of `owner`.
    fn elements(&self, owner: Json<'_>, count: usize, size: usize) -> Result<Elements<'a>> {
        let views = self.source.root().get("bufferViews");
        let view = owner.get("bufferView").required(|json| json.index(views))?;
        let bytes = self.view(view)?;
        let stride = views.at(view).get("byteStride").count()?.unwrap_or(size);
        if stride < size {
            bail!("bufferView {view}: byteStride is {stride}, but an element takes {size} bytes");
        }
        let offset = owner.get("byteOffset").count()?.unwrap_or(0);
        let span = count.checked_sub(1).map_or(0, |last| last as u64 * stride as u64 + size as u64);
        if offset as u64 + span > bytes.len() as u64 {
            bail!(
                "count is {count}, which takes {span} bytes from byteOffset {offset}, but \
                 bufferView {view} has only {}",
                bytes.len()
            );
        }
        Ok(Elements { bytes: &bytes[offset..], stride, count })
    }

    /// The bytes of a buffer view.
    pub fn view(&self, index: usize) -> Result<&'a [u8]> {
        let root = self.source.root();
        let view = root.get("bufferViews").at(index);
        let read = || {
            let buffer = view.get("buffer").required(|json| json.index(root.get("buffers")))?;
            let offset = view.get("byteOffset").count()?.unwrap_or(0);
            let length = view.get("byteLength").required(Json::count)?;
            let bytes = &self.source.buffers[buffer];
            match bytes.get(offset..).and_then(|rest| rest.get(..length)) {
                Some(bytes) => Ok(bytes),
                None => bail!(
                    "byteOffset is {offset} and byteLength {length}, but buffer {buffer} has only {} bytes",
                    bytes.len()
                ),
            }
        };
        read().within(format_args!("bufferView {index}"))
    }
}
