//! Exponential backoff for a processor, a `start` or an update that panics in every frame, since a panic is slow.
//!
//! This state is not saved, and a load or a reload resets it. Callbacks that handle events are never paused, or those
//! events would be lost.

use foldhash::HashMap;

use crate::plugins::registry::CallbackId;

/// A callback runs in every frame until it has panicked this many times in a row. After that, each pause doubles.
const FREE_TRIES: u32 = 8;
const LONGEST_PAUSE: u64 = 64;

struct Failing {
    tries: u32,
    /// The frame in which it runs again.
    next: u64,
}

/// By callback, and by the bits of the object or layer that it ran for.
#[derive(Default)]
pub struct Backoff(HashMap<CallbackId, HashMap<u64, Failing>>);

impl Backoff {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn note_panic(&mut self, callback: CallbackId, target: u64, frame: u64) {
        let failing = self.0.entry(callback).or_default().entry(target).or_insert(Failing { tries: 0, next: frame });
        failing.tries = if frame <= failing.next { failing.tries.saturating_add(1) } else { 1 };
        failing.next = frame + 2_u64.saturating_pow(failing.tries.saturating_sub(FREE_TRIES - 1)).min(LONGEST_PAUSE);
    }

    #[inline]
    pub fn is_paused(&self, callback: CallbackId, target: u64, frame: u64) -> bool {
        self.failing(callback).and_then(|targets| targets.get(&target)).is_some_and(|failing| frame < failing.next)
    }

    /// The number of objects or layers for which the callback panicked when it last ran.
    #[inline]
    pub fn count(&self, callback: CallbackId) -> usize {
        self.failing(callback).map_or(0, HashMap::len)
    }

    /// The callbacks and targets that have panicked and are due for a retry in this frame.
    pub fn due(&self, frame: u64) -> impl Iterator<Item = (CallbackId, u64)> {
        let all = self.0.iter().flat_map(|(&callback, targets)| targets.iter().map(move |target| (callback, target)));
        all.filter(move |(_, (_, failing))| failing.next <= frame).map(|(callback, (&target, _))| (callback, target))
    }

    /// At the end of a frame: removes the entries that were due and did not panic again.
    #[inline]
    pub fn forget_recovered(&mut self, frame: u64) {
        if !self.0.is_empty() {
            self.0.retain(|_, targets| {
                targets.retain(|_, failing| frame < failing.next);
                !targets.is_empty()
            });
        }
    }

    #[inline]
    fn failing(&self, callback: CallbackId) -> Option<&HashMap<u64, Failing>> {
        if self.0.is_empty() { None } else { self.0.get(&callback) }
    }
}
