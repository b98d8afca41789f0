//! Moving objects between tables.

use std::ptr::NonNull;

use kumiki::Object;
use kumiki::abi::access::RESOURCES;

use super::{Staged, copy_value};
use crate::tables::TableKey;
use crate::{TableId, TypeKey, World};

impl World {
    /// Attaches a component, enabled, to a placed object that lacks it.
    #[inline]
    pub fn attach(&mut self, object: Object, staged: Staged) {
        let ty = staged.ty();
        let (from, old_row) = self.placed(object);
        assert!(self.types[ty].column(from).is_none());
        let to = self.table_across(from, ty, Some(true));
        let row = self.move_row(object, (from, old_row), to);
        let value = self.take_staged(staged);
        // SAFETY: the staged value is moved out, and it is the only value that the new row lacks.
        unsafe { self.put(ty, to, row, value) };
        self.types[ty].note_write(None);
        if self.types[ty].is_behavior {
            self.edit_update_list(object, |update_list, sequence| update_list.insert(sequence, object, ty));
        }
    }

    /// Drops a component of a placed object, if it is there.
    #[inline]
    pub fn detach(&mut self, object: Object, ty: TypeKey) {
        let (from, row) = self.placed(object);
        if self.types[ty].column(from).is_none() {
            return;
        }
        if self.tables[from].column_cache.needs_cleanup {
            // SAFETY: the move below leaves the value behind.
            unsafe { self.end_value(object, (from, row), ty) };
        }
        self.types[ty].note_write(None);
        self.replace_set_aside(object, ty, None);
        let to = self.table_across(from, ty, None);
        self.move_row(object, (from, row), to);
    }

    /// Enables or disables a component of a placed object. Returns whether its state changed.
    pub fn set_enabled(&mut self, object: Object, ty: TypeKey, enabled: bool) -> bool {
        let changes = self.enabled(object, ty) == Some(!enabled);
        if changes {
            let place = self.placed(object);
            let to = self.table_across(place.0, ty, Some(enabled));
            self.move_row(object, place, to);
            self.teleported.push(object);
        }
        changes
    }

    /// Removes a placed object that has no children.
    #[inline(always)]
    pub fn despawn(&mut self, object: Object) {
        let (table, row) = self.placed(object);
        if self.tables[table].column_cache.needs_cleanup {
            for member in 0..self.tables[table].key.members.len() {
                // SAFETY: the row is removed below.
                unsafe { self.end_value(object, (table, row), self.tables[table].key.members[member].0) };
            }
        }
        self.close_gap(table, row);
        if !self.set_aside.is_empty() {
            self.set_aside.remove(&object);
        }
        if self.objects.has_links(object) {
            self.leave_parent(object);
            self.clear_name(object);
        }
        self.objects.release(object);
    }

    /// Drops one of an object's components, and removes it from the update list.
    ///
    /// # Safety
    /// The object is in this table and row, and the value there is not used again.
    unsafe fn end_value(&mut self, object: Object, (table, row): (TableId, usize), ty: TypeKey) {
        if let Some(value) = self.types[ty].value_at(table, row) {
            // SAFETY: as the caller promises.
            unsafe { self.drop_value(ty, value) };
        }
        if self.types[ty].is_behavior {
            self.edit_update_list(object, |update_list, sequence| update_list.remove(sequence, ty));
        }
    }

    /// Replaces a component that a placed object has, or a resource.
    pub(crate) fn overwrite(&mut self, object: Object, staged: Staged) {
        let ty = staged.ty();
        let (place, value) = (self.locate_to_write(object, ty).expect("it has the type"), self.take_staged(staged));
        // SAFETY: the place holds a valid value, and the staged one is moved there once that is dropped.
        unsafe {
            self.drop_value(ty, place);
            copy_value(value, place, self.types[ty].size);
        }
    }

    /// Adds a resource that the world does not have yet.
    pub fn add_resource(&mut self, staged: Staged) {
        let (ty, table) = (staged.ty(), TableId::RESOURCES);
        assert!(self.types[ty].column(table).is_none());
        self.tables[table].key.set(ty, Some(true));
        self.types[ty].open_column(table, false);
        self.types[ty].grow_column(table, 0, 1);
        self.types[ty].tables.push(table);
        let value = self.take_staged(staged);
        // SAFETY: the staged value is moved out, and the new column has room for it.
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

    /// Moves every value of `from` to `to`, which has the same definition. If an object has both, `from` is dropped.
    pub fn retype(&mut self, from: TypeKey, to: TypeKey) {
        assert!(std::rc::Rc::ptr_eq(&self.types[from].definition, &self.types[to].definition));
        if let Some(value) = self.locate(RESOURCES, from) {
            // SAFETY: the value is valid for `to` as well, and its column is closed without dropping it.
            let staged = unsafe { self.stage_moved(to, value) };
            self.types[from].close_column(TableId::RESOURCES, 1);
            self.tables[TableId::RESOURCES].key.set(from, None);
            self.remove_resource(to);
            self.add_resource(staged);
            let parts = self.replace_set_aside(RESOURCES, from, None);
            self.replace_set_aside(RESOURCES, to, parts);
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
            let staged = unsafe { self.stage_moved(to, value) };
            let target = self.table_like(source, |key| {
                key.set(from, None);
                key.set(to, enabled);
            });
            let (row, value) = (self.move_row(object, (source, row), target), self.take_staged(staged));
            // SAFETY: the staged value is moved out, and it is the only value that the new row lacks.
            unsafe { self.put(to, target, row, value) };
            self.edit_update_list(object, |update_list, sequence| update_list.retype(sequence, from, to));
            let parts = self.replace_set_aside(object, from, None);
            self.replace_set_aside(object, to, parts);
        }
    }

    /// Moves a placed object to the table that has the same components and a changed key.
    pub(crate) fn rekey(&mut self, object: Object, change: impl FnOnce(&mut TableKey)) {
        let (from, row) = self.placed(object);
        let to = self.table_like(from, change);
        if to != from {
            self.move_row(object, (from, row), to);
        }
    }

    /// Adds a row without values, which the caller must `put` there.
    #[inline(always)]
    pub(super) fn push_row(&mut self, id: TableId, object: Object) -> usize {
        let row = self.tables[id].objects.len();
        if row == self.tables[id].capacity {
            self.grow_table(id);
        }
        let table = &mut self.tables[id];
        table.objects.push(object);
        table.rows_changed.set();
        self.objects.set_place(object, id, row);
        row
    }

    #[cold]
    fn grow_table(&mut self, id: TableId) {
        let table = &mut self.tables[id];
        let capacity = (table.capacity * 2).max(4);
        table.key.types().for_each(|ty| self.types[ty].grow_column(id, table.capacity, capacity));
        table.capacity = capacity;
        self.refresh_column_cache(id);
    }

    /// # Safety
    /// `value` is a valid value of the type and is not used again. The row is within capacity and holds no such value.
    #[inline]
    unsafe fn put(&mut self, ty: TypeKey, table: TableId, row: usize, value: NonNull<u8>) {
        let store = &self.types[ty];
        let place = store.value_at(table, row).expect("the table has the type");
        // SAFETY: as the caller promises.
        unsafe { copy_value(value, place, store.size) };
    }

    /// Moves a row to another table, copying the components that both tables have. The caller handles the others,
    /// before or right after this.
    #[inline(always)]
    fn move_row(&mut self, object: Object, (from, old_row): (TableId, usize), to: TableId) -> usize {
        assert!(from != to);
        let row = self.push_row(to, object);
        // SAFETY: the old row holds values and is closed below; the new one has room.
        unsafe { self.tables[from].column_cache.copy_row_to(old_row, &self.tables[to].column_cache, row) };
        self.close_gap(from, old_row);
        row
    }

    /// Swap-removes a row whose values have been moved out or dropped.
    #[inline(always)]
    fn close_gap(&mut self, id: TableId, row: usize) {
        let table = &mut self.tables[id];
        let last = table.objects.pop().expect("the table has the row");
        table.rows_changed.set();
        let last_row = table.objects.len();
        let Some(gap) = table.objects.get_mut(row) else { return };
        *gap = last;
        // SAFETY: the last row holds values and is no longer counted; the gap holds none.
        unsafe { table.column_cache.copy_row(last_row, row) };
        self.objects.set_place(last, id, row);
    }

    #[inline]
    fn placed(&self, object: Object) -> (TableId, usize) {
        self.objects.place(object).filter(|_| object != RESOURCES).expect("the object is placed")
    }
}
