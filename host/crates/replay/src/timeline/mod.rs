//! The recent history of a run: every replay event, and keyframes to replay them from.

mod keyframes;

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::rc::Rc;

use keyframes::{Keyframe, Keyframes};
use kumiki_sim::ExternalRead;

use crate::{Checkpoint, ReplayEvent};

/// The minimum length of the history, if the memory budget allows it.
const SECONDS: u64 = 30;

pub const MEMORY_BUDGET: usize = 256 << 20;

/// Keyframes are spaced so that they take about this many bytes per frame, but are at most a second apart.
const BYTES_PER_FRAME: usize = 16 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
struct TimelinePoint {
    /// How many replay events came before.
    index: usize,
    /// The frame that the timeline began at, plus the number of frames played since.
    position: u64,
}

pub struct Entry {
    pub event: ReplayEvent,
    pub reads: Vec<ExternalRead>,
}

impl Entry {
    pub fn is_frame(&self) -> bool {
        matches!(self.event, ReplayEvent::Frame(_))
    }

    fn size(&self) -> usize {
        let own = match &self.event {
            ReplayEvent::Frame(events) => size_of_val(&events[..]),
            other => kumiki::value::to_bytes(other).len(),
        };
        let reads =
            self.reads.iter().map(|it| size_of::<ExternalRead>() + it.content.as_ref().map_or(0, |it| it.0.len()));
        size_of::<Self>() + own + reads.sum::<usize>()
    }
}

pub struct Timeline {
    log: VecDeque<Rc<Entry>>,
    log_size: usize,
    /// The index of the log's first entry.
    first: usize,
    keyframes: Keyframes,
    cursor: TimelinePoint,
    last_position: u64,
    keyframe_due_at: u64,
    /// Counts the changes of code and files.
    epoch: u64,
    frames_per_second: u64,
    budget: usize,
}

impl Timeline {
    pub fn new(position: u64, frames_per_second: u64, budget: usize) -> Self {
        Self {
            log: VecDeque::new(),
            log_size: 0,
            first: 0,
            keyframes: Keyframes::default(),
            cursor: TimelinePoint { index: 0, position },
            last_position: position,
            keyframe_due_at: position,
            epoch: 0,
            frames_per_second,
            budget,
        }
    }

    pub fn position(&self) -> u64 {
        self.cursor.position
    }

    pub fn range(&self) -> RangeInclusive<u64> {
        self.keyframes.first().map_or(self.last_position, |first| first.point.position)..=self.last_position
    }

    pub fn size(&self) -> usize {
        self.log_size + self.keyframes.size()
    }

    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    /// Marks a change of code or files, after which the same replay events may give different results.
    pub fn begin_epoch(&mut self) {
        self.epoch += 1;
    }

    /// The entry at the cursor, or `None` if the cursor is at the end of the log.
    pub fn upcoming(&self) -> Option<Rc<Entry>> {
        self.log.get(self.cursor.index - self.first).cloned()
    }

    /// Moves the cursor past the upcoming entry, once that has been replayed.
    pub fn advance(&mut self) {
        let is_frame = self.upcoming().is_some_and(|entry| entry.is_frame());
        self.cursor =
            TimelinePoint { index: self.cursor.index + 1, position: self.cursor.position + u64::from(is_frame) };
    }

    /// Call this before resuming from the past. Drops the later keyframes unless replaying still reproduces them.
    pub fn discard_stale_future(&mut self) {
        let (index, epoch) = (self.cursor.index, self.epoch);
        if self.keyframes.after(index).any(|keyframe| keyframe.epoch != epoch || keyframe.is_required) {
            self.keyframes.drop_after(index);
        }
    }

    /// Adds an event that was just applied. The entries after the cursor are kept only if the first of them is an
    /// identical frame, with the same input and external reads, or the same output of a job.
    pub fn push(&mut self, entry: Entry) {
        let is_same = self.upcoming().is_some_and(|old| match (&old.event, &entry.event) {
            (ReplayEvent::Frame(then), ReplayEvent::Frame(now)) => {
                then == now && old.reads.iter().map(|it| &it.content).eq(entry.reads.iter().map(|it| &it.content))
            }
            (ReplayEvent::Job(then), ReplayEvent::Job(now)) => then == now,
            _ => false,
        });
        if is_same {
            self.discard_stale_future();
        } else {
            self.log_size -= self.log.drain(self.cursor.index - self.first..).map(|it| it.size()).sum::<usize>();
            self.keyframes.drop_after(self.cursor.index);
            self.last_position = self.cursor.position + u64::from(entry.is_frame());
            self.log_size += entry.size();
            self.log.push_back(Rc::new(entry));
        }
        self.advance();
    }

    /// The keyframe exactly at the cursor, if there is one.
    pub fn current(&self) -> Option<Rc<Checkpoint>> {
        self.keyframes.at(self.cursor.index).map(|keyframe| Rc::clone(&keyframe.checkpoint))
    }

    pub fn is_keyframe_due(&self) -> bool {
        self.cursor.position >= self.keyframe_due_at && self.current().is_none()
    }

    /// Delays the next keyframe by a second, after a snapshot has failed.
    pub fn postpone_keyframe(&mut self) {
        self.keyframe_due_at = self.cursor.position + self.frames_per_second;
    }

    /// `is_required` means that replaying the events does not reproduce this keyframe.
    pub fn add_keyframe(&mut self, checkpoint: Rc<Checkpoint>, is_required: bool) {
        self.schedule(&checkpoint);
        self.keyframes.insert(Keyframe { point: self.cursor, checkpoint, epoch: self.epoch, is_required });
    }

    /// Drops what is too old or over the budget, but keeps the frames from `pinned` on reachable. Returns whether the
    /// full time span still fits.
    pub fn trim(&mut self, pinned: u64) -> bool {
        let oldest = pinned.min(self.cursor.position.saturating_sub(SECONDS * self.frames_per_second));
        while self.keyframes.second().is_some_and(|second| second.point.position <= oldest) {
            self.drop_oldest();
        }
        let mut fits = true;
        while self.size() > self.budget {
            let can_drop =
                |second: &Keyframe| second.point.index <= self.cursor.index && second.point.position <= pinned;
            if self.keyframes.drop_densest(pinned) {
                continue;
            }
            fits = false;
            if !self.keyframes.second().is_some_and(can_drop) {
                break;
            }
            self.drop_oldest();
        }
        fits
    }

    /// The last keyframe at or before `position`.
    pub fn keyframe_for(&self, position: u64) -> Option<Rc<Checkpoint>> {
        self.keyframes.latest(position).map(|keyframe| Rc::clone(&keyframe.checkpoint))
    }

    /// Moves the cursor to [`Self::keyframe_for`] this position, once the game has restored that keyframe.
    pub fn return_to(&mut self, position: u64) {
        if let Some(Keyframe { point, checkpoint, .. }) = self.keyframes.latest(position).cloned() {
            self.cursor = point;
            self.schedule(&checkpoint);
        }
    }

    fn schedule(&mut self, last: &Checkpoint) {
        let interval = (last.copied.div_ceil(BYTES_PER_FRAME) as u64).clamp(1, self.frames_per_second);
        self.keyframe_due_at = self.cursor.position + interval;
    }

    fn drop_oldest(&mut self) {
        self.keyframes.drop_first();
        let first = self.keyframes.first().map_or(self.first, |keyframe| keyframe.point.index);
        self.log_size -= self.log.drain(..first - self.first).map(|it| it.size()).sum::<usize>();
        self.first = first;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Plays 100 seconds of a world of this size, and returns whether the full span always fitted.
    fn play(timeline: &mut Timeline, size: usize) -> bool {
        let mut fits = true;
        for _ in 0..1000 {
            if timeline.is_keyframe_due() {
                let mut checkpoint = Checkpoint::default();
                (checkpoint.profile, checkpoint.copied) = (kumiki_world::Shared::new(Vec::new(), size), size);
                timeline.add_keyframe(Rc::new(checkpoint), false);
            }
            timeline.push(Entry { event: ReplayEvent::Frame(Vec::new()), reads: Vec::new() });
            fits &= timeline.trim(u64::MAX);
            assert!(timeline.size() <= timeline.budget);
        }
        fits
    }

    #[test]
    fn a_large_world_gets_fewer_keyframes_and_then_a_shorter_past() {
        let mut timeline = Timeline::new(0, 10, 5 << 20);
        assert!(play(&mut timeline, 1 << 20));
        assert!((1..=700).contains(timeline.range().start()), "{:?}", timeline.range());
        timeline = Timeline::new(0, 10, 5 << 20);
        assert!(!play(&mut timeline, 3 << 20));
        assert_eq!(timeline.range(), 990..=1000);
    }
}
