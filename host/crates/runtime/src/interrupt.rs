//! The interrupt flag, which requests an orderly shutdown.

use std::sync::atomic::{AtomicBool, Ordering};

static IS_RAISED: AtomicBool = AtomicBool::new(false);
static WAS_PRESSED: AtomicBool = AtomicBool::new(false);

/// Makes Ctrl-C raise the flag. A second Ctrl-C exits immediately.
pub fn listen() {
    // Without a handler Ctrl-C still ends the process, but without cleanup.
    _ = ctrlc::set_handler(|| {
        raise();
        if WAS_PRESSED.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
    });
    kumiki_native::platform::on_session_end(raise);
}

pub fn raise() {
    IS_RAISED.store(true, Ordering::Relaxed);
}

/// Forgets a Ctrl-C that was used for something else, such as interrupting a hung plugin.
pub fn clear() {
    [&IS_RAISED, &WAS_PRESSED].iter().for_each(|flag| flag.store(false, Ordering::Relaxed));
}

pub fn is_raised() -> bool {
    IS_RAISED.load(Ordering::Relaxed)
}
