//! Batches of behaviors' `update` and `late_update` calls. One call into a plugin runs as many of them as it can.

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
    /// Private to the engine.
    pub sequence: u64,
}

/// The entries that have yet to run. There is at least one, and the first is of the callback's type.
///
/// The plugin must process the entries in order, and skip those whose column is not `running`. For each of the others
/// it advances `next` past the entry, adds 1 to the context's `call_id`, takes the type's fast borrow for `self`, and
/// runs the behavior. It returns at the end, before an entry of another `kind`, after a failure, or with
/// [`super::Status::INTERRUPTED`] when the context's `ends_batch` is set.
#[repr(C)]
pub struct UpdateBatch {
    /// Atomic because the watchdog thread reads it, to tell many slow behaviors from one endless loop.
    pub next: AtomicPtr<UpdateEntry>,
    /// One past the last entry.
    pub end: AtomicPtr<UpdateEntry>,
}
