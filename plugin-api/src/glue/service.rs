//! The calling and the serving side of a service call.

use std::sync::atomic::{AtomicU32, Ordering};

use super::{Call, catch_panic_status, engine, report};
use crate::abi::{RawContext, Sink, Slice, Status};
use crate::value::{Reader, to_bytes};
use crate::{Field, Object, ReadContext, Result};

/// Implemented by the struct that holds the arguments of a `#[service]` function, to run that function.
pub trait ServiceBody: Field {
    fn run(self, cx: &ReadContext) -> Result<impl Field>;
}

#[diagnostic::on_unimplemented(
    message = "a service or a job returns a `Result` of a type that the engine can serialize, not `{Self}`"
)]
pub trait ServiceResult {
    type Answer: Field;
}

impl<T: Field> ServiceResult for Result<T> {
    type Answer = T;
}

/// # Safety
/// The context comes from the engine, and a callback is running.
pub unsafe extern "C" fn serve<A: ServiceBody>(cx: &RawContext, arguments: Slice<'_, u8>, mut out: Sink<'_>) -> Status {
    // SAFETY: as the caller promises.
    let cx = unsafe { Call::new(cx, Object::NONE, std::ptr::null_mut()) }.cx;
    catch_panic_status(|| {
        let answer = Reader::new(arguments.get()).read_new::<A>().run(cx);
        answer.map_or_else(report, |answer| {
            out.append(&to_bytes(&answer));
            Status::OK
        })
    })
}

#[track_caller]
pub fn call_service<T: Field>(cx: &ReadContext, id: &AtomicU32, arguments: &impl Field) -> Result<T> {
    let (id, arguments) = (id.load(Ordering::Relaxed), to_bytes(arguments));
    Ok(Reader::new(&cx.read_bytes(|out| (engine().services.call)(cx.raw(), id, Slice::new(&arguments), out))?)
        .read_new())
}
