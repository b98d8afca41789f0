//! Load jobs, and the background threads that run them.

use std::sync::{Arc, LazyLock, OnceLock, Weak};
use std::thread;

use crossbeam_channel::Sender;
use kumiki::Asset;

use super::Sources;
use super::loading::{LoadFn, LoadResult};

/// One load. It runs on the first thread to reach it: a loader thread, or one that needs the result right away.
pub(super) struct Job {
    path: String,
    load: LoadFn,
    sources: Arc<Sources>,
    result: OnceLock<LoadResult>,
}

impl Job {
    pub fn new(asset: Asset, load: LoadFn, sources: &Arc<Sources>) -> Arc<Self> {
        Arc::new(Self { path: asset.name().into_owned(), load, sources: Arc::clone(sources), result: OnceLock::new() })
    }

    /// Queues the job for the loader threads. They skip it if it has been dropped in the meantime.
    pub fn in_background(self: Arc<Self>) -> Arc<Self> {
        static QUEUE: LazyLock<Sender<Weak<Job>>> = LazyLock::new(start_threads);
        // Without loader threads, as in a browser, nothing receives it.
        if QUEUE.send(Arc::downgrade(&self)).is_err() {
            self.finish();
        }
        self
    }

    pub fn is_done(&self) -> bool {
        self.result.get().is_some()
    }

    pub fn finish(&self) -> &LoadResult {
        self.result.get_or_init(|| (self.load)(&self.path, &self.sources))
    }
}

/// These are dedicated threads, because rayon's pool includes the simulation's thread.
fn start_threads() -> Sender<Weak<Job>> {
    let (queue, jobs) = crossbeam_channel::unbounded::<Weak<Job>>();
    for _ in 0..thread::available_parallelism().map_or(1, |cores| (cores.get() / 2).clamp(1, 4)) {
        let jobs = jobs.clone();
        let work = move || jobs.iter().filter_map(|job| job.upgrade()).for_each(|job| _ = job.finish());
        _ = thread::Builder::new().name("assets".to_owned()).spawn(work);
    }
    queue
}
