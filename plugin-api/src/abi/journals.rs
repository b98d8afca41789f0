//! Coroutines in other languages. The engine keeps their journals, so that they go on through saves and reloads.

use std::ffi::c_void;
use std::sync::atomic::AtomicU32;

use super::routines::{CoroutineTasks, RawTask};
use super::{Capability, Pointer, RawContext, Sink, Slice, Status, Text};
use crate::Object;

/// Waits for `number` frames.
pub const FRAMES: u32 = 0;
/// Waits for `seconds` on the layer's clock.
pub const SECONDS: u32 = 1;
/// Waits for `seconds`, ignoring the layer's time scale.
pub const UNSCALED_SECONDS: u32 = 2;
/// Waits until `condition` returns [`Status::FINISHED`]. Any other status but OK ends the coroutine.
pub const UNTIL: u32 = 3;
/// Waits for a message, which is the result. `id` is that of its binding, and `bytes` is its type's name.
pub const MESSAGE: u32 = 4;
/// Waits until the object `number` has been destroyed.
pub const GONE: u32 = 5;
/// Waits until the coroutine `number` has ended. The result is whether it ran to completion.
pub const JOIN: u32 = 6;
/// Ends the coroutine, and starts the routine `id` in its place with the encoded arguments `bytes`.
pub const RESTART: u32 = 7;

/// Code with access to the world. `me` is the coroutine's object.
pub type StepCode = unsafe extern "C" fn(closure: *mut c_void, cx: &RawContext, me: Object, out: Sink<'_>) -> Status;

/// What a coroutine waits for. Its pointers must last until the next `advance` or `drop`.
#[repr(C)]
pub struct Wait<'a> {
    pub kind: u32,
    pub seconds: f32,
    pub number: u64,
    pub id: Pointer<&'static AtomicU32>,
    pub bytes: Slice<'a, u8>,
    pub condition: Option<StepCode>,
    pub closure: *mut c_void,
    /// The source location of the wait.
    pub file: Text<'a>,
    pub line: u32,
}

/// The code of a coroutine's function.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FrameCode {
    pub drop: Option<unsafe extern "C" fn(frame: *mut c_void) -> Status>,
    /// Runs the function to its next wait and fills in `wait`, or returns [`Status::FINISHED`] at its end. `result` is
    /// the encoded result of the last wait, if that has one.
    pub advance: Option<unsafe extern "C" fn(frame: *mut c_void, result: Slice<'_, u8>, wait: &mut Wait<'_>) -> Status>,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Journals {
    /// Makes the task for a routine's `create`. It takes ownership of `frame`, a function that has not run yet.
    pub create: unsafe extern "C" fn(
        frame: *mut c_void,
        code: Pointer<&FrameCode>,
        out: Pointer<&mut Option<RawTask>>,
    ) -> Status,
    /// Only `advance` may call it. Runs `code` and records its status and its output, which it then returns and appends.
    /// While the coroutine catches up, it gives the recorded ones instead, if `source` differs from the recorded step's
    /// in literals at most. After [`Status::PANICKED`], `advance` must return.
    pub step:
        unsafe extern "C" fn(source: Text<'_>, code: Option<StepCode>, closure: *mut c_void, out: Sink<'_>) -> Status,
    /// Only `advance` may call it. Opens the coroutine's inbox for a message type.
    pub listen: extern "C" fn(binding: u32),
    /// What a plugin that uses `create` offers as its own capability.
    pub tasks: CoroutineTasks,
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Journals {
    const ID: &'static str = "kumiki.journals/1";
}
