//! One run of a coroutine: its future, its journal and its open waits.
#![expect(unsafe_code, reason = "the engine holds a task by pointer")]

use std::cell::RefCell;
use std::ffi::c_void;
use std::pin::Pin;
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicPtr, Ordering};
use std::task::{self, Poll, Waker};

use super::catch_up::CatchUp;
use super::foreign::{Foreign, OTHER_STEPS};
use super::held_assets::{HeldAssets, POLLS_COROUTINES};
use super::journal::{Journal, Mismatch};
use super::waits::{OpenWait, WaitKind};
use super::{Co, FOREIGN_FUTURE, RoutineCall};
use crate::abi::routines::{Clock, CoroutineCode, CoroutineTasks, RawTask, Resume, STEP_LIMIT, Waiting};
use crate::abi::{RawContext, Sink, Slice, Status};
use crate::glue::{Call, IntoResult, catch_panic, catch_panic_status, engine, report, unwind};
use crate::value::{Reader, Writer, require_repeatable_order, to_bytes};
use crate::{Context, Error, Field, Object, Result};

/// Implemented by the struct that holds the arguments of a `#[kumiki::coroutine]` function, to run that function.
pub trait CoroutineBody: Field {
    /// The function's body.
    fn run(self, co: Co) -> impl Future<Output: IntoResult> + 'static;
}

pub(super) struct Task {
    future: Pin<Box<dyn Future<Output = Result>>>,
    pub state: RefCell<State>,
}

#[derive(Default)]
pub(super) struct State {
    pub me: Object,
    pub now: Clock,
    pub unscaled_ticks_per_frame: u64,
    pub journal: Journal,
    /// Present while catching up.
    pub catch_up: Option<Box<CatchUp>>,
    /// Oldest first.
    pub open: Vec<OpenWait>,
    pub next_wait_id: u64,
    /// How many `first`s the coroutine is inside.
    pub races: u32,
    /// While catching up, the id of the outermost `first` or `all` around the running code that the old code lacked.
    pub new_fork: Option<u64>,
    /// Whether a wait has ended in this poll.
    pub has_advanced: bool,
    /// Whether the last poll reached one of the engine's waits.
    pub has_waited: bool,
    pub restart: Option<RoutineCall>,
    /// Kept so that recording a value allocates nothing.
    pub scratch: Writer,
    pub closure_caller: Option<Co>,
    pub held_assets: HeldAssets,
    /// Present if the function is written in another language.
    pub foreign: Option<Box<Foreign>>,
    has_long_journal: bool,
    /// Present while the coroutine runs.
    context: Option<NonNull<RawContext>>,
}

impl State {
    pub fn is_between_steps(&self) -> bool {
        self.context.is_some() || self.catch_up.is_some()
    }
}

/// The state of the coroutine that is being polled. A [`Co`] and its waits cannot leave the simulation thread.
static CURRENT: AtomicPtr<RefCell<State>> = AtomicPtr::new(ptr::null_mut());

/// Whoever catches a panic of a poll calls this too. A guard would not do, because a browser runs no destructors then.
#[inline(always)]
fn forget_current() {
    CURRENT.store(ptr::null_mut(), Ordering::Relaxed);
}

/// Returns `None` if no coroutine is running, as when one is being dropped.
#[inline(always)]
pub(super) fn try_with_state<R>(body: impl FnOnce(&mut State) -> R) -> Option<R> {
    // SAFETY: the pointer is set only while `Task::poll` borrows the state, on this thread.
    unsafe { CURRENT.load(Ordering::Relaxed).as_ref() }.map(|state| body(&mut state.borrow_mut()))
}

#[inline(always)]
#[track_caller]
pub(super) fn with_state<R>(body: impl FnOnce(&mut State) -> R) -> R {
    try_with_state(body).expect("`co` works only while its coroutine runs")
}

/// Runs one step with the context, and then releases all its borrows. Returns `None` inside another step.
#[inline]
pub(super) fn with_context<R>(body: impl FnOnce(&Context, Object) -> R) -> Option<R> {
    // Taking the context out keeps a step from running inside another, whose borrows it would release.
    let (context, me) = with_state(|state| Some((state.context.take()?, state.me)))?;
    // SAFETY: the context is that of the running callback, and `body` cannot keep it.
    let cx = unsafe { Call::new(context.as_ref(), me, ptr::null_mut()) }.cx;
    let result = body(cx, me);
    // SAFETY: `R` cannot name the context's lifetime, so nothing that was borrowed through the context remains.
    unsafe { (engine().routines.end_step)(cx.raw()) };
    with_state(|state| state.context = Some(context));
    Some(result)
}

/// See [`crate::abi::routines::RoutineCode::create`].
pub extern "C" fn create_coroutine<A: CoroutineBody>(arguments: Slice<'_, u8>, out: &mut Option<RawTask>) -> Status {
    require_repeatable_order::<A, A>();
    catch_panic(|| {
        let arguments: A = Reader::new(arguments.get()).read_new();
        *out = Some(new_task(async move { arguments.run(Co::ROOT).await.into_result() }));
    })
}

pub(super) fn new_task(future: impl Future<Output = Result> + 'static) -> RawTask {
    static CODE: CoroutineCode = CoroutineCode { drop, resume, save, catch_up: catch_up_without_outlines, describe };
    POLLS_COROUTINES.set(true);
    let task = Box::new(Task { future: Box::pin(future), state: RefCell::default() });
    RawTask { state: NonNull::from(Box::leak(task)).cast(), code: (&raw const CODE).cast() }
}

unsafe extern "C" fn drop(task: *mut c_void) -> Status {
    // SAFETY: the engine passes ownership of a task that `new_task` made.
    catch_panic(|| std::mem::drop(unsafe { Box::from_raw(task.cast::<Task>()) }))
}

unsafe extern "C" fn resume(task: *mut c_void, cx: &RawContext, resume: &mut Resume<'_>) -> Status {
    // SAFETY: the engine passes exclusive access to a task that `new_task` made.
    let task = unsafe { &mut *task.cast::<Task>() };
    task.state.get_mut().begin_resume(cx, resume);
    let status = catch_panic_status(|| match (task.poll(), task.state.get_mut()) {
        (Poll::Ready(_), State { foreign: Some(foreign), .. }) => foreign.status.unwrap_or_default(),
        (Poll::Ready(result), _) => result.map_or_else(report, |()| Status::FINISHED),
        (_, State { restart: Some(call), .. }) => call.write_restart(&mut resume.restart),
        (_, State { has_waited: false, .. }) => report(Error::without_location(FOREIGN_FUTURE)),
        _ => Status::OK,
    });
    forget_current();
    let state = task.state.get_mut();
    state.context = None;
    resume.wake = state.next_wake();
    resume.overflowed =
        state.journal.entries > STEP_LIMIT as usize && !std::mem::replace(&mut state.has_long_journal, true);
    status
}

unsafe extern "C" fn save(task: *mut c_void, mut out: Sink<'_>) -> Status {
    // SAFETY: the engine passes exclusive access to a task that `new_task` made.
    let State { journal, open, .. } = unsafe { &mut *task.cast::<Task>() }.state.get_mut();
    let open = open.iter().map(|wait| [wait.entry.0.into(), wait.entry.1.into(), wait.span.begun, wait.span.due]);
    catch_panic(|| out.append(&journal.progress(open)))
}

pub(crate) static COROUTINE_TASKS: CoroutineTasks = CoroutineTasks { save_outlines, catch_up };

unsafe extern "C" fn save_outlines(task: *mut c_void, mut out: Sink<'_>) -> Status {
    // SAFETY: the engine passes exclusive access to a task that `new_task` made.
    let State { journal, .. } = unsafe { &mut *task.cast::<Task>() }.state.get_mut();
    catch_panic(|| out.append(&journal.outlines()))
}

unsafe extern "C" fn catch_up(
    task: *mut c_void,
    cx: &RawContext,
    resume: &Resume<'_>,
    progress: Slice<'_, u8>,
    outlines: Slice<'_, u8>,
) -> Status {
    // SAFETY: the engine passes exclusive access to a task that `new_task` made.
    let task = unsafe { &mut *task.cast::<Task>() };
    task.state.get_mut().begin_resume(cx, resume);
    let status = task.try_catch_up(progress.get(), outlines.get());
    task.state.get_mut().context = None;
    status
}

/// Without outlines or access to the world, this succeeds only if the code is unchanged.
unsafe extern "C" fn catch_up_without_outlines(task: *mut c_void, me: Object, progress: Slice<'_, u8>) -> Status {
    // SAFETY: the engine passes exclusive access to a task that `new_task` made.
    let task = unsafe { &mut *task.cast::<Task>() };
    task.state.get_mut().me = me;
    task.try_catch_up(progress.get(), &[])
}

unsafe extern "C" fn describe(task: *mut c_void, mut out: Sink<'_>) -> Status {
    // SAFETY: the engine passes exclusive access to a task that `new_task` made.
    let State { open, races, foreign, .. } = unsafe { &mut *task.cast::<Task>() }.state.get_mut();
    catch_panic(|| {
        let mut waits = Vec::from_iter(open.iter().map(OpenWait::info));
        foreign.iter().zip(&mut waits).for_each(|(foreign, info)| foreign.describe(info));
        out.append(&to_bytes(&Waiting { waits, is_race: *races > 0 }))
    })
}

impl Task {
    #[inline]
    pub fn poll(&mut self) -> Poll<Result> {
        let state = self.state.get_mut();
        (state.has_waited, state.has_advanced) = (false, false);
        CURRENT.store((&raw const self.state).cast_mut(), Ordering::Relaxed);
        let poll = self.future.as_mut().poll(&mut task::Context::from_waker(Waker::noop()));
        forget_current();
        poll
    }

    fn try_catch_up(&mut self, progress: &[u8], outlines: &[u8]) -> Status {
        let outcome = unwind::catch(|| self.catch_up(progress, outlines));
        forget_current();
        catch_panic_status(|| match outcome {
            Ok(Ok(())) => Status::OK,
            Ok(Err(why)) => report(Error::without_location(why)),
            Err(payload) => match payload.downcast::<Mismatch>() {
                Ok(_) if self.state.get_mut().foreign.is_some() => report(Error::without_location(OTHER_STEPS)),
                Ok(mismatch) => report(Error::without_location(&mismatch.0)),
                Err(payload) => unwind::raise(payload),
            },
        })
    }
}

impl State {
    #[inline]
    fn begin_resume(&mut self, cx: &RawContext, resume: &Resume<'_>) {
        (self.me, self.now, self.unscaled_ticks_per_frame) = (resume.me, resume.now, resume.unscaled_ticks_per_frame);
        self.context = Some(cx.into());
    }

    fn next_wake(&self) -> Clock {
        let mut wake = Clock { frames: u64::MAX, ticks: u64::MAX };
        for wait in &self.open {
            match wait.kind {
                WaitKind::Frames | WaitKind::UnscaledSeconds => wake.frames = wake.frames.min(wait.span.due),
                WaitKind::Seconds => wake.ticks = wake.ticks.min(wait.span.due),
                WaitKind::Until | WaitKind::Tween | WaitKind::Job => wake.frames = 0,
                // These waits register with the engine, which wakes the task itself.
                WaitKind::Message | WaitKind::Gone | WaitKind::Coroutine => {}
            }
        }
        wake
    }
}
