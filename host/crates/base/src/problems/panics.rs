//! Panics that the engine expects.

use std::cell::Cell;
use std::panic;
use std::sync::Once;

use kumiki::glue::unwind::{self, Payload};

/// Catches a panic of `work` without printing it, for a caller that reports a better message.
pub fn catch_silently<R>(work: impl FnOnce() -> R) -> Result<R, Payload> {
    thread_local! {
        static IS_SILENT: Cell<bool> = const { Cell::new(false) };
    }
    static HOOK: Once = Once::new();
    // In a browser, a thread that has panicked counts as panicking for ever, and cannot set a hook.
    let install = || {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |info| _ = (!IS_SILENT.get()).then(|| print(info))));
    };
    (!std::thread::panicking()).then(|| HOOK.call_once(install));
    let was_silent = IS_SILENT.replace(true);
    let result = unwind::catch(work);
    IS_SILENT.set(was_silent);
    result
}
