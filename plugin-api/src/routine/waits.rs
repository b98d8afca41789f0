//! A coroutine's waits.

use std::marker::PhantomData;
use std::panic::Location;
use std::pin::Pin;
use std::task::{self, Poll};

use super::catch_up::CatchUp;
use super::journal::{Entry, Kind, WaitOutcome, mismatch};
use super::task::{State, try_with_state, with_context, with_state};
use super::{Co, Coroutine};
use crate::abi::Sink;
use crate::abi::routines::{Awaited, Clock, ENDING, FINISHED, RUNNING, TICKS_PER_SECOND, WaitInfo};
use crate::glue::engine;
use crate::value::{Reader, from_bytes, require_repeatable_order, to_bytes};
use crate::{Context, Field, Message, Object, Result};

/// Saves store these numbers, so they must never change.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub(super) enum WaitKind {
    Frames = 1,
    Seconds = 2,
    UnscaledSeconds = 3,
    Until = 4,
    Tween = 5,
    Message = 6,
    Gone = 7,
    Coroutine = 8,
    Job = 9,
}

pub(super) struct OpenWait {
    wait_id: u64,
    pub kind: WaitKind,
    pub span: Span,
    /// Its scope in the journal, and its index among that scope's waits.
    pub entry: (u32, u32),
    /// These two matter only while catching up.
    pub outcome: WaitOutcome,
    pub new_fork: Option<u64>,
    origin: Origin,
}

/// In ticks for seconds and tweens, and otherwise in frames.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub begun: u64,
    pub due: u64,
}

/// The details of a wait that only the editor needs.
#[derive(Clone, Copy)]
struct Origin {
    location: &'static Location<'static>,
    /// A function, because a binding's id changes whenever any plugin is loaded.
    message: Option<fn() -> u32>,
}

impl OpenWait {
    pub fn info(&self) -> WaitInfo {
        let (Origin { location, message }, due) = (self.origin, self.span.due);
        let awaited = match self.kind {
            WaitKind::Frames => Awaited::Frames { frame: due },
            WaitKind::Seconds => Awaited::Seconds { tick: due },
            WaitKind::UnscaledSeconds => Awaited::UnscaledSeconds { frame: due },
            WaitKind::Until => Awaited::Condition,
            WaitKind::Tween => Awaited::Tween { tick: due },
            WaitKind::Message => Awaited::Message { binding: message.map_or(u32::MAX, |binding| binding()) },
            WaitKind::Gone => Awaited::Gone,
            WaitKind::Coroutine => Awaited::Coroutine,
            WaitKind::Job => Awaited::Job,
        };
        WaitInfo { awaited, file: location.file().to_owned(), line: location.line() }
    }
}

/// The input to a wait's check.
pub(super) struct Check {
    pub wait: Span,
    pub now: Clock,
    /// This is the wait's first check. Only a message can end a wait this early, so every other wait takes at least a
    /// frame, and a loop of them cannot stall the frame.
    pub is_first: bool,
}

/// A wait that lasts until `check` returns its result, of type `T`.
pub(super) struct Wait<T, F> {
    kind: WaitKind,
    length: u64,
    wait_id: Option<u64>,
    co: Co,
    origin: Origin,
    check: F,
    result: PhantomData<fn() -> T>,
}

impl<T, F> Wait<T, F> {
    /// For a wait that is made in an `async` block, which cannot track its caller.
    #[inline]
    pub fn at(mut self, location: &'static Location<'static>) -> Self {
        self.origin.location = location;
        self
    }

    fn for_message<M: Message>(mut self) -> Self {
        self.origin.message = Some(M::binding_id);
        self
    }
}

// Nothing in it is ever pinned.
impl<T, F> Unpin for Wait<T, F> {}

impl<T: Field, F: FnMut(Check) -> Option<T>> Future for Wait<T, F> {
    type Output = T;

    #[inline]
    fn poll(self: Pin<&mut Self>, _: &mut task::Context<'_>) -> Poll<T> {
        let this = self.get_mut();
        let (is_first, is_quiet) = (this.wait_id.is_none(), size_of::<T>() == 0 && this.kind != WaitKind::Message);
        let (index, live) = with_state(|state| {
            let wait_id =
                *this.wait_id.get_or_insert_with(|| state.open_wait(this.co, this.kind, this.length, this.origin));
            let index = state.index_of(wait_id).expect("a wait is awaited by the coroutine that made it");
            (index, state.catch_up.is_none().then(|| Check { wait: state.open[index].span, now: state.now, is_first }))
        });
        let result = match live {
            Some(check) => (this.check)(check),
            None => with_state(|state| state.replay_wait(this.co, index, is_first, is_quiet)),
        };
        let Some(result) = result else {
            with_state(|state| state.has_waited = true);
            return Poll::Pending;
        };
        let encoded = if is_quiet { Vec::new() } else { to_bytes(&result) };
        with_state(|state| state.end_wait(index, is_first, &encoded));
        this.wait_id = None;
        Poll::Ready(result)
    }
}

impl<T, F> Drop for Wait<T, F> {
    #[inline]
    fn drop(&mut self) {
        if let Some(wait_id) = self.wait_id {
            cancel(wait_id);
        }
    }
}

#[cold]
fn cancel(wait_id: u64) {
    try_with_state(|state| state.index_of(wait_id).map(|index| state.open.remove(index)));
}

impl State {
    #[inline]
    fn open_wait(&mut self, co: Co, kind: WaitKind, length: u64, origin: Origin) -> u64 {
        let (begun, length) = match kind {
            WaitKind::Seconds | WaitKind::Tween => (self.now.ticks, length),
            WaitKind::UnscaledSeconds => (self.now.frames, length.div_ceil(self.unscaled_ticks_per_frame.max(1))),
            _ => (self.now.frames, length),
        };
        let new_fork = self.new_fork;
        let outcome = match self.replay().map(|replay| replay.wait(co, kind as u8)) {
            // A branch that the old code had gets here only if it had finished or was waiting further on.
            Some(WaitOutcome::Unknown) if new_fork.is_none() => WaitOutcome::Skipped,
            outcome => outcome.unwrap_or_default(),
        };
        let span = match outcome {
            WaitOutcome::Open { begun, due } => Span { begun, due },
            _ => Span { begun, due: begun.saturating_add(length) },
        };
        self.journal.has_untracked_steps |= co.site == 0;
        let entry = (co.scope, self.journal.begin_wait(co.scope, Entry::new(Kind::Wait, co.site, kind as u64)));
        self.next_wait_id += 1;
        self.open.push(OpenWait { wait_id: self.next_wait_id, kind, span, entry, outcome, new_fork, origin });
        self.next_wait_id
    }

    #[inline]
    fn index_of(&self, wait_id: u64) -> Option<usize> {
        self.open.binary_search_by_key(&wait_id, |wait| wait.wait_id).ok()
    }

    #[inline]
    fn end_wait(&mut self, index: usize, is_first: bool, result: &[u8]) {
        // A resume in which no wait ends is not counted, so a load does not change what is recorded.
        if !is_first && self.replay().is_none() && !std::mem::replace(&mut self.has_advanced, true) {
            self.journal.resume_count += 1;
        }
        let (scope, entry) = self.open.remove(index).entry;
        self.journal.end_wait(scope, entry, result);
    }

    /// Returns the wait's recorded result, if the wait had ended by this point of the old run.
    fn replay_wait<T: Field>(&mut self, co: Co, index: usize, is_first: bool, is_quiet: bool) -> Option<T> {
        let is_unused = size_of::<T>() == 0 || self.journal.is_result_unused(co.scope, co.site);
        let OpenWait { kind, outcome, .. } = &mut self.open[index];
        let result = match (self.catch_up.as_deref_mut()?, outcome) {
            (CatchUp::Legacy(replay), _) => from_bytes(&replay.end_wait(*kind as u8, index, is_first, is_quiet)?),
            (CatchUp::Sites(replay), WaitOutcome::Ended { resume_count, result }) => replay
                .has_reached(*resume_count, self.journal.resume_count)
                .then(|| from_bytes(replay.bytes(*result)))?,
            (_, WaitOutcome::Skipped) if is_unused => return Some(T::initial()),
            (_, WaitOutcome::Skipped) => mismatch("it needs the result of a new wait before its current wait"),
            _ => return None,
        };
        let result = result.or_else(|| is_unused.then(T::initial));
        Some(result.unwrap_or_else(|| mismatch("one of its waits now returns another type")))
    }
}

/// Converts to ticks, slightly short, so that the rounding of an `f32` never costs a frame. NaN counts as 0.
pub(super) fn ticks(seconds: f32) -> u64 {
    (f64::from(seconds) * (1.0 - 1e-6) * TICKS_PER_SECOND as f64) as u64
}

pub(super) fn open_inbox(binding: u32) {
    with_context(|cx, _| (engine().routines.listen)(cx.raw(), binding));
}

/// Opens the inbox if necessary, and returns its oldest message, encoded.
pub(super) fn take_message(binding: u32) -> Option<Vec<u8>> {
    open_inbox(binding);
    let mut encoded = Vec::new();
    with_context(|cx, _| (engine().routines.receive)(cx.raw(), binding, Sink::new(&mut encoded)));
    (!encoded.is_empty()).then_some(encoded)
}

#[inline]
fn frames_have_passed(check: Check) -> Option<()> {
    (!check.is_first && check.now.frames >= check.wait.due).then_some(())
}

impl Co {
    #[inline]
    #[track_caller]
    pub(super) fn wait<T: Field, F: FnMut(Check) -> Option<T>>(
        self,
        kind: WaitKind,
        length: u64,
        check: F,
    ) -> Wait<T, F> {
        let origin = Origin { location: Location::caller(), message: None };
        Wait { kind, length, wait_id: None, co: self, origin, check, result: PhantomData }
    }

    /// Waits for the next frame.
    #[inline]
    #[track_caller]
    pub fn next_frame(self) -> impl Future<Output = ()> {
        self.frames(1)
    }

    /// Waits for this many frames, and for at least one.
    #[inline]
    #[track_caller]
    pub fn frames(self, frames: u32) -> impl Future<Output = ()> {
        self.wait(WaitKind::Frames, frames.into(), frames_have_passed)
    }

    /// Waits for this many seconds on the layer's clock.
    #[inline]
    #[track_caller]
    pub fn seconds(self, seconds: f32) -> impl Future<Output = ()> {
        self.wait(WaitKind::Seconds, ticks(seconds), |check| {
            (!check.is_first && check.now.ticks >= check.wait.due).then_some(())
        })
    }

    /// Waits for this many seconds, ignoring the layer's time scale.
    #[track_caller]
    pub fn unscaled_seconds(self, seconds: f32) -> impl Future<Output = ()> {
        self.wait(WaitKind::UnscaledSeconds, ticks(seconds), frames_have_passed)
    }

    /// Waits until `condition` returns true. It is checked once a frame, starting with the next frame. If it returns an
    /// error, the wait ends with that error.
    #[track_caller]
    pub fn until(self, condition: impl Fn(&Context, Object) -> Result<bool> + Sync) -> impl Future<Output = Result> {
        let location = Location::caller();
        async move {
            let mut failure = None;
            self.wait(WaitKind::Until, 0, |check| {
                let holds = if check.is_first { Ok(false) } else { with_context(&condition)? };
                holds.map_err(|error| failure = Some(error)).unwrap_or(true).then_some(())
            })
            .at(location)
            .await;
            // An error that is replayed from the journal has no source location.
            let is_live = failure.is_some();
            self.step(Kind::Write, |_, _| failure.map_or(Ok(()), Err))
                .map_err(|error| if is_live { error } else { error.at(location) })
        }
    }

    /// Opens the coroutine's inbox for messages of this type that are sent to its object or broadcast.
    ///
    /// From then on no message is missed, whatever the coroutine is waiting for. The inbox survives a restart.
    pub fn listen<M: Message>(self) {
        open_inbox(M::binding_id());
    }

    /// Waits for a message and takes the oldest from the inbox, opening the inbox if necessary. If a message is already
    /// there, this returns in the same frame.
    #[track_caller]
    pub fn message<M: Message>(self) -> impl Future<Output = M> {
        require_repeatable_order::<M, M>();
        self.wait(WaitKind::Message, 0, move |_| Some(Reader::new(&take_message(M::binding_id())?).read_new()))
            .for_message::<M>()
    }

    /// Waits until all these objects have been destroyed.
    #[track_caller]
    pub fn gone(self, objects: impl IntoIterator<Item = Object>) -> impl Future<Output = ()> {
        let mut left: Vec<Object> = objects.into_iter().collect();
        self.wait(WaitKind::Gone, 0, move |check| {
            let is_over = with_context(|cx, _| {
                while left.pop_if(|&mut object| !cx.is_alive(object)).is_some() {}
                // Watching an object that no longer exists wakes the coroutine in the next frame.
                let is_over = left.is_empty() && !check.is_first;
                if !is_over {
                    (engine().routines.watch_object)(cx.raw(), left.last().copied().unwrap_or_default());
                }
                is_over
            });
            is_over?.then_some(())
        })
    }

    /// Waits until another coroutine has ended, and returns whether it ran to completion.
    #[track_caller]
    pub fn join(self, other: Coroutine) -> impl Future<Output = bool> {
        self.wait(WaitKind::Coroutine, 0, move |check| {
            with_context(|cx, _| match (engine().routines.state)(cx.raw(), other) {
                state if check.is_first || state == RUNNING || state == ENDING => {
                    (engine().routines.watch_coroutine)(cx.raw(), other);
                    None
                }
                state => Some(state == FINISHED),
            })?
        })
    }
}
