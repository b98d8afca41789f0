//! Component storage.
//!
//! Every column of a table has room for the table's capacity and a valid value in each row, laid out according to the
//! type's current definition. Rows move only between callbacks: a plugin holds pointers into them while it calls the
//! engine, so no capability may add, move or remove a row immediately.
#![expect(unsafe_code, reason = "values of types that the engine does not know live in raw memory")]

mod column;
mod column_cache;
mod copying;
mod packing;
mod pending;
mod rows;
mod staging;

use std::ptr::NonNull;

pub(super) use column::{allocate, free};
pub(super) use column_cache::ColumnCache;
use copying::copy_rows;
pub(super) use copying::copy_value;
pub use copying::stash;
use kumiki::Object;
use kumiki::value::Value;
use kumiki_base::Failure;
pub(super) use packing::{AssetTable, Packing};
pub use staging::Staged;
pub(super) use staging::Staging;

use super::{TableId, TypeKey, World};

impl World {
    /// The address of a component of a placed or pending object. It is valid until the next command is applied.
    #[inline]
    pub fn locate(&self, object: Object, ty: TypeKey) -> Option<NonNull<u8>> {
        match self.objects.place(object) {
            Some((table, row)) => self.types[ty].value_at(table, row),
            None => self.pending_value(object, ty),
        }
    }

    /// Like [`Self::locate`], but also marks the value as written.
    #[inline]
    pub fn locate_to_write(&self, object: Object, ty: TypeKey) -> Option<NonNull<u8>> {
        let store = &self.types[ty];
        match self.objects.place(object) {
            Some((table, row)) => store.value_at(table, row).inspect(|_| store.note_write(Some(table))),
            None => self.pending_value(object, ty).inspect(|_| store.note_write(None)),
        }
    }

    /// The values of a built-in type in one table. Not for use while a callback may be writing them.
    #[inline]
    pub fn builtin_column<T: 'static>(&self, table: TableId, ty: TypeKey) -> Option<&[T]> {
        assert!(self.types[ty].definition.is::<T>());
        let column = self.types[ty].column(table)?;
        // SAFETY: the column holds a `T` for each row, and the borrow of the world keeps them in place.
        Some(unsafe { std::slice::from_raw_parts(column.data.cast(), self.tables[table].objects.len()) })
    }

    /// The mutable version of [`Self::builtin_column`].
    #[inline]
    pub fn builtin_column_mut<T: 'static>(&mut self, table: TableId, ty: TypeKey) -> Option<&mut [T]> {
        assert!(self.types[ty].definition.is::<T>());
        let column = self.types[ty].column(table)?;
        self.types[ty].note_write(Some(table));
        // SAFETY: the column holds a `T` for each row, and the mutable borrow of the world makes the access exclusive.
        Some(unsafe { std::slice::from_raw_parts_mut(column.data.cast(), self.tables[table].objects.len()) })
    }

    /// A built-in component of an object, by reference. Not for use while a callback may be writing it.
    #[inline]
    pub fn builtin_ref<T: 'static>(&self, object: Object, ty: TypeKey) -> Option<&T> {
        assert!(self.types[ty].definition.is::<T>());
        // SAFETY: the address is that of a valid `T`, and the borrow of the world keeps it in place.
        self.locate(object, ty).map(|value| unsafe { value.cast().as_ref() })
    }

    /// A built-in component of an object, by mutable reference. Not for use while a callback may have borrowed it.
    #[inline]
    pub fn builtin_mut<T: 'static>(&mut self, object: Object, ty: TypeKey) -> Option<&mut T> {
        assert!(self.types[ty].definition.is::<T>());
        // SAFETY: the address is that of a valid `T`, and the mutable borrow of the world makes the access exclusive.
        self.locate_to_write(object, ty).map(|value| unsafe { value.cast().as_mut() })
    }

    /// Every value of a built-in type, enabled or not. Not for use while a callback may be writing them.
    pub fn all_builtin<T: 'static>(&self, ty: TypeKey) -> impl Iterator<Item = &T> {
        self.types[ty].tables().iter().filter_map(move |&table| self.builtin_column(table, ty)).flatten()
    }

    /// A built-in component of an object. Not for use while a callback may be writing it.
    #[inline]
    pub fn builtin<T: Copy + 'static>(&self, object: Object, ty: TypeKey) -> Option<T> {
        self.builtin_ref(object, ty).copied()
    }

    /// Appends the encoded component to `out`. Not for use while a callback may be writing it.
    pub fn encode(&self, object: Object, ty: TypeKey, out: &mut Vec<u8>) -> Option<Result<(), Failure>> {
        // SAFETY: the address is that of a valid value.
        self.locate(object, ty).map(|value| unsafe { self.types[ty].definition.write(value, out) })
    }

    /// A component as a value. Not for use while a callback may be writing it.
    pub fn value(&self, object: Object, ty: TypeKey) -> Option<Result<Value, Failure>> {
        // SAFETY: the address is that of a valid value.
        self.locate(object, ty).map(|value| unsafe { self.types[ty].definition.to_value(value) })
    }

    /// Overwrites the fields present in `encoded`. Returns whether the object has the component.
    pub fn assign(&mut self, object: Object, ty: TypeKey, encoded: &[u8]) -> bool {
        let Some(value) = self.locate_to_write(object, ty) else { return false };
        // SAFETY: the address is that of a valid value, and no callback runs.
        let outcome = unsafe { self.types[ty].definition.read(value, encoded) };
        self.note_fault(ty, outcome);
        true
    }

    /// Records a failure of a type's code, to be reported later.
    #[inline(always)]
    pub fn note_fault<T>(&mut self, ty: TypeKey, outcome: Result<T, Failure>) -> Option<T> {
        outcome.map_err(|failure| self.add_fault(ty, failure)).ok()
    }

    #[cold]
    fn add_fault(&mut self, ty: TypeKey, failure: Failure) {
        self.faults.push((self.types[ty].name.clone(), failure));
    }

    /// # Safety
    /// `value` is a valid value of the type, and is not used again.
    #[inline]
    unsafe fn drop_value(&mut self, ty: TypeKey, value: NonNull<u8>) {
        // SAFETY: as the caller promises.
        let outcome = unsafe { self.types[ty].definition.drop_value(value) };
        self.note_fault(ty, outcome);
    }
}

impl Drop for World {
    fn drop(&mut self) {
        for (_, store) in self.types.iter() {
            for &table in &store.tables {
                let (len, capacity) = (self.tables[table].objects.len(), self.tables[table].capacity);
                // SAFETY: the column has this length and capacity, and the world is being dropped.
                unsafe { free(&store.definition, store.columns[table.index()].data, len, capacity) };
            }
        }
    }
}
