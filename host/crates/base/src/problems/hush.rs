//! Frames that are run again have been heard before.

use std::sync::atomic::{AtomicBool, Ordering};

/// Plugins log from any thread, and without a context.
static IS_HUSHED: AtomicBool = AtomicBool::new(false);

/// With `is_hushed`, plugins' logs are dropped meanwhile, and known problems are neither shown nor counted again.
pub fn hush_repeats<T>(is_hushed: bool, work: impl FnOnce() -> T) -> T {
    let before = IS_HUSHED.swap(is_hushed, Ordering::Relaxed);
    let outcome = work();
    IS_HUSHED.store(before, Ordering::Relaxed);
    outcome
}

pub fn is_hushed() -> bool {
    IS_HUSHED.load(Ordering::Relaxed)
}
