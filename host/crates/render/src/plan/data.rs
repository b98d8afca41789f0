//! Lays out the one buffer from which shaders read instances, poses and finishes.
//!
//! Large crowds come first, so that they keep their places and need uploading only when they change.

use std::sync::Arc;

use super::culling::Seated;
use crate::{DrawList, Instance, ShaderData, ShapeBatch};

/// Copying a smaller crowd into every picture costs less than an upload of its own. The room of a larger one grows in
/// steps of this, so that it seldom shifts those after it.
const LARGE_BATCH: usize = 1024;
/// How many instances all large crowds have at most, which leaves a quarter of the buffer to the rest.
pub const LARGE_BATCHES_LIMIT: usize = ShaderData::LIMIT / 4 * 3 / Instance::ROWS as usize;

#[derive(Default)]
pub struct Data {
    /// For each crowd in each layer of the list: where it starts, and how many instances fit. `None` for a small one.
    seats: Vec<Vec<Option<(u32, usize)>>>,
    /// Where `rows` begins.
    pub start: u32,
    /// All that is uploaded for each picture.
    pub rows: Vec<[f32; 4]>,
}

impl Data {
    pub(super) fn begin(&mut self, list: &DrawList) {
        let mut taken = 0;
        self.seats.resize_with(list.layers.len(), Vec::new);
        for (seats, layer) in self.seats.iter_mut().zip(&list.layers) {
            seats.clear();
            seats.extend(layer.shape_batches.iter().map(|batch| {
                (batch.instances().len() >= LARGE_BATCH).then(|| {
                    let seat =
                        (taken as u32 * Instance::ROWS, batch.instances().len().min(LARGE_BATCHES_LIMIT - taken));
                    taken += seat.1.next_multiple_of(LARGE_BATCH);
                    seat
                })
            }));
        }
        self.start = taken as u32 * Instance::ROWS;
        self.rows.clear();
    }

    /// Says where the rows start, if there is room for them.
    #[inline]
    pub(super) fn add(&mut self, rows: &[[f32; 4]]) -> Option<u32> {
        let start = self.start as usize + self.rows.len();
        (start + rows.len() <= ShaderData::LIMIT).then(|| {
            self.rows.extend_from_slice(rows);
            start as u32
        })
    }

    /// Adds the small crowds of the list's layer at `index`, and says where all of them are.
    pub(super) fn add_batches<'a>(&mut self, index: usize, shape_batches: &'a [Arc<ShapeBatch>]) -> Vec<Seated<'a>> {
        let seat = |(place, batch): (usize, &'a Arc<ShapeBatch>)| {
            let instances = batch.instances();
            let (start, count) = match self.seats[index][place] {
                Some(seat) => seat,
                None => (self.add(bytemuck::cast_slice(instances))?, instances.len()),
            };
            Some(Seated { batch, start, count })
        };
        shape_batches.iter().enumerate().filter_map(seat).collect()
    }

    pub fn large_batches<'a>(&'a self, list: &'a DrawList) -> impl Iterator<Item = Seated<'a>> {
        let all = list.layers.iter().zip(&self.seats).flat_map(|(layer, seats)| layer.shape_batches.iter().zip(seats));
        all.filter_map(|(batch, seat)| seat.map(|(start, count)| Seated { batch, start, count }))
    }
}
