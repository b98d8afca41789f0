//! Values and objects that wait for the commit. They stay put, so spawning never moves borrowed data.

use std::ops::Range;
use std::ptr::NonNull;

use bumpalo::Bump;
use kumiki::value::{Reader, Value};
use kumiki::{Layer, Object};

use super::rows::copy_value;
use crate::problems::Failure;
use crate::world::{TableId, TypeKey, World};

/// A value that waits in the staging memory. Give it back to the world, which either places or drops it.
#[must_use]
pub struct Datum {
    value: NonNull<u8>,
    ty: TypeKey,
}

impl Datum {
    #[inline]
    pub fn ty(&self) -> TypeKey {
        self.ty
    }

    #[inline]
    pub fn address(&self) -> NonNull<u8> {
        self.value
    }
}

pub(in crate::world) struct Pending {
    pub layer: Layer,
    spawner: u32,
    components: Range<usize>,
}

#[derive(Default)]
pub(in crate::world) struct Staging {
    memory: Bump,
    /// How many values in `memory` are neither placed nor dropped.
    live: usize,
    pending: Vec<Pending>,
    components: Vec<(TypeKey, NonNull<u8>)>,
    /// Spawns tend to repeat one set of types, so the last table is remembered for it.
    last_types: Vec<TypeKey>,
    last_table: Option<(Layer, TableId)>,
}

impl World {
    /// # Safety
    /// `value` is a valid value of the type, and is not used again.
    #[inline]
    pub unsafe fn stage_moved(&mut self, ty: TypeKey, value: NonNull<u8>) -> Datum {
        let layout = self.types[ty].definition.layout();
        let place = self.staging.memory.alloc_layout(layout);
        // SAFETY: the place is new and has the value's layout.
        unsafe { copy_value(value, place, layout.size()) };
        self.staging.live += 1;
        Datum { value: place, ty }
    }

    /// A value of a built-in type.
    pub fn stage_builtin<T: 'static>(&mut self, ty: TypeKey, value: T) -> Datum {
        assert!(self.types[ty].definition.is::<T>());
        let mut value = std::mem::ManuallyDrop::new(value);
        // SAFETY: the value is of the type, and is not dropped here.
        unsafe { self.stage_moved(ty, NonNull::from(&mut *value).cast()) }
    }

    /// The type's default with what `form` mentions. There is none if the type's code panics.
    pub fn stage(&mut self, ty: TypeKey, form: &[u8]) -> Result<Datum, Failure> {
        self.stage_counting(ty, form).map(|(datum, _)| datum)
    }

    /// The same, with how many parts of `form` did not fit.
    pub(in crate::world) fn stage_counting(&mut self, ty: TypeKey, form: &[u8]) -> Result<(Datum, u32), Failure> {
        let definition = &self.types[ty].definition;
        let place = self.staging.memory.alloc_layout(definition.layout());
        // SAFETY: the place is new and has the value's layout.
        let lost = unsafe { definition.create(place, form) }?;
        self.staging.live += 1;
        Ok((Datum { value: place, ty }, lost))
    }

    /// The type's default as a value. It says nothing if the type's code panics.
    pub fn default_value(&mut self, ty: TypeKey) -> Value {
        let staged = self.stage(ty, &[]);
        let Some(datum) = self.note_fault(ty, staged) else { return Value::Keep };
        let form = self.datum_form(&datum);
        self.discard(datum);
        form.map_or(Value::Keep, |form| Reader::new(&form).read_new())
    }

    /// A datum in the value form. There is none if the type's code panics.
    pub fn datum_form(&mut self, datum: &Datum) -> Option<Vec<u8>> {
        let mut form = Vec::new();
        // SAFETY: a datum's value is valid, and no callback has it now.
        let outcome = unsafe { self.types[datum.ty].definition.write(datum.value, &mut form) };
        self.note_fault(datum.ty, outcome).map(|()| form)
    }

    #[inline]
    pub fn discard(&mut self, datum: Datum) {
        let (ty, value) = (datum.ty, self.take_datum(datum));
        // SAFETY: a datum's value is valid, and this was its one owner.
        unsafe { self.drop_value(ty, value) };
    }

    /// Makes an object that can be used at once, but that no query sees before [`Self::place`].
    #[inline]
    pub fn spawn(&mut self, layer: Layer, name: &str, spawner: u32) -> Object {
        let object = self.objects.allocate(self.staging.pending.len());
        self.staging.pending.push(Pending { layer, spawner, components: 0..0 });
        self.set_name(object, name);
        object
    }

    /// The same for an object of an image, which has its handle and its place in the update order already.
    pub(in crate::world) fn respawn(&mut self, object: Object, sequence: u64, layer: Layer, name: &str) -> Option<()> {
        self.objects.revive(object, sequence, self.staging.pending.len())?;
        self.staging.pending.push(Pending { layer, spawner: 0, components: 0..0 });
        self.set_name(object, name);
        Some(())
    }

    /// Gives a component to an object that is not placed yet. One object gets all of its own before the next.
    #[inline]
    pub fn equip(&mut self, object: Object, datum: Datum) {
        let index = self.objects.pending_place(object).expect("the object is pending");
        let Staging { pending, components, .. } = &mut self.staging;
        let range = &mut pending[index].components;
        if range.start == range.end {
            *range = components.len()..components.len();
        }
        assert_eq!(range.end, components.len());
        match components[range.clone()].iter_mut().find(|(ty, _)| *ty == datum.ty) {
            Some((_, earlier)) => {
                let value = std::mem::replace(earlier, datum.value);
                self.discard(Datum { value, ty: datum.ty });
            }
            None => {
                components.push((datum.ty, datum.value));
                range.end += 1;
            }
        }
    }

    /// Who spawned an object that is not placed yet.
    pub fn spawner(&self, object: Object) -> Option<u32> {
        self.pending(object).map(|pending| pending.spawner)
    }

    /// Whether the object is pending, and its layer still there.
    #[inline]
    pub fn can_place(&self, object: Object) -> bool {
        self.pending(object).is_some_and(|pending| self.layers.place(pending.layer).is_some())
    }

    /// Moves an object that [can be placed](Self::can_place) into its table.
    #[inline]
    pub fn place(&mut self, object: Object) {
        let Some(pending) = self.pending(object) else { return };
        let (layer, range) = (pending.layer, pending.components.clone());
        let table = self.table_for(layer, range.clone());
        let row = self.push_row(table, object);
        self.staging.live -= range.len();
        for index in range {
            let (ty, value) = self.staging.components[index];
            // SAFETY: the object is no longer pending, so nothing else refers to the value. The row is new.
            unsafe { self.put(ty, table, row, value) };
            if self.types[ty].rostered {
                self.edit_roster(object, |roster, sequence| roster.insert(sequence, object, ty));
            }
        }
        if self.objects.info(object.index()).parent != 0 {
            self.rekey(object, |key| key.parented = true);
        }
    }

    /// Ends a pending object before it was ever placed.
    pub fn abandon(&mut self, object: Object) {
        let Some(pending) = self.pending(object) else { return };
        for index in pending.components.clone() {
            let (ty, value) = self.staging.components[index];
            self.discard(Datum { value, ty });
        }
        self.leave_parent(object);
        while let Some(child) = self.first_child(object) {
            self.leave_parent(child);
        }
        self.clear_name(object);
        self.objects.release(object);
    }

    /// Reuses the staging memory, once every datum and pending object is dealt with.
    pub fn clear_staging(&mut self) {
        self.assert_nothing_staged();
        self.staging.memory.reset();
        self.staging.pending.clear();
        self.staging.components.clear();
    }

    pub(in crate::world) fn assert_nothing_staged(&self) {
        assert_eq!(self.staging.live, 0, "a staged value was neither placed nor dropped");
    }

    #[inline]
    pub(in crate::world) fn pending(&self, object: Object) -> Option<&Pending> {
        self.objects.pending_place(object).map(|index| &self.staging.pending[index])
    }

    pub(super) fn pending_value(&self, object: Object, ty: TypeKey) -> Option<NonNull<u8>> {
        let components = &self.staging.components[self.pending(object)?.components.clone()];
        components.iter().find(|component| component.0 == ty).map(|component| component.1)
    }

    #[inline]
    pub(super) fn take_datum(&mut self, datum: Datum) -> NonNull<u8> {
        self.staging.live -= 1;
        datum.value
    }

    #[inline]
    fn table_for(&mut self, layer: Layer, components: Range<usize>) -> TableId {
        let types = self.staging.components[components].iter().map(|component| component.0);
        // A table lasts as long as its layer, and a layer's handle is never used twice.
        if let Some((known, table)) = self.staging.last_table
            && known == layer
            && types.clone().eq(self.staging.last_types.iter().copied())
        {
            return table;
        }
        self.staging.last_types.clear();
        self.staging.last_types.extend(types.clone());
        let wanted = &mut self.tables.wanted;
        (wanted.layer, wanted.active, wanted.parented) = (layer, true, false);
        wanted.members.clear();
        wanted.members.extend(types.map(|ty| (ty, true)));
        wanted.members.sort_unstable();
        let table = self.wanted_table();
        self.staging.last_table = Some((layer, table));
        table
    }
}
