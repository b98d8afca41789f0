//! Copying values whose size is known only at run time.

use std::alloc::Layout;
use std::ptr::NonNull;

use bumpalo::Bump;

/// Most components are small, and for those, two overlapping fixed-size copies are faster than calling `memcpy`.
///
/// # Safety
/// `from` and `to` are both valid for `size` bytes, and do not overlap.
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
                // Matches how a `Vec3` is written. A load that spans two recent stores would stall.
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

/// Copies `size` bytes from each of `len` rows. Each side is its first row, and the distance from one to the next.
///
/// # Safety
/// As for [`copy_value`], in each row.
pub unsafe fn copy_rows(from: (NonNull<u8>, usize), to: (NonNull<u8>, usize), size: usize, len: usize) {
    // SAFETY: as the caller promises, and every copy stays within `size`.
    unsafe {
        let rows = (0..len).map(|row| (from.0.add(row * from.1), to.0.add(row * to.1)));
        match size {
            _ if (from.1, to.1) == (size, size) => to.0.copy_from_nonoverlapping(from.0, size * len),
            // A `Transform` is among these.
            33..=48 => rows.for_each(|(from, to)| {
                to.copy_from_nonoverlapping(from, 32);
                to.add(size - 16).copy_from_nonoverlapping(from.add(size - 16), 16);
            }),
            _ => rows.for_each(|(from, to)| copy_value(from, to, size)),
        }
    }
}

/// Copies a value into `memory`.
///
/// # Safety
/// `value` has this layout.
#[inline(always)]
pub unsafe fn stash(memory: &Bump, value: NonNull<u8>, layout: Layout) -> NonNull<u8> {
    // SAFETY: raising the alignment to 8 cannot make the size overflow, and the destination is newly allocated.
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
