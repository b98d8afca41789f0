//! The request to end the game in order.

use std::sync::atomic::{AtomicBool, Ordering};

static IS_RAISED: AtomicBool = AtomicBool::new(false);

/// Has Ctrl-C raise it. A second Ctrl-C does not wait.
pub fn listen() {
    let mut was_pressed = false;
    // Without a handler Ctrl-C still ends the process, only less tidily.
    _ = ctrlc::set_handler(move || {
        raise();
        if std::mem::replace(&mut was_pressed, true) {
            std::process::exit(130);
        }
    });
}

pub fn raise() {
    IS_RAISED.store(true, Ordering::Relaxed);
}

pub fn is_raised() -> bool {
    IS_RAISED.load(Ordering::Relaxed)
}
