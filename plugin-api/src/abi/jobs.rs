//! Jobs. A job is identified by a number that is saved with the game, and is never 0.

use super::extensions::RawRun;
use super::{Capability, RawContext, Sink, Slice, Status, Text};
use crate::Object;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Jobs {
    /// Starts one of the caller's jobs after the frame. With `is_awaited`, its result is kept for the running coroutine.
    pub start: extern "C" fn(
        cx: &RawContext,
        owner: Object,
        name: Text<'_>,
        arguments: Slice<'_, u8>,
        is_awaited: bool,
    ) -> u64,
    /// A command.
    pub cancel: extern "C" fn(cx: &RawContext, job: u64),
    /// A command, which gives the job an encoded value.
    pub send: extern "C" fn(cx: &RawContext, job: u64, value: Slice<'_, u8>),
    pub is_running: extern "C" fn(cx: &RawContext, job: u64) -> bool,
    /// Returns [`Status::OK`] while the job runs. After that it returns [`Status::FINISHED`] and appends the encoded
    /// result, or returns [`Status::FAILED`] and appends a message; the job is then forgotten.
    pub take_result: extern "C" fn(cx: &RawContext, job: u64, out: Sink<'_>) -> Status,
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Jobs {
    const ID: &'static str = "kumiki.jobs/1";
}

/// Any thread may call these, until the job that was given `run` returns.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct JobThreads {
    pub is_cancelled: unsafe extern "C" fn(run: *const RawRun) -> bool,
    /// Sends an encoded message of the named type. Blocks while too many are waiting to be delivered.
    pub send: unsafe extern "C" fn(run: *const RawRun, message: Text<'_>, value: Slice<'_, u8>),
    /// Appends the oldest value that was sent to the job, waiting up to `seconds` for one, or until it is cancelled.
    pub receive: unsafe extern "C" fn(run: *const RawRun, seconds: f64, out: Sink<'_>),
    /// Copies the encoded result of a job that is about to return [`Status::OK`].
    pub finish: unsafe extern "C" fn(run: *const RawRun, result: Slice<'_, u8>),
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for JobThreads {
    const ID: &'static str = "kumiki.job-threads/1";
}
