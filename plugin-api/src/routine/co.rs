//! A coroutine's steps: how it reads and changes the world between its waits.

use std::any::TypeId;
use std::marker::PhantomData;
use std::panic::Location;

use super::catch_up::CatchUp;
use super::journal::{Entry, Kind, mismatch};
use super::task::{State, with_context, with_state};
use crate::abi::Status;
use crate::value::{from_bytes, require_repeatable_order, to_bytes};
use crate::{Component, Context, CoroutineCall, Error, Field, Message, Object, Result};

/// A coroutine's access to the world and to waits. Pass it on to the `async fn`s that the coroutine awaits.
///
/// After a hot reload or a load, the engine replays the coroutine: the new code runs from the start, and each step
/// returns its recorded result without calling its closure, until the coroutine is back at its wait. That is why a
/// coroutine accesses the world only through closures, and why they cannot change its locals: return what you need
/// instead.
#[derive(Clone, Copy)]
pub struct Co {
    /// The journal scope in which its steps are recorded.
    pub(super) scope: u32,
    /// The site in the function's outline that its steps belong to.
    pub(super) site: u32,
    on_its_thread: PhantomData<*const ()>,
}

impl Co {
    /// The caller of the coroutine's function.
    pub(super) const ROOT: Self = Self::new(0, 1);

    #[inline(always)]
    pub(super) const fn new(scope: u32, site: u32) -> Self {
        Self { scope, site, on_its_thread: PhantomData }
    }

    /// Returns the object that the coroutine runs on.
    pub fn me(self) -> Object {
        with_state(|state| state.me)
    }

    /// Runs `step` with the context and the coroutine's object, and returns its result. The closure can do anything
    /// that a callback can.
    #[inline]
    #[track_caller]
    pub fn run<T: Field>(self, step: impl Fn(&Context, Object) -> Result<T> + Sync) -> Result<T> {
        require_repeatable_result::<T, _>(&step);
        self.step(Kind::Run, step)
    }

    /// Like [`Self::run`], for a closure that cannot fail.
    #[inline]
    #[track_caller]
    pub fn call<T: Field>(self, step: impl Fn(&Context, Object) -> T + Sync) -> Result<T> {
        require_repeatable_result::<T, _>(&step);
        self.step(Kind::Run, |cx, me| Ok(step(cx, me)))
    }

    /// Runs `read` on a resource, and returns the result.
    #[track_caller]
    pub fn read_resource<R: crate::Resource, T: Field>(self, read: impl Fn(&R) -> T + Sync) -> Result<T> {
        require_repeatable_result::<T, _>(&read);
        let location = Location::caller();
        self.step(Kind::Read, |cx, _| Ok(read(&*cx.resource::<R>().map_err(|error| error.at(location))?)))
    }

    /// Runs `edit` on one of the plugin's resources, and returns the result.
    #[track_caller]
    pub fn edit_resource<R: crate::Resource, T: Field>(self, edit: impl Fn(&mut R) -> T + Sync) -> Result<T> {
        require_repeatable_result::<T, _>(&edit);
        let location = Location::caller();
        self.step(Kind::Edit, |cx, _| Ok(edit(&mut *cx.resource_mut::<R>().map_err(|error| error.at(location))?)))
    }

    /// Runs `read` on a component of the coroutine's object, such as its behavior, and returns the result.
    ///
    /// Fails if the component cannot be borrowed, as when the object lacks it.
    #[inline]
    #[track_caller]
    pub fn read<C: Component, T: Field>(self, read: impl Fn(&C) -> T + Sync) -> Result<T> {
        require_repeatable_result::<T, _>(&read);
        let location = Location::caller();
        self.step(Kind::Read, |cx, me| Ok(read(&*cx.get::<C>(me).map_err(|error| error.at(location))?)))
    }

    /// Runs `edit` on a component of the coroutine's object, such as its behavior, and returns the result.
    ///
    /// The change is immediate. Fails for the same reasons as [`Context::get_mut`].
    #[inline]
    #[track_caller]
    pub fn edit<C: Component, T: Field>(self, edit: impl Fn(&mut C) -> T + Sync) -> Result<T> {
        require_repeatable_result::<T, _>(&edit);
        let location = Location::caller();
        self.step(Kind::Edit, |cx, me| Ok(edit(&mut *cx.get_mut::<C>(me).map_err(|error| error.at(location))?)))
    }

    /// Sends a message, as [`Context::send`] does.
    #[track_caller]
    pub fn send<M: Message>(self, to: Object, message: M) -> Result {
        self.step(Kind::Write, |cx, _| {
            cx.send(to, message);
            Ok(())
        })
    }

    /// Broadcasts a message, as [`Context::broadcast`] does.
    #[track_caller]
    pub fn broadcast<M: Message>(self, message: M) -> Result {
        self.step(Kind::Write, |cx, _| {
            cx.broadcast(message);
            Ok(())
        })
    }

    /// Ends this run and starts `call` in its place, in the same frame and with the same handle. It never returns.
    pub async fn restart(self, call: CoroutineCall) -> Result {
        with_state(|state| state.restart = Some(call.0));
        std::future::pending().await
    }

    /// Runs a step and records its outcome. While catching up, returns the recorded outcome instead.
    #[inline]
    #[track_caller]
    pub(super) fn step<T: Field>(self, kind: Kind, step: impl FnOnce(&Context, Object) -> Result<T>) -> Result<T> {
        let kind = if TypeId::of::<T>() == TypeId::of::<()>() { Kind::Write } else { kind };
        let outcome = match with_state(|state| state.catch_up.is_some().then(|| state.replay_step(self, kind))?) {
            Some(replayed) => {
                let location = Location::caller();
                replayed.map_err(|error| error.at(location))
            }
            None => with_context(step).expect("a step cannot run inside another"),
        };
        let mut writer = with_state(|state| std::mem::take(&mut state.scratch));
        writer.clear();
        let entry = match &outcome {
            Ok(_) if kind == Kind::Write => Entry::new(kind, self.site, 0),
            Ok(value) => {
                value.write(&mut writer);
                Entry::new(kind, self.site, 0)
            }
            Err(error) => {
                writer.encoded(&error_bytes(error));
                Entry::new(Kind::Failed, self.site, kind as u64)
            }
        };
        with_state(|state| {
            state.journal.has_untracked_steps |= self.site == 0;
            state.journal.record(self.scope, entry.with(writer.as_bytes()));
            state.scratch = writer;
        });
        outcome
    }
}

#[inline(always)]
fn require_repeatable_result<T: Field, Closure>(_: &Closure) {
    require_repeatable_order::<T, Closure>();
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
    /// Returns a step's outcome while catching up, or `None` for a new step that must run now.
    fn replay_step<T: Field>(&mut self, co: Co, kind: Kind) -> Option<Result<T>> {
        let is_unused = kind == Kind::Write || self.journal.is_result_unused(co.scope, co.site);
        let legacy;
        let recorded = match self.catch_up.as_deref_mut()? {
            CatchUp::Legacy(replay) => {
                legacy = replay.step(kind != Kind::Write);
                legacy.as_deref().map_err(|error| &**error)
            }
            CatchUp::Sites(replay) => match replay.step(co, kind) {
                Some(recorded) if recorded.kind == Kind::Failed => Err(replay.bytes(recorded.payload)),
                Some(recorded) => Ok(replay.bytes(recorded.payload)),
                None if is_unused => return Some(Ok(T::initial())),
                None if kind == Kind::Read || (kind == Kind::Run && !replay.has_lost_writes) => return None,
                None => mismatch("it needs the result of a new step before its current wait that may change the world"),
            },
        };
        Some(recorded.map_err(recorded_error).map(|value| match from_bytes(value) {
            Some(value) => value,
            None if is_unused => T::initial(),
            None => mismatch("one of its steps now returns another type"),
        }))
    }
}
