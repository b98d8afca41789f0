//! The behaviors of a layer, in the order in which they run.

use std::collections::BTreeMap;

use kumiki::{Layer, Object};

use super::{TypeKey, World};

#[derive(Clone, Copy)]
pub struct RosterEntry {
    /// None once the entry is removed.
    pub object: Object,
    pub ty: TypeKey,
    sequence: u64,
}

/// Sorted by the objects' sequence, then by attachment. Changes in the middle wait for one pass in `tidy`.
#[derive(Default)]
pub(super) struct Roster {
    entries: Vec<RosterEntry>,
    removed: usize,
    /// Entries that belong before the end, by sequence.
    late: BTreeMap<u64, Vec<RosterEntry>>,
}

impl Roster {
    #[inline]
    pub(super) fn insert(&mut self, sequence: u64, object: Object, ty: TypeKey) {
        let entry = RosterEntry { object, ty, sequence };
        if self.entries.last().is_none_or(|last| last.sequence <= sequence) {
            self.entries.push(entry);
        } else {
            self.late.entry(sequence).or_default().push(entry);
        }
    }

    pub(super) fn remove(&mut self, sequence: u64, ty: TypeKey) {
        if let Some(entry) = self.entry_mut(sequence, ty) {
            entry.object = Object::NONE;
            self.removed += 1;
        }
    }

    pub(super) fn retype(&mut self, sequence: u64, from: TypeKey, to: TypeKey) {
        if let Some(entry) = self.entry_mut(sequence, from) {
            entry.ty = to;
        }
    }

    fn entry_mut(&mut self, sequence: u64, ty: TypeKey) -> Option<&mut RosterEntry> {
        let start = self.start_of(sequence);
        let sorted = self.entries[start..].iter_mut().take_while(|entry| entry.sequence == sequence);
        let late = self.late.get_mut(&sequence).into_iter().flatten();
        sorted.chain(late).find(|entry| entry.ty == ty && entry.object != Object::NONE)
    }

    fn types_of(&self, sequence: u64) -> impl Iterator<Item = TypeKey> {
        let sorted = self.entries[self.start_of(sequence)..].iter().take_while(move |entry| entry.sequence == sequence);
        let late = self.late.get(&sequence).into_iter().flatten();
        sorted.chain(late).filter(|entry| entry.object != Object::NONE).map(|entry| entry.ty)
    }

    fn start_of(&self, sequence: u64) -> usize {
        self.entries.partition_point(|entry| entry.sequence < sequence)
    }

    fn tidy(&mut self) {
        if self.late.is_empty() && self.removed * 4 <= self.entries.len() {
            return;
        }
        if !self.late.is_empty() {
            self.entries.extend(std::mem::take(&mut self.late).into_values().flatten());
            // A stable sort of two sorted runs is one merge.
            self.entries.sort_by_key(|entry| entry.sequence);
        }
        self.entries.retain(|entry| entry.object != Object::NONE);
        self.removed = 0;
    }
}

impl World {
    /// The behaviors of a layer as of the last [`Self::tidy_rosters`], with removed entries among them.
    #[inline]
    pub fn roster(&self, layer: Layer) -> &[RosterEntry] {
        &self.layers[layer].roster.entries
    }

    pub fn tidy_rosters(&mut self) {
        for place in 0..self.layers.order().len() {
            let layer = self.layers.order()[place];
            self.layers[layer].roster.tidy();
        }
    }

    /// The behaviors of a placed object, in the order attached. A type that has never been loaded may be one.
    pub fn rostered(&self, object: Object) -> impl Iterator<Item = TypeKey> {
        let layer = self.layer_of(object).and_then(|layer| self.layers.get(layer));
        layer.into_iter().flat_map(move |layer| layer.roster.types_of(self.objects.info(object.index()).sequence))
    }

    /// Says whether a type is a behavior. One that becomes so is attached last on each of its objects.
    pub fn set_rostered(&mut self, ty: TypeKey, rostered: bool) {
        if std::mem::replace(&mut self.types[ty].rostered, rostered) == rostered {
            return;
        }
        for object in self.in_update_order(self.types[ty].tables()) {
            self.edit_roster(object, |roster, sequence| match rostered {
                true => roster.insert(sequence, object, ty),
                false => roster.remove(sequence, ty),
            });
        }
    }

    #[inline]
    pub(super) fn edit_roster(&mut self, object: Object, edit: impl FnOnce(&mut Roster, u64)) {
        if let Some(layer) = self.layer_of(object) {
            edit(&mut self.layers[layer].roster, self.objects.info(object.index()).sequence);
        }
    }
}
