//! Coroutines and effects. A *routine* is the function; a *task* is one run of it, which the plugin allocates and
//! the engine schedules. Arguments and progress are passed in the value encoding.

use std::ffi::c_void;
use std::sync::atomic::AtomicU32;

use super::{Capability, RawContext, Sink, Slice, Status};
use crate::{Coroutine, Draw, Field, Layer, Object};

/// The unit of a layer's clock. All common frame rates divide it, so timers are exact.
pub const TICKS_PER_SECOND: u64 = 705_600_000;

/// A journal with more entries is reported, and an effect that has run for more frames is not fast-forwarded.
pub const STEP_LIMIT: u32 = 100_000;

/// A plugin without [`CoroutineTasks`] may discard a journal that exceeds this size or [`STEP_LIMIT`].
pub const JOURNAL_LIMIT_BYTES: usize = 256 << 10;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct RoutineCode {
    /// Identifies the routine in calls to the engine. The engine sets it between frames.
    pub id: &'static AtomicU32,
    /// Creates a task that has not run yet. For an effect, any thread may call it.
    pub create: extern "C" fn(arguments: Slice<'_, u8>, out: &mut Option<RawTask>) -> Status,
}

/// `state` is valid until `drop`, which the engine calls once. After any status but OK, the engine calls only `drop`.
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
    /// Runs the task to its next wait. Resuming a task that is not due must be harmless.
    pub resume: unsafe extern "C" fn(state: *mut c_void, cx: &RawContext, resume: &mut Resume<'_>) -> Status,
    /// Appends the task's progress.
    pub save: unsafe extern "C" fn(state: *mut c_void, out: Sink<'_>) -> Status,
    /// Replays saved progress in a new task, with no side effects. Returns [`Status::FAILED`] if it does not fit the
    /// code.
    pub catch_up: unsafe extern "C" fn(state: *mut c_void, me: Object, progress: Slice<'_, u8>) -> Status,
    /// Appends an encoded [`Waiting`], and changes nothing.
    pub describe: unsafe extern "C" fn(state: *mut c_void, out: Sink<'_>) -> Status,
}

/// What a task waits for.
#[derive(Default, Field)]
pub struct Waiting {
    /// Oldest first.
    pub waits: Vec<WaitInfo>,
    /// The task is inside a `first`, so it may continue before all of the waits have ended.
    pub is_race: bool,
}

#[derive(Default, Field)]
pub struct WaitInfo {
    pub awaited: Awaited,
    /// The source location of the wait.
    pub file: String,
    pub line: u32,
}

/// The kind of a wait. `frame` and `tick` are the time on the task's [`Clock`] at which the wait ends.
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
    Job,
}

/// A coroutine's own clocks, which stop while it is suspended.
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
    /// Set by the task: the engine must resume it when either clock reaches this value.
    pub wake: Clock,
    /// Set by the task, once, when its journal has grown long.
    pub overflowed: bool,
    pub restart: Restart<'a>,
}

/// The routine that replaces the task. The task fills it in when it returns [`Status::RESTARTED`].
#[repr(C)]
pub struct Restart<'a> {
    pub routine: u32,
    pub arguments: Sink<'a>,
}

/// Any thread may call these, but only one thread at a time for each task.
#[repr(C)]
pub struct EffectCode {
    pub drop: unsafe extern "C" fn(state: *mut c_void) -> Status,
    /// Runs one frame.
    pub advance: unsafe extern "C" fn(state: *mut c_void, canvas: &mut Canvas<'_>) -> Status,
}

/// The engine's array to which effects append their draws. The first `len` are in use.
#[repr(C)]
pub struct Canvas<'a> {
    pub draws: *mut Draw,
    pub len: usize,
    pub capacity: usize,
    /// Makes room for at least one more draw.
    pub grow: unsafe extern "C" fn(canvas: &mut Canvas<'_>),
    pub restart: Restart<'a>,
}

pub const RUNNING: u32 = 0;
/// The coroutine ended in this frame. Coroutines that wait for it see that in the next frame.
pub const ENDING: u32 = 1;
pub const FINISHED: u32 = 2;
pub const CUT_SHORT: u32 = 3;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Routines {
    /// The coroutine runs to its first wait when the callback returns. `routine` is a [`RoutineCode::id`].
    pub start: extern "C" fn(cx: &RawContext, object: Object, routine: u32, arguments: Slice<'_, u8>) -> Coroutine,
    /// The coroutine never runs again, and is dropped at the commit.
    pub stop: extern "C" fn(cx: &RawContext, coroutine: Coroutine),
    /// Stops the calling plugin's coroutines on the object.
    pub stop_all: extern "C" fn(cx: &RawContext, object: Object),
    /// A command. `Layer::NONE` means the first layer.
    pub play: extern "C" fn(cx: &RawContext, layer: Layer, routine: u32, arguments: Slice<'_, u8>),
    /// Returns [`RUNNING`], [`ENDING`], [`FINISHED`] or [`CUT_SHORT`].
    pub state: extern "C" fn(cx: &RawContext, coroutine: Coroutine) -> u32,

    // Only the running coroutine may call the remaining functions.
    /// Releases all of the coroutine's borrows. It must hold no reference to the borrowed values.
    pub end_step: unsafe extern "C" fn(cx: &RawContext),
    /// Resumes the coroutine in the frame after `other` ends.
    pub watch_coroutine: extern "C" fn(cx: &RawContext, other: Coroutine),
    /// Resumes the coroutine in the frame after the object is destroyed.
    pub watch_object: extern "C" fn(cx: &RawContext, object: Object),
    /// Opens the coroutine's inbox for a message type, unless it is open. Each message that arrives wakes the
    /// coroutine.
    pub listen: extern "C" fn(cx: &RawContext, binding: u32),
    /// Removes the oldest message from that inbox and appends its encoding. Appends nothing if the inbox is empty.
    pub receive: extern "C" fn(cx: &RawContext, binding: u32, out: Sink<'_>),
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Routines {
    const ID: &'static str = "kumiki.routines/1";
}

/// Offered by a plugin whose coroutines can resume in edited code. `state` belongs to one of its tasks.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CoroutineTasks {
    /// Appends the function outlines that the task's progress refers to. Many tasks append the same bytes, which are
    /// stored once.
    pub save_outlines: unsafe extern "C" fn(state: *mut c_void, out: Sink<'_>) -> Status,
    /// Replaces [`CoroutineCode::catch_up`]. The task counts as the running coroutine, and may run new steps.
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
    /// Returns whether the coroutine is suspended because it cannot resume in the current code.
    pub is_held: extern "C" fn(cx: &RawContext, coroutine: Coroutine) -> bool,
    /// A command: the coroutine restarts in the next frame, with its original arguments and the same handle.
    pub restart: extern "C" fn(cx: &RawContext, coroutine: Coroutine),
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Restarts {
    const ID: &'static str = "kumiki.restarts/1";
}
