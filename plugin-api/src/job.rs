//! Jobs, which run on background threads.
#![expect(unsafe_code, reason = "a job is a pointer to the engine's state")]

use std::marker::PhantomData;

use crate::abi::extensions::RawRun;
use crate::abi::{Sink, Slice, Text};
use crate::glue::{JobBody, engine, full_name};
use crate::value::{Reader, to_bytes};
use crate::{Context, Field, Message, Object, ReadContext};

/// A running job's link to the game. Threads that the job starts with [`std::thread::scope`] can share it.
pub struct Job(*const RawRun);

// SAFETY: any thread may call the functions that take a job's pointer.
unsafe impl Sync for Job {}

impl Job {
    /// # Safety
    /// The engine gave `run` to a job, which does not return while the result lives.
    pub(crate) unsafe fn new(run: *const RawRun) -> Self {
        Self(run)
    }

    /// Whether nothing wants this run any longer, so that it should return. What it sends or returns is then ignored.
    pub fn is_cancelled(&self) -> bool {
        // SAFETY: `new` guarantees the pointer, here and below.
        unsafe { (engine().job_threads.is_cancelled)(self.0) }
    }

    /// Sends a message to the job's object, or broadcasts it if the job has none. It is delivered between two frames.
    ///
    /// Blocks while 1,024 of the job's messages are waiting.
    pub fn send<M: Message>(&self, message: M) {
        // SAFETY: as in `is_cancelled`.
        unsafe { (engine().job_threads.send)(self.0, Text::new(&M::type_name()), Slice::new(&to_bytes(&message))) }
    }

    /// Takes the oldest value from [`Context::send_to_job`], waiting up to `seconds` for one. Returns `None` after that
    /// time, and as soon as the job is cancelled. Use one type, such as an enum, for all that a job is sent.
    pub fn receive<T: Field>(&self, seconds: f32) -> Option<T> {
        let mut encoded = Vec::new();
        // SAFETY: as in `is_cancelled`.
        unsafe { (engine().job_threads.receive)(self.0, seconds.into(), Sink::new(&mut encoded)) };
        (!encoded.is_empty()).then(|| Reader::new(&encoded).read_new())
    }
}

/// A `#[job]` function with its arguments. `T` is its result.
#[must_use = "nothing happens until it is given to `co.job` or `cx.start_job`"]
pub struct JobCall<T> {
    name: String,
    arguments: Vec<u8>,
    result: PhantomData<fn() -> T>,
}

impl<T> JobCall<T> {
    pub(crate) fn start(&self, cx: &Context, owner: Object, is_awaited: bool) -> JobHandle {
        let (name, arguments) = (Text::new(&self.name), Slice::new(&self.arguments));
        JobHandle((engine().jobs.start)(cx.raw(), owner, name, arguments, is_awaited))
    }
}

/// `module` is the one that declares the job.
pub fn job_call<T>(module: &str, name: &str, arguments: &impl JobBody) -> JobCall<T> {
    JobCall { name: full_name(module, name), arguments: to_bytes(arguments), result: PhantomData }
}

/// A handle to a started job. It is safe to keep and to save, and the default refers to no job.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Field)]
pub struct JobHandle(pub(crate) u64);

impl ReadContext {
    /// Returns whether the job has neither ended nor been cancelled.
    pub fn is_job_running(&self, job: JobHandle) -> bool {
        (engine().jobs.is_running)(self.raw(), job.0)
    }
}

impl Context {
    /// Starts a job after this frame. It sends its messages to `owner`, and is cancelled when that is destroyed. With
    /// [`Object::NONE`] it broadcasts them, and outlives scenes.
    ///
    /// If the job fails, its error is reported. For a job that has a result, use [`Co::job`](crate::Co::job).
    pub fn start_job(&self, owner: Object, call: JobCall<()>) -> JobHandle {
        call.start(self, owner, false)
    }

    /// Gives a job a value at the commit, which it takes with [`Job::receive`].
    pub fn send_to_job(&self, job: JobHandle, value: impl Field) {
        (engine().jobs.send)(self.raw(), job.0, Slice::new(&to_bytes(&value)));
    }

    /// Cancels a job at the commit. Nothing more comes from it, even if it keeps running.
    pub fn cancel_job(&self, job: JobHandle) {
        (engine().jobs.cancel)(self.raw(), job.0);
    }
}
