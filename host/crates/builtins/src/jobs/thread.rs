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
use kumiki_base::background;
use kumiki_sim::{Extension, contain};

use super::Output;

/// A job waits while this many of its outputs have not been taken, so one frame takes no more than this from it.
pub const OUTPUT_LIMIT: usize = 1024;
/// For one message or result, which the timeline and a recording must hold.
const SIZE_LIMIT: usize = 64 << 20;

pub static TABLE: JobThreads = JobThreads { is_cancelled, send, receive, finish };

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

/// What a [`RawRun`] points at.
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
        let shared = Arc::clone(&thread.shared);
        let work = move || {
            // SAFETY: the functions below take the pointer to be this type.
            let outcome = unsafe { extension.run(&*shared, &arguments) };
            drop(extension);
            shared.end(outcome.map_or_else(|error| Output::Failed(error.to_string()), |()| Output::Nothing));
        };
        if let Err(error) = background::spawn(work) {
            thread.shared.end(Output::Failed(format!("cannot start a thread for {description}: {error}")));
        }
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

impl Shared {
    fn end(&self, otherwise: Output) {
        _ = self.outputs.send(self.last_output.get().cloned().unwrap_or(otherwise));
        self.has_returned.store(true, Ordering::SeqCst);
    }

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
/// `run` is the pointer that [`JobThread::start`] gave to a job that has not returned.
unsafe fn with_shared<R: Default>(run: *const RawRun, body: impl FnOnce(&Shared) -> R) -> R {
    // SAFETY: as the caller promises.
    contain(|| body(unsafe { &*run.cast() }))
}

unsafe extern "C" fn is_cancelled(run: *const RawRun) -> bool {
    // SAFETY: the plugin passes the pointer that it was given.
    unsafe { &*run.cast::<Shared>() }.is_cancelled.load(Ordering::Relaxed)
}

unsafe extern "C" fn send(run: *const RawRun, message: Text<'_>, value: Slice<'_, u8>) {
    let send = |shared: &Shared| {
        let output = shared.checked(value.get()).map(|value| Output::Message { ty: message.get().to_owned(), value });
        output.into_iter().for_each(|output| _ = shared.outputs.send(output));
    };
    // SAFETY: the plugin passes the pointer that it was given.
    unsafe { with_shared(run, send) }
}

unsafe extern "C" fn receive(run: *const RawRun, seconds: f64, mut out: Sink<'_>) {
    let receive = |Shared { inbox, closed, idle_at, .. }: &Shared| {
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
    out.append(&unsafe { with_shared(run, receive) }.unwrap_or_default());
}

unsafe extern "C" fn finish(run: *const RawRun, result: Slice<'_, u8>) {
    let finish =
        |shared: &Shared| shared.checked(result.get()).map(|it| _ = shared.last_output.set(Output::Finished(it)));
    // SAFETY: the plugin passes the pointer that it was given.
    unsafe { with_shared(run, finish) };
}
