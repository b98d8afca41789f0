//! Iterating over a query on one thread.

use std::mem::MaybeUninit;
use std::slice;

use super::Fetch;
use crate::abi::data::Chunk;

/// An iterator over the matches of a [`Query`](crate::Query), one object at a time.
pub struct QueryIter<'a, Q: Fetch> {
    chunks: slice::Iter<'a, Chunk>,
    /// Initialized whenever `row < len`.
    columns: MaybeUninit<Q::Columns>,
    row: usize,
    len: usize,
}

impl<'a, Q: Fetch> QueryIter<'a, Q> {
    /// # Safety
    /// The chunks come from a query for `Q`, and its items alias nothing for `'a`.
    #[inline(always)]
    pub(super) unsafe fn new(chunks: &'a [Chunk]) -> Self {
        Self { chunks: chunks.iter(), columns: MaybeUninit::uninit(), row: 0, len: 0 }
    }
}

impl<'a, Q: Fetch> Iterator for QueryIter<'a, Q> {
    type Item = Q::Item<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.row == self.len {
            std::hint::cold_path();
            let chunk = self.chunks.next()?;
            // SAFETY: the caller of `new` promised that the chunk comes from a query for `Q`.
            self.columns.write(unsafe { Q::columns(chunk, &mut 0) });
            (self.row, self.len) = (0, chunk.len as usize);
        }
        let row = self.row;
        self.row += 1;
        // SAFETY: no chunk is empty, so the row is in the chunk whose columns are set; each row is yielded once.
        Some(unsafe { Q::item(self.columns.assume_init(), row) })
    }

    /// A plain loop for each table, which the compiler can unroll.
    #[inline]
    fn fold<B, F: FnMut(B, Self::Item) -> B>(mut self, mut folded: B, mut step: F) -> B {
        while let Some(first) = self.next() {
            folded = step(folded, first);
            // SAFETY: `next` has set the columns.
            let columns = unsafe { self.columns.assume_init() };
            for row in std::mem::replace(&mut self.row, self.len)..self.len {
                // SAFETY: the row is in the chunk, and is yielded once.
                folded = step(folded, unsafe { Q::item(columns, row) });
            }
        }
        folded
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.len - self.row + self.chunks.clone().map(|chunk| chunk.len as usize).sum::<usize>();
        (left, Some(left))
    }
}

impl<Q: Fetch> ExactSizeIterator for QueryIter<'_, Q> {}
