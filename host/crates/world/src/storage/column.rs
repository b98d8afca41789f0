//! Allocating and freeing columns.

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ptr::{self, NonNull};

use kumiki::abi::access::{Column, READ, WRITE};
use kumiki_base::Failure;

use crate::{Definition, TableId, TypeStore};

fn column_layout(definition: &Definition, capacity: usize) -> Layout {
    let value = definition.layout();
    let size = value.size().checked_mul(capacity);
    size.and_then(|size| Layout::from_size_align(size, value.align()).ok()).expect("a column fits in memory")
}

/// Allocates memory for `capacity` values. The pointer is never null, even if the size is zero.
pub(crate) fn allocate(definition: &Definition, capacity: usize) -> NonNull<u8> {
    let layout = column_layout(definition, capacity);
    let data = match layout.size() {
        0 => ptr::without_provenance_mut(layout.align()),
        // SAFETY: the size is not zero.
        _ => unsafe { alloc::alloc(layout) },
    };
    NonNull::new(data).unwrap_or_else(|| alloc::handle_alloc_error(layout))
}

/// Drops `len` values and frees their memory. Returns the first panic among the drops.
///
/// # Safety
/// `data` came from [`allocate`] with this definition and capacity, holds `len` values, and is not used again.
pub(crate) unsafe fn free(definition: &Definition, data: *mut u8, len: usize, capacity: usize) -> Option<Failure> {
    let mut first_failure = None;
    for row in 0..if definition.needs_drop() { len } else { 0 } {
        // SAFETY: the row holds a value.
        let outcome =
            unsafe { definition.drop_value(NonNull::new_unchecked(data.add(row * definition.layout().size()))) };
        first_failure = first_failure.or(outcome.err());
    }
    let layout = column_layout(definition, capacity);
    if layout.size() != 0 {
        // SAFETY: it was allocated with this layout.
        unsafe { alloc::dealloc(data, layout) };
    }
    first_failure
}

fn no_column() -> Column {
    Column { data: ptr::null_mut(), open: Cell::new(0), written: Cell::new(false), running: false }
}

impl TypeStore {
    /// The address of a row, which must be within the table's capacity, if the table has the type.
    #[inline]
    pub(crate) fn value_at(&self, table: TableId, row: usize) -> Option<NonNull<u8>> {
        NonNull::new(self.column(table)?.data.wrapping_add(row * self.size))
    }

    /// Adds a column of zero capacity to a table. `running` says whether its behaviors get updates.
    pub(crate) fn open_column(&mut self, table: TableId, running: bool) {
        if self.columns.len() <= table.index() {
            self.columns.resize_with(table.index() + 1, no_column);
            self.changed.resize_with(table.index() + 1, Default::default);
        }
        let data = allocate(&self.definition, 0).as_ptr();
        self.columns[table.index()] = Column { data, open: Cell::new(READ | WRITE), written: Cell::new(true), running };
        self.set_open(true);
    }

    /// Frees a column that holds no values.
    pub(crate) fn close_column(&mut self, table: TableId, capacity: usize) {
        let column = std::mem::replace(&mut self.columns[table.index()], no_column());
        // SAFETY: the column was allocated with its table's capacity, and nothing points at it now.
        unsafe { free(&self.definition, column.data, 0, capacity) };
        self.tables.retain(|&other| other != table);
    }

    pub(super) fn grow_column(&mut self, table: TableId, capacity: usize, new_capacity: usize) {
        let new = allocate(&self.definition, new_capacity).as_ptr();
        let old = std::mem::replace(&mut self.columns[table.index()].data, new);
        // SAFETY: the old column was allocated with this capacity, the new one is larger, and the values move to it.
        unsafe {
            new.copy_from_nonoverlapping(old, capacity * self.size);
            free(&self.definition, old, 0, capacity);
        }
    }
}
