//! A coroutine's waits.

use std::marker::PhantomData;
use std::panic::Location;
use std::pin::Pin;
use std::task::{self, Poll};

use super::co::journaled;
use super::journal::{Event, Happening};
use super::task::{State, misfit, try_with_state, with_context, with_state};
use super::{Co, Coroutine};
use crate::abi::Sink;
use crate::abi::routines::{Awaited, Clock, ENDING, FINISHED, RUNNING, TICKS_PER_SECOND, WaitInfo};
use crate::glue::engine;
use crate::value::{from_bytes, to_bytes};
use crate::{Context, Field, Message, Object, Result};

/// Saves hold these numbers, so they never change.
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
}

#[derive(Clone, Copy)]
pub(super) struct OpenWait {
    ticket: u64,
    pub kind: WaitKind,
    /// In ticks for seconds and tweens, and otherwise in frames.
    pub begun: u64,
    pub due: u64,
    site: Site,
}

/// What only the inspector wants to know of a wait.
#[derive(Clone, Copy)]
struct Site {
    place: &'static Location<'static>,
    /// A function, because a binding's id changes whenever any plugin is loaded.
    message: Option<fn() -> u32>,
}

impl OpenWait {
    pub fn info(&self) -> WaitInfo {
        let Site { place, message } = self.site;
        let awaited = match self.kind {
            WaitKind::Frames => Awaited::Frames { frame: self.due },
            WaitKind::Seconds => Awaited::Seconds { tick: self.due },
            WaitKind::UnscaledSeconds => Awaited::UnscaledSeconds { frame: self.due },
            WaitKind::Until => Awaited::Condition,
            WaitKind::Tween => Awaited::Tween { tick: self.due },
            WaitKind::Message => Awaited::Message { binding: message.map_or(u32::MAX, |binding| binding()) },
            WaitKind::Gone => Awaited::Gone,
            WaitKind::Coroutine => Awaited::Coroutine,
        };
        WaitInfo { awaited, file: place.file().to_owned(), line: place.line() }
    }
}

/// What a wait's check is told.
pub(super) struct Check {
    pub wait: OpenWait,
    pub now: Clock,
    /// The wait begins with this check. Only a message can end it this early, so every other wait takes a frame at
    /// least, and a loop of them cannot hold the frame up.
    pub is_first: bool,
}

/// A wait that lasts until `check` gives its result, of type `T`.
pub(super) struct Wait<T, F> {
    kind: WaitKind,
    length: u64,
    ticket: Option<u64>,
    site: Site,
    check: F,
    on_its_thread: PhantomData<(Co, fn() -> T)>,
}

#[inline]
#[track_caller]
pub(super) fn wait<T: Field, F: FnMut(Check) -> Option<T>>(kind: WaitKind, length: u64, check: F) -> Wait<T, F> {
    let site = Site { place: Location::caller(), message: None };
    Wait { kind, length, ticket: None, site, check, on_its_thread: PhantomData }
}

impl<T, F> Wait<T, F> {
    /// For a wait that is made in an `async` block, which cannot track its caller.
    #[inline]
    pub fn at(mut self, place: &'static Location<'static>) -> Self {
        self.site.place = place;
        self
    }

    fn for_message<M: Message>(mut self) -> Self {
        self.site.message = Some(M::binding_id);
        self
    }
}

// Nothing in it is ever pinned.
impl<T, F> Unpin for Wait<T, F> {}

impl<T: Field, F: FnMut(Check) -> Option<T>> Future for Wait<T, F> {
    type Output = T;

    #[inline(always)]
    fn poll(self: Pin<&mut Self>, _: &mut task::Context<'_>) -> Poll<T> {
        let this = self.get_mut();
        let is_quiet = size_of::<T>() == 0 && this.kind != WaitKind::Message;
        if is_quiet
            && let Some(poll) = with_state(|state| state.replay_lone_wait(&mut this.ticket, this.kind, this.site))
        {
            return poll.map(|()| T::initial());
        }
        this.poll_in_full(is_quiet)
    }
}

impl<T: Field, F: FnMut(Check) -> Option<T>> Wait<T, F> {
    fn poll_in_full(&mut self, is_quiet: bool) -> Poll<T> {
        let is_first = self.ticket.is_none();
        let live = with_state(|state| {
            let ticket = *self.ticket.get_or_insert_with(|| state.open_wait(self.kind, self.length, self.site));
            let place = state.place_of(ticket).expect("a wait is awaited by the coroutine that made it");
            match state.cursor {
                None => Ok((place, Check { wait: state.open[place], now: state.now, is_first })),
                Some(_) => Err(state.replay_wait(place, is_first, is_quiet)),
            }
        });
        let result = match live {
            Err(replayed) => replayed,
            Ok((place, check)) => (self.check)(check).inspect(|result| {
                let payload = if is_quiet { Vec::new() } else { to_bytes(result) };
                with_state(|state| state.end_wait(place, is_first, is_quiet, &payload));
            }),
        };
        match result {
            Some(_) => self.ticket = None,
            None => with_state(|state| state.has_waited = true),
        }
        result.map_or(Poll::Pending, Poll::Ready)
    }
}

impl<T, F> Drop for Wait<T, F> {
    #[inline]
    fn drop(&mut self) {
        if let Some(ticket) = self.ticket {
            abandon(ticket);
        }
    }
}

#[cold]
fn abandon(ticket: u64) {
    try_with_state(|state| {
        state.journal.has_branched = true;
        state.place_of(ticket).map(|place| state.open.remove(place))
    });
}

impl State {
    #[inline]
    fn open_wait(&mut self, kind: WaitKind, length: u64, site: Site) -> u64 {
        let (begun, length) = match kind {
            WaitKind::Seconds | WaitKind::Tween => (self.now.ticks, length),
            WaitKind::UnscaledSeconds => (self.now.frames, length.div_ceil(self.unscaled_ticks_per_frame.max(1))),
            _ => (self.now.frames, length),
        };
        self.journal.has_branched |= !self.open.is_empty();
        self.push_wait(kind, begun, begun.saturating_add(length), site)
    }

    #[inline(always)]
    fn push_wait(&mut self, kind: WaitKind, begun: u64, due: u64, site: Site) -> u64 {
        self.next_ticket += 1;
        self.open.push(OpenWait { ticket: self.next_ticket, kind, begun, due, site });
        self.next_ticket
    }

    #[inline]
    fn place_of(&self, ticket: u64) -> Option<usize> {
        self.open.binary_search_by_key(&ticket, |wait| wait.ticket).ok()
    }

    #[inline]
    fn close_wait(&mut self, place: usize) -> u8 {
        self.acts = 0;
        let last = if place + 1 == self.open.len() { self.open.pop() } else { None };
        last.unwrap_or_else(|| self.open.remove(place)).kind as u8
    }

    #[inline]
    fn end_wait(&mut self, place: usize, is_first: bool, is_quiet: bool, payload: &[u8]) {
        let kind = self.close_wait(place);
        if is_quiet && place == 0 {
            self.journal.record_quiet(kind);
        } else {
            self.journal.record(Event { what: ending(is_first), kind, place: place as u32, payload });
        }
    }

    /// A short way through most of catching up: a quiet wait with no other open. Gives nothing in any other case.
    #[inline(always)]
    fn replay_lone_wait(&mut self, ticket: &mut Option<u64>, kind: WaitKind, site: Site) -> Option<Poll<()>> {
        let cursor = self.cursor.as_mut().filter(|cursor| cursor.expects_quiet())?;
        match (*ticket, &self.open[..]) {
            // The waits that are open at the end get their times from the saved progress.
            (None, []) if self.journal.has_branched => {
                *ticket = Some(self.push_wait(kind, 0, 0, site));
                return Some(Poll::Pending);
            }
            (None, []) => {}
            (Some(own), [only]) if only.ticket == own => self.open.clear(),
            _ => return None,
        }
        cursor.pass_quiet(kind as u8);
        (self.acts, *ticket) = (0, None);
        Some(Poll::Ready(()))
    }

    /// Ends the wait if that is what the journal has next.
    #[inline]
    fn replay_wait<T: Field>(&mut self, place: usize, is_first: bool, is_quiet: bool) -> Option<T> {
        let (cursor, kind) = (self.cursor.as_mut()?, self.open[place].kind as u8);
        let result = if cursor.expects_quiet() {
            (is_quiet && place == 0 && !is_first).then(|| cursor.pass_quiet(kind))?;
            T::initial()
        } else {
            let event = cursor.event(&self.journal)?;
            ((event.what, event.kind, event.place as usize) == (ending(is_first), kind, place)).then_some(())?;
            cursor.pass_event(&self.journal);
            let recorded = if is_quiet { Some(T::initial()) } else { from_bytes(event.payload) };
            recorded.unwrap_or_else(|| misfit("one of its waits gives another type than before"))
        };
        self.close_wait(place);
        Some(result)
    }
}

fn ending(is_first: bool) -> u8 {
    (if is_first { Happening::EndedAtOnce } else { Happening::Ended }) as u8
}

/// A hair less than `seconds`, so that the rounding of an `f32` never costs a frame. NaN counts as 0.
pub(super) fn ticks(seconds: f32) -> u64 {
    (f64::from(seconds) * (1.0 - 1e-6) * TICKS_PER_SECOND as f64) as u64
}

#[inline]
fn frames_have_passed(check: Check) -> Option<()> {
    (!check.is_first && check.now.frames >= check.wait.due).then_some(())
}

impl Co {
    /// Waits for the next frame.
    #[inline]
    #[track_caller]
    pub fn next_frame(self) -> impl Future<Output = ()> {
        self.frames(1)
    }

    /// Waits for this many frames, and one at least.
    #[inline]
    #[track_caller]
    pub fn frames(self, frames: u32) -> impl Future<Output = ()> {
        wait(WaitKind::Frames, frames.into(), frames_have_passed)
    }

    /// Waits for this many seconds on the layer's clock.
    #[inline]
    #[track_caller]
    pub fn seconds(self, seconds: f32) -> impl Future<Output = ()> {
        wait(WaitKind::Seconds, ticks(seconds), |check| {
            (!check.is_first && check.now.ticks >= check.wait.due).then_some(())
        })
    }

    /// Waits for this many seconds, whatever the layer's time scale.
    #[track_caller]
    pub fn unscaled_seconds(self, seconds: f32) -> impl Future<Output = ()> {
        wait(WaitKind::UnscaledSeconds, ticks(seconds), frames_have_passed)
    }

    /// Waits until `condition` holds. It is asked once a frame, from the next one on.
    #[track_caller]
    pub fn until(self, condition: impl Fn(&Context, Object) -> Result<bool> + Sync) -> impl Future<Output = Result> {
        let place = Location::caller();
        async move {
            let mut failure = None;
            wait(WaitKind::Until, 0, |check| {
                let holds = if check.is_first { Ok(false) } else { with_context(&condition)? };
                holds.map_err(|error| failure = Some(error)).unwrap_or(true).then_some(())
            })
            .at(place)
            .await;
            // An error out of the journal has no place of its own.
            let is_live = failure.is_some();
            journaled(|_, _| failure.map_or(Ok(()), Err)).map_err(|error| if is_live { error } else { error.at(place) })
        }
    }

    /// Opens the coroutine's inbox for messages of this type that are sent to its object or to everyone.
    ///
    /// From here on none is missed, whatever the coroutine is waiting for. The inbox lasts through a restart.
    pub fn listen<M: Message>(self) {
        with_context(|cx, _| (engine().routines.listen)(cx.raw(), M::binding_id()));
    }

    /// Waits for the oldest message in the inbox, which it opens if need be. One that is there costs no frame.
    #[track_caller]
    pub fn message<M: Message>(self) -> impl Future<Output = M> {
        wait(WaitKind::Message, 0, move |_| {
            self.listen::<M>();
            let mut form = Vec::new();
            with_context(|cx, _| (engine().routines.receive)(cx.raw(), M::binding_id(), Sink::new(&mut form)));
            (!form.is_empty()).then(|| crate::value::Reader::new(&form).read_new())
        })
        .for_message::<M>()
    }

    /// Waits until all these objects are gone.
    #[track_caller]
    pub fn gone(self, objects: impl IntoIterator<Item = Object>) -> impl Future<Output = ()> {
        let mut left: Vec<Object> = objects.into_iter().collect();
        wait(WaitKind::Gone, 0, move |check| {
            let is_over = with_context(|cx, _| {
                while left.pop_if(|&mut object| !cx.is_alive(object)).is_some() {}
                // Watching one that is gone asks for the next frame.
                let is_over = left.is_empty() && !check.is_first;
                if !is_over {
                    (engine().routines.watch_object)(cx.raw(), left.last().copied().unwrap_or_default());
                }
                is_over
            });
            is_over?.then_some(())
        })
    }

    /// Waits until another coroutine has ended, and says whether it finished rather than being cut short.
    #[track_caller]
    pub fn join(self, other: Coroutine) -> impl Future<Output = bool> {
        wait(WaitKind::Coroutine, 0, move |check| {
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
