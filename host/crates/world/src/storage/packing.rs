//! Copying columns of plain data to and from their [packed form](Shape), without calling their type's code.

use std::alloc::Layout;
use std::ops::Range;
use std::ptr::NonNull;

use kumiki::value::Schema;
use kumiki::{Asset, Field, NAMES};

use super::{Staged, copy_rows};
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

    /// Writes `len` values, `stride` bytes apart. Returns `None`, and writes nothing, if the packed ones are not valid.
    ///
    /// # Safety
    /// There is room for them, and nothing else is using it.
    unsafe fn unpack(&self, packed: &[u8], assets: &[Asset], to: NonNull<u8>, stride: usize, len: usize) -> Option<()> {
        (len.checked_mul(self.size) == Some(packed.len())).then_some(())?;
        let rows = || packed.chunks_exact(self.size.max(1));
        let asset = |row: &[u8], at: usize| assets.get(u32::from_le_bytes(*row[at..].first_chunk()?) as usize).copied();
        (self.checked.iter().all(|(range, leaf)| rows().all(|row| leaf.is_valid(&row[range.clone()])))
            && self.assets.iter().all(|&(_, at)| rows().all(|row| asset(row, at).is_some())))
        .then_some(())?;
        // SAFETY: as the caller promises. The runs cover each field of a plain value, the bytes of which have been
        // checked, and each asset is then replaced with a real one.
        unsafe {
            for &(offset, at, size) in if len == 0 { &[][..] } else { &self.runs } {
                copy_rows((NonNull::from(packed).cast::<u8>().add(at), self.size), (to.add(offset), stride), size, len);
            }
            for &(offset, at) in &self.assets {
                for (index, row) in rows().enumerate() {
                    to.add(index * stride + offset).cast::<Asset>().write_unaligned(asset(row, at).unwrap_or_default());
                }
            }
        }
        Some(())
    }
}

/// The assets that packed values refer to, by their indices.
#[derive(Default, Field)]
pub(crate) struct AssetTable {
    pub all: Vec<Asset>,
    /// Keeps the names of generated assets, which the world itself may stop using.
    #[field(skip)]
    is_held: bool,
}

impl Drop for AssetTable {
    fn drop(&mut self) {
        self.all.iter().filter(|it| self.is_held && !it.is_file()).for_each(|&asset| NAMES.hold(asset, false));
    }
}

impl World {
    /// The type must be plain data. Not for use while a callback may be writing it.
    pub(crate) fn pack_column(&self, table: TableId, ty: TypeKey) -> (Vec<u8>, AssetTable) {
        let (store, len) = (&self.types[ty], self.tables[table].objects.len());
        let (packing, first) = store.definition.packing().zip(store.value_at(table, 0)).expect("the column is plain");
        let (mut packed, mut assets) = (Vec::<u8>::with_capacity(len * packing.size), Vec::new());
        let mut indices = foldhash::HashMap::<Asset, u32>::default();
        // SAFETY: the column holds `len` values, and the schema gives the places of their fields, which are never
        // padding. `packed` has room for every row, and the runs fill each.
        unsafe {
            let out = NonNull::from(packed.spare_capacity_mut()).cast::<u8>();
            for &(offset, at, size) in if len == 0 { &[][..] } else { &packing.runs } {
                copy_rows((first.add(offset), store.size), (out.add(at), packing.size), size, len);
            }
            for &(offset, at) in &packing.assets {
                let mut last = None;
                for row in 0..len {
                    let asset = first.add(row * store.size + offset).cast::<Asset>().read_unaligned();
                    last.take_if(|(known, _)| *known != asset);
                    let (_, index) =
                        *last.get_or_insert_with(|| (asset, *indices.entry(asset).or_insert(assets.len() as u32)));
                    assets.extend((index as usize == assets.len()).then_some(asset));
                    out.add(row * packing.size + at).cast::<u32>().write_unaligned(index);
                }
            }
            packed.set_len(len * packing.size);
        }
        assets.iter().filter(|it| !it.is_file()).for_each(|&asset| NAMES.hold(asset, true));
        (packed, AssetTable { all: assets, is_held: true })
    }

    /// Overwrites a column with values that were packed in the type's present shape. Returns `None` if they are not valid.
    pub(crate) fn unpack_column(&mut self, table: TableId, ty: TypeKey, packed: &[u8], assets: &[Asset]) -> Option<()> {
        let (store, len) = (&self.types[ty], self.tables[table].objects.len());
        store.note_write(Some(table));
        // SAFETY: the column has `len` rows, whose values need no drop, and the world is borrowed mutably.
        unsafe { store.definition.packing()?.unpack(packed, assets, store.value_at(table, 0)?, store.size, len) }
    }

    /// Stages `len` values that were packed in the type's present shape. Returns `None` if they are not valid.
    pub(crate) fn stage_packed(
        &mut self,
        ty: TypeKey,
        packed: &[u8],
        len: usize,
        assets: &[Asset],
    ) -> Option<Vec<Staged>> {
        let (definition, layout) = (&self.types[ty].definition, self.types[ty].definition.layout());
        let room = Layout::from_size_align(layout.size().checked_mul(len)?, layout.align()).ok()?;
        let memory = self.staging.memory.alloc_layout(room);
        // SAFETY: the memory is new, and has room for every row.
        unsafe {
            definition.packing()?.unpack(packed, assets, memory, layout.size(), len)?;
            self.staging.live += len;
            Some((0..len).map(|row| Staged { value: memory.add(row * layout.size()), ty }).collect())
        }
    }
}
