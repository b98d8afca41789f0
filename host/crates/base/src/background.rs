//! Threads for plugin code that may take any time, or never return.

use std::sync::LazyLock;
use std::{io, thread};

use crossbeam_channel::{Receiver, Sender, TrySendError};

use crate::mark_engine_thread;

/// As much as the main thread usually has.
const STACK_BYTES: usize = 8 << 20;

type Work = Box<dyn FnOnce() + Send>;

/// Runs `work` on an idle thread, or else on a new one, so it never waits for other work. The threads never end,
/// because plugin code may have left a destructor for them in a library that is closed by then.
///
/// A browser has no threads, and runs it at once.
pub fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    if cfg!(target_family = "wasm") {
        work();
        return Ok(());
    }
    static IDLE: LazyLock<(Sender<Work>, Receiver<Work>)> = LazyLock::new(|| crossbeam_channel::bounded(0));
    let Err(TrySendError::Full(first)) = IDLE.0.try_send(Box::new(work)) else { return Ok(()) };
    let run = move || {
        mark_engine_thread();
        std::iter::once(first).chain(&IDLE.1).for_each(|work| work());
    };
    thread::Builder::new().name("background".to_owned()).stack_size(STACK_BYTES).spawn(run).map(drop)
}
