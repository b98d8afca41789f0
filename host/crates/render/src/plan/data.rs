//! Lays out the one buffer from which shaders read instances, poses and material parameters.
//!
//! Large shape batches come first, so that they keep their offsets and need uploading only when they change.

use std::sync::Arc;

use super::culling::BatchAllocation;
use crate::{Instance, LayerList, ShaderData, ShapeBatch};

/// Copying a smaller batch into every rendered frame costs less than a separate upload. A larger batch's allocation
/// grows in steps of this size, so that it rarely shifts the batches after it.
const LARGE_BATCH: usize = 1024;
/// The maximum number of instances in all large batches, which leaves a quarter of the buffer for other data.
pub const LARGE_BATCHES_LIMIT: usize = ShaderData::LIMIT / 4 * 3 / Instance::ROWS as usize;

#[derive(Default)]
pub struct FrameData {
    /// For each shape batch in each layer: its offset, and how many instances fit. `None` for a small batch.
    slots: Vec<Vec<Option<(u32, usize)>>>,
    /// The offset of `rows` in the buffer.
    pub start: u32,
    /// The data that is uploaded again for every rendered frame.
    pub rows: Vec<[f32; 4]>,
}

impl FrameData {
    pub(super) fn begin(&mut self, layers: &[LayerList]) {
        let mut taken = 0;
        self.slots.resize_with(layers.len(), Vec::new);
        for (slots, layer) in self.slots.iter_mut().zip(layers) {
            slots.clear();
            slots.extend(layer.shape_batches.iter().map(|batch| {
                (batch.instances().len() >= LARGE_BATCH).then(|| {
                    let slot =
                        (taken as u32 * Instance::ROWS, batch.instances().len().min(LARGE_BATCHES_LIMIT - taken));
                    taken += slot.1.next_multiple_of(LARGE_BATCH);
                    slot
                })
            }));
        }
        self.start = taken as u32 * Instance::ROWS;
        self.rows.clear();
    }

    /// Appends the rows and returns their offset, or `None` if they do not fit.
    #[inline]
    pub(super) fn add(&mut self, rows: &[[f32; 4]]) -> Option<u32> {
        let start = self.start as usize + self.rows.len();
        (start + rows.len() <= ShaderData::LIMIT).then(|| {
            self.rows.extend_from_slice(rows);
            start as u32
        })
    }

    /// Appends the small batches of the layer at `index`, and returns the allocations of all its batches that fit.
    pub(super) fn add_batches<'a>(
        &mut self,
        index: usize,
        shape_batches: &'a [Arc<ShapeBatch>],
    ) -> Vec<BatchAllocation<'a>> {
        let slot = |(batch_index, batch): (usize, &'a Arc<ShapeBatch>)| {
            let instances = batch.instances();
            let (start, count) = match self.slots[index][batch_index] {
                Some(slot) => slot,
                None => (self.add(bytemuck::cast_slice(instances))?, instances.len()),
            };
            Some(BatchAllocation { batch, start, count })
        };
        shape_batches.iter().enumerate().filter_map(slot).collect()
    }

    pub fn large_batches<'a>(&'a self, layers: &'a [LayerList]) -> impl Iterator<Item = BatchAllocation<'a>> {
        let all = layers.iter().zip(&self.slots).flat_map(|(layer, slots)| layer.shape_batches.iter().zip(slots));
        all.filter_map(|(batch, slot)| slot.map(|(start, count)| BatchAllocation { batch, start, count }))
    }
}
