//! A coroutine's steps: how it reads and changes the world between its waits.

use std::any::TypeId;
use std::marker::PhantomData;
use std::panic::Location;

use super::journal::{Cursor, Event, Happening};
use super::task::{State, misfit, with_context, with_state};
use crate::abi::Status;
use crate::value::{Writer, from_bytes, to_bytes};
use crate::{Component, Context, CoroutineCall, Error, Field, Message, Object, Result};

/// A coroutine's way to the world, and to waiting. Pass it on to the `async fn`s that the coroutine awaits.
///
/// After a reload the new code is run from its beginning, with no closure being called and each answered with what
/// it returned before, until it is back at the wait that it had reached. That is why the world is reached only
/// through closures, and why they cannot change the coroutine's locals: return what you need instead.
#[derive(Clone, Copy)]
pub struct Co(PhantomData<*const ()>);

impl Co {
    pub(super) fn new() -> Self {
        Self(PhantomData)
    }

    /// The object that the coroutine belongs to.
    pub fn me(self) -> Object {
        with_state(|state| state.me)
    }

    /// Runs `step` with the context and the coroutine's object. It can do all that a callback can.
    #[inline]
    #[track_caller]
    pub fn run<T: Field>(self, step: impl Fn(&Context, Object) -> Result<T> + Sync) -> Result<T> {
        journaled(step)
    }

    /// Reads a component of the coroutine's object, such as its behavior.
    #[inline]
    #[track_caller]
    pub fn read<C: Component, T: Field>(self, read: impl Fn(&C) -> T + Sync) -> Result<T> {
        let place = Location::caller();
        journaled(|cx, me| Ok(read(&*cx.get::<C>(me).map_err(|error| error.at(place))?)))
    }

    /// Changes a component of the coroutine's object, such as its behavior.
    #[inline]
    #[track_caller]
    pub fn edit<C: Component, T: Field>(self, edit: impl Fn(&mut C) -> T + Sync) -> Result<T> {
        let place = Location::caller();
        journaled(|cx, me| Ok(edit(&mut *cx.get_mut::<C>(me).map_err(|error| error.at(place))?)))
    }

    /// Sends a message, as [`Context::send`] does.
    #[track_caller]
    pub fn send<M: Message>(self, to: Object, message: M) -> Result {
        journaled(|cx, _| {
            cx.send(to, message);
            Ok(())
        })
    }

    /// Sends a message to everyone, as [`Context::broadcast`] does.
    #[track_caller]
    pub fn broadcast<M: Message>(self, message: M) -> Result {
        journaled(|cx, _| {
            cx.broadcast(message);
            Ok(())
        })
    }

    /// Ends this run and begins `call` in its place, in the same frame and under the same handle. It never returns.
    ///
    /// Catching up after a reload takes time for every step since the beginning, so an endless loop goes round this
    /// way: `co.restart(patrol(to, from)).await`.
    pub async fn restart(self, call: CoroutineCall) -> Result {
        with_state(|state| state.restart = Some(call.0));
        std::future::pending().await
    }
}

/// Runs a step and records its outcome; or, while catching up, answers with the one recorded.
#[inline]
#[track_caller]
pub(super) fn journaled<T: Field>(step: impl FnOnce(&Context, Object) -> Result<T>) -> Result<T> {
    let is_act = TypeId::of::<T>() == TypeId::of::<()>();
    let place = Location::caller();
    if is_act && with_state(State::replay_act_before_wait) {
        return Ok(T::initial());
    }
    let Some(outcome) = with_context(step) else {
        return with_state(
            |state| if is_act { state.replay_act().map(|()| T::initial()) } else { state.replay_read() },
        )
        .map_err(|error| error.at(place));
    };
    match &outcome {
        Ok(_) if is_act => with_state(|state| {
            state.acts += 1;
            state.journal.has_branched |= !state.open.is_empty();
        }),
        Ok(value) => record_read(value),
        Err(error) => record(if is_act { Happening::ActFailed } else { Happening::ReadFailed }, &error_bytes(error)),
    }
    outcome
}

fn record_read(value: &impl Field) {
    let mut out = Writer::appending_to(with_state(|state| std::mem::take(&mut state.scratch)));
    value.write(&mut out);
    let mut form = out.into_bytes();
    record(Happening::Read, &form);
    form.clear();
    with_state(|state| state.scratch = form);
}

fn record(what: Happening, payload: &[u8]) {
    with_state(|state| {
        let acts = std::mem::take(&mut state.acts);
        let place = if what == Happening::ActFailed { acts } else { 0 };
        state.journal.record(Event { what: what as u8, kind: 0, place, payload });
    });
}

fn error_bytes(error: &Error) -> Vec<u8> {
    let (status, message, _) = error.parts();
    to_bytes(&(status.0, message.to_owned()))
}

fn recorded_error(payload: &[u8]) -> Error {
    let (status, message) = from_bytes(payload).unwrap_or((Status::FAILED.0, String::new()));
    Error::with_status(Status(status), message)
}

impl State {
    /// Passes a step without a result if a quiet wait comes next, because then the step did not fail.
    #[inline(always)]
    fn replay_act_before_wait(&mut self) -> bool {
        let passes = self.cursor.as_ref().is_some_and(Cursor::expects_quiet);
        self.acts += u32::from(passes);
        passes
    }

    fn replay_act(&mut self) -> Result {
        let cursor = self.cursor.as_mut().expect("a step cannot run inside another");
        let failure = cursor
            .event(&self.journal)
            .filter(|event| (event.what, event.place) == (Happening::ActFailed as u8, self.acts));
        let Some(failure) = failure else {
            self.acts += 1;
            return Ok(());
        };
        cursor.pass_event(&self.journal);
        self.acts = 0;
        Err(recorded_error(failure.payload))
    }

    fn replay_read<T: Field>(&mut self) -> Result<T> {
        let cursor = self.cursor.as_mut().expect("a step cannot run inside another");
        let outcome = match cursor.event(&self.journal) {
            Some(Event { what, payload, .. }) if what == Happening::Read as u8 => {
                Ok(from_bytes(payload).unwrap_or_else(|| misfit("one of its reads gives another type than before")))
            }
            Some(Event { what, payload, .. }) if what == Happening::ReadFailed as u8 => Err(recorded_error(payload)),
            _ => misfit("the new code reads where the old code did not"),
        };
        cursor.pass_event(&self.journal);
        self.acts = 0;
        outcome
    }
}
