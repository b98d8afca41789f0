//! Copying columns of plain data to and from their [packed form](Shape), without calling their type's code.

use std::alloc::Layout;
use std::ops::Range;

use kumiki::Asset;
use kumiki::value::Schema;

use super::{Staged, copy_value};
use crate::values::Shape;
use crate::{TableId, TypeKey, World};

const _: () = assert!(cfg!(target_endian = "little"), "the packed form is the memory of a little-endian machine");

pub(crate) struct Packing {
    pub shape: Shape,
    /// The size of a packed value.
    pub size: usize,
    /// Adjacent fields: their offset in memory, their offset in a packed value, and their size.
    runs: Vec<(usize, usize, usize)>,
    /// The assets: their offset in memory, and in a packed value.
    assets: Vec<(usize, usize)>,
    /// The scalars that not all bytes are a value of.
    checked: Vec<(Range<usize>, Shape)>,
}

impl Packing {
    pub fn of(schema: &Schema) -> Option<Self> {
        let mut leaves = Vec::new();
        let shape = Shape::of(schema, Schema::ROOT, 0, &mut leaves).filter(|shape| shape.size().is_some())?;
        let mut packing = Self { shape, size: 0, runs: Vec::new(), assets: Vec::new(), checked: Vec::new() };
        for (offset, leaf) in leaves {
            let (at, size) = (packing.size, leaf.size()?);
            match packing.runs.last_mut() {
                Some(run) if run.0 + run.2 == offset => run.2 += size,
                _ => packing.runs.push((offset, at, size)),
            }
            packing.size += size;
            packing.assets.extend((leaf == Shape::Asset).then_some((offset, at)));
            packing.checked.extend(leaf.needs_check().then_some((at..at + size, leaf)));
        }
        Some(packing)
    }
}

/// The assets that packed values refer to, by their indices.
#[derive(Default)]
pub(crate) struct AssetTable {
    pub all: Vec<Asset>,
    indices: foldhash::HashMap<Asset, u32>,
}

impl World {
    /// Returns `None` unless the type is plain data. Not for use while a callback may be writing it.
    pub(crate) fn pack_column(&self, table: TableId, ty: TypeKey, assets: &mut AssetTable) -> Option<Vec<u8>> {
        let (store, len) = (&self.types[ty], self.tables[table].objects.len());
        let (packing, first) = (store.definition.packing()?, store.value_at(table, 0)?);
        let mut packed = vec![0_u8; len * packing.size];
        let out = std::ptr::NonNull::from(&mut packed[..]).cast::<u8>();
        for row in 0..len {
            // SAFETY: the column holds `len` values, the schema gives the places of their fields, which are never
            // padding, and `packed` has room for every row.
            unsafe {
                let (value, out) = (first.add(row * store.size), out.add(row * packing.size));
                packing.runs.iter().for_each(|&(offset, at, size)| copy_value(value.add(offset), out.add(at), size));
                for &(offset, at) in &packing.assets {
                    let (asset, next) = (value.add(offset).cast::<Asset>().read_unaligned(), assets.all.len() as u32);
                    let index = *assets.indices.entry(asset).or_insert(next);
                    assets.all.extend((index == next).then_some(asset));
                    out.add(at).cast::<u32>().write_unaligned(index);
                }
            }
        }
        Some(packed)
    }

    /// Stages `len` values that were packed in the type's present shape. Returns `None` if they are not valid.
    pub(crate) fn stage_packed(
        &mut self,
        ty: TypeKey,
        packed: &[u8],
        len: usize,
        assets: &[Asset],
    ) -> Option<Vec<Staged>> {
        let definition = &self.types[ty].definition;
        let (packing, layout) =
            (definition.packing().filter(|it| len.checked_mul(it.size) == Some(packed.len()))?, definition.layout());
        let memory = self
            .staging
            .memory
            .alloc_layout(Layout::from_size_align(layout.size().checked_mul(len)?, layout.align()).ok()?);
        let mut staged = Vec::with_capacity(len);
        for row in 0..len {
            let bytes = &packed[row * packing.size..][..packing.size];
            packing.checked.iter().all(|(range, leaf)| leaf.is_valid(&bytes[range.clone()])).then_some(())?;
            // SAFETY: the memory has room for every row. The runs cover each field of a plain value, the bytes of which
            // have been checked, and each asset is then replaced with a real one.
            unsafe {
                let (value, from) = (memory.add(row * layout.size()), std::ptr::NonNull::from(bytes).cast::<u8>());
                packing.runs.iter().for_each(|&(offset, at, size)| copy_value(from.add(at), value.add(offset), size));
                for &(offset, at) in &packing.assets {
                    let asset = *assets.get(from.add(at).cast::<u32>().read_unaligned() as usize)?;
                    value.add(offset).cast::<Asset>().write_unaligned(asset);
                }
                staged.push(Staged { value, ty });
            }
        }
        self.staging.live += len;
        Some(staged)
    }
}
