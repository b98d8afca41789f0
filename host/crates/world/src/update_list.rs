//! The update list: the behaviors of a layer, in the order in which they run.

use std::collections::BTreeMap;
use std::ops::Range;

use kumiki::abi::access::RESOURCES;
use kumiki::abi::batch::UpdateEntry;
use kumiki::{Layer, Object};

use crate::{TypeKey, TypeMask, World};

/// The number of entries in a block. A block is skipped if none of its types has a callback to run.
const BLOCK_LEN: usize = 512;

/// The object index of a removed entry. No behavior's column is running for that object.
const GAP: u32 = RESOURCES.index();

fn is_live(entry: &UpdateEntry) -> bool {
    entry.object_index != GAP
}

fn type_of(entry: &UpdateEntry) -> TypeKey {
    TypeKey::at(entry.kind)
}

/// Sorted by sequence number, then by attachment order. Changes in the middle are batched into one pass in `tidy`.
///
/// Plugins follow the entries unchecked, so each must be a gap or refer to a placed object that has its type.
#[derive(Default)]
pub(crate) struct UpdateList {
    entries: Vec<UpdateEntry>,
    /// The types in each block, covering the first `indexed` entries.
    blocks: Vec<TypeMask>,
    indexed: usize,
    removed: usize,
    /// Entries that belong in the middle of the list, by sequence number.
    late: BTreeMap<u64, Vec<UpdateEntry>>,
}

impl UpdateList {
    #[inline]
    pub(crate) fn insert(&mut self, sequence: u64, object: Object, ty: TypeKey) {
        let entry = UpdateEntry { object_index: object.index(), kind: ty.index() as u32, sequence };
        let is_last = |last: &UpdateEntry| last.sequence < sequence || (last.sequence == sequence && is_live(last));
        if self.entries.last().is_none_or(is_last) {
            return self.entries.push(entry);
        }
        // Filling gaps keeps an object's run short, however often it loses and gains a behavior in one commit.
        let has_late = self.late.get(&sequence).is_some_and(|late| !late.is_empty());
        let run = self.run(sequence);
        match self.entries[run.clone()].iter_mut().find(|gap| !is_live(gap) && !has_late) {
            Some(gap) => {
                *gap = entry;
                self.removed -= 1;
                self.index_types(run);
            }
            None => self.late.entry(sequence).or_default().push(entry),
        }
    }

    pub(crate) fn remove(&mut self, sequence: u64, ty: TypeKey) {
        let run = self.run(sequence);
        let entries = &mut self.entries[run.clone()];
        if let Some(place) = entries.iter().position(|entry| type_of(entry) == ty && is_live(entry)) {
            entries[place].object_index = GAP;
            self.removed += 1;
            if place + 1 < entries.len() {
                entries[place..].rotate_left(1);
                self.index_types(run);
            }
        } else if let Some(late) = self.late.get_mut(&sequence) {
            late.retain(|entry| type_of(entry) != ty);
        }
    }

    pub(crate) fn retype(&mut self, sequence: u64, from: TypeKey, to: TypeKey) {
        let run = self.run(sequence);
        let entries = self.entries[run.clone()].iter_mut().chain(self.late.get_mut(&sequence).into_iter().flatten());
        entries
            .filter(|entry| type_of(entry) == from && is_live(entry))
            .for_each(|entry| entry.kind = to.index() as u32);
        self.index_types(run);
    }

    /// The range of one object's entries: the live ones first, then the gaps.
    fn run(&self, sequence: u64) -> Range<usize> {
        let start = self.start_of(sequence);
        start..start + self.entries[start..].iter().take_while(|entry| entry.sequence == sequence).count()
    }

    fn types_of(&self, sequence: u64) -> impl Iterator<Item = TypeKey> {
        let late = self.late.get(&sequence).into_iter().flatten();
        self.entries[self.run(sequence)].iter().chain(late).filter(|entry| is_live(entry)).map(type_of)
    }

    /// Adds the types of these entries to their blocks' masks.
    fn index_types(&mut self, places: Range<usize>) {
        self.blocks.resize(self.entries.len().div_ceil(BLOCK_LEN), TypeMask::default());
        places.for_each(|place| self.blocks[place / BLOCK_LEN].insert(type_of(&self.entries[place])));
    }

    fn start_of(&self, sequence: u64) -> usize {
        self.entries.partition_point(|entry| entry.sequence < sequence)
    }

    fn tidy(&mut self) {
        if !self.late.is_empty() || self.removed * 4 > self.entries.len() {
            self.sort_and_close_gaps();
        }
        let indexed = std::mem::replace(&mut self.indexed, self.entries.len());
        if indexed < self.entries.len() {
            self.index_types(indexed..self.entries.len());
        }
    }

    fn sort_and_close_gaps(&mut self) {
        if !self.late.is_empty() {
            self.entries.extend(std::mem::take(&mut self.late).into_values().flatten());
            // A stable sort of two sorted runs is one merge.
            self.entries.sort_by_key(|entry| entry.sequence);
        }
        self.entries.retain(is_live);
        self.blocks.clear();
        (self.removed, self.indexed) = (0, 0);
    }
}

impl World {
    /// Returns the next run of blocks, starting at `block`, that may contain one of `types`, and advances `block` past
    /// it. The run reflects the last [`Self::tidy_update_lists`], and includes removed entries and other types.
    #[inline]
    pub fn next_update_run(&self, layer: Layer, types: TypeMask, block: &mut usize) -> Option<&[UpdateEntry]> {
        let UpdateList { entries, blocks, .. } = &self.layers[layer].update_list;
        let start = *block + blocks[*block..].iter().position(|mask| mask.may_meet(types))?;
        *block = start + blocks[start..].iter().take_while(|mask| mask.may_meet(types)).count();
        Some(&entries[start * BLOCK_LEN..entries.len().min(*block * BLOCK_LEN)])
    }

    /// Like [`Self::next_update_run`], but returns one block.
    pub fn next_update_block(&self, layer: Layer, types: TypeMask, block: &mut usize) -> Option<&[UpdateEntry]> {
        let UpdateList { entries, blocks, .. } = &self.layers[layer].update_list;
        *block += blocks[*block..].iter().position(|mask| mask.may_meet(types))? + 1;
        entries.chunks(BLOCK_LEN).nth(*block - 1)
    }

    pub fn tidy_update_lists(&mut self) {
        for place in 0..self.layers.order().len() {
            let layer = self.layers.order()[place];
            self.layers[layer].update_list.tidy();
        }
    }

    /// The behaviors of a placed object, in attachment order. A component type that was never loaded counts as one.
    pub fn behaviors_of(&self, object: Object) -> impl Iterator<Item = TypeKey> {
        let layer = self.layer_of(object).and_then(|layer| self.layers.get(layer));
        layer.into_iter().flat_map(move |layer| layer.update_list.types_of(self.objects.sequence(object)))
    }

    /// Sets whether a type is a behavior. A type that becomes one is attached last on each of its objects.
    pub fn set_is_behavior(&mut self, ty: TypeKey, is_behavior: bool) {
        if std::mem::replace(&mut self.types[ty].is_behavior, is_behavior) == is_behavior {
            return;
        }
        self.refresh_column_caches_of(ty);
        for object in self.in_update_order(self.types[ty].tables()) {
            self.note_object_changed(object);
            self.edit_update_list(object, |update_list, sequence| match is_behavior {
                true => update_list.insert(sequence, object, ty),
                false => update_list.remove(sequence, ty),
            });
        }
    }

    #[inline]
    pub(crate) fn edit_update_list(&mut self, object: Object, edit: impl FnOnce(&mut UpdateList, u64)) {
        if let Some(layer) = self.layer_of(object) {
            edit(&mut self.layers[layer].update_list, self.objects.sequence(object));
        }
    }
}
