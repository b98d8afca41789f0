//! Staging memory for values that wait for the commit. They never move, so spawning cannot invalidate a borrow.

use std::ops::Range;
use std::ptr::NonNull;

use bumpalo::Bump;
use kumiki::Layer;
use kumiki::value::{Reader, Value};
use kumiki_base::Failure;

use super::stash;
use crate::{TableId, TypeKey, World};

/// A value in the staging memory. It must be passed back to the world, which either places or drops it.
#[must_use]
pub struct Staged {
    pub(super) value: NonNull<u8>,
    pub(super) ty: TypeKey,
}

impl Staged {
    #[inline]
    pub fn ty(&self) -> TypeKey {
        self.ty
    }

    #[inline]
    pub fn address(&self) -> NonNull<u8> {
        self.value
    }
}

#[derive(Default)]
pub(crate) struct Staging {
    pub(super) memory: Bump,
    /// How many values in `memory` are neither placed nor dropped.
    pub(super) live: usize,
    pub(super) pending: Vec<Pending>,
    /// If an object has two components of one type, the later one wins.
    pub(super) components: Vec<Part>,
    /// Consecutive spawns tend to be alike, so the last destination is cached.
    pub(super) latest: Destination,
}

pub(crate) struct Pending {
    pub layer: Layer,
    pub(super) spawner: u32,
    pub(super) first_component: u32,
    pub(super) component_count: u32,
}

impl Pending {
    #[inline]
    pub(super) fn components(&self) -> Range<usize> {
        self.first_component as usize..self.first_component as usize + self.component_count as usize
    }
}

/// A component of a pending object. It is packed, because the cost of mass spawning is mostly memory traffic.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub(super) struct Part {
    pub(super) value: NonNull<u8>,
    pub(super) ty: TypeKey,
}

/// The table for objects that are spawned in one layer with one list of types.
#[derive(Default)]
pub(super) struct Destination {
    pub(super) layer: Layer,
    pub(super) table: Option<TableId>,
    /// Each type with its index in the table's column cache.
    pub(super) types: Vec<(TypeKey, usize)>,
}

impl Destination {
    #[inline(always)]
    pub(super) fn table_for(&self, layer: Layer, parts: &[Part]) -> Option<TableId> {
        let is_same = self.layer == layer
            && self.types.len() == parts.len()
            && self.types.iter().zip(parts).all(|(known, given)| known.0 == given.ty);
        self.table.filter(|_| is_same)
    }
}

impl World {
    /// # Safety
    /// `value` is a valid value of the type, and is not used again.
    #[inline(always)]
    pub unsafe fn stage_moved(&mut self, ty: TypeKey, value: NonNull<u8>) -> Staged {
        // SAFETY: the value has its type's layout.
        let place = unsafe { stash(&self.staging.memory, value, self.types[ty].definition.layout()) };
        self.staging.live += 1;
        Staged { value: place, ty }
    }

    /// Stages a value of a built-in type.
    pub fn stage_builtin<T: 'static>(&mut self, ty: TypeKey, value: T) -> Staged {
        assert!(self.types[ty].definition.is::<T>());
        let mut value = std::mem::ManuallyDrop::new(value);
        // SAFETY: the value is of the type, and is not dropped here.
        unsafe { self.stage_moved(ty, NonNull::from(&mut *value).cast()) }
    }

    /// Stages the type's default, overwritten with the fields present in `encoded`. Fails if the type's code panics.
    pub fn stage(&mut self, ty: TypeKey, encoded: &[u8]) -> Result<Staged, Failure> {
        self.stage_counting(ty, encoded).map(|(staged, _)| staged)
    }

    /// Like [`Self::stage`], but also returns how many parts of `encoded` did not fit.
    pub(crate) fn stage_counting(&mut self, ty: TypeKey, encoded: &[u8]) -> Result<(Staged, u32), Failure> {
        let definition = &self.types[ty].definition;
        let place = self.staging.memory.alloc_layout(definition.layout());
        // SAFETY: the place is new and has the value's layout.
        let lost = unsafe { definition.create(place, encoded) }?;
        self.staging.live += 1;
        Ok((Staged { value: place, ty }, lost))
    }

    /// The type's default as a value. Returns [`Value::Keep`] if the type's code panics.
    pub fn default_value(&mut self, ty: TypeKey) -> Value {
        let staged = self.stage(ty, &[]);
        let Some(staged) = self.note_fault(ty, staged) else { return Value::Keep };
        let encoded = self.encode_staged(&staged);
        self.discard(staged);
        encoded.map_or(Value::Keep, |encoded| Reader::new(&encoded).read_new())
    }

    /// Encodes a staged value. Returns `None` if the type's code panics.
    pub fn encode_staged(&mut self, staged: &Staged) -> Option<Vec<u8>> {
        let mut encoded = Vec::new();
        // SAFETY: a staged value is valid, and no callback is borrowing it.
        let outcome = unsafe { self.types[staged.ty].definition.write(staged.value, &mut encoded) };
        self.note_fault(staged.ty, outcome).map(|()| encoded)
    }

    #[inline]
    pub fn discard(&mut self, staged: Staged) {
        let (ty, value) = (staged.ty, self.take_staged(staged));
        // SAFETY: a staged value is valid, and `staged` was its only owner.
        unsafe { self.drop_value(ty, value) };
    }

    /// Resets the staging memory for reuse. Every staged value and pending object must have been placed or dropped.
    pub fn clear_staging(&mut self) {
        self.assert_nothing_staged();
        self.staging.memory.reset();
        self.staging.pending.clear();
        self.staging.components.clear();
    }

    /// Frees the staging memory. Nothing may be staged.
    pub fn free_staging(&mut self) {
        self.assert_nothing_staged();
        self.staging = Staging::default();
    }

    pub(crate) fn assert_nothing_staged(&self) {
        assert_eq!(self.staging.live, 0, "a staged value was neither placed nor dropped");
    }

    #[inline]
    pub(super) fn take_staged(&mut self, staged: Staged) -> NonNull<u8> {
        self.staging.live -= 1;
        staged.value
    }
}
