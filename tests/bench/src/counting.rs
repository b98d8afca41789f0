//! An allocator that counts the allocations of the threads that opt in. The tests use this file too.
#![expect(unsafe_code, reason = "`GlobalAlloc` is an unsafe trait")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering};

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

static ALLOCATIONS: AtomicU64 = AtomicU64::new(0);
static BYTES_HELD: AtomicI64 = AtomicI64::new(0);

thread_local! {
    /// Other threads, such as the one that watches the folder, are no part of a frame.
    static IS_COUNTED: Cell<bool> = const { Cell::new(false) };
}

pub fn count_this_thread(is_counted: bool) {
    IS_COUNTED.set(is_counted);
}

pub fn allocations() -> u64 {
    ALLOCATIONS.load(Ordering::Relaxed)
}

/// What counted threads have allocated, less what they have freed.
#[allow(dead_code, reason = "the tests count only allocations")]
pub fn bytes_held() -> i64 {
    BYTES_HELD.load(Ordering::Relaxed)
}

fn note(allocated: Option<usize>, freed: usize) {
    if IS_COUNTED.get() {
        ALLOCATIONS.fetch_add(allocated.is_some().into(), Ordering::Relaxed);
        BYTES_HELD.fetch_add(allocated.unwrap_or(0) as i64 - freed as i64, Ordering::Relaxed);
    }
}

// SAFETY: every request goes to the system's allocator as it is.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        note(Some(layout.size()), 0);
        // SAFETY: as the caller promises.
        unsafe { System.alloc(layout) }
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        note(Some(size), layout.size());
        // SAFETY: as the caller promises.
        unsafe { System.realloc(memory, layout, size) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        note(None, layout.size());
        // SAFETY: as the caller promises.
        unsafe { System.dealloc(memory, layout) }
    }
}
