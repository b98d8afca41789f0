//! Catches panics inside the plugin, and reports panics and errors to the engine.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::panic::{self, PanicHookInfo};
use std::sync::Once;

use super::declaration::{is_linked, plugin_of};
use super::{Call, engine, unwind};
use crate::abi::{RawContext, Status, Text};
use crate::{Error, Object, Result};

/// Each library has its own copy of the standard library, so this hook sees only this plugin's panics. Linked plugins
/// share the hook with their executable, whose panics must still be printed.
pub(super) fn install_panic_hook() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let print = is_linked().then(panic::take_hook);
        let hook = move |panic: &PanicHookInfo<'_>| {
            let message = panic.payload_as_str().unwrap_or("(no message)");
            let backtrace = Backtrace::capture();
            let message = &match backtrace.status() {
                BacktraceStatus::Captured => format!("{message}\nstack backtrace:\n{backtrace}"),
                _ => message.to_owned(),
            };
            let (file, line) = panic.location().map_or(("", 0), |location| (location.file(), location.line()));
            (engine().report.panicked)(Text::new(plugin_of("")), Text::new(message), Text::new(file), line);
        };
        // A hook that captures nothing needs no allocation, which a library would leak when it closes.
        match print {
            Some(print) => panic::set_hook(Box::new(move |panic| (hook(panic), print(panic)).1)),
            None => panic::set_hook(Box::new(hook)),
        }
    });
}

#[inline(always)]
pub(crate) fn catch_panic(body: impl FnOnce()) -> Status {
    catch_panic_status(|| {
        body();
        Status::OK
    })
}

#[inline(always)]
pub(crate) fn catch_panic_status(body: impl FnOnce() -> Status) -> Status {
    unwind::catch(body).unwrap_or_else(discard_payload)
}

#[cold]
fn discard_payload(payload: unwind::Payload) -> Status {
    // Dropping a payload can panic too.
    if let Err(second) = unwind::catch(|| drop(payload)) {
        std::mem::forget(second);
    }
    Status::PANICKED
}

#[cold]
pub(crate) fn report(error: Error) -> Status {
    let (status, message, location) = error.parts();
    let (file, line) = location.map_or(("", 0), |location| (location.file(), location.line()));
    (engine().report.failed)(Text::new(message), Text::new(file), line);
    status
}

/// # Safety
/// The arguments are those that the engine passed to a [`crate::abi::plugin::CallbackCode`].
#[inline(always)]
pub unsafe fn run_callback(
    cx: &RawContext,
    me: Object,
    data: *mut u8,
    body: impl for<'a> FnOnce(Call<'a>) -> Result,
) -> Status {
    // SAFETY: as the caller promises.
    let call = unsafe { Call::new(cx, me, data) };
    catch_panic_status(|| body(call).map_or_else(report, |()| Status::OK))
}

#[diagnostic::on_unimplemented(message = "a callback returns `Result` or nothing, not `{Self}`")]
pub trait IntoResult {
    fn into_result(self) -> Result;
}

impl IntoResult for () {
    #[inline(always)]
    fn into_result(self) -> Result {
        Ok(())
    }
}

impl IntoResult for Result {
    #[inline(always)]
    fn into_result(self) -> Result {
        self
    }
}
