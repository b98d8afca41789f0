//! Reads glTF accessors, which are typed arrays within buffers.

use gltf::json::accessor::sparse::Sparse;
use gltf::json::accessor::{self, ComponentType};
use gltf::json::{self, Index};
use kumiki_base::Context;

use super::document::{Document, slice};
use super::{Result, check_finite, invalid, item, valid_enum};

/// An accessor with validated ranges. Items are read on demand, so a huge count alone costs nothing.
pub struct Accessor<'a> {
    pub count: usize,
    /// The number of components in one item.
    pub width: usize,
    component: ComponentType,
    is_normalized: bool,
    /// The bytes and their stride. If `None`, the items are zero.
    dense: Option<(&'a [u8], usize)>,
    /// The indices of the items that are overridden, in ascending order.
    sparse_indices: Vec<u32>,
    sparse_values: &'a [u8],
}

impl Document<'_> {
    /// `widths` lists the component counts that the caller accepts.
    pub fn accessor(&self, index: Index<json::Accessor>, widths: &[usize]) -> Result<Accessor<'_>> {
        let source = item(&self.root.accessors, index, "accessor")?;
        Accessor::new(self, source, widths).context(format_args!("accessor {index}"))
    }
}

impl<'a> Accessor<'a> {
    fn new(document: &'a Document<'_>, source: &json::Accessor, widths: &[usize]) -> Result<Self> {
        let (component, shape) =
            (valid_enum(&source.component_type, "componentType")?.0, valid_enum(&source.type_, "type")?);
        let (count, width) = (usize::try_from(source.count.0).unwrap_or(usize::MAX), shape.multiplicity());
        if !widths.contains(&width) || shape == accessor::Type::Mat2 {
            return Err(invalid(format_args!("its items are {shape:?}, which does not fit this use")));
        }
        let size = width * component.size();
        let dense = source.buffer_view.map(|view| {
            let (bytes, stride) = document.view(view)?;
            let stride = stride.unwrap_or(size);
            if stride < size {
                return Err(invalid(format_args!("its items of {size} bytes are only {stride} apart")));
            }
            Ok((span(bytes, source.byte_offset.unwrap_or_default().0, source.count.0, stride, size)?, stride))
        });
        let (dense, is_normalized) = (dense.transpose()?, source.normalized);
        let mut accessor =
            Self { count, width, component, is_normalized, dense, sparse_indices: vec![], sparse_values: &[] };
        if let Some(sparse) = &source.sparse {
            accessor.read_sparse(document, sparse)?;
        }
        Ok(accessor)
    }

    fn read_sparse(&mut self, document: &'a Document<'_>, sparse: &Sparse) -> Result<()> {
        let packed = |view, offset, size| span(document.view(view)?.0, offset, sparse.count.0, size, size);
        let kind = valid_enum(&sparse.indices.component_type, "componentType")?.0;
        let index_bytes = packed(sparse.indices.buffer_view, sparse.indices.byte_offset.0, kind.size())?;
        self.sparse_values = packed(sparse.values.buffer_view, sparse.values.byte_offset.0, self.item_size())?;
        document.limits.sparse.count(index_bytes.len() / kind.size())?;
        self.sparse_indices = index_bytes.chunks(kind.size()).map(unsigned).collect();
        if self.sparse_indices.iter().any(|&at| at as usize >= self.count) {
            return Err(invalid(format_args!("a sparse index is out of range, as there are {} items", self.count)));
        }
        match self.sparse_indices.is_sorted() {
            true => Ok(()),
            false => Err(invalid("its sparse indices are not in ascending order")),
        }
    }

    /// Reads an item into the first [`Self::width`] elements of `out`.
    pub fn read(&self, index: usize, out: &mut [f32]) -> Result<()> {
        match self.bytes(index) {
            Some(bytes) => {
                out.iter_mut().zip(bytes.chunks(self.component.size())).for_each(|(out, it)| *out = self.number(it));
            }
            None => out[..self.width].fill(0.0),
        }
        check_finite(&*out)
    }

    pub fn all_numbers(&self) -> Result<Vec<f32>> {
        let mut numbers = vec![0.0; self.count * self.width];
        numbers.chunks_mut(self.width).enumerate().try_for_each(|(index, out)| self.read(index, out))?;
        Ok(numbers)
    }

    pub fn all_indices(&self) -> Result<Vec<u32>> {
        if !matches!(self.component, ComponentType::U8 | ComponentType::U16 | ComponentType::U32) {
            return Err(invalid("they are not unsigned integers"));
        }
        Ok((0..self.count).map(|index| self.bytes(index).map_or(0, unsigned)).collect())
    }

    fn item_size(&self) -> usize {
        self.width * self.component.size()
    }

    fn bytes(&self, index: usize) -> Option<&'a [u8]> {
        let size = self.item_size();
        match self.sparse_indices.binary_search_by_key(&index, |&at| at as usize) {
            Ok(at) => Some(&self.sparse_values[at * size..][..size]),
            Err(_) => self.dense.map(|(bytes, stride)| &bytes[index * stride..][..size]),
        }
    }

    fn number(&self, bytes: &[u8]) -> f32 {
        let bits = unsigned(bytes);
        let (value, max) = match self.component {
            ComponentType::F32 => return f32::from_bits(bits),
            ComponentType::I8 => (f32::from(bits as i8), 127.0),
            ComponentType::U8 => (bits as f32, 255.0),
            ComponentType::I16 => (f32::from(bits as i16), 32_767.0),
            ComponentType::U16 => (bits as f32, 65_535.0),
            ComponentType::U32 => (bits as f32, u32::MAX as f32),
        };
        if self.is_normalized { (value / max).max(-1.0) } else { value }
    }
}

/// The bytes from the start of the first of `count` items to the end of the last.
fn span(bytes: &[u8], offset: u64, count: u64, stride: usize, size: usize) -> Result<&[u8]> {
    let length = count.checked_sub(1).map_or(0, |gaps| gaps.saturating_mul(stride as u64).saturating_add(size as u64));
    slice(bytes, offset, length)
        .ok_or_else(|| invalid(format_args!("its {count} items reach beyond their buffer view")))
}

fn unsigned(little_endian: &[u8]) -> u32 {
    little_endian.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte))
}
