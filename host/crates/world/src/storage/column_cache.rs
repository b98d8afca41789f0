//! A per-table cache of column pointers, so that moving a row needs no type lookups.

use std::ptr::NonNull;

use super::copy_value;
use crate::{TableId, TypeKey, TypeMask, World};

#[derive(Clone, Copy)]
struct CachedColumn {
    data: NonNull<u8>,
    size: usize,
    ty: TypeKey,
}

impl CachedColumn {
    /// # Safety
    /// The row is within the table's capacity.
    #[inline(always)]
    unsafe fn at(&self, row: usize) -> NonNull<u8> {
        // SAFETY: as the caller promises.
        unsafe { self.data.add(row * self.size) }
    }
}

/// Rebuilt by [`World::refresh_column_cache`] whenever a column is reallocated or a type changes.
#[derive(Default)]
pub(crate) struct ColumnCache {
    /// Sorted by type key.
    columns: Vec<CachedColumn>,
    pub mask: TypeMask,
    /// Whether any of the types has to be dropped, or is a behavior.
    pub needs_cleanup: bool,
}

impl ColumnCache {
    /// # Safety
    /// `column` is an index into this cache, `row` is within the table's capacity, and `value` is of the column's type.
    #[inline(always)]
    pub(super) unsafe fn put(&self, column: usize, row: usize, value: NonNull<u8>) {
        // SAFETY: as the caller promises.
        unsafe {
            let column = self.columns.get_unchecked(column);
            copy_value(value, column.at(row), column.size);
        }
    }

    pub(super) fn column_of(&self, ty: TypeKey) -> Option<usize> {
        self.columns.iter().position(|column| column.ty == ty)
    }

    /// # Safety
    /// The rows differ, and are within the table's capacity.
    #[inline(always)]
    pub(super) unsafe fn copy_row(&self, from: usize, to: usize) {
        for column in &self.columns {
            // SAFETY: as the caller promises.
            unsafe { copy_value(column.at(from), column.at(to), column.size) };
        }
    }

    /// Copies the values of the types that both tables have.
    ///
    /// # Safety
    /// The tables differ, and each row is within its table's capacity.
    #[inline(always)]
    pub(super) unsafe fn copy_row_to(&self, from: usize, other: &Self, to: usize) {
        let mut targets = other.columns.as_slice();
        for column in &self.columns {
            while let [target, rest @ ..] = targets
                && target.ty <= column.ty
            {
                targets = rest;
                if target.ty == column.ty {
                    // SAFETY: as the caller promises.
                    unsafe { copy_value(column.at(from), target.at(to), column.size) };
                    break;
                }
            }
        }
    }
}

impl World {
    pub(crate) fn refresh_column_cache(&mut self, id: TableId) {
        let (table, types) = (&mut self.tables[id], &self.types);
        let column = |ty: TypeKey| CachedColumn {
            data: types[ty].value_at(id, 0).expect("the table has the type"),
            size: types[ty].size,
            ty,
        };
        table.column_cache.columns.clear();
        table.column_cache.columns.extend(table.key.types().map(column));
        table.column_cache.mask = table.key.types().collect();
        table.column_cache.needs_cleanup =
            table.key.types().any(|ty| types[ty].is_behavior || types[ty].definition.needs_drop());
    }

    /// Refreshes the column cache of every table that has the type.
    pub(crate) fn refresh_column_caches_of(&mut self, ty: TypeKey) {
        for place in 0..self.types[ty].tables.len() {
            self.refresh_column_cache(self.types[ty].tables[place]);
        }
    }
}
