//! The keyframes of a timeline, and the choice of which one to evict.

use std::collections::VecDeque;
use std::rc::Rc;

use super::TimelinePoint;
use crate::Checkpoint;

/// The approximate size of a checkpoint apart from its shared parts: the input, the layers and the lists of parts.
const OVERHEAD: usize = 8 << 10;

#[derive(Clone)]
pub(super) struct Keyframe {
    pub point: TimelinePoint,
    pub checkpoint: Rc<Checkpoint>,
    pub epoch: u64,
    /// Replaying the events does not reproduce this keyframe, because code or files changed here.
    pub is_required: bool,
}

#[derive(Default)]
pub(super) struct Keyframes {
    /// Sorted, with at most one for each event index.
    all: VecDeque<Keyframe>,
}

impl Keyframes {
    /// Checkpoints share their parts, so this counts all that exist.
    pub fn size(&self) -> usize {
        kumiki_world::shared_bytes() + self.all.len() * OVERHEAD
    }

    pub fn first(&self) -> Option<&Keyframe> {
        self.all.front()
    }

    pub fn second(&self) -> Option<&Keyframe> {
        self.all.get(1)
    }

    pub fn at(&self, index: usize) -> Option<&Keyframe> {
        self.all.get(self.count_up_to(index).checked_sub(1)?).filter(|it| it.point.index == index)
    }

    pub fn after(&self, index: usize) -> impl Iterator<Item = &Keyframe> {
        self.all.range(self.count_up_to(index)..)
    }

    pub fn latest(&self, position: u64) -> Option<&Keyframe> {
        self.all.get(self.all.partition_point(|it| it.point.position <= position).checked_sub(1)?)
    }

    pub fn insert(&mut self, keyframe: Keyframe) {
        let index = keyframe.point.index;
        if self.at(index).is_some() {
            self.all.remove(self.count_up_to(index) - 1);
        }
        self.all.insert(self.count_up_to(index), keyframe);
    }

    pub fn drop_first(&mut self) {
        self.all.remove(0);
    }

    pub fn drop_after(&mut self, index: usize) {
        self.all.truncate(self.count_up_to(index));
    }

    /// Drops the inner keyframe whose removal leaves the smallest gap, but never a required one or the one at `pinned`.
    /// Returns whether one was dropped.
    pub fn drop_densest(&mut self, pinned: u64) -> bool {
        let inner = 1..self.all.len().saturating_sub(1);
        let removable = inner.filter(|&at| !self.all[at].is_required && self.all[at].point.position != pinned);
        let closest = removable.min_by_key(|&at| self.all[at + 1].point.position - self.all[at - 1].point.position);
        closest.and_then(|at| self.all.remove(at)).is_some()
    }

    fn count_up_to(&self, index: usize) -> usize {
        self.all.partition_point(|it| it.point.index <= index)
    }
}
