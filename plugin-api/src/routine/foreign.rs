//! Runs a coroutine of another language as a Rust one. Only the engine's copy of this crate uses this.
//!
//! The function has no outline, so its steps are matched in order. Each is recorded with a hash of its source, so new
//! code goes on only if it would have taken the same steps up to the current wait.
#![expect(unsafe_code, reason = "the function is a pointer to a plugin's memory")]

use std::ffi::c_void;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicU32, Ordering};

use super::held_assets::POLLS_COROUTINES;
use super::journal::{Kind, Mismatch, mismatch};
use super::task::{COROUTINE_TASKS, State, new_task, try_with_state, with_context, with_state};
use super::waits::{WaitKind, open_inbox, take_message};
use super::{Co, Coroutine, RoutineCall};
use crate::abi::journals::{self, FrameCode, Journals, StepCode, Wait};
use crate::abi::routines::{Awaited, RawTask, WaitInfo};
use crate::abi::{InvalidArgument, NULL, Pointer, Sink, Slice, Status, Text};
use crate::glue::report;
use crate::value::{Bytes, to_bytes};
use crate::{Error, Object};

/// The engine's table.
pub static JOURNALS: Journals = Journals { create, step, listen, tasks: COROUTINE_TASKS };

pub(super) const OTHER_STEPS: &str = "the steps or the waits before its current wait have changed";

#[derive(Default)]
pub(super) struct Foreign {
    /// How the function has ended. The plugin has reported any failure itself.
    pub status: Option<Status>,
    has_other_steps: bool,
    file: String,
    line: u32,
    message: Option<&'static AtomicU32>,
}

impl Foreign {
    pub fn describe(&self, info: &mut WaitInfo) {
        (info.file, info.line) = (self.file.clone(), self.line);
        if let (Awaited::Message { binding }, Some(id)) = (&mut info.awaited, self.message) {
            *binding = id.load(Ordering::Relaxed);
        }
    }
}

fn with_foreign<R>(body: impl FnOnce(&mut Foreign) -> R) -> R {
    with_state(|state| body(state.foreign.get_or_insert_default()))
}

struct Frame(*mut c_void, FrameCode);

impl Drop for Frame {
    fn drop(&mut self) {
        // SAFETY: the frame is owned, and is not used again.
        self.1.drop.map(|drop| unsafe { drop(self.0) });
    }
}

/// Returns the status of a call that has unwound. A wrong argument fails the coroutine.
fn contain(body: impl FnOnce() -> Status) -> Status {
    panic::catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|payload| {
        let is_mismatch = payload.is::<Mismatch>();
        let cause = payload.downcast_ref().map_or(OTHER_STEPS, |InvalidArgument(cause)| cause);
        let status = report(Error::without_location(cause));
        let end = |state: &mut State| {
            let foreign = state.foreign.get_or_insert_default();
            (foreign.status, foreign.has_other_steps) = (Some(status), is_mismatch);
        };
        POLLS_COROUTINES.get().then(|| try_with_state(end));
        Status::PANICKED
    })
}

unsafe extern "C" fn create(
    frame: *mut c_void,
    code: Pointer<&FrameCode>,
    mut out: Pointer<&mut Option<RawTask>>,
) -> Status {
    contain(|| {
        let frame = Frame(frame, *code);
        *out = Some(new_task(async move {
            run(frame).await;
            Ok(())
        }));
        Status::OK
    })
}

async fn run(frame: Frame) {
    let (co, mut result) = (Co::ROOT, Vec::new());
    loop {
        // SAFETY: each field is a number, a nullable pointer or an empty slice.
        let mut wait: Wait<'_> = unsafe { std::mem::zeroed() };
        let mut request = None;
        let status = contain(|| {
            let advance = frame.1.advance.unwrap_or_else(|| NULL.raise());
            // SAFETY: the plugin has given this code for the frame.
            let status = unsafe { advance(frame.0, Slice::new(&result), &mut wait) };
            request = (status == Status::OK).then(|| read_request(&wait));
            status
        });
        if with_foreign(|foreign| foreign.has_other_steps) {
            mismatch(OTHER_STEPS);
        }
        let Some((bytes, id)) = request.filter(|_| with_foreign(|foreign| foreign.status.is_none())) else {
            return with_foreign(|foreign| _ = foreign.status.get_or_insert(status));
        };
        result.clear();
        match (wait.kind, id) {
            (journals::FRAMES, _) => co.frames(wait.number.try_into().unwrap_or(u32::MAX)).await,
            (journals::SECONDS, _) => co.seconds(wait.seconds).await,
            (journals::UNSCALED_SECONDS, _) => co.unscaled_seconds(wait.seconds).await,
            (journals::GONE, _) => co.gone([Object::from_bits(wait.number)]).await,
            (journals::JOIN, _) => result = to_bytes(&co.join(Coroutine(wait.number)).await),
            (journals::MESSAGE, Some(id)) => {
                let take = |_| Some((shape(bytes), Bytes(take_message(id.load(Ordering::Relaxed))?)));
                let (type_name, message) = co.wait(WaitKind::Message, 0, take).await;
                result = if type_name == shape(bytes) { message.0 } else { mismatch(OTHER_STEPS) };
            }
            (journals::RESTART, Some(id)) => {
                with_state(|state| state.restart = Some(RoutineCall { id, arguments: bytes.to_vec() }));
                std::future::pending().await
            }
            _ => {
                let check = || run_step(wait.condition, wait.closure, &mut Vec::new());
                let mut status = Status::FINISHED;
                co.wait(WaitKind::Until, 0, |now| {
                    status = if now.is_first { Status::OK } else { contain(check) };
                    (status != Status::OK).then_some(())
                })
                .await;
                if status != Status::FINISHED {
                    return with_foreign(|foreign| foreign.status = Some(status));
                }
            }
        }
    }
}

/// Validates a wait, notes where it is, and returns its bytes and its id.
fn read_request<'a>(wait: &Wait<'a>) -> (&'a [u8], Option<&'static AtomicU32>) {
    if wait.kind > journals::RESTART {
        InvalidArgument("a wait is of no known kind").raise();
    }
    let (file, id) =
        (wait.file.get(), matches!(wait.kind, journals::MESSAGE | journals::RESTART).then(|| wait.id.get()));
    with_foreign(|foreign| {
        file.clone_into(&mut foreign.file);
        (foreign.line, foreign.message) = (wait.line, id);
    });
    (wait.bytes.get(), id)
}

fn run_step(code: Option<StepCode>, closure: *mut c_void, out: &mut Vec<u8>) -> Status {
    // SAFETY: the plugin has given this code for the closure, which lasts for the step or the wait.
    with_context(|cx, me| unsafe { non_null(code)(closure, cx.raw(), me, Sink::new(out)) }).unwrap_or_default()
}

fn non_null(code: Option<StepCode>) -> StepCode {
    code.unwrap_or_else(|| NULL.raise())
}

fn is_advancing() -> bool {
    POLLS_COROUTINES.get() && try_with_state(|state| state.is_between_steps()) == Some(true)
}

unsafe extern "C" fn step(source: Text<'_>, code: Option<StepCode>, closure: *mut c_void, mut out: Sink<'_>) -> Status {
    if !is_advancing() {
        out.append(b"a step can run only in a coroutine, and not inside another step");
        return Status::FAILED;
    }
    contain(|| {
        if with_foreign(|foreign| foreign.status.is_some()) {
            return Status::PANICKED;
        }
        let (source, code) = (shape(source.get().as_bytes()), non_null(code));
        let outcome = Co::ROOT.step(Kind::Run, |cx, me| {
            let mut output = Vec::new();
            // SAFETY: the plugin has given this code for the closure.
            let status = unsafe { code(closure, cx.raw(), me, Sink::new(&mut output)) };
            Ok((source, status.0, Bytes(output)))
        });
        let Some((_, status, output)) = outcome.ok().filter(|it| it.0 == source) else { mismatch(OTHER_STEPS) };
        if Status(status) == Status::PANICKED {
            with_foreign(|foreign| foreign.status = Some(Status::PANICKED));
        }
        out.append(&output.0);
        Status(status)
    })
}

extern "C" fn listen(binding: u32) {
    is_advancing().then(|| open_inbox(binding));
}

/// An FNV-1a hash of source text without its spacing, its numbers and its strings. Saves store it, so it must never
/// change.
fn shape(mut source: &[u8]) -> u32 {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    let mut hash = 0x811c_9dc5_u32;
    while let [first, rest @ ..] = source {
        let len = match (first, rest) {
            (b'0'..=b'9', _) | (b'-' | b'.', [b'0'..=b'9', ..]) => {
                rest.iter().take_while(|&byte| is_word(byte) || matches!(byte, b'.' | b'\'')).count()
            }
            (b'"' | b'\'', _) => {
                let mut is_escaped = false;
                let is_inside = |&byte: &&u8| {
                    let was_escaped = is_escaped;
                    is_escaped = *byte == b'\\' && !was_escaped;
                    was_escaped || byte != first
                };
                rest.iter().take_while(is_inside).count() + 1
            }
            _ => {
                let len = if is_word(first) { rest.iter().take_while(|byte| is_word(byte)).count() } else { 0 };
                for byte in source[..=len].iter().filter(|byte| !byte.is_ascii_whitespace()) {
                    hash = (hash ^ u32::from(*byte)).wrapping_mul(0x0100_0193);
                }
                len
            }
        };
        source = rest.get(len..).unwrap_or_default();
    }
    hash
}

#[cfg(test)]
mod tests {
    use super::shape;

    #[test]
    fn the_shape_of_a_step_has_its_names_and_operators_and_not_its_literals() {
        let step = |source: &str| shape(source.as_bytes());
        let original = step(r#"[=](Vec3 &v) { v.x += 0.5f; info("a"); }"#);
        assert_eq!(step(r#"[=](Vec3& v){v.x+=-1'000;info("b \" \\");}"#), original);
        assert_ne!(step(r#"[=](Vec2 &v) { v.x += 0.5f; info("a"); }"#), original);
        assert_ne!(step(r#"[=](Vec3 &v) { v.x -= 0.5f; info("a"); }"#), original);
        assert_eq!(step("a"), 0xe40c_292c);
    }
}
