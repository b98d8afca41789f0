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

impl RosterEntry {
    fn is_live(&self) -> bool {
        self.object != Object::NONE
    }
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
        let is_last = |last: &RosterEntry| last.sequence < sequence || (last.sequence == sequence && last.is_live());
        if self.entries.last().is_none_or(is_last) {
            return self.entries.push(entry);
        }
        // Filling gaps keeps an object's run short, however often it loses and gains a behavior in one commit.
        let has_late = self.late.get(&sequence).is_some_and(|late| !late.is_empty());
        match self.run_mut(sequence).iter_mut().find(|gap| !gap.is_live() && !has_late) {
            Some(gap) => {
                *gap = entry;
                self.removed -= 1;
            }
            None => self.late.entry(sequence).or_default().push(entry),
        }
    }

    pub(super) fn remove(&mut self, sequence: u64, ty: TypeKey) {
        let run = self.run_mut(sequence);
        if let Some(place) = run.iter().position(|entry| entry.ty == ty && entry.is_live()) {
            run[place].object = Object::NONE;
            run[place..].rotate_left(1);
            self.removed += 1;
        } else if let Some(late) = self.late.get_mut(&sequence) {
            late.retain(|entry| entry.ty != ty);
        }
    }

    pub(super) fn retype(&mut self, sequence: u64, from: TypeKey, to: TypeKey) {
        let retype = |entries: &mut [RosterEntry]| {
            entries.iter_mut().filter(|entry| entry.ty == from).for_each(|entry| entry.ty = to);
        };
        retype(self.run_mut(sequence));
        self.late.get_mut(&sequence).into_iter().for_each(|late| retype(late));
    }

    /// One object's sorted entries: the live ones, and then the gaps.
    fn run_mut(&mut self, sequence: u64) -> &mut [RosterEntry] {
        let start = self.start_of(sequence);
        let len = self.entries[start..].iter().take_while(|entry| entry.sequence == sequence).count();
        &mut self.entries[start..][..len]
    }

    fn types_of(&self, sequence: u64) -> impl Iterator<Item = TypeKey> {
        let sorted = self.entries[self.start_of(sequence)..].iter().take_while(move |entry| entry.sequence == sequence);
        let late = self.late.get(&sequence).into_iter().flatten();
        sorted.chain(late).filter(|entry| entry.is_live()).map(|entry| entry.ty)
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
        self.entries.retain(RosterEntry::is_live);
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
