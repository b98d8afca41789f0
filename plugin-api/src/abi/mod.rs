//! The boundary between the engine and a plugin. Plugin authors never use it.
//!
//! A library's entry point looks up its [`Capability`]s: tables of functions that have a name and a revision, and never
//! change once released. The engine's are found the same way. The manual's `abi.md` says how to
//! add one. *Encoded* data is in the value encoding of [`crate::value`], and a function that is marked as a *command*
//! queues its change for the commit.
//!
//! Unless a function says otherwise:
//! - **Thread.** It is called on the simulation thread. One that takes a [`RawContext`] is called only during the
//!   callback that was given the context.
//! - **Pointers.** They are borrowed for the duration of the call. The side that allocated memory frees it.
//! - **Panics.** No panic crosses the boundary. A plugin catches its own, calls [`report::Report::panicked`], and
//!   returns [`Status::PANICKED`]. The engine catches its own too, and returns the default of the function's result.
//! - **Validation.** The engine checks each id, kind, [`Pointer`], [`Slice`] and [`Text`]. See [`InvalidArgument`].
#![expect(unsafe_code, reason = "this is the boundary")]

pub mod access;
pub mod assets;
pub mod batch;
pub mod controls;
pub mod data;
pub mod drawing;
pub mod editing;
pub mod extensions;
pub mod frame;
pub mod imports;
pub mod jobs;
pub mod journals;
pub mod layers;
mod layout;
pub mod manifest;
pub mod models;
pub mod objects;
pub mod plugin;
pub mod reflection;
pub mod report;
pub mod root;
pub mod routines;
pub mod saves;
pub mod screen;
pub mod services;
pub mod sounds;
pub mod text;

use std::alloc::Layout;
use std::ffi::c_void;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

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
    /// A task has run to completion.
    pub const FINISHED: Self = Self(8);
    /// A task has asked to be replaced by a new one.
    pub const RESTARTED: Self = Self(9);
    /// A [`batch::UpdateBatch`] has ended early at the engine's request.
    pub const INTERRUPTED: Self = Self(10);
}

/// The result of a call that the engine had to abandon.
impl Default for Status {
    fn default() -> Self {
        Self::FAILED
    }
}

/// Describes an argument that violates the contract. The engine reports it, and the call does nothing.
pub struct InvalidArgument(pub &'static str);

/// For a pointer to data or to a function.
pub const NULL: InvalidArgument = InvalidArgument("a pointer is null");

impl InvalidArgument {
    /// Unwinds to the start of the call. Unlike a panic it prints nothing, because it may recur in every frame.
    #[cold]
    pub fn raise(self) -> ! {
        crate::glue::unwind::raise(Box::new(self))
    }
}

/// A reference that the other side may have left null. Using one that is raises an [`InvalidArgument`].
#[repr(transparent)]
pub struct Pointer<R>(Option<R>);

impl<R> From<R> for Pointer<R> {
    #[inline(always)]
    fn from(reference: R) -> Self {
        Self(Some(reference))
    }
}

impl<'a, T> Pointer<&'a T> {
    #[inline(always)]
    pub fn get(&self) -> &'a T {
        self.0.unwrap_or_else(|| NULL.raise())
    }
}

impl<R: Deref> Deref for Pointer<R> {
    type Target = R::Target;

    #[inline(always)]
    fn deref(&self) -> &R::Target {
        self.0.as_deref().unwrap_or_else(|| NULL.raise())
    }
}

impl<R: DerefMut> DerefMut for Pointer<R> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut R::Target {
        self.0.as_deref_mut().unwrap_or_else(|| NULL.raise())
    }
}

/// A `&'a [T]` with a fixed layout. An empty one may have any pointer.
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

    /// # Safety
    /// If the pointer and the length pass the checks of [`Self::get`], they must describe a valid `&'a [T]`.
    pub const unsafe fn from_raw_parts(start: *const T, len: usize) -> Self {
        Self { start, len, lent: PhantomData }
    }

    /// Raises an [`InvalidArgument`] if no slice can have this pointer and length.
    #[inline]
    pub fn get(&self) -> &'a [T] {
        self.checked()
            .unwrap_or_else(|| InvalidArgument("a pointer is null or misaligned, or its length is impossible").raise())
    }

    #[inline]
    fn checked(&self) -> Option<&'a [T]> {
        if self.len == 0 {
            return Some(&[]);
        }
        let is_possible = !self.start.is_null() && self.start.is_aligned() && Layout::array::<T>(self.len).is_ok();
        // SAFETY: the parts came from a `&'a [T]`, or the other side guarantees that they describe one.
        is_possible.then(|| unsafe { std::slice::from_raw_parts(self.start, self.len) })
    }
}

/// Borrowed UTF-8, with no zero byte at its end.
#[repr(transparent)]
pub struct Text<'a>(pub Slice<'a, u8>);

impl<'a> Text<'a> {
    #[inline]
    pub const fn new(text: &'a str) -> Self {
        Self(Slice::new(text.as_bytes()))
    }

    /// Raises an [`InvalidArgument`] unless it is a valid slice of UTF-8.
    #[inline]
    pub fn get(&self) -> &'a str {
        match self.0.get() {
            [] => "",
            bytes => str::from_utf8(bytes).unwrap_or_else(|_| InvalidArgument("a string is not UTF-8").raise()),
        }
    }
}

/// A buffer that the other side can append to without knowing its allocator. Without `append`, it discards the bytes.
#[repr(C)]
pub struct Sink<'a> {
    buffer: *mut c_void,
    append: Option<unsafe extern "C" fn(buffer: *mut c_void, bytes: Slice<'_, u8>)>,
    lent: PhantomData<&'a mut Vec<u8>>,
}

impl<'a> Sink<'a> {
    pub fn new(buffer: &'a mut Vec<u8>) -> Self {
        unsafe extern "C" fn append(buffer: *mut c_void, bytes: Slice<'_, u8>) {
            // SAFETY: `new` pairs this function with a vector that is borrowed for as long as the sink lives.
            unsafe { &mut *buffer.cast::<Vec<u8>>() }.extend_from_slice(bytes.checked().unwrap_or_default());
        }
        Self { buffer: std::ptr::from_mut(buffer).cast(), append: Some(append), lent: PhantomData }
    }

    pub fn append(&mut self, bytes: &[u8]) {
        // SAFETY: the two fields were paired by `new`.
        self.append.into_iter().for_each(|append| unsafe { append(self.buffer, Slice::new(bytes)) });
    }
}
