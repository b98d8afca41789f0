//! The boundary between the engine and a plugin. Plugin authors never use it.
//!
//! A library exports one symbol, which leads to the [`root`] table. Everything else is a [`Capability`]: a table
//! of functions that is looked up by name and revision, and never changes once released. The manual's `abi.md` says
//! how to add one.
//!
//! Unless a function says otherwise:
//! - **Thread.** It is called on the simulation thread. One that takes a [`RawContext`] is called only during the
//!   callback that was given the context.
//! - **Pointers.** They are lent for the call. Whichever side allocated memory frees it.
//! - **Panics.** None crosses. A plugin catches its own, tells [`report::Report::panicked`], and returns
//!   [`Status::PANICKED`].
#![expect(unsafe_code, reason = "this is the boundary")]

pub mod access;
pub mod assets;
pub mod controls;
pub mod data;
pub mod drawing;
pub mod frame;
pub mod layers;
mod layout;
pub mod manifest;
pub mod models;
pub mod objects;
pub mod plugin;
pub mod report;
pub mod root;
pub mod round;
pub mod routines;
pub mod saves;
pub mod screen;
pub mod services;
pub mod sounds;

use std::ffi::c_void;
use std::marker::PhantomData;

pub use access::RawContext;

/// A table of functions that one side offers under a name.
///
/// # Safety
/// The type is `#[repr(C)]`, and no other layout has ever had this `ID`.
pub unsafe trait Capability: Copy + 'static {
    const ID: &'static str;
}

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
#[must_use]
pub struct Status(pub u32);

impl Status {
    pub const OK: Self = Self(0);
    pub const PANICKED: Self = Self(1);
    pub const FAILED: Self = Self(2);
    pub const DEAD: Self = Self(3);
    pub const MISSING: Self = Self(4);
    pub const BORROWED: Self = Self(5);
    pub const NOT_OWNER: Self = Self(6);
    pub const UNBOUND: Self = Self(7);
    /// A task has come to its end.
    pub const FINISHED: Self = Self(8);
    /// A task has asked for another to take its place.
    pub const RESTARTED: Self = Self(9);
    /// A [`round::Round`] has ended because the engine asked for that.
    pub const INTERRUPTED: Self = Self(10);
}

/// A `&'a [T]` with a fixed layout.
#[repr(C)]
pub struct Slice<'a, T> {
    start: *const T,
    len: usize,
    lent: PhantomData<&'a [T]>,
}

impl<'a, T> Slice<'a, T> {
    #[inline]
    pub const fn new(items: &'a [T]) -> Self {
        Self { start: items.as_ptr(), len: items.len(), lent: PhantomData }
    }

    #[inline]
    pub fn get(&self) -> &'a [T] {
        // SAFETY: the parts came from a `&'a [T]` in `new`.
        unsafe { std::slice::from_raw_parts(self.start, self.len) }
    }
}

/// A `&'a str` with a fixed layout.
#[repr(transparent)]
pub struct Text<'a>(Slice<'a, u8>);

impl<'a> Text<'a> {
    #[inline]
    pub const fn new(text: &'a str) -> Self {
        Self(Slice::new(text.as_bytes()))
    }

    #[inline]
    pub fn get(&self) -> &'a str {
        // SAFETY: the bytes came from a `&'a str` in `new`.
        unsafe { std::str::from_utf8_unchecked(self.0.get()) }
    }
}

/// A `&'a mut Vec<u8>` that the other side can append to without knowing its allocator.
#[repr(C)]
pub struct Sink<'a> {
    buffer: *mut c_void,
    append: unsafe extern "C" fn(buffer: *mut c_void, bytes: Slice<'_, u8>),
    lent: PhantomData<&'a mut Vec<u8>>,
}

impl<'a> Sink<'a> {
    pub fn new(buffer: &'a mut Vec<u8>) -> Self {
        unsafe extern "C" fn append(buffer: *mut c_void, bytes: Slice<'_, u8>) {
            // SAFETY: `new` pairs this function with a vector that is borrowed for as long as the sink lives.
            unsafe { &mut *buffer.cast::<Vec<u8>>() }.extend_from_slice(bytes.get());
        }
        Self { buffer: std::ptr::from_mut(buffer).cast(), append, lent: PhantomData }
    }

    pub fn append(&mut self, bytes: &[u8]) {
        // SAFETY: the two fields were paired by `new`.
        unsafe { (self.append)(self.buffer, Slice::new(bytes)) }
    }
}
