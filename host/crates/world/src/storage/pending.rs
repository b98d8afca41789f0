//! Objects that have been spawned, and wait for the commit to put them into their tables.

use std::ops::Range;
use std::ptr::NonNull;

use kumiki::{Layer, Object};

use super::staging::{Part, Pending};
use super::{Staged, Staging};
use crate::{TableId, TypeKey, TypeMask, World};

impl World {
    /// Creates a pending object. It can be used immediately, but no query sees it before [`Self::place`].
    #[inline(always)]
    pub fn spawn(&mut self, layer: Layer, name: &str, spawner: u32) -> Object {
        let object = self.objects.allocate(self.staging.pending.len());
        let first_component = self.staging.components.len() as u32;
        self.staging.pending.push(Pending { layer, spawner, first_component, component_count: 0 });
        if !name.is_empty() {
            self.give_name(object, name);
        }
        object
    }

    /// Like [`Self::spawn`], for a restored object that already has a handle and a sequence number.
    pub(crate) fn respawn(&mut self, object: Object, sequence: u64, layer: Layer, name: &str) -> Option<()> {
        self.objects.occupy(object, sequence, self.staging.pending.len())?;
        self.staging.pending.push(Pending { layer, spawner: 0, first_component: 0, component_count: 0 });
        self.set_name(object, name);
        Some(())
    }

    /// Respawns an object under its old handle, if its slot was reserved when it was destroyed.
    pub fn respawn_reserved(&mut self, object: Object, sequence: u64, layer: Layer, name: &str) -> Option<()> {
        self.objects.unreserve(object)?;
        self.respawn(object, sequence, layer, name)
    }

    /// Adds a component to a pending object. All of one object's components must be added before the next object's.
    pub fn add_to_pending(&mut self, object: Object, staged: Staged) {
        let index = self.objects.pending_place(object).expect("the object is pending");
        let (pending, end) = (&mut self.staging.pending[index], self.staging.components.len() as u32);
        assert!(pending.component_count == 0 || pending.first_component + pending.component_count == end);
        pending.first_component = end - pending.component_count;
        pending.component_count += 1;
        self.staging.components.push(Part { value: staged.value, ty: staged.ty });
    }

    /// Adds a component to the most recently spawned object. No other object may have received a component since.
    #[inline(always)]
    pub fn add_to_newest(&mut self, staged: Staged) {
        let pending = self.staging.pending.last_mut().expect("an object is pending");
        debug_assert_eq!(pending.components().end, self.staging.components.len());
        pending.component_count += 1;
        self.staging.components.push(Part { value: staged.value, ty: staged.ty });
    }

    /// The `spawner` that was passed to [`Self::spawn`], if the object is still pending.
    pub fn spawner(&self, object: Object) -> Option<u32> {
        self.pending(object).map(|pending| pending.spawner)
    }

    /// Moves a pending object into its table, and returns its types. If its layer is gone, the object stays pending.
    #[inline(always)]
    pub fn place(&mut self, object: Object) -> Option<TypeMask> {
        let pending = self.pending(object)?;
        let (layer, mut range, has_parent) = (pending.layer, pending.components(), self.parent(object).is_some());
        let table = match self.staging.latest.table_for(layer, &self.staging.components[range.clone()]) {
            Some(table) => table,
            None => {
                let (table, kept) = self.find_destination(layer, range.clone())?;
                range.end = range.start + kept;
                table
            }
        };
        let row = self.push_row(table, object);
        let (staging, column_cache) = (&mut self.staging, &self.tables[table].column_cache);
        staging.live -= staging.latest.types.len();
        for (part, &(_, column)) in staging.components[range].iter().zip(&staging.latest.types) {
            // SAFETY: the object is no longer pending, so nothing else refers to the value. The row is new.
            unsafe { column_cache.put(column, row, part.value) };
        }
        let mask = column_cache.mask;
        if column_cache.needs_cleanup || has_parent {
            self.finish_placing(object);
        }
        Some(mask)
    }

    /// Adds a just-placed object's behaviors to the update list, and moves a child to a `parented` table.
    #[inline(never)]
    fn finish_placing(&mut self, object: Object) {
        for place in 0..self.staging.latest.types.len() {
            let (ty, _) = self.staging.latest.types[place];
            if self.types[ty].is_behavior {
                self.edit_update_list(object, |update_list, sequence| update_list.insert(sequence, object, ty));
            }
        }
        if self.parent(object).is_some() {
            self.rekey(object, |key| key.parented = true);
        }
    }

    /// Destroys a pending object that was never placed.
    pub fn abandon(&mut self, object: Object) {
        let Some(pending) = self.pending(object) else { return };
        for index in pending.components() {
            let Part { value, ty } = self.staging.components[index];
            self.discard(Staged { value, ty });
        }
        self.leave_parent(object);
        while let Some(child) = self.first_child(object) {
            self.leave_parent(child);
        }
        self.clear_name(object);
        self.objects.release(object);
    }

    #[inline]
    pub(crate) fn pending(&self, object: Object) -> Option<&Pending> {
        self.objects.pending_place(object).map(|index| &self.staging.pending[index])
    }

    pub(super) fn pending_value(&self, object: Object, ty: TypeKey) -> Option<NonNull<u8>> {
        let components = &self.staging.components[self.pending(object)?.components()];
        components.iter().rfind(|part| part.ty == ty).map(|part| part.value)
    }

    /// Finds the table for these components and caches it as the latest destination. Moves one component of each type
    /// to the front of `range`, and returns the table and their count. Returns `None` if the layer is not placed.
    #[inline(never)]
    fn find_destination(&mut self, layer: Layer, range: Range<usize>) -> Option<(TableId, usize)> {
        self.layers.place(layer)?;
        let mut kept = range.start..range.start;
        for index in range {
            let part = self.staging.components[index];
            if let Some(earlier) = self.staging.components[kept.clone()].iter_mut().find(|known| known.ty == part.ty) {
                let Part { value, ty } = std::mem::replace(earlier, part);
                self.discard(Staged { value, ty });
            } else {
                self.staging.components[kept.end] = part;
                kept.end += 1;
            }
        }
        let wanted = &mut self.tables.wanted;
        (wanted.layer, wanted.active, wanted.parented) = (layer, true, false);
        wanted.members.clear();
        wanted.members.extend(self.staging.components[kept.clone()].iter().map(|part| (part.ty, true)));
        wanted.members.sort_unstable();
        let table = self.wanted_table();
        let Staging { components, latest, .. } = &mut self.staging;
        let column = |ty: TypeKey| self.tables[table].column_cache.column_of(ty).expect("the table has the type");
        (latest.layer, latest.table) = (layer, Some(table));
        latest.types.clear();
        latest.types.extend(components[kept].iter().map(|part| (part.ty, column(part.ty))));
        Some((table, latest.types.len()))
    }

    /// Clears the cached destination. Call this when tables are freed.
    pub(crate) fn forget_destination(&mut self) {
        self.staging.latest.table = None;
    }
}
