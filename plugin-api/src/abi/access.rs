//! Engine memory that a plugin accesses directly, so that fetching a component costs a few loads and no call.
//!
//! All of it is accessed only on the simulation thread. The engine may move the arrays during any call into it, so a
//! plugin must reload the pointers each time.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::{self, NonNull};

use crate::{Layer, Object};

/// The context that is passed to a callback. It lives as long as the engine.
#[repr(C)]
pub struct RawContext {
    /// Indexed by [`Object::index`].
    pub slots: Cell<*const Slot>,
    pub slot_count: Cell<u32>,
    /// The running layer's timestep in seconds.
    pub delta: Cell<f32>,
    /// Differs for every callback, and is never 0.
    pub call_id: Cell<u64>,
    /// The running layer, or `Layer::NONE`.
    pub layer: Cell<Layer>,
    /// Private to the engine.
    pub engine: Cell<*mut c_void>,
    /// Set by the engine during a call into it, if it has work to do when this callback returns.
    pub ends_batch: Cell<bool>,
}

/// The hidden object that holds every resource. It is not one of the game's objects.
pub const RESOURCES: Object = Object::from_parts(0, 1);

/// The location of an object's components. `table` is out of range while the object is in no table.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Slot {
    pub generation: u32,
    pub table: u32,
    pub row: u32,
    /// Private to the engine.
    pub flags: u32,
}

/// The values of one type in one table.
#[repr(C)]
pub struct Column {
    pub data: *mut u8,
    /// Which of [`READ`] and [`WRITE`] are allowed now. Neither is if the table lacks the type.
    pub open: Cell<u8>,
    /// Must be set by any code that borrows a value mutably.
    pub written: Cell<bool>,
    /// Whether the table's objects are active and have the type enabled.
    pub running: bool,
}

pub const READ: u8 = 1;
pub const WRITE: u8 = 2;

/// The origin of a borrow, for the message that reports a conflict.
pub const BY_GUARD: u8 = 0;
pub const BY_ARGUMENT: u8 = 1;
pub const BY_SELF: u8 = 2;

/// One borrow of one value.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Borrow {
    pub object_index: u32,
    /// [`READ`] or [`WRITE`].
    pub mode: u8,
    pub origin: u8,
}

/// All columns of one type, and the type's *fast borrow*: the one borrow that needs no call into the engine. It is held
/// while `fast_borrow_call_id` equals the context's `call_id`, so the end of the callback releases it even if its guard
/// was forgotten.
#[repr(C)]
pub struct Access {
    /// Indexed by [`Slot::table`].
    pub columns: Cell<*const Column>,
    /// 0 while every borrow must go through the engine.
    pub column_count: Cell<u32>,
    /// Set along with the `written` of any column.
    pub written: Cell<bool>,
    pub fast_borrow_call_id: Cell<u64>,
    pub fast_borrow: Cell<Borrow>,
}

impl Access {
    pub const fn empty() -> Self {
        Self {
            columns: Cell::new(ptr::null()),
            column_count: Cell::new(0),
            written: Cell::new(false),
            fast_borrow_call_id: Cell::new(0),
            fast_borrow: Cell::new(Borrow { object_index: 0, mode: 0, origin: 0 }),
        }
    }

    /// Returns an access that stays empty, and so is never written to.
    pub const fn closed() -> *mut Self {
        struct Closed(Access);
        // SAFETY: `try_fast_borrow` stops at the column count of 0, before it writes anything.
        unsafe impl Sync for Closed {}
        static CLOSED: Closed = Closed(Access::empty());
        (&raw const CLOSED.0).cast_mut()
    }

    /// Takes the fast borrow on the value of `object`, or returns `None` if the engine must be called instead. Setting
    /// `fast_borrow_call_id` to 0 releases the borrow.
    ///
    /// # Safety
    /// `cx` and `self` come from the engine, a callback is running, and the values have the layout of `T`.
    #[inline(always)]
    pub unsafe fn try_fast_borrow<T>(
        &self,
        cx: &RawContext,
        object: Object,
        mode: u8,
        origin: u8,
    ) -> Option<NonNull<T>> {
        if object.index() >= cx.slot_count.get() {
            return None;
        }
        // SAFETY: the index is below the count.
        let slot = unsafe { *cx.slots.get().add(object.index() as usize) };
        if slot.generation != object.generation() || slot.table >= self.column_count.get() {
            return None;
        }
        // SAFETY: the table is below the count.
        let column = unsafe { &*self.columns.get().add(slot.table as usize) };
        let call_id = cx.call_id.get();
        if column.open.get() & mode == 0 || self.fast_borrow_call_id.get() == call_id {
            return None;
        }
        self.fast_borrow_call_id.set(call_id);
        self.fast_borrow.set(Borrow { object_index: object.index(), mode, origin });
        if mode == WRITE {
            column.written.set(true);
            self.written.set(true);
        }
        // SAFETY: an open column has a value in every row of its table.
        Some(unsafe { NonNull::new_unchecked(column.data.cast::<T>().add(slot.row as usize)) })
    }
}
