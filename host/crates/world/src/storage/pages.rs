//! Large pages of memory, which spare a loop over a long column most of its address translations.

use std::ptr::NonNull;

pub const LARGE_PAGE: usize = 2 << 20;

/// A hint for memory that has just been allocated, at a multiple of [`LARGE_PAGE`]. Only Linux takes it.
pub fn prefer_large_pages(start: NonNull<u8>, len: usize) {
    cfg_select! {
        all(target_os = "linux", not(miri)) => {
            // SAFETY: this advice changes no content, and a failure changes nothing.
            unsafe { libc::madvise(start.as_ptr().cast(), len - len % LARGE_PAGE, libc::MADV_HUGEPAGE) };
        }
        _ => { _ = (start, len); }
    }
}
