//! The errors that plugins log, on their way to the list of problems.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

/// Global, because plugins log from any thread and without a context.
static PENDING: Mutex<Vec<String>> = Mutex::new(Vec::new());
static HAS_PENDING: AtomicBool = AtomicBool::new(false);
const PENDING_LIMIT: usize = 1000;

pub fn note_logged_error(message: String) {
    let mut pending = PENDING.lock().unwrap_or_else(PoisonError::into_inner);
    if pending.len() < PENDING_LIMIT {
        pending.push(message);
    }
    HAS_PENDING.store(true, Ordering::Relaxed);
}

pub(super) fn take() -> Vec<String> {
    if !HAS_PENDING.load(Ordering::Relaxed) {
        return Vec::new();
    }
    let mut pending = PENDING.lock().unwrap_or_else(PoisonError::into_inner);
    HAS_PENDING.store(false, Ordering::Relaxed);
    std::mem::take(&mut pending)
}
