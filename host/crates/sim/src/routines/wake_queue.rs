//! Schedules when the coroutines of one layer are next due. A sleeping coroutine is never polled.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use kumiki::abi::routines::Clock;

/// A coroutine's id, which gives the running order, and its slot. The coroutine may have ended since.
pub type CoroutineKey = (u64, u32);

type Timers = BinaryHeap<Reverse<(u64, CoroutineKey)>>;

#[derive(Default)]
pub struct WakeQueue {
    next_frame: Vec<CoroutineKey>,
    by_frames: Timers,
    by_ticks: Timers,
    /// How many entries were still live after the last sweep.
    kept: usize,
}

impl WakeQueue {
    #[inline]
    pub fn wake_next(&mut self, key: CoroutineKey) {
        self.next_frame.push(key);
    }

    /// Sets the timers in `due` that differ from those already `set`. `u64::MAX` means never.
    pub fn set_timers(&mut self, key: CoroutineKey, due: Clock, set: Clock) {
        for (timers, due, set) in
            [(&mut self.by_frames, due.frames, set.frames), (&mut self.by_ticks, due.ticks, set.ticks)]
        {
            if due != set && due != u64::MAX {
                timers.push(Reverse((due, key)));
            }
        }
    }

    /// Moves the coroutines that are due at `now` into `due`, unordered and possibly with duplicates.
    pub fn take_due(&mut self, now: Clock, due: &mut Vec<CoroutineKey>) {
        due.append(&mut self.next_frame);
        for (timers, now) in [(&mut self.by_frames, now.frames), (&mut self.by_ticks, now.ticks)] {
            while let Some(&Reverse((_, key))) = timers.peek().filter(|timer| timer.0.0 <= now) {
                timers.pop();
                due.push(key);
            }
        }
    }

    /// Removes stale timers, once they could outnumber the live ones.
    pub fn sweep(&mut self, timer_of: impl Fn(CoroutineKey) -> Option<Clock>) {
        if self.by_frames.len() + self.by_ticks.len() + self.next_frame.len() > self.kept * 2 + 64 {
            self.by_frames.retain(|&Reverse((due, key))| timer_of(key).is_some_and(|timer| timer.frames == due));
            self.by_ticks.retain(|&Reverse((due, key))| timer_of(key).is_some_and(|timer| timer.ticks == due));
            // In a paused layer these pile up too.
            self.next_frame.retain(|&key| timer_of(key).is_some());
            self.next_frame.sort_unstable();
            self.next_frame.dedup();
            self.kept = self.by_frames.len() + self.by_ticks.len() + self.next_frame.len();
        }
    }
}
