//! A table's own list of its columns, so that moving a row looks up no type.

use std::ptr::NonNull;

use super::copy_value;
use crate::{TableId, TypeKey, TypeMask, World};

#[derive(Clone, Copy)]
struct Lane {
    data: NonNull<u8>,
    size: usize,
    ty: TypeKey,
}

impl Lane {
    /// # Safety
    /// The row is within the table's capacity.
    #[inline(always)]
    unsafe fn at(&self, row: usize) -> NonNull<u8> {
        // SAFETY: as the caller promises.
        unsafe { self.data.add(row * self.size) }
    }
}

/// Made anew by [`World::refresh_lanes`] whenever a column moves or a type changes.
#[derive(Default)]
pub(crate) struct Lanes {
    /// In the order of the types' keys.
    lanes: Vec<Lane>,
    pub mask: TypeMask,
    /// Whether any of the types has to be dropped, or is a behavior.
    pub needs_care: bool,
}

impl Lanes {
    /// # Safety
    /// The lane is one of these, its row is within the table's capacity, and `value` is of its type.
    #[inline(always)]
    pub(super) unsafe fn put(&self, lane: usize, row: usize, value: NonNull<u8>) {
        // SAFETY: as the caller promises.
        unsafe {
            let lane = self.lanes.get_unchecked(lane);
            copy_value(value, lane.at(row), lane.size);
        }
    }

    pub(super) fn lane_of(&self, ty: TypeKey) -> Option<usize> {
        self.lanes.iter().position(|lane| lane.ty == ty)
    }

    /// # Safety
    /// The rows differ, and are within the table's capacity.
    #[inline(always)]
    pub(super) unsafe fn copy_row(&self, from: usize, to: usize) {
        for lane in &self.lanes {
            // SAFETY: as the caller promises.
            unsafe { copy_value(lane.at(from), lane.at(to), lane.size) };
        }
    }

    /// Copies the values of the types that both tables have.
    ///
    /// # Safety
    /// The tables differ, and each row is within its table's capacity.
    #[inline(always)]
    pub(super) unsafe fn copy_row_to(&self, from: usize, other: &Self, to: usize) {
        let mut targets = other.lanes.as_slice();
        for lane in &self.lanes {
            while let [target, rest @ ..] = targets
                && target.ty <= lane.ty
            {
                targets = rest;
                if target.ty == lane.ty {
                    // SAFETY: as the caller promises.
                    unsafe { copy_value(lane.at(from), target.at(to), lane.size) };
                    break;
                }
            }
        }
    }
}

impl World {
    pub(crate) fn refresh_lanes(&mut self, id: TableId) {
        let (table, types) = (&mut self.tables[id], &self.types);
        let lane = |ty: TypeKey| Lane {
            data: types[ty].value_at(id, 0).expect("the table has the type"),
            size: types[ty].size,
            ty,
        };
        table.lanes.lanes.clear();
        table.lanes.lanes.extend(table.key.types().map(lane));
        table.lanes.mask = table.key.types().collect();
        table.lanes.needs_care = table.key.types().any(|ty| types[ty].is_behavior || types[ty].definition.needs_drop());
    }

    /// The same for every table that has the type.
    pub(crate) fn refresh_lanes_of(&mut self, ty: TypeKey) {
        for place in 0..self.types[ty].tables.len() {
            self.refresh_lanes(self.types[ty].tables[place]);
        }
    }
}
