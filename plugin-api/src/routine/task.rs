//! One run of a coroutine: its future, its journal and its open waits.
#![expect(unsafe_code, reason = "the engine holds a task by pointer")]

use std::cell::RefCell;
use std::ffi::c_void;
use std::panic::{self, AssertUnwindSafe};
use std::pin::Pin;
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicPtr, Ordering};
use std::task::{self, Poll, Waker};

use super::journal::{Cursor, Journal, Quiet};
use super::waits::{OpenWait, WaitKind};
use super::{Co, FOREIGN_FUTURE, Launch};
use crate::abi::routines::{Clock, CoroutineCode, RawTask, Resume, Waiting};
use crate::abi::{RawContext, Sink, Slice, Status};
use crate::glue::{Call, IntoResult, contain, contain_status, engine, report};
use crate::value::{Reader, Writer, to_bytes};
use crate::{Context, Error, Field, Object, Result};

/// The arguments of a `#[kumiki::coroutine]` function, which know how to run it.
pub trait CoroutineBody: Field {
    /// The function's body.
    fn run(self, co: Co) -> impl Future<Output: IntoResult> + 'static;
}

struct Task {
    future: Pin<Box<dyn Future<Output = Result>>>,
    state: RefCell<State>,
}

#[derive(Default)]
pub(super) struct State {
    pub me: Object,
    pub now: Clock,
    pub unscaled_ticks_per_frame: u64,
    pub journal: Journal,
    /// Present while catching up.
    pub cursor: Option<Cursor>,
    /// Oldest first.
    pub open: Vec<OpenWait>,
    pub next_ticket: u64,
    /// How many `first`s it is within.
    pub races: u32,
    /// Steps without a result since the last event or wait.
    pub acts: u32,
    /// Whether the last poll came to one of the engine's waits.
    pub has_waited: bool,
    pub restart: Option<Launch>,
    /// Empty between reads. It is kept so that a read that repeats allocates nothing.
    pub scratch: Vec<u8>,
    /// Present while it runs, unless it is catching up.
    context: Option<NonNull<RawContext>>,
}

/// What unwinds out of new code that does not fit the journal.
pub(super) struct Misfit(pub &'static str);

/// The state of the coroutine that is being polled. A [`Co`] and its waits cannot leave the simulation thread.
static CURRENT: AtomicPtr<RefCell<State>> = AtomicPtr::new(ptr::null_mut());

/// Gives nothing when no coroutine is running, as when one is being dropped.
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

/// Runs one step on the world, all of whose borrows end with it. Gives nothing while catching up.
#[inline]
pub(super) fn with_context<R>(body: impl FnOnce(&Context, Object) -> R) -> Option<R> {
    // Taking the context out keeps a step from running inside another, whose borrows it would end.
    let (context, me) = with_state(|state| Some((state.context.take()?, state.me)))?;
    // SAFETY: the context is that of the running callback, and `body` cannot keep it.
    let cx = unsafe { Call::new(context.as_ref(), me, ptr::null_mut()) }.cx;
    let result = body(cx, me);
    // SAFETY: `R` was chosen before the context's lifetime, so nothing borrowed through it is left.
    unsafe { (engine().routines.end_step)(cx.raw()) };
    with_state(|state| state.context = Some(context));
    Some(result)
}

#[cold]
pub(super) fn misfit(why: &'static str) -> ! {
    panic::resume_unwind(Box::new(Misfit(why)))
}

/// See [`crate::abi::routines::RoutineCode::create`].
pub extern "C" fn create_coroutine<A: CoroutineBody>(arguments: Slice<'_, u8>, out: &mut Option<RawTask>) -> Status {
    static CODE: CoroutineCode = CoroutineCode { drop, resume, save, catch_up, describe };
    contain(|| {
        let arguments: A = Reader::new(arguments.get()).read_new();
        let future = Box::pin(async move { arguments.run(Co::new()).await.into_result() });
        let task = Box::new(Task { future, state: RefCell::default() });
        *out = Some(RawTask { state: NonNull::from(Box::leak(task)).cast(), code: (&raw const CODE).cast() });
    })
}

unsafe extern "C" fn drop(task: *mut c_void) -> Status {
    // SAFETY: the engine gives up a task that `create_coroutine` made.
    contain(|| std::mem::drop(unsafe { Box::from_raw(task.cast::<Task>()) }))
}

unsafe extern "C" fn resume(task: *mut c_void, cx: &RawContext, turn: &mut Resume<'_>) -> Status {
    // SAFETY: the engine lends a task that `create_coroutine` made.
    let task = unsafe { &mut *task.cast::<Task>() };
    let state = task.state.get_mut();
    (state.me, state.now, state.unscaled_ticks_per_frame) = (turn.me, turn.now, turn.unscaled_ticks_per_frame);
    state.context = Some(cx.into());
    let had_overflowed = state.journal.overflowed;
    let status = contain_status(|| match (task.poll(), task.state.get_mut()) {
        (Poll::Ready(result), _) => result.map_or_else(report, |()| Status::FINISHED),
        (_, State { restart: Some(launch), .. }) => launch.hand_to(&mut turn.restart),
        (_, State { has_waited: false, .. }) => report(Error::placeless(FOREIGN_FUTURE)),
        _ => Status::OK,
    });
    let state = task.state.get_mut();
    state.context = None;
    turn.wake = state.next_wake();
    turn.overflowed = state.journal.overflowed && !had_overflowed;
    status
}

/// Progress is a record of `journal` (its entries as bytes), `tail` (numbers) and `waits` (kind, beginning, end).
unsafe extern "C" fn save(task: *mut c_void, mut out: Sink<'_>) -> Status {
    // SAFETY: the engine lends a task that `create_coroutine` made.
    let State { journal, open, .. } = unsafe { &mut *task.cast::<Task>() }.state.get_mut();
    contain(|| {
        let mut writer = Writer::appending_to(Vec::with_capacity(journal.entries.len() + 96));
        writer.record(3);
        writer.name("journal");
        writer.bytes(&journal.entries);
        let Journal { last, quiet, steps, overflowed, has_branched, .. } = *journal;
        writer.field("tail", &[last as u32, quiet.count, quiet.kinds, steps, overflowed.into(), has_branched.into()]);
        writer.name("waits");
        writer.list(open.len());
        open.iter().for_each(|wait| [wait.kind as u64, wait.begun, wait.due].write(&mut writer));
        out.append(&writer.into_bytes());
    })
}

unsafe extern "C" fn catch_up(task: *mut c_void, me: Object, progress: Slice<'_, u8>) -> Status {
    // SAFETY: the engine lends a task that `create_coroutine` made.
    let task = unsafe { &mut *task.cast::<Task>() };
    contain_status(|| match panic::catch_unwind(AssertUnwindSafe(|| task.catch_up(me, progress.get()))) {
        Ok(Ok(())) => Status::OK,
        Ok(Err(why)) => report(Error::placeless(why)),
        Err(payload) => match payload.downcast::<Misfit>() {
            Ok(misfit) => report(Error::placeless(misfit.0)),
            Err(payload) => panic::resume_unwind(payload),
        },
    })
}

unsafe extern "C" fn describe(task: *mut c_void, mut out: Sink<'_>) -> Status {
    // SAFETY: the engine lends a task that `create_coroutine` made.
    let State { open, races, .. } = unsafe { &mut *task.cast::<Task>() }.state.get_mut();
    contain(|| {
        out.append(&to_bytes(&Waiting { waits: open.iter().map(OpenWait::info).collect(), is_race: *races > 0 }))
    })
}

impl Task {
    #[inline]
    fn poll(&mut self) -> Poll<Result> {
        struct Running;
        impl Drop for Running {
            #[inline]
            fn drop(&mut self) {
                CURRENT.store(ptr::null_mut(), Ordering::Relaxed);
            }
        }
        self.state.get_mut().has_waited = false;
        CURRENT.store((&raw const self.state).cast_mut(), Ordering::Relaxed);
        let _running = Running;
        self.future.as_mut().poll(&mut task::Context::from_waker(Waker::noop()))
    }

    fn catch_up(&mut self, me: Object, progress: &[u8]) -> Result<(), &'static str> {
        const OTHER_WAITS: &str = "its reads and waits come in other kinds or another order than before";
        let (journal, saved) = read_progress(progress).ok_or("its journal cannot be read")?;
        if journal.overflowed {
            return Err("its journal had passed its limit");
        }
        let state = self.state.get_mut();
        (state.me, state.cursor, state.journal) = (me, Some(Cursor::new(&journal)), journal);
        // No count is this high, so the first poll, which may only open a wait, counts as progress.
        let mut steps = u32::MAX;
        loop {
            if self.poll().is_ready() || self.state.get_mut().restart.is_some() {
                return Err("the new code ends before the wait that it had reached");
            }
            let State { cursor: Some(cursor), journal, .. } = self.state.get_mut() else { return Err(OTHER_WAITS) };
            if !cursor.expects_quiet() && cursor.is_at_end(journal) {
                break;
            }
            if std::mem::replace(&mut steps, cursor.steps) == cursor.steps {
                return Err(OTHER_WAITS);
            }
        }
        let state = self.state.get_mut();
        if !state.open.iter().map(|wait| wait.kind as u64).eq(saved.iter().map(|&[kind, ..]| kind)) {
            return Err(OTHER_WAITS);
        }
        for (wait, [_, begun, due]) in state.open.iter_mut().zip(saved) {
            (wait.begun, wait.due) = (begun, due);
        }
        state.cursor = None;
        Ok(())
    }
}

impl State {
    fn next_wake(&self) -> Clock {
        let mut wake = Clock { frames: u64::MAX, ticks: u64::MAX };
        for wait in &self.open {
            match wait.kind {
                WaitKind::Frames | WaitKind::UnscaledSeconds => wake.frames = wake.frames.min(wait.due),
                WaitKind::Seconds => wake.ticks = wake.ticks.min(wait.due),
                WaitKind::Until | WaitKind::Tween => wake.frames = 0,
                // The engine knows when these have something to go on for, once they have asked it.
                WaitKind::Message | WaitKind::Gone | WaitKind::Coroutine => {}
            }
        }
        wake
    }
}

fn read_progress(progress: &[u8]) -> Option<(Journal, Vec<[u64; 3]>)> {
    let (mut entries, mut tail, mut waits) = (None, [0_u32; 6], Vec::new());
    let mut input = Reader::new(progress);
    input.record(&mut |name, input| match name {
        "journal" => entries = input.bytes(),
        "tail" => input.read_into(&mut tail),
        "waits" => input.read_into(&mut waits),
        _ => input.skip(),
    });
    let [last, count, kinds, steps, overflowed, has_branched] = tail;
    let entries = entries.filter(|_| input.lost() == 0)?.to_vec();
    Some((
        Journal {
            entries,
            last: last as usize,
            quiet: Quiet { count, kinds },
            steps,
            overflowed: overflowed != 0,
            has_branched: has_branched != 0,
        },
        waits,
    ))
}
