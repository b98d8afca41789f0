//! Copying values whose size is known only at run time.

use std::alloc::Layout;
use std::ptr::NonNull;

use bumpalo::Bump;

/// Most components are small, and for those two fixed copies that may overlap beat a call to `memcpy`.
///
/// # Safety
/// Both places are `size` bytes long, and apart.
#[inline(always)]
pub unsafe fn copy_value(from: NonNull<u8>, to: NonNull<u8>, size: usize) {
    // SAFETY: every copy stays within `size`.
    unsafe {
        let ends = |width: usize| {
            to.copy_from_nonoverlapping(from, width);
            to.add(size - width).copy_from_nonoverlapping(from.add(size - width), width);
        };
        if size < 16 {
            if size == 12 {
                // As a `Vec3` is written. Reading across two fresh writes would stall.
                to.copy_from_nonoverlapping(from, 12);
            } else if size >= 8 {
                ends(8);
            } else if size >= 4 {
                ends(4);
            } else if size > 0 {
                to.add(size / 2).copy_from_nonoverlapping(from.add(size / 2), 1);
                ends(1);
            }
        } else if size <= 32 {
            ends(16);
        } else if size <= 64 {
            ends(32);
        } else {
            std::hint::cold_path();
            to.copy_from_nonoverlapping(from, size);
        }
    }
}

/// Copies a value into `memory`.
///
/// # Safety
/// `value` has this layout.
#[inline(always)]
pub unsafe fn stash(memory: &Bump, value: NonNull<u8>, layout: Layout) -> NonNull<u8> {
    // SAFETY: a greater alignment that is this small makes no size overflow, and the place is new.
    unsafe {
        // With the alignment known, allocating takes a third of the instructions.
        let place = match layout.align() {
            ..=8 => memory.alloc_layout(Layout::from_size_align_unchecked(layout.size(), 8)),
            _ => memory.alloc_layout(layout),
        };
        copy_value(value, place, layout.size());
        place
    }
}
