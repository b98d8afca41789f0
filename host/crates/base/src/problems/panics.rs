//! Panics that the engine expects.

use std::cell::Cell;
use std::panic;
use std::sync::Once;

/// Runs `work` without printing its panics, for a caller that catches them and reports a better message.
pub fn silence_panics<R>(work: impl FnOnce() -> R) -> R {
    thread_local! {
        static IS_SILENT: Cell<bool> = const { Cell::new(false) };
    }
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |info| _ = (!IS_SILENT.get()).then(|| print(info))));
    });
    let was_silent = IS_SILENT.replace(true);
    let result = work();
    IS_SILENT.set(was_silent);
    result
}
