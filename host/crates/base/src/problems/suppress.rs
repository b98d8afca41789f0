//! Frames that are run again have been heard before.

use std::sync::atomic::{AtomicBool, Ordering};

/// Plugins log from any thread, and without a context.
static IS_SUPPRESSED: AtomicBool = AtomicBool::new(false);

/// With `is_suppressed`, plugins' logs are dropped meanwhile, and known problems are neither shown nor counted again.
pub fn suppress_repeats<T>(is_suppressed: bool, work: impl FnOnce() -> T) -> T {
    let before = IS_SUPPRESSED.swap(is_suppressed, Ordering::Relaxed);
    let outcome = work();
    IS_SUPPRESSED.store(before, Ordering::Relaxed);
    outcome
}

pub fn is_suppressed() -> bool {
    IS_SUPPRESSED.load(Ordering::Relaxed)
}
