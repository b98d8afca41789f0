//! What a query can fetch and filter by.

use std::marker::PhantomData;
use std::ptr::NonNull;
use std::slice;

use crate::abi::access::{READ, WRITE};
use crate::abi::data::{Chunk, EXCLUDED, OPTIONAL, REQUIRED, Term};
use crate::abi::plugin::Binding;
use crate::{Component, Object};

const MAX_TERMS: usize = 32;

/// Called for each term of a query, with its binding, mode and presence.
type Visit<'v> = &'v mut dyn FnMut(&'static Binding, u8, u8);

/// What a [`Query`](crate::Query) yields for each object.
///
/// # Safety
/// Do not implement this trait. The terms must declare exactly the access that the items use.
#[diagnostic::on_unimplemented(
    message = "a query cannot fetch `{Self}`",
    note = "it takes `&T`, `&mut T`, `Option<&T>` or `Option<&mut T>` of a component, `Object`, or a tuple of these"
)]
pub unsafe trait Fetch {
    /// The result for one object.
    type Item<'a>;
    /// The results for one table, as slices.
    type Slices<'a>;
    /// The read-only form, with each `&mut` replaced by `&`.
    type ReadOnly: Fetch;
    #[doc(hidden)]
    type Columns: Copy;
    #[doc(hidden)]
    const TERMS: usize;

    #[doc(hidden)]
    fn terms(visit: Visit<'_>);

    /// # Safety
    /// The chunk comes from a query that has these terms, starting at index `*term`.
    #[doc(hidden)]
    unsafe fn columns(chunk: &Chunk, term: &mut usize) -> Self::Columns;

    /// # Safety
    /// The row is in the chunk, and the item aliases nothing for `'a`.
    #[doc(hidden)]
    unsafe fn item<'a>(columns: Self::Columns, row: usize) -> Self::Item<'a>;

    /// # Safety
    /// `len` is the chunk's, and the slices alias nothing for `'a`.
    #[doc(hidden)]
    unsafe fn slices<'a>(columns: Self::Columns, len: usize) -> Self::Slices<'a>;
}

/// Narrows a [`Query`](crate::Query) without borrowing anything.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a filter",
    note = "a query's second argument is `With<T>`, `Without<T>`, or a tuple of these"
)]
pub trait Filter {
    #[doc(hidden)]
    const TERMS: usize;

    #[doc(hidden)]
    fn terms(visit: Visit<'_>);
}

/// Matches only objects that have an enabled `T`.
pub struct With<T: Component>(PhantomData<T>);

/// Matches only objects that lack `T` or have it disabled.
pub struct Without<T: Component>(PhantomData<T>);

impl<T: Component> Filter for With<T> {
    const TERMS: usize = 1;

    fn terms(visit: Visit<'_>) {
        visit(T::binding(), 0, REQUIRED);
    }
}

impl<T: Component> Filter for Without<T> {
    const TERMS: usize = 1;

    fn terms(visit: Visit<'_>) {
        visit(T::binding(), 0, EXCLUDED);
    }
}

/// A query's terms, on the stack.
pub(crate) struct Terms {
    terms: [Term; MAX_TERMS],
    len: usize,
}

impl Terms {
    pub(crate) fn of<Q: Fetch, F: Filter>() -> Self {
        const { assert!(Q::TERMS + F::TERMS <= MAX_TERMS, "a query can name at most 32 components") };
        let mut all = Self { terms: [Term::default(); MAX_TERMS], len: 0 };
        Self::visit::<Q, F>(&mut |binding, mode, presence| {
            all.terms[all.len] =
                Term { binding: binding.id.load(std::sync::atomic::Ordering::Relaxed), mode, presence };
            all.len += 1;
        });
        all
    }

    pub(crate) fn visit<Q: Fetch, F: Filter>(visit: Visit<'_>) {
        Q::terms(visit);
        F::terms(visit);
    }

    pub(crate) fn as_slice(&self) -> &[Term] {
        &self.terms[..self.len]
    }
}

/// Asserts that the column is not null, so that a loop needs no null check to tell `Some(item)` from `None`.
///
/// # Safety
/// The column belongs to a required term, so it is never null.
#[inline(always)]
unsafe fn required<T>(column: *mut T) -> NonNull<T> {
    // SAFETY: as the caller promises.
    unsafe {
        std::hint::assert_unchecked(!column.is_null());
        NonNull::new_unchecked(column)
    }
}

macro_rules! component {
    (
        $fetch:ty as $read_only:ty, $mode:ident, $presence:ident,
        |$column:ident, $row:ident| -> $item:ty { $make_item:expr },
        |$len:ident| -> $slices:ty { $make_slices:expr }
    ) => {
        // SAFETY: the one term has the mode and presence that the items need.
        unsafe impl<T: Component> Fetch for $fetch {
            type Item<'a> = $item;
            type Slices<'a> = $slices;
            type ReadOnly = $read_only;
            type Columns = *mut T;
            const TERMS: usize = 1;

            fn terms(visit: Visit<'_>) {
                visit(T::binding(), $mode, $presence);
            }

            #[inline(always)]
            unsafe fn columns(chunk: &Chunk, term: &mut usize) -> *mut T {
                *term += 1;
                // SAFETY: the chunk has a column for each term.
                unsafe { chunk.columns.add(*term - 1).read().cast() }
            }

            #[inline(always)]
            unsafe fn item<'a>($column: *mut T, $row: usize) -> Self::Item<'a> {
                // SAFETY: as the caller promises; only an optional column can be null.
                unsafe { $make_item }
            }

            #[inline(always)]
            unsafe fn slices<'a>($column: *mut T, $len: usize) -> Self::Slices<'a> {
                // SAFETY: as the caller promises; only an optional column can be null.
                unsafe { $make_slices }
            }
        }
    };
}

component!(
    &T as &'static T,
    READ,
    REQUIRED,
    |column, row| -> &'a T { required(column).add(row).as_ref() },
    |len| -> &'a [T] { slice::from_raw_parts(column, len) }
);
component!(
    &mut T as &'static T,
    WRITE,
    REQUIRED,
    |column, row| -> &'a mut T { required(column).add(row).as_mut() },
    |len| -> &'a mut [T] { slice::from_raw_parts_mut(column, len) }
);
component!(
    Option<&T> as Option<&'static T>, READ, OPTIONAL,
    |column, row| -> Option<&'a T> { (!column.is_null()).then(|| &*column.add(row)) },
    |len| -> Option<&'a [T]> { (!column.is_null()).then(|| slice::from_raw_parts(column, len)) }
);
component!(
    Option<&mut T> as Option<&'static T>, WRITE, OPTIONAL,
    |column, row| -> Option<&'a mut T> { (!column.is_null()).then(|| &mut *column.add(row)) },
    |len| -> Option<&'a mut [T]> { (!column.is_null()).then(|| slice::from_raw_parts_mut(column, len)) }
);

// SAFETY: handles need no term, and are only read.
unsafe impl Fetch for Object {
    type Item<'a> = Object;
    type Slices<'a> = &'a [Object];
    type ReadOnly = Object;
    type Columns = *const Object;
    const TERMS: usize = 0;

    fn terms(_: Visit<'_>) {}

    #[inline(always)]
    unsafe fn columns(chunk: &Chunk, _: &mut usize) -> *const Object {
        chunk.objects
    }

    #[inline(always)]
    unsafe fn item<'a>(objects: *const Object, row: usize) -> Self::Item<'a> {
        // SAFETY: the row is in the chunk.
        unsafe { objects.add(row).read() }
    }

    #[inline(always)]
    unsafe fn slices<'a>(objects: *const Object, len: usize) -> Self::Slices<'a> {
        // SAFETY: the length is the chunk's.
        unsafe { slice::from_raw_parts(objects, len) }
    }
}

macro_rules! tuple {
    ($($type:ident)*) => {
        #[allow(unused_variables, reason = "the empty tuple has no parts")]
        impl<$($type: Filter),*> Filter for ($($type,)*) {
            const TERMS: usize = 0 $(+ $type::TERMS)*;

            fn terms(visit: Visit<'_>) {
                $($type::terms(visit);)*
            }
        }

        // SAFETY: the elements take their columns in the order in which they declared their terms.
        #[allow(non_snake_case, unused_variables, unused_unsafe, clippy::unused_unit, reason = "one body for every length")]
        unsafe impl<$($type: Fetch),*> Fetch for ($($type,)*) {
            type Item<'a> = ($($type::Item<'a>,)*);
            type Slices<'a> = ($($type::Slices<'a>,)*);
            type ReadOnly = ($($type::ReadOnly,)*);
            type Columns = ($($type::Columns,)*);
            const TERMS: usize = 0 $(+ $type::TERMS)*;

            fn terms(visit: Visit<'_>) {
                $($type::terms(visit);)*
            }

            #[inline(always)]
            unsafe fn columns(chunk: &Chunk, term: &mut usize) -> Self::Columns {
                // SAFETY: as the caller promises.
                unsafe { ($($type::columns(chunk, term),)*) }
            }

            #[inline(always)]
            unsafe fn item<'a>(($($type,)*): Self::Columns, row: usize) -> Self::Item<'a> {
                // SAFETY: as the caller promises; the engine refuses terms that alias each other.
                unsafe { ($($type::item($type, row),)*) }
            }

            #[inline(always)]
            unsafe fn slices<'a>(($($type,)*): Self::Columns, len: usize) -> Self::Slices<'a> {
                // SAFETY: as the caller promises; the engine refuses terms that alias each other.
                unsafe { ($($type::slices($type, len),)*) }
            }
        }
    };
}

for_each_tuple!(tuple);
