//! A background thread that scans a set of files after they have changed, with debouncing.
//!
//! The system's change events are only hints. A slow poll of the files' metadata finds what they miss: file systems
//! without events, the targets of links, and a folder that was deleted and created again.

mod assets;
mod settings;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

pub use assets::watch_assets;
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use kumiki_base::files::FileStamp;
use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
pub use settings::watch_settings;

const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// A file that keeps changing delays the scan for no longer than this.
const MAX_DEBOUNCE: Duration = Duration::from_secs(2);

/// The work that a [`FolderWatch`] does on its thread.
pub trait WatchHandler: Send + 'static {
    type Report: Send + 'static;

    /// How long the files must stay unchanged before a scan, so that files that change together are seen together.
    const DEBOUNCE: Duration;

    /// Lists the watched files, without reading any content.
    fn listing(&self) -> FileListing;

    /// Whether an event about this path could matter.
    fn is_relevant(&self, _path: &Path) -> bool {
        true
    }

    /// Reads the files and decides from their content whether there is anything to report.
    fn scan(&mut self, request: &ScanRequest<'_>) -> Option<Self::Report>;

    /// Whether to scan again at the next poll even if nothing changes.
    fn needs_rescan(&self) -> bool {
        false
    }
}

/// The watched files, and the folders that are watched (not recursively) for events about them.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct FileListing {
    pub folders: BTreeSet<PathBuf>,
    /// The stamp is `None` for a missing file or a broken link.
    pub files: BTreeMap<PathBuf, Option<FileStamp>>,
}

/// The circumstances of one scan.
pub struct ScanRequest<'a> {
    /// When the change was first detected.
    pub noticed: Instant,
    /// A caller is waiting for the result, and unchanged metadata must not be trusted.
    pub is_forced: bool,
    /// Long-running work should check this and return early.
    pub stop: &'a StopSignal,
    event_paths: BTreeSet<PathBuf>,
}

impl ScanRequest<'_> {
    /// Whether an event named this file. If so, it may have changed without a new timestamp, within one clock tick.
    pub fn has_event_for(&self, file: &Path) -> bool {
        path::absolute(file).is_ok_and(|file| self.event_paths.contains(&file))
    }
}

/// Raised when the owner of a background thread wants it to end.
#[derive(Clone, Debug, Default)]
pub struct StopSignal(Arc<AtomicBool>);

impl StopSignal {
    pub fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

enum Message {
    /// Paths that an event named; none if events were lost.
    Event(Vec<PathBuf>),
    /// Requests a scan. The sender is dropped when the scan has finished.
    ScanNow(Sender<()>),
    Flush,
    Stop,
}

/// Lets code that has just written watched files signal that it is done, which skips the debounce.
pub struct FlushHandle(Sender<Message>);

impl FlushHandle {
    pub fn flush(&self) {
        let _ = self.0.send(Message::Flush);
    }
}

/// Runs a [`WatchHandler`] on its own thread, which ends when this is dropped.
pub struct FolderWatch<Report> {
    messages: Sender<Message>,
    reports: Receiver<Report>,
    stop: StopSignal,
    thread: Option<JoinHandle<()>>,
}

impl<Report: Send + 'static> FolderWatch<Report> {
    /// Starts watching. The first scan happens after the first change, or on [`Self::scan_now`].
    pub fn start(thread_name: &str, handler: impl WatchHandler<Report = Report>) -> io::Result<Self> {
        let (messages, message_receiver) = crossbeam_channel::unbounded();
        let (report_sender, reports) = crossbeam_channel::unbounded();
        let stop = StopSignal::default();
        let listing = handler.listing();
        let mut events = Events::new(messages.clone());
        events.set_folders(&listing.folders);
        let worker =
            Worker { handler, listing, events, messages: message_receiver, reports: report_sender, stop: stop.clone() };
        let thread = thread::Builder::new().name(thread_name.to_owned()).spawn(move || worker.run())?;
        Ok(Self { messages, reports, stop, thread: Some(thread) })
    }

    /// The oldest report not yet delivered. Neither blocks nor allocates.
    pub fn poll(&self) -> Option<Report> {
        // `is_empty` is cheaper than `try_recv`, which would cost a memory fence every frame.
        if self.reports.is_empty() { None } else { self.reports.try_recv().ok() }
    }

    pub fn flush_handle(&self) -> FlushHandle {
        FlushHandle(self.messages.clone())
    }

    /// Scans now and blocks until that is done. Returns all undelivered reports, oldest first.
    pub fn scan_now(&self) -> Vec<Report> {
        let (busy, done) = crossbeam_channel::bounded(0);
        if self.messages.send(Message::ScanNow(busy)).is_ok() {
            let _ = done.recv();
        }
        self.reports.try_iter().collect()
    }
}

impl<Report> Drop for FolderWatch<Report> {
    fn drop(&mut self) {
        self.stop.raise();
        let _ = self.messages.send(Message::Stop);
        if let Some(thread) = self.thread.take() {
            // A panic on that thread has been printed already.
            let _ = thread.join();
        }
    }
}

/// A change that has been detected but not yet scanned.
struct PendingChange {
    noticed: Instant,
    event_paths: BTreeSet<PathBuf>,
}

impl PendingChange {
    fn now() -> Self {
        Self { noticed: Instant::now(), event_paths: BTreeSet::new() }
    }
}

struct Worker<F: WatchHandler> {
    handler: F,
    /// The listing from just before the last scan.
    listing: FileListing,
    events: Events,
    messages: Receiver<Message>,
    reports: Sender<F::Report>,
    stop: StopSignal,
}

impl<F: WatchHandler> Worker<F> {
    fn run(mut self) {
        let mut pending: Option<PendingChange> = None;
        // The listing from the last poll, to be compared again after the debounce.
        let mut polled: Option<FileListing> = None;
        let mut deadline = Instant::now() + POLL_INTERVAL;
        while !self.stop.is_raised() {
            let waiter = match self.messages.recv_deadline(deadline) {
                Ok(Message::Stop) | Err(RecvTimeoutError::Disconnected) => return,
                Ok(Message::ScanNow(busy)) => Some(busy),
                Ok(Message::Flush) => {
                    pending.get_or_insert_with(PendingChange::now);
                    polled = None;
                    None
                }
                Ok(Message::Event(paths)) => {
                    if paths.is_empty() || paths.iter().any(|path| self.handler.is_relevant(path)) {
                        let pending = pending.get_or_insert_with(PendingChange::now);
                        pending.event_paths.extend(paths);
                        deadline = (Instant::now() + F::DEBOUNCE).min(pending.noticed + MAX_DEBOUNCE);
                    }
                    continue;
                }
                Err(RecvTimeoutError::Timeout) => None,
            };
            let listing = self.handler.listing();
            let is_changing = match (&pending, polled.take()) {
                (None, _) => listing != self.listing,
                (Some(pending), Some(polled)) => listing != polled && pending.noticed.elapsed() < MAX_DEBOUNCE,
                (Some(_), None) => false,
            };
            if is_changing && pending.is_none() {
                // No event announced this change, perhaps because a folder was replaced and its watch was lost.
                self.events.set_folders(&BTreeSet::new());
            }
            self.events.set_folders(&listing.folders);
            if is_changing && waiter.is_none() {
                pending.get_or_insert_with(PendingChange::now);
                polled = Some(listing);
                deadline = Instant::now() + F::DEBOUNCE;
            } else {
                self.scan(listing, pending.take().unwrap_or_else(PendingChange::now), waiter.is_some());
                deadline = Instant::now() + POLL_INTERVAL;
            }
        }
    }

    fn scan(&mut self, listing: FileListing, pending: PendingChange, is_forced: bool) {
        let request =
            ScanRequest { noticed: pending.noticed, is_forced, stop: &self.stop, event_paths: pending.event_paths };
        let due = is_forced
            || listing != self.listing
            || self.handler.needs_rescan()
            || (!request.event_paths.is_empty() && listing.files.keys().any(|file| request.has_event_for(file)));
        self.listing = listing;
        if due && let Some(report) = self.handler.scan(&request) {
            let _ = self.reports.send(report);
        }
    }
}

/// The operating system's file change events, where available.
struct Events {
    watcher: Option<RecommendedWatcher>,
    folders: BTreeSet<PathBuf>,
}

impl Events {
    fn new(messages: Sender<Message>) -> Self {
        let forward = move |event: notify::Result<notify::Event>| {
            let _ = messages.send(Message::Event(event.map(|event| event.paths).unwrap_or_default()));
        };
        // Access events are masked out, so that reading a file does not look like changing it.
        let watcher = RecommendedWatcher::new(forward, notify::Config::default().with_event_kinds(EventKindMask::CORE))
            .inspect_err(|error| tracing::debug!("no change events, so files are polled: {error}"));
        Self { watcher: watcher.ok(), folders: BTreeSet::new() }
    }

    fn set_folders(&mut self, folders: &BTreeSet<PathBuf>) {
        let Some(watcher) = &mut self.watcher else { return };
        if *folders == self.folders {
            return;
        }
        for folder in self.folders.difference(folders).flat_map(path::absolute) {
            // The watch of a deleted folder is gone already.
            let _ = watcher.unwatch(&folder);
        }
        for folder in folders.difference(&self.folders).flat_map(path::absolute) {
            if let Err(error) = watcher.watch(&folder, RecursiveMode::NonRecursive) {
                tracing::debug!("no change events for {}, so it is polled: {error}", folder.display());
            }
        }
        self.folders.clone_from(folders);
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use kumiki_base::testing::eventually;

    use super::*;

    /// At every scan, reports the file's text and whether an event named it.
    struct Reader {
        file: PathBuf,
        with_events: bool,
    }

    impl WatchHandler for Reader {
        type Report = (String, bool);
        const DEBOUNCE: Duration = Duration::from_millis(5);

        fn listing(&self) -> FileListing {
            FileListing {
                folders: self.file.parent().filter(|_| self.with_events).map(Path::to_owned).into_iter().collect(),
                files: [(self.file.clone(), FileStamp::of(&self.file))].into(),
            }
        }

        fn scan(&mut self, request: &ScanRequest<'_>) -> Option<Self::Report> {
            Some((fs::read_to_string(&self.file).unwrap_or_default(), request.has_event_for(&self.file)))
        }
    }

    #[test]
    fn a_change_is_found_without_events() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("file");
        let watch = FolderWatch::start("test", Reader { file: file.clone(), with_events: false }).unwrap();
        fs::write(&file, "one").unwrap();
        assert_eq!(eventually(|| watch.poll().filter(|(text, _)| !text.is_empty())), ("one".to_owned(), false));
    }

    #[test]
    fn events_come_again_from_a_folder_that_was_replaced() {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().canonicalize().unwrap().join("folder");
        let file = folder.join("file");
        fs::create_dir(&folder).unwrap();
        let watch = FolderWatch::start("test", Reader { file: file.clone(), with_events: true }).unwrap();
        fs::remove_dir(&folder).unwrap();
        fs::create_dir(&folder).unwrap();
        eventually(|| {
            fs::write(&file, "one").unwrap();
            eventually(|| watch.poll()).1.then_some(())
        });
    }

    #[test]
    fn a_flush_ends_the_debounce() {
        struct SlowReader(Reader);

        impl WatchHandler for SlowReader {
            type Report = (String, bool);
            const DEBOUNCE: Duration = Duration::from_secs(3600);

            fn listing(&self) -> FileListing {
                self.0.listing()
            }

            fn scan(&mut self, request: &ScanRequest<'_>) -> Option<Self::Report> {
                self.0.scan(request)
            }
        }

        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("file");
        let watch = FolderWatch::start("test", SlowReader(Reader { file: file.clone(), with_events: false })).unwrap();
        fs::write(&file, "one").unwrap();
        watch.flush_handle().flush();
        assert_eq!(eventually(|| watch.poll()).0, "one");
    }

    #[test]
    fn reading_a_file_causes_no_scan() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("file");
        fs::write(&file, "one").unwrap();
        let watch = FolderWatch::start("test", Reader { file, with_events: true }).unwrap();
        for _ in 0..3 {
            assert_eq!(watch.scan_now().len(), 1);
            thread::sleep(Reader::DEBOUNCE * 4);
        }
    }
}
