//! What a plugin imports from the engine in a browser, where all modules share one memory and one stack.

use std::alloc::{GlobalAlloc, Layout};

unsafe extern "C" {
    /// Calls `function` with `data`, and returns even if that traps.
    pub(super) fn kumiki_try(function: unsafe extern "C" fn(*mut u8), data: *mut u8);
    fn kumiki_alloc(size: usize, align: usize) -> *mut u8;
    fn kumiki_realloc(block: *mut u8, size: usize, align: usize, new_size: usize) -> *mut u8;
    fn kumiki_dealloc(block: *mut u8, size: usize, align: usize);
}

/// The engine's allocator. With one of its own, each build of a plugin would keep its heap for ever.
pub struct System;

// SAFETY: each function is that of the engine's global allocator.
unsafe impl GlobalAlloc for System {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the arguments are passed on as they are, here and below.
        unsafe { kumiki_alloc(layout.size(), layout.align()) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: as in `alloc`.
        unsafe { kumiki_realloc(block, layout.size(), layout.align(), new_size) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as in `alloc`.
        unsafe { kumiki_dealloc(block, layout.size(), layout.align()) }
    }
}
