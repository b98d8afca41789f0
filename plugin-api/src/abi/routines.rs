//! Coroutines and effects. A *routine* is the function; a *task* is one run of it, which the plugin allocates and
//! the engine schedules. Arguments and progress cross in the value form.

use std::ffi::c_void;
use std::sync::atomic::AtomicU32;

use super::{Capability, RawContext, Sink, Slice, Status};
use crate::{Coroutine, Draw, Field, Layer, Object};

/// The unit of a layer's clock. All common frame rates divide it, so timers are exact.
pub const TICKS_PER_SECOND: u64 = 705_600_000;

/// A journal with more entries is reported, and an effect with more frames is not caught up.
pub const STEP_LIMIT: u32 = 100_000;

/// A plugin without [`CoroutineTasks`] may give up a journal that is larger, or that has more steps than above.
pub const JOURNAL_LIMIT_BYTES: usize = 256 << 10;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct RoutineCode {
    /// Names the routine in calls to the engine, which fills it in between frames.
    pub id: &'static AtomicU32,
    /// Makes a task that has not run. For an effect, any thread.
    pub create: extern "C" fn(arguments: Slice<'_, u8>, out: &mut Option<RawTask>) -> Status,
}

/// `state` is valid until `drop`, which the engine calls once. After any status but OK it calls nothing else.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RawTask {
    pub state: std::ptr::NonNull<c_void>,
    /// A [`CoroutineCode`] or an [`EffectCode`], as the manifest says.
    pub code: *const c_void,
}

#[repr(C)]
pub struct CoroutineCode {
    pub drop: unsafe extern "C" fn(state: *mut c_void) -> Status,
    /// Runs to the next wait. It is harmless to resume a task that has nothing to go on for.
    pub resume: unsafe extern "C" fn(state: *mut c_void, cx: &RawContext, resume: &mut Resume<'_>) -> Status,
    /// Writes how far the task has come.
    pub save: unsafe extern "C" fn(state: *mut c_void, out: Sink<'_>) -> Status,
    /// Brings a new task to where another was saved, touching nothing. [`Status::FAILED`] says it does not fit.
    pub catch_up: unsafe extern "C" fn(state: *mut c_void, me: Object, progress: Slice<'_, u8>) -> Status,
    /// Writes a [`Waiting`], and changes nothing.
    pub describe: unsafe extern "C" fn(state: *mut c_void, out: Sink<'_>) -> Status,
}

/// What a task waits for.
#[derive(Default, Field)]
pub struct Waiting {
    /// Oldest first.
    pub waits: Vec<WaitInfo>,
    /// It is within a `first`, so it may go on before all of them have ended.
    pub is_race: bool,
}

#[derive(Default, Field)]
pub struct WaitInfo {
    pub awaited: Awaited,
    /// Where the source asks for the wait.
    pub file: String,
    pub line: u32,
}

/// Frames and ticks are those of the task's [`Clock`] at which the wait ends.
#[derive(Clone, Copy, Default, Field)]
pub enum Awaited {
    #[default]
    Condition,
    Frames {
        frame: u64,
    },
    Seconds {
        tick: u64,
    },
    UnscaledSeconds {
        frame: u64,
    },
    Tween {
        tick: u64,
    },
    Message {
        binding: u32,
    },
    Gone,
    Coroutine,
}

/// A coroutine's own clocks, which stand still while it does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Clock {
    pub frames: u64,
    pub ticks: u64,
}

#[repr(C)]
pub struct Resume<'a> {
    pub me: Object,
    pub now: Clock,
    pub unscaled_ticks_per_frame: u64,
    /// Set by the task: resume it when either clock gets here.
    pub wake: Clock,
    /// Set by the task, once: its journal has grown long.
    pub overflowed: bool,
    pub restart: Restart<'a>,
}

/// Filled in with [`Status::RESTARTED`]: what is to take the task's place.
#[repr(C)]
pub struct Restart<'a> {
    pub routine: u32,
    pub arguments: Sink<'a>,
}

/// Any thread, but one at a time for each task.
#[repr(C)]
pub struct EffectCode {
    pub drop: unsafe extern "C" fn(state: *mut c_void) -> Status,
    /// Runs one frame.
    pub advance: unsafe extern "C" fn(state: *mut c_void, canvas: &mut Canvas<'_>) -> Status,
}

/// Where effects put their draws: the engine's array, with `len` in use.
#[repr(C)]
pub struct Canvas<'a> {
    pub draws: *mut Draw,
    pub len: usize,
    pub capacity: usize,
    /// Makes room for one more at least.
    pub grow: unsafe extern "C" fn(canvas: &mut Canvas<'_>),
    pub restart: Restart<'a>,
}

pub const RUNNING: u32 = 0;
/// It ended in this frame, which those who wait for it learn in the next.
pub const ENDING: u32 = 1;
pub const FINISHED: u32 = 2;
pub const CUT_SHORT: u32 = 3;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Routines {
    /// It runs to its first wait when the callback returns. `routine` is a [`RoutineCode::id`].
    pub start: extern "C" fn(cx: &RawContext, object: Object, routine: u32, arguments: Slice<'_, u8>) -> Coroutine,
    /// It does not run again, and the commit drops it.
    pub stop: extern "C" fn(cx: &RawContext, coroutine: Coroutine),
    /// Stops the calling plugin's coroutines on the object.
    pub stop_all: extern "C" fn(cx: &RawContext, object: Object),
    /// With no layer, the first one.
    pub play: extern "C" fn(cx: &RawContext, layer: Layer, routine: u32, arguments: Slice<'_, u8>),
    /// One of [`RUNNING`], [`ENDING`], [`FINISHED`] and [`CUT_SHORT`].
    pub state: extern "C" fn(cx: &RawContext, coroutine: Coroutine) -> u32,

    // The rest is for the running coroutine alone.
    /// Ends all its borrows, to which it holds no reference.
    pub end_step: unsafe extern "C" fn(cx: &RawContext),
    /// Has it resumed in the frame after the other one ends.
    pub watch_coroutine: extern "C" fn(cx: &RawContext, other: Coroutine),
    /// Has it resumed in the frame after the object goes.
    pub watch_object: extern "C" fn(cx: &RawContext, object: Object),
    /// Opens its inbox for a type of message, unless that is open. Each arrival has it resumed.
    pub listen: extern "C" fn(cx: &RawContext, binding: u32),
    /// Takes the oldest message out of that inbox, or writes nothing.
    pub receive: extern "C" fn(cx: &RawContext, binding: u32, out: Sink<'_>),
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Routines {
    const ID: &'static str = "kumiki.routines/1";
}

/// Offered by a plugin whose coroutines can go on in edited code. `state` is that of one of its tasks.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CoroutineTasks {
    /// Writes what the task's progress refers to of its code. Many tasks write the same, which is stored once.
    pub save_outlines: unsafe extern "C" fn(state: *mut c_void, out: Sink<'_>) -> Status,
    /// Takes the place of [`CoroutineCode::catch_up`]. The task is the running coroutine, and may take new steps.
    pub catch_up: unsafe extern "C" fn(
        state: *mut c_void,
        cx: &RawContext,
        resume: &Resume<'_>,
        progress: Slice<'_, u8>,
        outlines: Slice<'_, u8>,
    ) -> Status,
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for CoroutineTasks {
    const ID: &'static str = "kumiki.coroutine-tasks/1";
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Restarts {
    /// Whether it stands still because its code has no place for it.
    pub is_held: extern "C" fn(cx: &RawContext, coroutine: Coroutine) -> bool,
    /// A command: it begins again from its arguments in the next frame, under the same handle.
    pub restart: extern "C" fn(cx: &RawContext, coroutine: Coroutine),
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Restarts {
    const ID: &'static str = "kumiki.restarts/1";
}
