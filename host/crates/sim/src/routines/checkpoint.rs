//! Coroutines in checkpoints. One that has slept since the last checkpoint is neither saved nor restored again.

use std::sync::Arc;

use kumiki::Layer;
use kumiki::abi::routines::Clock;
use kumiki_world::Shared;

use super::snapshot::{RoutinesSnapshot, SavedCoroutine};
use super::{CoroutineKey, effects};
use crate::Simulation;

const BLOCK_LEN: usize = u64::BITS as usize;

/// The coroutines in consecutive slots.
type Block = Shared<[Option<Shared<SavedCoroutine>>; BLOCK_LEN]>;

/// What has changed since the last checkpoint.
#[derive(Default)]
pub struct Changes {
    /// For each block, a bit for each slot whose coroutine has begun, ended, run or been woken.
    slots: Vec<u64>,
    saved: Vec<Block>,
    /// The distinct outlines among the saved coroutines.
    outlines: Vec<Arc<[u8]>>,
}

impl Changes {
    #[inline]
    pub fn note(&mut self, slot: u32) {
        if let Some(bits) = self.slots.get_mut(slot as usize / BLOCK_LEN) {
            *bits |= 1 << (slot as usize % BLOCK_LEN);
        }
    }

    pub fn note_added(&mut self, slot: u32) {
        self.slots.resize(self.slots.len().max(slot as usize / BLOCK_LEN + 1), 0);
        self.note(slot);
    }

    /// The slot's coroutine in the last checkpoint, unless the slot has changed.
    fn unchanged(&self, block: usize, place: usize) -> Option<Option<&Shared<SavedCoroutine>>> {
        let is_same = self.slots.get(block).is_none_or(|bits| bits >> place & 1 == 0);
        is_same.then(|| self.saved.get(block).and_then(|block| block[place].as_ref()))
    }

    fn share_outlines(&mut self, outlines: &mut Arc<[u8]>) {
        match self.outlines.iter().find(|known| *known == outlines) {
            Some(known) => *outlines = Arc::clone(known),
            None => {
                self.outlines.retain(|known| Arc::strong_count(known) > 1);
                self.outlines.push(Arc::clone(outlines));
            }
        }
    }
}

#[derive(Clone, Default)]
pub struct SavedCoroutines {
    blocks: Shared<Vec<Block>>,
    layer_clocks: Vec<(Layer, Clock)>,
}

impl SavedCoroutines {
    pub fn add_to(&self, snapshot: &mut RoutinesSnapshot) {
        if !self.blocks.is_empty() {
            self.set_in(snapshot, self.blocks.iter().flat_map(|block| block.iter().flatten()).collect());
        }
    }

    fn set_in(&self, snapshot: &mut RoutinesSnapshot, mut chosen: Vec<&Shared<SavedCoroutine>>) {
        chosen.sort_by_key(|saved| saved.id());
        let of_layer = |layer: Layer| self.layer_clocks.iter().find(|it| it.0 == layer).map(|it| it.1);
        snapshot.set_coroutines(
            chosen.into_iter().map(|it| (SavedCoroutine::clone(it), it.timing.clock(of_layer))).collect(),
        );
    }
}

impl Simulation {
    pub(crate) fn checkpoint_coroutines(&mut self) -> SavedCoroutines {
        for index in 0..self.coroutines.changes.slots.len() {
            if self.coroutines.changes.slots[index] == 0 {
                continue;
            }
            let slots = std::array::from_fn(|place| match self.coroutines.changes.unchanged(index, place) {
                Some(saved) => saved.cloned(),
                None => {
                    let mut saved = self.save_coroutine(self.coroutines.key_at(index * BLOCK_LEN + place)?)?;
                    self.coroutines.changes.share_outlines(&mut saved.outlines);
                    let size = saved.heap_size();
                    Some(Shared::new(saved, size))
                }
            });
            let changes = &mut self.coroutines.changes;
            changes.slots[index] = 0;
            // A block is changed from when it is added until it is first saved, so none is skipped here.
            changes.saved.splice(index..changes.saved.len().min(index + 1), [Shared::new(slots, 0)]);
        }
        SavedCoroutines {
            blocks: self.coroutines.changes.saved.clone().into(),
            layer_clocks: self.world.layers.in_order().map(|(handle, layer)| (handle, layer.clock)).collect(),
        }
    }

    /// Ends the effects, and the coroutines that differ from the checkpoint's. Returns the coroutines that it restores.
    pub(crate) fn rewind_routines(&mut self, rest: &RoutinesSnapshot, saved: &SavedCoroutines) -> Vec<CoroutineKey> {
        let (all, mut missing) = (&mut self.coroutines, Vec::new());
        for index in 0..all.changes.slots.len().max(saved.blocks.len()) {
            let (now, then) = (all.changes.saved.get(index), saved.blocks.get(index));
            if now.zip(then).is_some_and(|(now, then)| now.is(then)) && all.changes.slots[index] == 0 {
                continue;
            }
            for place in 0..BLOCK_LEN {
                let (now, then) =
                    (all.changes.unchanged(index, place).flatten(), then.and_then(|it| it[place].as_ref()));
                if !now.zip(then).is_some_and(|(now, then)| now.is(then)) {
                    all.key_at(index * BLOCK_LEN + place).and_then(|key| all.remove(key));
                    missing.extend(then);
                }
            }
        }
        all.ending.clear();
        self.effects.clear();
        let mut snapshot = rest.clone();
        saved.set_in(&mut snapshot, missing);
        self.restore_routines(snapshot)
    }

    /// Creates the tasks of what [`Self::rewind_routines`] has restored.
    pub(crate) fn resume_rewound(&mut self, coroutines: Vec<CoroutineKey>) {
        coroutines.into_iter().for_each(|key| self.resume_saved(key));
        self.for_each_block(false, effects::Block::instantiate_all);
    }
}
