//! A background thread that looks at some files once they have changed and come to rest.
//!
//! The system's change events are only hints. A slow poll of the files' metadata finds what they miss: file systems
//! without events, the targets of links, a folder that was deleted and made again.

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
/// A file that never comes to rest holds back the others for no longer than this.
const LONGEST_WAIT_FOR_QUIET: Duration = Duration::from_secs(2);

/// The work that a [`FolderWatch`] does on its thread.
pub trait Follower: Send + 'static {
    type Report: Send + 'static;

    /// How long the files must be left alone before a look, so that those that change together are seen together.
    const QUIET: Duration;

    /// Lists what is followed, without reading any content.
    fn survey(&self) -> Survey;

    /// Whether an event about this path could matter.
    fn concerns(&self, _path: &Path) -> bool {
        true
    }

    /// Reads the files and decides from their content whether there is anything to report.
    fn look(&mut self, look: &Look<'_>) -> Option<Self::Report>;

    /// Whether to look again at the next poll even if nothing changes.
    fn is_unsettled(&self) -> bool {
        false
    }
}

/// The files that are followed, and the folders (each without its subfolders) whose events announce their changes.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Survey {
    pub folders: BTreeSet<PathBuf>,
    /// `None` stands for a link that leads nowhere.
    pub files: BTreeMap<PathBuf, Option<FileStamp>>,
}

/// The occasion of one look.
pub struct Look<'a> {
    /// When the first sign of the change came.
    pub noticed: Instant,
    /// Someone waits for the answer, and metadata must not be trusted.
    pub demanded: bool,
    /// Long work checks this and gives up.
    pub stop: &'a StopSignal,
    named: BTreeSet<PathBuf>,
}

impl Look<'_> {
    /// Whether an event named this file. It may then have changed within one tick of the file system's clock.
    pub fn names(&self, file: &Path) -> bool {
        path::absolute(file).is_ok_and(|file| self.named.contains(&file))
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

enum Wake {
    /// Paths that an event named; none if events were lost.
    Event(Vec<PathBuf>),
    /// Asks for a look. The sender is dropped when that has ended.
    Demand(Sender<()>),
    Nudge,
    Stop,
}

/// Lets whoever has just changed some followed files say that no more are coming, which saves the wait for quiet.
pub struct Nudge(Sender<Wake>);

impl Nudge {
    pub fn send(&self) {
        let _ = self.0.send(Wake::Nudge);
    }
}

/// Runs a [`Follower`] on its own thread, which ends when this is dropped.
pub struct FolderWatch<Report> {
    wakes: Sender<Wake>,
    reports: Receiver<Report>,
    stop: StopSignal,
    thread: Option<JoinHandle<()>>,
}

impl<Report: Send + 'static> FolderWatch<Report> {
    /// Starts watching. The first look comes with the first change, or with [`Self::look_now`].
    pub fn start(thread_name: &str, follower: impl Follower<Report = Report>) -> io::Result<Self> {
        let (wakes, wake_receiver) = crossbeam_channel::unbounded();
        let (report_sender, reports) = crossbeam_channel::unbounded();
        let stop = StopSignal::default();
        let survey = follower.survey();
        let mut events = Events::new(wakes.clone());
        events.follow(&survey.folders);
        let worker =
            Worker { follower, survey, events, wakes: wake_receiver, reports: report_sender, stop: stop.clone() };
        let thread = thread::Builder::new().name(thread_name.to_owned()).spawn(move || worker.run())?;
        Ok(Self { wakes, reports, stop, thread: Some(thread) })
    }

    /// The oldest report not yet delivered. Neither blocks nor allocates.
    pub fn poll(&self) -> Option<Report> {
        // Asking is cheaper than trying, which costs every frame a memory fence.
        if self.reports.is_empty() { None } else { self.reports.try_recv().ok() }
    }

    pub fn nudge(&self) -> Nudge {
        Nudge(self.wakes.clone())
    }

    /// Looks now, waits for that, and returns all the reports not yet delivered, oldest first.
    pub fn look_now(&self) -> Vec<Report> {
        let (busy, done) = crossbeam_channel::bounded(0);
        if self.wakes.send(Wake::Demand(busy)).is_ok() {
            let _ = done.recv();
        }
        self.reports.try_iter().collect()
    }
}

impl<Report> Drop for FolderWatch<Report> {
    fn drop(&mut self) {
        self.stop.raise();
        let _ = self.wakes.send(Wake::Stop);
        if let Some(thread) = self.thread.take() {
            // A panic over there has been printed already.
            let _ = thread.join();
        }
    }
}

/// A change that has been noticed and not yet looked at.
struct Stir {
    noticed: Instant,
    named: BTreeSet<PathBuf>,
}

impl Stir {
    fn now() -> Self {
        Self { noticed: Instant::now(), named: BTreeSet::new() }
    }
}

struct Worker<F: Follower> {
    follower: F,
    /// The files as they were just before the last look.
    survey: Survey,
    events: Events,
    wakes: Receiver<Wake>,
    reports: Sender<F::Report>,
    stop: StopSignal,
}

impl<F: Follower> Worker<F> {
    fn run(mut self) {
        let mut stir: Option<Stir> = None;
        // What the poll found, to be compared again after a pause.
        let mut polled: Option<Survey> = None;
        let mut deadline = Instant::now() + POLL_INTERVAL;
        while !self.stop.is_raised() {
            let demand = match self.wakes.recv_deadline(deadline) {
                Ok(Wake::Stop) | Err(RecvTimeoutError::Disconnected) => return,
                Ok(Wake::Demand(busy)) => Some(busy),
                Ok(Wake::Nudge) => {
                    stir.get_or_insert_with(Stir::now);
                    polled = None;
                    None
                }
                Ok(Wake::Event(paths)) => {
                    if paths.is_empty() || paths.iter().any(|path| self.follower.concerns(path)) {
                        let stir = stir.get_or_insert_with(Stir::now);
                        stir.named.extend(paths);
                        deadline = (Instant::now() + F::QUIET).min(stir.noticed + LONGEST_WAIT_FOR_QUIET);
                    }
                    continue;
                }
                Err(RecvTimeoutError::Timeout) => None,
            };
            let survey = self.follower.survey();
            let moving = match (&stir, polled.take()) {
                (None, _) => survey != self.survey,
                (Some(stir), Some(polled)) => survey != polled && stir.noticed.elapsed() < LONGEST_WAIT_FOR_QUIET,
                (Some(_), None) => false,
            };
            if moving && stir.is_none() {
                // No event announced this, perhaps because a folder was replaced and took its watch with it.
                self.events.follow(&BTreeSet::new());
            }
            self.events.follow(&survey.folders);
            if moving && demand.is_none() {
                stir.get_or_insert_with(Stir::now);
                polled = Some(survey);
                deadline = Instant::now() + F::QUIET;
            } else {
                self.look(survey, stir.take().unwrap_or_else(Stir::now), demand.is_some());
                deadline = Instant::now() + POLL_INTERVAL;
            }
        }
    }

    fn look(&mut self, survey: Survey, stir: Stir, demanded: bool) {
        let look = Look { noticed: stir.noticed, demanded, stop: &self.stop, named: stir.named };
        let due = demanded
            || survey != self.survey
            || self.follower.is_unsettled()
            || (!look.named.is_empty() && survey.files.keys().any(|file| look.names(file)));
        self.survey = survey;
        if due && let Some(report) = self.follower.look(&look) {
            let _ = self.reports.send(report);
        }
    }
}

/// The system's change events, where it has them.
struct Events {
    watcher: Option<RecommendedWatcher>,
    folders: BTreeSet<PathBuf>,
}

impl Events {
    fn new(wakes: Sender<Wake>) -> Self {
        let forward = move |event: notify::Result<notify::Event>| {
            let _ = wakes.send(Wake::Event(event.map(|event| event.paths).unwrap_or_default()));
        };
        // Without access events, reading a file does not look like changing it.
        let watcher = RecommendedWatcher::new(forward, notify::Config::default().with_event_kinds(EventKindMask::CORE))
            .inspect_err(|error| tracing::debug!("no change events, so files are polled: {error}"));
        Self { watcher: watcher.ok(), folders: BTreeSet::new() }
    }

    fn follow(&mut self, folders: &BTreeSet<PathBuf>) {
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

    /// Reports the file's text, and whether an event named it, at every look.
    struct Reader {
        file: PathBuf,
        with_events: bool,
    }

    impl Follower for Reader {
        type Report = (String, bool);
        const QUIET: Duration = Duration::from_millis(5);

        fn survey(&self) -> Survey {
            Survey {
                folders: self.file.parent().filter(|_| self.with_events).map(Path::to_owned).into_iter().collect(),
                files: [(self.file.clone(), FileStamp::of(&self.file))].into(),
            }
        }

        fn look(&mut self, look: &Look<'_>) -> Option<Self::Report> {
            Some((fs::read_to_string(&self.file).unwrap_or_default(), look.names(&self.file)))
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
    fn a_nudge_ends_the_wait_for_quiet() {
        struct Patient(Reader);

        impl Follower for Patient {
            type Report = (String, bool);
            const QUIET: Duration = Duration::from_secs(3600);

            fn survey(&self) -> Survey {
                self.0.survey()
            }

            fn look(&mut self, look: &Look<'_>) -> Option<Self::Report> {
                self.0.look(look)
            }
        }

        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("file");
        let watch = FolderWatch::start("test", Patient(Reader { file: file.clone(), with_events: false })).unwrap();
        fs::write(&file, "one").unwrap();
        watch.nudge().send();
        assert_eq!(eventually(|| watch.poll()).0, "one");
    }

    #[test]
    fn reading_a_file_causes_no_look() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("file");
        fs::write(&file, "one").unwrap();
        let watch = FolderWatch::start("test", Reader { file, with_events: true }).unwrap();
        for _ in 0..3 {
            assert_eq!(watch.look_now().len(), 1);
            thread::sleep(Reader::QUIET * 4);
        }
    }
}
