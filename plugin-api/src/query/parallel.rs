//! Iterating over a query on the engine's thread pool.

use std::ffi::c_void;

use super::{Fetch, Filter, Query};
use crate::abi::Status;
use crate::abi::data::Chunk;
use crate::glue::{catch_panic, engine};

/// Enough jobs to balance uneven work, and few enough that scheduling them costs next to nothing.
const JOBS: usize = 64;

struct Work<'a, B> {
    chunks: &'a [Chunk],
    rows_per_job: usize,
    body: &'a B,
}

impl<Q: Fetch, F: Filter> Query<'_, Q, F> {
    /// Runs `body` for each match, in parallel on all cores and in no particular order.
    ///
    /// The closure gets no context, so read what it needs, such as `cx.delta()`, beforehand.
    pub fn par_for_each<B: Fn(Q::Item<'_>) + Sync>(&mut self, body: B) {
        let rows = self.len();
        let work = Work { chunks: self.chunks, rows_per_job: rows.div_ceil(JOBS).max(1), body: &body };
        let jobs = rows.div_ceil(work.rows_per_job);
        // SAFETY: `work` is what the job expects, and outlives the call. Components and `body` can be shared.
        let status =
            unsafe { (engine().data.parallel)(self.cx.raw(), jobs, Some(job::<Q, B>), (&raw const work).cast()) };
        if status != Status::OK {
            // The engine already has the panic's message and location.
            crate::glue::unwind::raise(Box::new(()));
        }
    }
}

/// # Safety
/// `work` is a `Work<B>` whose chunks come from a query for `Q`, and no index is run twice.
unsafe extern "C" fn job<Q: Fetch, B: Fn(Q::Item<'_>)>(work: *const c_void, index: usize) -> Status {
    // SAFETY: as the caller promises.
    let work = unsafe { &*work.cast::<Work<'_, B>>() };
    let (mut start, mut end) = (index * work.rows_per_job, (index + 1) * work.rows_per_job);
    catch_panic(|| {
        for chunk in work.chunks {
            let len = chunk.len as usize;
            // SAFETY: the chunk comes from a query for `Q`.
            let columns = unsafe { Q::columns(chunk, &mut 0) };
            for row in start..end.min(len) {
                // SAFETY: the row is in the chunk, and in no other job's range.
                (work.body)(unsafe { Q::item(columns, row) });
            }
            (start, end) = (start.saturating_sub(len), end.saturating_sub(len));
        }
    })
}
