//! Suppresses duplicate logs and problems while frames are simulated again.

use std::sync::atomic::{AtomicBool, Ordering};

/// Global, because plugins log from any thread and without a context.
static IS_SUPPRESSED: AtomicBool = AtomicBool::new(false);

/// Runs `work`. If `is_suppressed`, plugin logs are dropped and known problems are neither logged nor counted again.
pub fn suppress_repeats<T>(is_suppressed: bool, work: impl FnOnce() -> T) -> T {
    let before = IS_SUPPRESSED.swap(is_suppressed, Ordering::Relaxed);
    let outcome = work();
    IS_SUPPRESSED.store(before, Ordering::Relaxed);
    outcome
}

pub fn is_suppressed() -> bool {
    IS_SUPPRESSED.load(Ordering::Relaxed)
}
