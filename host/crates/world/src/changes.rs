//! Which rows and columns have changed since each of their observers last asked.

use std::cell::Cell;

use crate::{TableId, TypeStore};

#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Observer {
    Checkpoints = 1,
    Renderer = 2,
    Profile = 4,
}

/// The observers that have yet to see a change.
#[derive(Default)]
pub struct Changed(Cell<u8>);

impl Changed {
    #[inline]
    pub(crate) fn set(&self) {
        self.0.set(u8::MAX);
    }

    #[inline]
    pub(crate) fn set_for(&self, observer: Observer) {
        self.0.set(self.0.get() | observer as u8);
    }

    #[inline]
    pub fn take(&self, observer: Observer) -> bool {
        self.0.replace(self.0.get() & !(observer as u8)) & observer as u8 != 0
    }
}

impl TypeStore {
    /// Marks the values in a table as written or, with no table, those of pending objects.
    #[inline]
    pub fn note_write(&self, table: Option<TableId>) {
        self.access().written.set(true);
        table.and_then(|table| self.column(table)).inspect(|column| column.written.set(true));
    }

    /// Whether a value in the table has been borrowed mutably since the observer last asked.
    #[inline]
    pub fn take_written(&self, table: TableId, observer: Observer) -> bool {
        let Some(column) = self.column(table) else { return false };
        let changed = &self.changed[table.index()];
        if column.written.take() {
            changed.set();
        }
        changed.take(observer)
    }
}
