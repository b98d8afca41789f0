//! The request to end the game in order.

use std::sync::atomic::{AtomicBool, Ordering};

static IS_RAISED: AtomicBool = AtomicBool::new(false);
static WAS_PRESSED: AtomicBool = AtomicBool::new(false);

/// Has Ctrl-C raise it. A second Ctrl-C does not wait.
pub fn listen() {
    // Without a handler Ctrl-C still ends the process, only less tidily.
    _ = ctrlc::set_handler(|| {
        raise();
        if WAS_PRESSED.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
    });
}

pub fn raise() {
    IS_RAISED.store(true, Ordering::Relaxed);
}

/// For a Ctrl-C that has had another use.
pub fn clear() {
    [&IS_RAISED, &WAS_PRESSED].iter().for_each(|flag| flag.store(false, Ordering::Relaxed));
}

pub fn is_raised() -> bool {
    IS_RAISED.load(Ordering::Relaxed)
}
