//! The parameters that a processor, handler or hook can have.

use std::ptr::NonNull;

use crate::abi::RawContext;
use crate::abi::access::{BY_ARGUMENT, READ, RESOURCES, WRITE};
use crate::abi::manifest::Class;
use crate::abi::plugin::Binding;
use crate::data::BorrowGuard;
use crate::query::Terms;
use crate::{Component, Context, Data, Fetch, Filter, Object, Query, Result};

/// One call of a callback.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub(crate) cx: &'a Context,
    pub(crate) me: Object,
    pub(crate) data: *mut u8,
}

impl<'a> Call<'a> {
    /// # Safety
    /// The arguments come from the engine, for a callback that lasts for `'a`.
    #[inline(always)]
    pub(crate) unsafe fn new(cx: &'a RawContext, me: Object, data: *mut u8) -> Self {
        // SAFETY: `Context` is a transparent wrapper.
        Self { cx: unsafe { &*std::ptr::from_ref(cx).cast::<Context>() }, me, data }
    }

    /// # Safety
    /// If `T` is a message, it is the one that the callback was declared with.
    #[inline(always)]
    #[track_caller]
    unsafe fn argument<T: Data>(self, mode: u8) -> Result<NonNull<T>> {
        let holder = match T::CLASS {
            // SAFETY: a handler's data is its message.
            Class::Message => return Ok(unsafe { NonNull::new_unchecked(self.data.cast()) }),
            Class::Resource => RESOURCES,
            Class::Component => self.me,
        };
        Ok(BorrowGuard::<T>::take(self.cx, holder, mode, BY_ARGUMENT)?.keep())
    }

    #[track_caller]
    fn optional<T: Component>(self, mode: u8) -> Result<Option<NonNull<T>>> {
        Ok(BorrowGuard::<T>::take_optional(self.cx, self.me, mode, BY_ARGUMENT)?.map(BorrowGuard::keep))
    }
}

/// What a parameter needs from the call. The attributes check this at compile time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ParamKind {
    Nothing,
    Object,
    Component,
    Message,
}

impl ParamKind {
    const fn of(class: Class) -> Self {
        match class {
            Class::Component => Self::Component,
            Class::Resource => Self::Nothing,
            Class::Message => Self::Message,
        }
    }

    pub const fn count(self, among: &[Self]) -> usize {
        match among {
            [] => 0,
            [first, rest @ ..] => (*first as u8 == self as u8) as usize + self.count(rest),
        }
    }
}

/// The combined requirements of a callback's parameters.
#[derive(Default)]
pub struct Signature {
    pub(super) uses: Vec<&'static Binding>,
    pub(super) requires: Vec<&'static Binding>,
    pub(super) message: Option<(&'static Binding, u8)>,
    pub(super) has_query: bool,
    pub(super) has_object: bool,
}

impl Signature {
    fn reference<T: Data>(&mut self, mode: u8) {
        self.uses.push(T::binding());
        match T::CLASS {
            Class::Component => {
                self.requires.push(T::binding());
                self.has_object = true;
            }
            Class::Message => self.message = Some((T::binding(), mode)),
            Class::Resource => {}
        }
    }
}

/// # Safety
/// Do not implement this trait. `describe` must cover everything that `fetch` accesses.
#[diagnostic::on_unimplemented(
    message = "the engine cannot supply a parameter of type `{Self}`",
    note = "it supplies `&Context`, `Query<..>`, `Object`, `&T` and `&mut T` of a component, resource or message, \
            and `Option<&T>` and `Option<&mut T>` of a component"
)]
pub unsafe trait Param<'a>: Sized {
    const KIND: ParamKind;

    fn describe(_signature: &mut Signature) {}

    /// # Safety
    /// The callback was declared with this parameter, and takes at most one message.
    unsafe fn fetch(call: Call<'a>) -> Result<Self>;
}

// SAFETY: it borrows no data.
unsafe impl<'a> Param<'a> for &'a Context {
    const KIND: ParamKind = ParamKind::Nothing;

    #[inline(always)]
    unsafe fn fetch(call: Call<'a>) -> Result<Self> {
        Ok(call.cx)
    }
}

// SAFETY: it borrows no data.
unsafe impl<'a> Param<'a> for Object {
    const KIND: ParamKind = ParamKind::Object;

    fn describe(signature: &mut Signature) {
        signature.has_object = true;
    }

    #[inline(always)]
    unsafe fn fetch(call: Call<'a>) -> Result<Self> {
        Ok(call.me)
    }
}

// SAFETY: the engine checks a query's borrows when it is opened.
unsafe impl<'a, Q: Fetch, F: Filter> Param<'a> for Query<'a, Q, F> {
    const KIND: ParamKind = ParamKind::Nothing;

    fn describe(signature: &mut Signature) {
        signature.has_query = true;
        Terms::visit::<Q, F>(&mut |binding, _, _| signature.uses.push(binding));
    }

    #[track_caller]
    unsafe fn fetch(call: Call<'a>) -> Result<Self> {
        Query::open(call.cx, call.cx.raw().layer.get())
    }
}

macro_rules! reference {
    ($reference:ty, $mode:ident, $convert:ident) => {
        // SAFETY: `describe` declares `T` in the mode in which `fetch` borrows it.
        unsafe impl<'a, T: Data> Param<'a> for $reference {
            const KIND: ParamKind = ParamKind::of(T::CLASS);

            fn describe(signature: &mut Signature) {
                signature.reference::<T>($mode);
            }

            #[inline(always)]
            #[track_caller]
            unsafe fn fetch(call: Call<'a>) -> Result<Self> {
                // SAFETY: as the caller promises; the value is borrowed in this mode until the callback ends.
                Ok(unsafe { call.argument::<T>($mode)?.$convert() })
            }
        }

        // SAFETY: the engine checks the borrow when it is taken.
        unsafe impl<'a, T: Component> Param<'a> for Option<$reference> {
            const KIND: ParamKind = ParamKind::Object;

            fn describe(signature: &mut Signature) {
                signature.uses.push(T::binding());
                signature.has_object = true;
            }

            #[track_caller]
            #[allow(unused_mut, reason = "only `as_mut` needs it")]
            unsafe fn fetch(call: Call<'a>) -> Result<Self> {
                // SAFETY: the value is borrowed in this mode until the callback ends.
                Ok(call.optional::<T>($mode)?.map(|mut value| unsafe { value.$convert() }))
            }
        }
    };
}

reference!(&'a T, READ, as_ref);
reference!(&'a mut T, WRITE, as_mut);
