//! Moving objects between tables.

use std::ptr::NonNull;

use kumiki::Object;
use kumiki::abi::access::RESOURCES;

use super::Datum;
use crate::world::tables::TableKey;
use crate::world::{TableId, TypeKey, World};

impl World {
    /// Attaches a component, enabled, to a placed object that lacks it.
    #[inline]
    pub fn attach(&mut self, object: Object, datum: Datum) {
        let ty = datum.ty();
        let (from, _) = self.placed(object);
        assert!(self.types[ty].column(from).is_none());
        let to = self.table_across(from, ty, Some(true));
        let row = self.move_row(object, to);
        let value = self.take_datum(datum);
        // SAFETY: the datum's value is given up, and the new row lacks just this one.
        unsafe { self.put(ty, to, row, value) };
        if self.types[ty].rostered {
            self.edit_roster(object, |roster, sequence| roster.insert(sequence, object, ty));
        }
    }

    /// Drops a component of a placed object, if it is there.
    #[inline]
    pub fn detach(&mut self, object: Object, ty: TypeKey) {
        let (from, row) = self.placed(object);
        let Some(value) = self.types[ty].value_at(from, row) else { return };
        // SAFETY: the row holds a value, and the move below leaves it behind.
        unsafe { self.drop_value(ty, value) };
        if self.types[ty].rostered {
            self.edit_roster(object, |roster, sequence| roster.remove(sequence, ty));
        }
        let to = self.table_across(from, ty, None);
        self.move_row(object, to);
    }

    /// Switches a component of a placed object. Returns whether that changed anything.
    pub fn set_enabled(&mut self, object: Object, ty: TypeKey, enabled: bool) -> bool {
        let changes = self.enabled(object, ty) == Some(!enabled);
        if changes {
            let to = self.table_across(self.placed(object).0, ty, Some(enabled));
            self.move_row(object, to);
            self.cuts.push(object);
        }
        changes
    }

    /// Removes a placed object that has no children.
    #[inline]
    pub fn despawn(&mut self, object: Object) {
        let (table, row) = self.placed(object);
        for member in 0..self.tables[table].key.members.len() {
            let ty = self.tables[table].key.members[member].0;
            if self.types[ty].definition.needs_drop()
                && let Some(value) = self.types[ty].value_at(table, row)
            {
                // SAFETY: the row holds a value, and is removed below.
                unsafe { self.drop_value(ty, value) };
            }
            if self.types[ty].rostered {
                self.edit_roster(object, |roster, sequence| roster.remove(sequence, ty));
            }
        }
        self.close_gap(table, row);
        self.leave_parent(object);
        self.clear_name(object);
        self.objects.release(object);
    }

    /// Gives the world a resource that it lacks.
    pub fn add_resource(&mut self, datum: Datum) {
        let (ty, table) = (datum.ty(), TableId::RESOURCES);
        assert!(self.types[ty].column(table).is_none());
        self.tables[table].key.set(ty, Some(true));
        self.types[ty].open_column(table, false);
        self.types[ty].grow_column(table, 0, 1);
        self.types[ty].tables.push(table);
        let value = self.take_datum(datum);
        // SAFETY: the datum's value is given up, and the new column has room for it.
        unsafe { self.put(ty, table, 0, value) };
    }

    /// Drops a resource, if it is there.
    pub fn remove_resource(&mut self, ty: TypeKey) {
        if let Some(value) = self.locate(RESOURCES, ty) {
            // SAFETY: the column holds this value, and is closed next.
            unsafe { self.drop_value(ty, value) };
            self.types[ty].close_column(TableId::RESOURCES, 1);
            self.tables[TableId::RESOURCES].key.set(ty, None);
        }
    }

    /// Hands every value of `from` over to `to`, which has the same definition. Where both are, `from` is dropped.
    pub fn retype(&mut self, from: TypeKey, to: TypeKey) {
        assert!(std::rc::Rc::ptr_eq(&self.types[from].definition, &self.types[to].definition));
        if let Some(value) = self.locate(RESOURCES, from) {
            // SAFETY: the value is valid for `to` as well, and its column is closed without dropping it.
            let datum = unsafe { self.stage_moved(to, value) };
            self.types[from].close_column(TableId::RESOURCES, 1);
            self.tables[TableId::RESOURCES].key.set(from, None);
            self.remove_resource(to);
            self.add_resource(datum);
        }
        let tables = self.types[from].tables.clone();
        for object in tables.iter().flat_map(|&table| self.tables[table].objects.clone()).collect::<Vec<_>>() {
            if self.enabled(object, to).is_some() {
                self.detach(object, from);
                continue;
            }
            let ((source, row), enabled) = (self.placed(object), self.enabled(object, from));
            let value = self.types[from].value_at(source, row).expect("the table has the type");
            // SAFETY: the value is valid for `to` as well, and the move below leaves it behind.
            let datum = unsafe { self.stage_moved(to, value) };
            let target = self.table_like(source, |key| {
                key.set(from, None);
                key.set(to, enabled);
            });
            let (row, value) = (self.move_row(object, target), self.take_datum(datum));
            // SAFETY: the datum's value is given up, and the new row lacks just this one.
            unsafe { self.put(to, target, row, value) };
            self.edit_roster(object, |roster, sequence| roster.retype(sequence, from, to));
        }
    }

    /// Moves a placed object to the table that has the same components and a changed key.
    pub(in crate::world) fn rekey(&mut self, object: Object, change: impl FnOnce(&mut TableKey)) {
        let (from, _) = self.placed(object);
        let to = self.table_like(from, change);
        if to != from {
            self.move_row(object, to);
        }
    }

    /// Adds a row without values, which the caller must `put` there.
    #[inline]
    pub(super) fn push_row(&mut self, id: TableId, object: Object) -> usize {
        let table = &mut self.tables[id];
        let row = table.objects.len();
        if row == table.capacity {
            let capacity = (row * 2).max(4);
            table.key.types().for_each(|ty| self.types[ty].grow_column(id, row, capacity));
            table.capacity = capacity;
        }
        table.objects.push(object);
        table.rows_changed.set(true);
        self.objects.set_place(object, id, row);
        row
    }

    /// # Safety
    /// `value` is a valid value of the type that is not used again, and the row has room for it and none yet.
    #[inline]
    pub(super) unsafe fn put(&mut self, ty: TypeKey, table: TableId, row: usize, value: NonNull<u8>) {
        let store = &self.types[ty];
        let place = store.value_at(table, row).expect("the table has the type");
        // SAFETY: as the caller promises.
        unsafe { copy_value(value, place, store.size) };
    }

    /// Takes along the values that both tables have. The caller has dealt with the others, or does so next.
    #[inline]
    fn move_row(&mut self, object: Object, to: TableId) -> usize {
        let (from, old_row) = self.placed(object);
        let row = self.push_row(to, object);
        for ty in self.tables[from].key.types() {
            let store = &self.types[ty];
            if let Some((old, new)) = store.value_at(from, old_row).zip(store.value_at(to, row)) {
                // SAFETY: the old row holds a value and is closed below; the new one has room.
                unsafe { copy_value(old, new, store.size) };
            }
        }
        self.close_gap(from, old_row);
        row
    }

    /// Fills a row whose values are gone with the last one.
    #[inline]
    fn close_gap(&mut self, id: TableId, row: usize) {
        let table = &mut self.tables[id];
        table.objects.swap_remove(row);
        table.rows_changed.set(true);
        let Some(&moved) = table.objects.get(row) else { return };
        for ty in table.key.types() {
            let store = &self.types[ty];
            if let Some((last, gap)) = store.value_at(id, table.objects.len()).zip(store.value_at(id, row)) {
                // SAFETY: the last row holds a value and is no longer counted; the gap holds none.
                unsafe { copy_value(last, gap, store.size) };
            }
        }
        self.objects.set_place(moved, id, row);
    }

    #[inline]
    fn placed(&self, object: Object) -> (TableId, usize) {
        self.objects.place(object).filter(|_| object != RESOURCES).expect("the object is placed")
    }
}

/// Most components are small, and for those two fixed copies that may overlap beat a call to `memcpy`.
///
/// # Safety
/// Both places are `size` bytes long, and apart.
#[inline(always)]
pub unsafe fn copy_value(from: NonNull<u8>, to: NonNull<u8>, size: usize) {
    // SAFETY: every copy stays within `size`.
    let ends = |width: usize| unsafe {
        to.copy_from_nonoverlapping(from, width);
        to.add(size - width).copy_from_nonoverlapping(from.add(size - width), width);
    };
    match size {
        4..8 => ends(4),
        8..16 => ends(8),
        16..32 => ends(16),
        32..=64 => ends(32),
        // SAFETY: as the caller promises.
        _ => unsafe { to.copy_from_nonoverlapping(from, size) },
    }
}
