//! Queries, which access all objects that have certain components.
#![expect(unsafe_code, reason = "a query walks the engine's columns by pointer")]

mod fetch;
mod floats;
mod iter;
mod parallel;

use std::marker::PhantomData;

pub(crate) use fetch::Terms;
pub use fetch::{Fetch, Filter, With, Without};
pub use floats::{Floats, floats, floats_mut};
pub use iter::QueryIter;

use crate::abi::Slice;
use crate::abi::data::{Chunk, Matches};
use crate::glue::engine;
use crate::{Layer, Object, ReadContext, Result};

/// Access to the active objects that have the components in `Q`, enabled, and that pass the filter `F`.
///
/// `Q` is `&T`, `&mut T`, `Option<&T>`, `Option<&mut T>`, [`Object`], or a tuple of these. `F` is [`With`],
/// [`Without`], or a tuple of these. As a parameter, a query matches the running layer's objects, or those of all
/// layers if no layer is running. It borrows its matches until the callback ends.
pub struct Query<'a, Q: Fetch, F: Filter = ()> {
    cx: &'a ReadContext,
    chunks: &'a [Chunk],
    places: &'a [u32],
    terms: PhantomData<*mut (Q, F)>,
}

impl<'a, Q: Fetch, F: Filter> Query<'a, Q, F> {
    #[track_caller]
    pub(crate) fn open(cx: &'a ReadContext, layer: Layer) -> Result<Self> {
        let terms = Terms::of::<Q, F>();
        let mut matches = Matches { chunks: Slice::new(&[]), places: Slice::new(&[]) };
        cx.check((engine().data.query)(cx.raw(), Slice::new(terms.as_slice()), layer, (&mut matches).into()))?;
        Ok(Self { cx, chunks: matches.chunks.get(), places: matches.places.get(), terms: PhantomData })
    }

    /// How many objects match.
    pub fn len(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.len as usize).sum()
    }

    /// Whether no object matches.
    pub fn is_empty(&self) -> bool {
        self.chunks.is_empty()
    }

    /// Iterates over the matches, read-only. `for item in &query` does the same.
    #[inline]
    pub fn iter(&self) -> QueryIter<'_, Q::ReadOnly> {
        // SAFETY: the chunks match `Q`, and `&self` excludes writers.
        unsafe { QueryIter::new(self.chunks) }
    }

    /// Iterates over the matches. `for item in &mut query` does the same.
    #[inline]
    pub fn iter_mut(&mut self) -> QueryIter<'_, Q> {
        // SAFETY: the chunks match `Q`, and `&mut self` excludes all other access.
        unsafe { QueryIter::new(self.chunks) }
    }

    /// Iterates over whole columns: one tuple of equally long slices for each table. See also [`floats_mut`].
    #[inline]
    pub fn slices(&mut self) -> impl Iterator<Item = Q::Slices<'_>> {
        // SAFETY: each chunk matches `Q` and is visited once, and `&mut self` excludes all other access.
        self.chunks.iter().map(|chunk| unsafe { Q::slices(Q::columns(chunk, &mut 0), chunk.len as usize) })
    }

    /// Returns one object's item, read-only, or `None` if the object does not match.
    #[inline]
    pub fn get(&self, object: Object) -> Option<<Q::ReadOnly as Fetch>::Item<'_>> {
        // SAFETY: `&self` excludes writers.
        unsafe { self.fetch::<Q::ReadOnly>(object) }
    }

    /// Returns one object's item, or `None` if the object does not match. Use this instead of `cx.get_mut` for a
    /// component that the query has borrowed.
    #[inline]
    pub fn get_mut(&mut self, object: Object) -> Option<Q::Item<'_>> {
        // SAFETY: `&mut self` excludes all other access.
        unsafe { self.fetch::<Q>(object) }
    }

    /// # Safety
    /// `V` is `Q` or its read-only form, and the item aliases nothing.
    #[inline]
    unsafe fn fetch<V: Fetch>(&self, object: Object) -> Option<V::Item<'_>> {
        let raw = self.cx.raw();
        // SAFETY: the engine keeps the pointer and the count consistent.
        let slots = unsafe { std::slice::from_raw_parts(raw.slots.get(), raw.slot_count.get() as usize) };
        let slot = slots.get(object.index() as usize).filter(|slot| slot.generation == object.generation())?;
        let chunk = self.chunks.get(*self.places.get(slot.table as usize)? as usize)?;
        // SAFETY: the object is in this chunk's table, and no row moves during a callback.
        Some(unsafe { V::item(V::columns(chunk, &mut 0), slot.row as usize) })
    }
}

impl<'q, Q: Fetch, F: Filter> IntoIterator for &'q Query<'_, Q, F> {
    type Item = <Q::ReadOnly as Fetch>::Item<'q>;
    type IntoIter = QueryIter<'q, Q::ReadOnly>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'q, Q: Fetch, F: Filter> IntoIterator for &'q mut Query<'_, Q, F> {
    type Item = Q::Item<'q>;
    type IntoIter = QueryIter<'q, Q>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

impl<'a, Q: Fetch, F: Filter> IntoIterator for Query<'a, Q, F> {
    type Item = Q::Item<'a>;
    type IntoIter = QueryIter<'a, Q>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        // SAFETY: the chunks match `Q`, and the query is consumed.
        unsafe { QueryIter::new(self.chunks) }
    }
}
