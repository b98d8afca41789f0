//! Components, resources and messages. A `binding` is the id in a [`super::plugin::Binding`] of the calling plugin, and
//! values cross in that plugin's layout. Resources are components of [`super::access::RESOURCES`].

use std::ffi::c_void;

use super::{Capability, RawContext, Sink, Slice, Status};
use crate::{Layer, Object};

/// A value that the engine takes over by copying its bytes. The plugin does not drop it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Item {
    pub binding: u32,
    pub value: *mut u8,
}

/// The code of a closure that the engine takes over. It calls exactly one of the two functions, once.
#[repr(C)]
pub struct PatchCode {
    pub size: usize,
    pub align: usize,
    pub run: unsafe extern "C" fn(closure: *mut u8, target: *mut u8) -> Status,
    pub drop: unsafe extern "C" fn(closure: *mut u8) -> Status,
}

pub const REQUIRED: u8 = 0;
pub const OPTIONAL: u8 = 1;
pub const EXCLUDED: u8 = 2;

/// One component in a query.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Term {
    pub binding: u32,
    /// [`super::access::READ`], [`super::access::WRITE`], or 0 for a filter.
    pub mode: u8,
    /// [`REQUIRED`], [`OPTIONAL`] or [`EXCLUDED`].
    pub presence: u8,
}

/// The matches in one table. The pointers are valid until the callback ends.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Chunk {
    /// Never 0.
    pub len: u32,
    pub objects: *const Object,
    /// One per term; null for a filter, and for an optional component that is not there.
    pub columns: *const *mut u8,
}

/// The answer to a query. It is valid until the callback ends.
#[repr(C)]
pub struct Matches<'a> {
    /// In query order.
    pub chunks: Slice<'a, Chunk>,
    /// For each [`super::access::Slot::table`], its place among the chunks. Without one, either index is out of range.
    pub places: Slice<'a, u32>,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct DataAccess {
    /// Lends a value until `release`, or until the callback ends.
    pub borrow:
        extern "C" fn(cx: &RawContext, binding: u32, object: Object, mode: u8, origin: u8, out: &mut *mut u8) -> Status,
    /// Ends a loan of `borrow`, with the same arguments. A changed copy is written back.
    pub release: unsafe extern "C" fn(cx: &RawContext, binding: u32, object: Object, value: *mut u8),
    /// Lends the matches in `layer`, or with no layer in all of them, until the callback ends.
    pub query: for<'a> extern "C" fn(
        cx: &'a RawContext,
        terms: Slice<'_, Term>,
        layer: Layer,
        out: &mut Matches<'a>,
    ) -> Status,
    /// Says in words why the last call into the engine returned an error status.
    pub explain: extern "C" fn(cx: &RawContext, out: Sink<'_>),
    /// False while the binding is a view that is not bound.
    pub has: extern "C" fn(cx: &RawContext, binding: u32, object: Object, only_enabled: bool) -> bool,
    /// A command, which takes over the item.
    pub add: unsafe extern "C" fn(cx: &RawContext, object: Object, item: Item),
    /// A command.
    pub remove: extern "C" fn(cx: &RawContext, binding: u32, object: Object),
    /// A command.
    pub set_enabled: extern "C" fn(cx: &RawContext, binding: u32, object: Object, enabled: bool),
    /// Takes over `closure` by copying its bytes.
    pub patch:
        unsafe extern "C" fn(cx: &RawContext, binding: u32, object: Object, closure: *mut u8, code: &'static PatchCode),
    /// A command, which takes over the message.
    pub send: unsafe extern "C" fn(cx: &RawContext, object: Object, message: Item),
    /// A command, which takes over the message.
    pub broadcast: unsafe extern "C" fn(cx: &RawContext, message: Item),
    /// Calls `job` once for each index below `count`, on any threads, and returns when all have ended.
    pub parallel: unsafe extern "C" fn(
        cx: &RawContext,
        count: usize,
        job: unsafe extern "C" fn(shared: *const c_void, index: usize) -> Status,
        shared: *const c_void,
    ) -> Status,
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for DataAccess {
    const ID: &'static str = "kumiki.data/1";
}
