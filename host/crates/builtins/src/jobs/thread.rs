//! One job on its thread, and the channels between it and the game.
#![expect(unsafe_code, reason = "this is the boundary")]

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, bounded, select_biased, unbounded};
use kumiki::abi::extensions::RawRun;
use kumiki::abi::jobs::JobThreads;
use kumiki::abi::{Sink, Slice, Text};
use kumiki::value::Bytes;
use kumiki_base::{Result, background, diagnostic};
use kumiki_sim::{Extension, contain};

use super::Output;

/// A job waits while this many of its outputs have not been taken, so one frame takes no more than this from it.
pub const OUTPUT_LIMIT: usize = 1024;
/// For one message or result, which the timeline and a recording must hold.
const SIZE_LIMIT: usize = 64 << 20;

pub static TABLE: JobThreads = JobThreads { is_cancelled, send, receive, finish };

/// Starts a job with its encoded arguments.
type Runner = fn(Arc<Extension>, Vec<u8>, JobLink);

static RUNNER: OnceLock<Runner> = OnceLock::new();

/// For a platform that has no threads.
pub fn run_jobs_with(runner: Runner) {
    RUNNER.get_or_init(|| runner);
}

/// The values that the game has sent to a job. What one thread leaves is for the next.
#[derive(Clone)]
pub struct Inbox {
    sender: Sender<Vec<u8>>,
    receiver: Receiver<Vec<u8>>,
    /// How many have been sent, and how many taken.
    counts: Arc<[AtomicU64; 2]>,
}

impl Default for Inbox {
    fn default() -> Self {
        let (sender, receiver) = unbounded();
        Self { sender, receiver, counts: Arc::default() }
    }
}

impl Inbox {
    pub fn waiting(&self) -> usize {
        self.receiver.len()
    }

    pub fn push(&self, value: Vec<u8>) {
        self.counts[0].fetch_add(1, Ordering::SeqCst);
        _ = self.sender.send(value);
    }
}

/// The game's end of a thread. Dropping it cancels the job.
pub struct JobThread {
    pub outputs: Receiver<Output>,
    shared: Arc<Shared>,
    /// Closing it wakes a job that waits for a value.
    _open: Sender<()>,
}

struct Shared {
    outputs: Sender<Output>,
    inbox: Inbox,
    closed: Receiver<()>,
    /// How many values had been taken when the job last found its inbox empty.
    idle_at: AtomicU64,
    is_cancelled: AtomicBool,
    has_returned: AtomicBool,
    /// The result, or an error that ends the job early.
    last_output: OnceLock<Output>,
    description: &'static str,
}

impl JobThread {
    pub fn start(extension: Arc<Extension>, arguments: Vec<u8>, inbox: Inbox) -> Self {
        let ((sender, outputs), (open, closed)) = (bounded(OUTPUT_LIMIT), bounded(0));
        let (is_cancelled, has_returned, last_output) = Default::default();
        let (idle_at, description) = (AtomicU64::new(u64::MAX), extension.description());
        let shared =
            Shared { outputs: sender, inbox, closed, idle_at, is_cancelled, has_returned, last_output, description };
        let thread = Self { outputs, shared: Arc::new(shared), _open: open };
        RUNNER.get().unwrap_or(&(run_on_thread as Runner))(extension, arguments, JobLink(Arc::clone(&thread.shared)));
        thread
    }

    pub fn has_returned(&self) -> bool {
        self.shared.has_returned.load(Ordering::SeqCst)
    }

    /// Whether it can do nothing more until the game runs a frame.
    pub fn is_settled(&self) -> bool {
        let Shared { idle_at, inbox, .. } = &*self.shared;
        let is_idle = idle_at.load(Ordering::SeqCst) == inbox.counts[0].load(Ordering::SeqCst);
        self.has_returned() || self.outputs.is_full() || is_idle
    }
}

impl Drop for JobThread {
    fn drop(&mut self) {
        self.shared.is_cancelled.store(true, Ordering::Relaxed);
    }
}

fn run_on_thread(extension: Arc<Extension>, arguments: Vec<u8>, link: JobLink) {
    let own = link.clone();
    let work = move || {
        // SAFETY: the functions below take the pointer to be this type.
        let outcome = unsafe { extension.run(&link, &arguments) };
        drop(extension);
        link.end(outcome);
    };
    if let Err(error) = background::spawn(work) {
        own.end(Err(diagnostic!("cannot start a thread for {}: {error}", own.0.description)));
    }
}

/// The job's end of its channels. On a thread, it is what a [`RawRun`] points at.
#[derive(Clone)]
pub struct JobLink(Arc<Shared>);

impl JobLink {
    pub fn is_cancelled(&self) -> bool {
        self.0.is_cancelled.load(Ordering::Relaxed)
    }

    /// Whether [`Self::send`] and [`Self::end`] would return without blocking.
    pub fn has_room(&self) -> bool {
        !self.0.outputs.is_full()
    }

    pub fn send(&self, ty: &str, value: &[u8]) {
        let output = self.0.checked(value).map(|value| Output::Message { ty: ty.to_owned(), value });
        output.into_iter().for_each(|output| _ = self.0.outputs.send(output));
    }

    pub fn try_receive(&self) -> Option<Vec<u8>> {
        self.0.inbox.receiver.try_recv().ok().inspect(|_| _ = self.0.inbox.counts[1].fetch_add(1, Ordering::SeqCst))
    }

    pub fn set_result(&self, result: &[u8]) {
        self.0.checked(result).map(|it| self.0.last_output.set(Output::Finished(it)));
    }

    /// Call it once, when the job has returned.
    pub fn end(&self, outcome: Result<()>) {
        let otherwise = outcome.map_or_else(|error| Output::Failed(error.to_string()), |()| Output::Nothing);
        _ = self.0.outputs.send(self.0.last_output.get().cloned().unwrap_or(otherwise));
        self.0.has_returned.store(true, Ordering::SeqCst);
    }
}

impl Shared {
    /// A value that is too large fails the job.
    fn checked(&self, value: &[u8]) -> Option<Bytes> {
        if value.len() > SIZE_LIMIT {
            let (job, limit) = (self.description, SIZE_LIMIT >> 20);
            _ = self
                .last_output
                .set(Output::Failed(format!("{job} made a value of more than {limit} MiB; send it in parts")));
            self.is_cancelled.store(true, Ordering::Relaxed);
        }
        (!self.is_cancelled.load(Ordering::Relaxed)).then(|| Bytes(value.to_vec()))
    }
}

/// # Safety
/// `run` is the pointer that [`run_on_thread`] gave to a job that has not returned.
unsafe fn with_link<R: Default>(run: *const RawRun, body: impl FnOnce(&JobLink) -> R) -> R {
    // SAFETY: as the caller promises.
    contain(|| body(unsafe { &*run.cast() }))
}

unsafe extern "C" fn is_cancelled(run: *const RawRun) -> bool {
    // SAFETY: the plugin passes the pointer that it was given.
    unsafe { &*run.cast::<JobLink>() }.is_cancelled()
}

unsafe extern "C" fn send(run: *const RawRun, message: Text<'_>, value: Slice<'_, u8>) {
    // SAFETY: the plugin passes the pointer that it was given.
    unsafe { with_link(run, |link| link.send(message.get(), value.get())) }
}

unsafe extern "C" fn receive(run: *const RawRun, seconds: f64, mut out: Sink<'_>) {
    let receive = |link: &JobLink| {
        let Shared { inbox, closed, idle_at, .. } = &*link.0;
        if inbox.receiver.is_empty() {
            idle_at.store(inbox.counts[1].load(Ordering::SeqCst), Ordering::SeqCst);
        }
        let value = select_biased! {
            recv(closed) -> _ => None,
            recv(inbox.receiver) -> value => value.ok(),
            default(Duration::try_from_secs_f64(seconds.max(0.0)).unwrap_or(Duration::MAX)) => None,
        };
        value.inspect(|_| _ = inbox.counts[1].fetch_add(1, Ordering::SeqCst))
    };
    // SAFETY: the plugin passes the pointer that it was given.
    out.append(&unsafe { with_link(run, receive) }.unwrap_or_default());
}

unsafe extern "C" fn finish(run: *const RawRun, result: Slice<'_, u8>) {
    // SAFETY: the plugin passes the pointer that it was given.
    unsafe { with_link(run, |link| link.set_result(result.get())) }
}
