//! Behaviors' `update` and `late_update`. One call into a plugin runs as many of them as it can.

use std::sync::atomic::AtomicPtr;

/// One behavior on one object.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct UpdateEntry {
    /// Indexes [`super::RawContext::slots`]. The column of the behavior's type in that slot's table is within
    /// [`super::access::Access::columns`].
    pub object_index: u32,
    /// Equal for the behaviors of one type.
    pub kind: u32,
    /// The engine's own.
    pub sequence: u64,
}

/// The entries that are still to run. There is one at least, and it is of the callback's type.
///
/// The plugin takes the entries in order, and passes over those whose column is not `running`. For each of the others
/// it moves `next` past it, adds 1 to the context's `turn`, takes the type's seat for `self`, and runs the behavior.
/// It returns at the end, before an entry of another `kind`, after a failure, and with
/// [`super::Status::INTERRUPTED`] when the context says `ends_batch`.
#[repr(C)]
pub struct UpdateBatch {
    /// Atomic because another thread watches it, to tell many slow behaviors from one endless loop.
    pub next: AtomicPtr<UpdateEntry>,
    /// One past the last entry.
    pub end: AtomicPtr<UpdateEntry>,
}
