//! Huge pages, which avoid most TLB misses when iterating over a long column.

use std::ptr::NonNull;

pub const LARGE_PAGE: usize = 2 << 20;

/// Requests huge pages for newly allocated memory that is aligned to [`LARGE_PAGE`]. Has an effect only on Linux.
pub fn prefer_large_pages(start: NonNull<u8>, len: usize) {
    cfg_select! {
        all(target_os = "linux", not(miri)) => {
            // SAFETY: this advice changes no content, and a failure changes nothing.
            unsafe { libc::madvise(start.as_ptr().cast(), len - len % LARGE_PAGE, libc::MADV_HUGEPAGE) };
        }
        _ => { _ = (start, len); }
    }
}
