//! Read-only functions that one plugin offers and another calls at once. Both ways, values cross in the value form.

use std::sync::atomic::AtomicU32;

use super::{Capability, RawContext, Sink, Slice, Status};

#[derive(Clone, Copy)]
#[repr(C)]
pub struct ServiceCode {
    /// Names the service, as this plugin declares it, in calls to the engine, which fills it in between frames.
    pub id: &'static AtomicU32,
    /// Absent for a view. It runs within the caller's callback, and only reads.
    pub serve: Option<unsafe extern "C" fn(cx: &RawContext, arguments: Slice<'_, u8>, answer: Sink<'_>) -> Status>,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Services {
    /// `service` is the [`ServiceCode::id`] of a view. The data capability's `explain` puts a failure into words.
    pub call: extern "C" fn(cx: &RawContext, service: u32, arguments: Slice<'_, u8>, answer: Sink<'_>) -> Status,
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Services {
    const ID: &'static str = "kumiki.services/1";
}
