//! Components, resources and messages. A `binding` is the id in a [`super::plugin::Binding`] of the calling plugin, and
//! values cross in that plugin's layout. Resources are components of [`super::access::RESOURCES`].

use std::ffi::c_void;

use super::{Capability, Pointer, RawContext, Sink, Slice, Status};
use crate::{Layer, Object};

/// A value that the engine takes ownership of by copying its bytes. The plugin must not drop it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Item {
    pub binding: u32,
    pub value: *mut u8,
}

/// The layout and code of a closure that the engine takes ownership of. The engine calls exactly one of the two
/// functions, once. `drop` may be null.
#[repr(C)]
pub struct PatchCode {
    pub size: usize,
    pub align: usize,
    pub run: Option<unsafe extern "C" fn(closure: *mut u8, target: *mut u8) -> Status>,
    pub drop: Option<unsafe extern "C" fn(closure: *mut u8) -> Status>,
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
    /// One for each term; null for a filter, and for an optional component that the table lacks.
    pub columns: *const *mut u8,
}

/// The result of a query. It is valid until the callback ends.
#[repr(C)]
pub struct Matches<'a> {
    /// In query order.
    pub chunks: Slice<'a, Chunk>,
    /// Maps each [`super::access::Slot::table`] to its index in `chunks`. For a table that does not match, one of the
    /// two indices is out of range.
    pub places: Slice<'a, u32>,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct DataAccess {
    /// Borrows a value until `release` is called or the callback ends.
    pub borrow: extern "C" fn(
        cx: &RawContext,
        binding: u32,
        object: Object,
        mode: u8,
        origin: u8,
        out: Pointer<&mut *mut u8>,
    ) -> Status,
    /// Releases a borrow from `borrow`, and must be given the same arguments. A modified copy is written back.
    pub release: unsafe extern "C" fn(cx: &RawContext, binding: u32, object: Object, value: *mut u8),
    /// Borrows the matches in `layer`, or in all layers for `Layer::NONE`, until the callback ends.
    pub query: for<'a> extern "C" fn(
        cx: &'a RawContext,
        terms: Slice<'_, Term>,
        layer: Layer,
        out: Pointer<&mut Matches<'a>>,
    ) -> Status,
    /// Appends the message for the error status that the last call into the engine returned.
    pub explain: extern "C" fn(cx: &RawContext, out: Sink<'_>),
    /// Returns false while the binding is a view that is not bound.
    pub has: extern "C" fn(cx: &RawContext, binding: u32, object: Object, only_enabled: bool) -> bool,
    /// A command, which takes ownership of the item.
    pub add: unsafe extern "C" fn(cx: &RawContext, object: Object, item: Item),
    /// A command.
    pub remove: extern "C" fn(cx: &RawContext, binding: u32, object: Object),
    /// A command.
    pub set_enabled: extern "C" fn(cx: &RawContext, binding: u32, object: Object, enabled: bool),
    /// A command, which takes ownership of `closure` by copying its bytes.
    pub patch: unsafe extern "C" fn(
        cx: &RawContext,
        binding: u32,
        object: Object,
        closure: *mut u8,
        code: Pointer<&'static PatchCode>,
    ),
    /// A command, which takes ownership of the message.
    pub send: unsafe extern "C" fn(cx: &RawContext, object: Object, message: Item),
    /// A command, which takes ownership of the message.
    pub broadcast: unsafe extern "C" fn(cx: &RawContext, message: Item),
    /// Calls `job` once for each index below `count`, on any threads, and returns when all calls have finished.
    pub parallel: unsafe extern "C" fn(
        cx: &RawContext,
        count: usize,
        job: Option<unsafe extern "C" fn(shared: *const c_void, index: usize) -> Status>,
        shared: *const c_void,
    ) -> Status,
}

// SAFETY: `#[repr(C)]`>, and the name is this table's alone.
unsafe impl Capability for DataAccess {
    const ID: &'static str = "kumiki.data/1";
}
