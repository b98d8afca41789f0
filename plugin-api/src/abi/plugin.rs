//! What every plugin offers: its manifest, and the code behind it.

use std::sync::atomic::{AtomicPtr, AtomicU32, Ordering};

use super::access::Access;
use super::root::FindCapability;
use super::routines::RoutineCode;
use super::services::ServiceCode;
use super::{Capability, RawContext, Sink, Slice, Status};
use crate::Object;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Plugin {
    /// Called once, before anything else. Appends the encoded [`super::manifest::Manifest`], or returns
    /// [`Status::FAILED`] and appends why the plugin cannot run in this engine.
    pub connect: unsafe extern "C" fn(find: FindCapability, out: Sink<'_>) -> Status,
    /// Fills the arrays.
    pub code: unsafe extern "C" fn(out: &CodeArrays) -> Status,
}

/// Each array has room for as many items as the manifest lists of that kind.
#[repr(C)]
pub struct CodeArrays {
    pub types: *mut TypeCode,
    pub callbacks: *mut CallbackCode,
    pub routines: *mut RoutineCode,
    pub services: *mut ServiceCode,
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Plugin {
    const ID: &'static str = "kumiki.plugin/1";
}

/// `data` is a [`super::batch::UpdateBatch`] for a behavior's `update` and `late_update`, which get no `me`. It is
/// `self` for a behavior's other callbacks, the message in the handler's own layout for a handler, and otherwise null.
/// The callback has exclusive access to it until it returns.
pub type CallbackCode = unsafe extern "C" fn(cx: &RawContext, me: Object, data: *mut u8) -> Status;

/// The only code that accesses a type's fields, other than plain data. Pointers are aligned for the type.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TypeCode {
    /// Writes the default value into uninitialized memory, which stays uninitialized after a panic.
    pub create: unsafe extern "C" fn(place: *mut u8) -> Status,
    /// Drops a value, which counts as dropped even after a panic. `None` if the type needs no drop.
    pub drop: Option<unsafe extern "C" fn(value: *mut u8) -> Status>,
    /// Appends the encoded value.
    pub write: unsafe extern "C" fn(value: *const u8, out: Sink<'_>) -> Status,
    /// Overwrites the fields that `encoded` contains, and sets `lost` to the number of values that did not fit.
    pub read: unsafe extern "C" fn(value: *mut u8, encoded: Slice<'_, u8>, lost: &mut u32) -> Status,
    pub binding: &'static Binding,
}

/// One plugin's link to one type. It is a static of the plugin, which the engine fills in between frames.
#[repr(C)]
pub struct Binding {
    /// The columns that the plugin may read directly. Never null; [`Access::closed`] forces a call into the engine.
    pub(crate) read: AtomicPtr<Access>,
    /// The same for writing.
    pub(crate) write: AtomicPtr<Access>,
    /// Identifies the type, as this plugin declares it, in calls to the engine.
    pub(crate) id: AtomicU32,
    /// Set by the plugin: a [`super::manifest::Lifecycle::bit`] for each behavior callback known to do nothing.
    pub(crate) empty_callbacks: AtomicU32,
}

impl Binding {
    pub const fn unlinked() -> Self {
        Self {
            read: AtomicPtr::new(Access::closed()),
            write: AtomicPtr::new(Access::closed()),
            id: AtomicU32::new(u32::MAX),
            empty_callbacks: AtomicU32::new(0),
        }
    }

    /// # Safety
    /// No callback is running. The id is that of this exact type. Each access is either closed, or holds values with
    /// this type's layout and lives until the next call of `link`.
    pub unsafe fn link(&self, id: u32, read: *mut Access, write: *mut Access) {
        self.id.store(id, Ordering::Relaxed);
        self.read.store(read, Ordering::Relaxed);
        self.write.store(write, Ordering::Relaxed);
    }

    pub fn empty_callbacks(&self) -> u32 {
        self.empty_callbacks.load(Ordering::Relaxed)
    }
}
