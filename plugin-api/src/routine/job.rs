//! Awaiting a job.

use std::panic::Location;

use super::Co;
use super::journal::Kind;
use super::task::{try_with_state, with_context};
use super::waits::WaitKind;
use crate::abi::{Sink, Status};
use crate::context::text;
use crate::glue::engine;
use crate::value::{Bytes, Reader, require_repeatable_order};
use crate::{Error, Field, JobCall, JobHandle, Result};

/// Cancels the job of a wait that loses a race. A reload drops the wait outside a poll, and cancels nothing.
struct Awaited(Option<JobHandle>);

impl Drop for Awaited {
    fn drop(&mut self) {
        if let Some(job) = self.0.filter(|_| try_with_state(|state| state.catch_up.is_none()) == Some(true)) {
            with_context(|cx, _| cx.cancel_job(job));
        }
    }
}

impl Co {
    /// Runs a job, and waits for its result. The job's messages go to the coroutine's object, and the job is cancelled
    /// if the coroutine stops waiting.
    ///
    /// Fails if the job returns an error or panics.
    #[track_caller]
    pub fn job<T: Field>(self, call: JobCall<T>) -> impl Future<Output = Result<T>> {
        require_repeatable_order::<T, T>();
        let location = Location::caller();
        async move {
            let job = self.step(Kind::Edit, |cx, me| Ok(call.start(cx, me, true)))?;
            let mut awaited = Awaited(Some(job));
            let take_result = |_| {
                let mut answer = Vec::new();
                let status =
                    with_context(|cx, _| (engine().jobs.take_result)(cx.raw(), job.0, Sink::new(&mut answer)))?;
                (status != Status::OK).then_some((status != Status::FINISHED, Bytes(answer)))
            };
            let (has_failed, Bytes(answer)) = self.wait(WaitKind::Job, 0, take_result).at(location).await;
            awaited.0.take();
            if has_failed { Err(Error::new(text(answer)).at(location)) } else { Ok(Reader::new(&answer).read_new()) }
        }
    }
}
