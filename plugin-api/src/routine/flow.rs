//! The code that `#[kumiki::coroutine]` inserts around a function's calls, conditions and loops.
#![expect(missing_docs, reason = "only the attributes use it")]

use std::future::poll_fn;
use std::task::Poll;

use super::Co;
use super::journal::{Entry, Kind, Outline, mismatch};
use super::locals::Locals;
use super::task::{State, try_with_state, with_state};

/// Large locals are recorded less often: the interval grows by one iteration for each this many bytes of locals.
const BYTES_PER_ITERATION: usize = 16 << 10;
const MAX_ITERATIONS_KEPT: usize = 60;

/// Returns `co` tagged with one site of the function.
#[inline(always)]
pub fn at(co: Co, site: u32) -> Co {
    Co::new(co.scope, site)
}

/// Begins a call of an outlined function.
pub fn enter(caller: Co, outline: &'static Outline) -> Co {
    with_state(|state| {
        state.journal.has_untracked_steps |= caller.site == 0;
        let scope = state.journal.begin_call(caller.scope, caller.site, outline);
        if let Some(replay) = state.replay() {
            replay.begin_call(caller, scope, outline);
        }
        Co::new(scope, 0)
    })
}

/// While this guard lives, the steps in a closure that is stored in a local belong to the site that calls the closure.
pub struct ClosureCall(Option<Co>);

impl ClosureCall {
    #[inline]
    pub fn begin(co: Co) -> Self {
        Self(with_state(|state| state.closure_caller.replace(co)))
    }

    #[inline]
    pub fn end<T>(self, result: T) -> T {
        result
    }

    /// Returns the calling site, or `own`, the site inside the closure, if the caller is not tracked.
    #[inline]
    pub fn site_or(own: Co) -> Co {
        with_state(|state| {
            state.journal.has_untracked_steps |= state.closure_caller.is_none();
            state.closure_caller.unwrap_or(own)
        })
    }
}

impl Drop for ClosureCall {
    #[inline]
    fn drop(&mut self) {
        try_with_state(|state| state.closure_caller = self.0);
    }
}

/// Records whether a condition is true. While catching up, returns the recorded outcome instead.
#[inline]
pub fn record_condition(co: Co, holds: bool) -> bool {
    with_state(|state| {
        let holds = state.replay().and_then(|replay| replay.condition(co)).unwrap_or(holds);
        state.journal.record(co.scope, Entry::new(Kind::Condition, co.site, holds.into()));
        holds
    })
}

/// A loop that contains steps. Between iterations it records its locals, and the journal drops the earlier iterations.
pub struct Loop {
    /// Its scope and its site.
    co: Co,
    /// While catching up, the loop in the old journal.
    old: Option<usize>,
    /// The recorded locals that the first iteration must start with.
    saved: Option<Box<[u8]>>,
    /// How many items of a `for` the dropped iterations consumed.
    skipped: u64,
    iterations: u64,
    iterations_kept: usize,
    iterations_to_keep: usize,
    is_replayed_in_part: bool,
}

impl Loop {
    pub async fn begin(co: Co) -> Self {
        let (this, resume_count) = with_state(|state| Self::new(state, co));
        // Skipping the dropped iterations must not put the loop ahead of concurrent branches.
        poll_fn(|_| if with_state(|state| state.has_reached(resume_count)) { Poll::Ready(()) } else { Poll::Pending })
            .await;
        this
    }

    fn new(state: &mut State, co: Co) -> (Self, u64) {
        let scope = state.journal.begin_scope(co.scope, Entry::new(Kind::Loop, co.site, 0));
        let old = state.replay().and_then(|replay| replay.begin_loop(co, scope));
        let is_replayed_in_part = old.zip(state.replay()).is_some_and(|(old, replay)| replay.is_waiting_in(old));
        let dropped = old.zip(state.replay()).and_then(|(old, replay)| {
            let (recorded, iterations) = replay.dropped_iterations(old)?;
            Some((Some(replay.bytes(recorded.payload).into()), recorded.number, iterations))
        });
        let (saved, resume_count, iterations) = dropped.unwrap_or_default();
        let co = Co::new(scope, co.site);
        (
            Self {
                co,
                old,
                saved,
                skipped: iterations,
                iterations,
                iterations_kept: 0,
                iterations_to_keep: 1,
                is_replayed_in_part,
            },
            resume_count,
        )
    }

    /// Begins an iteration. Returns `None` if [`Self::locals`] and [`Self::keep`] must be called first.
    #[inline]
    pub fn iteration(&mut self) -> Option<Co> {
        if self.saved.is_some() || self.iterations_kept >= self.iterations_to_keep {
            return None;
        }
        let iteration = with_state(|state| {
            let iteration = state.journal.begin_scope(self.co.scope, Entry::new(Kind::Iteration, 0, self.iterations));
            if let Some(replay) = state.replay() {
                replay.begin_iteration(self.co.scope, self.old, iteration);
            }
            iteration
        });
        self.iterations += 1;
        self.iterations_kept += 1;
        Some(Co::new(iteration, self.co.site))
    }

    /// Returns the item of a `for` for this iteration.
    #[inline]
    pub fn item<I: Iterator>(
        &mut self,
        iteration: Co,
        items: &mut I,
        fingerprint: impl Fn(&I::Item) -> Option<u32>,
    ) -> Option<I::Item> {
        self.is_replayed_in_part = self.is_replayed_in_part && with_state(|state| state.replay().is_some());
        if self.is_replayed_in_part && std::any::type_name::<I>().contains("collections::hash") {
            mismatch(
                "it loops over a `HashMap` or `HashSet`, whose order differs from run to run; use an `IndexMap` or `IndexSet`",
            );
        }
        let index = std::mem::take(&mut self.skipped) as usize;
        let old = self.old.and_then(|_| with_state(|state| state.replay()?.item(iteration)));
        let item = match old.zip(exact_len(items)) {
            Some(((old, after), len)) if self.is_replayed_in_part && len != index + 1 + after => {
                let is_it = |item: &I::Item| fingerprint(item).is_none_or(|new| new == old);
                Some(self.find_item(items, [index, len.checked_sub(after + 1).unwrap_or(index)], is_it))
            }
            _ => items.nth(index),
        };
        let known = item.as_ref().and_then(fingerprint).zip(exact_len(items).and_then(|it| u32::try_from(it).ok()));
        let has_ended = with_state(|state| {
            let had_ended = state.replay().is_some_and(|replay| replay.ends_loop(iteration, item.is_none()));
            if had_ended || item.is_none() {
                state.journal.record(iteration.scope, Entry::new(Kind::LoopEnd, iteration.site, 0));
            } else if let Some((item, after)) = known {
                let number = u64::from(after) << 32 | u64::from(item);
                state.journal.record(iteration.scope, Entry::new(Kind::Item, iteration.site, number));
            }
            had_ended
        });
        item.filter(|_| !has_ended)
    }

    /// Finds the current item in a list that has grown or shrunk, at its old distance from either the start or the end.
    #[cold]
    fn find_item<I: Iterator>(
        &mut self,
        items: &mut I,
        indices: [usize; 2],
        is_it: impl Fn(&I::Item) -> bool,
    ) -> I::Item {
        let mut taken = 0;
        for index in [indices[0].min(indices[1]), indices[0].max(indices[1])] {
            if let Some(item) = index.checked_sub(taken).and_then(|skipped| items.nth(skipped)).filter(&is_it) {
                self.iterations = self.iterations + index as u64 - indices[0] as u64;
                return item;
            }
            taken = index + 1;
        }
        mismatch("the list of one of its loops has changed, and the item that it had reached is not found")
    }

    /// `changed` names the locals that the loop can change.
    #[inline]
    pub fn locals(&mut self, changed: &'static [&'static str]) -> Locals {
        Locals::new(changed, self.saved.as_deref(), with_state(|state| std::mem::take(&mut state.scratch)))
    }

    #[inline]
    pub fn keep(&mut self, locals: Locals) {
        let (writer, is_complete) = locals.finish();
        try_with_state(|state| {
            let is_complete = is_complete && !state.journal.has_untracked_steps;
            // Iterations that an earlier build dropped stay dropped.
            if self.saved.take().is_some() || is_complete {
                state.journal.clear(self.co.scope);
                state.journal.record(
                    self.co.scope,
                    Entry::new(Kind::Locals, 0, state.journal.resume_count).with(writer.as_bytes()),
                );
                self.iterations_kept = 0;
            }
            let iterations = writer.as_bytes().len().div_ceil(BYTES_PER_ITERATION).clamp(1, MAX_ITERATIONS_KEPT);
            self.iterations_to_keep = if is_complete { iterations } else { usize::MAX };
            state.scratch = writer;
        });
    }
}

#[inline]
fn exact_len(items: &impl Iterator) -> Option<usize> {
    let (least, most) = items.size_hint();
    most.filter(|&most| most == least)
}
