//! Borrows of single values.

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering;

use crate::abi::Status;
use crate::abi::access::WRITE;
use crate::abi::plugin::Binding;
use crate::glue::engine;
use crate::{Data, Object, ReadContext, Result};

/// A borrow of one value. Dropping the guard releases the borrow; if it is forgotten, the end of the callback does.
pub(crate) struct BorrowGuard<'a, T: Data> {
    value: NonNull<T>,
    /// The call id to clear on drop, for a fast borrow. `None` if the value was borrowed by a call into the engine.
    fast_borrow: Option<&'a Cell<u64>>,
    cx: &'a ReadContext,
    object: Object,
}

impl<'a, T: Data> BorrowGuard<'a, T> {
    #[inline(always)]
    #[track_caller]
    pub(crate) fn take(cx: &'a ReadContext, object: Object, mode: u8, origin: u8) -> Result<Self> {
        match Self::try_fast_borrow(cx, object, mode, origin) {
            Some(guard) => Ok(guard),
            None => Ok(Self {
                value: borrow_slow(cx, T::binding(), object, mode, origin)?.cast(),
                fast_borrow: None,
                cx,
                object,
            }),
        }
    }

    /// Like `take`, but returns `None` for a missing component, without the cost of building an error.
    #[track_caller]
    pub(crate) fn take_optional(cx: &'a ReadContext, object: Object, mode: u8, origin: u8) -> Result<Option<Self>> {
        if let Some(guard) = Self::try_fast_borrow(cx, object, mode, origin) {
            return Ok(Some(guard));
        }
        match borrow(cx, T::binding(), object, mode, origin) {
            Ok(value) => Ok(Some(Self { value: value.cast(), fast_borrow: None, cx, object })),
            Err(Status::MISSING) => Ok(None),
            Err(status) => Err(cx.error_for(status)),
        }
    }

    #[inline(always)]
    fn try_fast_borrow(cx: &'a ReadContext, object: Object, mode: u8, origin: u8) -> Option<Self> {
        let access_ptr = if mode == WRITE { &T::binding().write } else { &T::binding().read };
        // SAFETY: the engine keeps a linked access alive for as long as the plugin is loaded.
        let access = unsafe { &*access_ptr.load(Ordering::Relaxed) };
        // SAFETY: a context exists only during a callback, and the engine links a type to an open `Access` only if the
        // type has the owner's layout.
        let value = unsafe { access.try_fast_borrow(cx.raw(), object, mode, origin) }?;
        Some(Self { value, fast_borrow: Some(&access.fast_borrow_call_id), cx, object })
    }

    /// Keeps the value borrowed until the callback ends.
    #[inline]
    pub(crate) fn keep(self) -> NonNull<T> {
        std::mem::ManuallyDrop::new(self).value
    }
}

/// Contains the whole slow path, which keeps callers small enough to be inlined.
#[cold]
#[inline(never)]
#[track_caller]
fn borrow_slow(cx: &ReadContext, binding: &Binding, object: Object, mode: u8, origin: u8) -> Result<NonNull<u8>> {
    match borrow(cx, binding, object, mode, origin) {
        Ok(value) => Ok(value),
        Err(status) => Err(cx.error_for(status)),
    }
}

fn borrow(cx: &ReadContext, binding: &Binding, object: Object, mode: u8, origin: u8) -> Result<NonNull<u8>, Status> {
    let mut value = ptr::null_mut::<u8>();
    let status =
        (engine().data.borrow)(cx.raw(), binding.id.load(Ordering::Relaxed), object, mode, origin, (&mut value).into());
    NonNull::new(value).ok_or(status)
}

/// # Safety
/// `value` came from [`borrow`] with this binding and object, and is not used again.
#[cold]
unsafe fn release(cx: &ReadContext, binding: u32, object: Object, value: NonNull<u8>) {
    // SAFETY: as the caller promises.
    unsafe { (engine().data.release)(cx.raw(), binding, object, value.as_ptr()) }
}

impl<T: Data> Drop for BorrowGuard<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        match self.fast_borrow {
            Some(fast_borrow) => fast_borrow.set(0),
            // SAFETY: it is not a fast borrow, so the value came from `borrow`. No reference to it outlives this guard.
            None => unsafe { release(self.cx, T::binding_id(), self.object, self.value.cast()) },
        }
    }
}

/// Shared access to a component or resource, until this guard is dropped or the callback ends.
pub struct Ref<'a, T: Data>(pub(crate) BorrowGuard<'a, T>);

/// Exclusive access to a component or resource, until this guard is dropped or the callback ends.
pub struct Mut<'a, T: Data>(pub(crate) BorrowGuard<'a, T>, pub(crate) PhantomData<&'a mut T>);

macro_rules! readable {
    ($guard:ident) => {
        impl<T: Data> Deref for $guard<'_, T> {
            type Target = T;

            #[inline(always)]
            fn deref(&self) -> &T {
                // SAFETY: the engine lets nothing else write or move the value while it is borrowed.
                unsafe { self.0.value.as_ref() }
            }
        }

        impl<T: Data + fmt::Debug> fmt::Debug for $guard<'_, T> {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                T::fmt(self, formatter)
            }
        }
    };
}

readable!(Ref);
readable!(Mut);

impl<T: Data> DerefMut for Mut<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: a `Mut` holds a write borrow, which the engine grants to one borrower at a time.
        unsafe { self.0.value.as_mut() }
    }
}
