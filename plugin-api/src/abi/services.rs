//! Read-only functions that one plugin offers and another calls synchronously. Arguments and results are encoded.

use std::sync::atomic::AtomicU32;

use super::{Capability, RawContext, Sink, Slice, Status};

#[derive(Clone, Copy)]
#[repr(C)]
pub struct ServiceCode {
    /// Identifies the service, as this plugin declares it, in calls to the engine. The engine sets it between frames.
    pub id: &'static AtomicU32,
    /// `None` for a view. It runs inside the caller's callback, and must only read.
    pub serve: Option<unsafe extern "C" fn(cx: &RawContext, arguments: Slice<'_, u8>, answer: Sink<'_>) -> Status>,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Services {
    /// `service` is the [`ServiceCode::id`] of a view. After a failure, the data capability's `explain` has the
    /// message.
    pub call: extern "C" fn(cx: &RawContext, service: u32, arguments: Slice<'_, u8>, answer: Sink<'_>) -> Status,
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Services {
    const ID: &'static str = "kumiki.services/1";
}
