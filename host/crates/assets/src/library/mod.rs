//! Decoded assets: loaded in the background on first use, reloaded when a file is saved, and freed when unused.
//!
//! Loading time never changes the simulation, because the simulation only ever [waits](Library::wait), and a new
//! version takes an old one's place only in [`Library::update`], between frames.

mod jobs;
mod reading;
mod watching;

use std::any::TypeId;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashMap;
use jobs::Job;
use kumiki::Asset;
use kumiki_base::{Code, Diagnostic, Problems, Result, activity};
pub use reading::{Content, Reading};
use reading::{Load, Shared};
pub use watching::{Seen, Watched};

use super::AssetFolders;

#[derive(Debug)]
pub enum Loaded<T> {
    /// Show nothing yet.
    Loading,
    /// There has never been a good version, and that is reported. Show a placeholder.
    Failed,
    /// The last good version.
    Ready(Arc<T>),
}

type Key = (u32, TypeId);

struct Entry {
    asset: Asset,
    load: Load,
    content: Option<Shared>,
    /// Why the last load failed.
    error: Option<Diagnostic>,
    /// The first load, or a reload.
    job: Option<Arc<Job>>,
    files: Vec<(PathBuf, Seen)>,
    /// The sweep during which it was last used.
    used: u64,
}

impl Entry {
    fn is_new(&self) -> bool {
        self.content.is_none() && self.error.is_none()
    }

    fn content<T: Content>(&self) -> Option<Arc<T>> {
        self.content.clone()?.downcast().ok()
    }
}

#[derive(Default)]
struct Shelves {
    entries: HashMap<Key, Entry>,
    /// The entries that have a job, oldest first.
    busy: Vec<Key>,
    sweep: u64,
    /// Each message, and whether it is worth saying even if it has been said before.
    unreported: Vec<(Diagnostic, bool)>,
    changed: Vec<Asset>,
    watched: Watched,
}

pub struct Library {
    folders: Arc<AssetFolders>,
    shelves: RefCell<Shelves>,
}

impl Library {
    pub fn new(folders: AssetFolders) -> Self {
        Self { folders: Arc::new(folders), shelves: RefCell::default() }
    }

    /// The files in use. A watcher passes their changes to [`Self::reload_changed`].
    pub fn watched(&self) -> Watched {
        self.shelves.borrow().watched.clone()
    }

    /// Reloads everything from other folders.
    pub fn set_folders(&mut self, folders: AssetFolders) {
        self.folders = Arc::new(folders);
        self.reload(|_| true);
    }

    pub fn folders(&self) -> &AssetFolders {
        &self.folders
    }

    /// What there is to show or play right now. It starts the loading, and counts as a use.
    /// The simulation must not look at the answer, which depends on timing.
    pub fn get<T: Content>(&self, asset: Asset) -> Loaded<T> {
        let shelves = &mut *self.shelves.borrow_mut();
        match shelves.entry::<T>(asset, &self.folders, false) {
            entry if entry.is_new() => Loaded::Loading,
            entry => entry.content().map_or(Loaded::Failed, Loaded::Ready),
        }
    }

    /// Counts each of these as used, which starts loading it or keeps it from being freed.
    pub fn keep<T: Content>(&self, assets: impl IntoIterator<Item = Asset>) {
        let mut last = Asset::NONE;
        for asset in assets.into_iter().filter(|&asset| asset != Asset::NONE) {
            if std::mem::replace(&mut last, asset) != asset {
                self.shelves.borrow_mut().entry::<T>(asset, &self.folders, false);
            }
        }
    }

    /// The last good version, once the first load has ended. A failure is reported, and is also the error.
    pub fn wait<T: Content>(&self, asset: Asset) -> Result<Arc<T>> {
        let shelves = &mut *self.shelves.borrow_mut();
        let entry = shelves.entry::<T>(asset, &self.folders, true);
        entry.content().ok_or_else(|| entry.error.clone().unwrap_or_default())
    }

    /// Between frames: reloads the asset at once if it is in memory and one of its files has changed.
    pub fn refresh<T: Content>(&self, asset: Asset) {
        let (shelves, key) = (&mut *self.shelves.borrow_mut(), (asset.index(), TypeId::of::<T>()));
        let is_stale = |entry: &Entry| entry.files.iter().any(|(file, seen)| Seen::now(file).differs_from(seen));
        if shelves.entries.get(&key).is_some_and(|entry| entry.job.is_some() || is_stale(entry)) {
            shelves.start(key, Job::new(asset, reading::load::<T>, &self.folders));
            shelves.conclude(key);
        }
    }

    /// Between frames: what the file holds now, with no last good version. A failure is for the caller to report.
    pub fn read_now<T: Content>(&self, asset: Asset) -> Result<Arc<T>> {
        let reported = self.shelves.borrow().unreported.len();
        self.refresh::<T>(asset);
        let shelves = &mut *self.shelves.borrow_mut();
        let entry = shelves.entry::<T>(asset, &self.folders, true);
        let outcome = entry.content().filter(|_| entry.error.is_none()).ok_or(entry.error.clone().unwrap_or_default());
        shelves.unreported.truncate(reported);
        outcome
    }

    /// The assets that have been reloaded, well or not, since the last call.
    pub fn take_changed(&self) -> Vec<Asset> {
        std::mem::take(&mut self.shelves.borrow_mut().changed)
    }

    /// Whether [`Self::take_changed`] has any.
    pub fn has_changed(&self) -> bool {
        !self.shelves.borrow().changed.is_empty()
    }

    /// Whether [`Self::update`] has loads to take in, now or later.
    pub fn is_busy(&self) -> bool {
        !self.shelves.borrow().busy.is_empty()
    }

    /// Waits for every load that is under way.
    pub fn finish_loading(&self) {
        let shelves = self.shelves.borrow();
        shelves.busy.iter().filter_map(|key| shelves.entries.get(key)?.job.as_ref()).for_each(|job| _ = job.finish());
    }

    /// Between frames: takes in the loads that have ended, and reports the failures.
    pub fn update(&self, problems: &mut Problems) {
        let shelves = &mut *self.shelves.borrow_mut();
        for key in std::mem::take(&mut shelves.busy) {
            match shelves.entries.get(&key).and_then(|entry| entry.job.as_ref()) {
                Some(job) if job.is_done() => shelves.conclude(key),
                Some(_) => shelves.busy.push(key),
                None => {}
            }
        }
        for (message, is_news) in shelves.unreported.drain(..) {
            match is_news {
                true => problems.report(Code::AssetError, message),
                false => problems.report_distinct(Code::AssetError, &message),
            }
        }
    }

    /// The failures and flaws since the last update, for someone who reports them in other words.
    pub fn take_flaws(&self) -> Vec<Diagnostic> {
        self.shelves.borrow_mut().unreported.drain(..).map(|(message, _)| message).collect()
    }

    /// Begins a new period of use. An asset is freed when it has gone unused for a number of these.
    pub fn begin_sweep(&self) {
        self.shelves.borrow_mut().sweep += 1;
    }

    /// Frees what has not been used in this period, or in as many before it as `patience` says.
    pub fn free_unused(&self, patience: u64) {
        let Shelves { entries, sweep, watched, .. } = &mut *self.shelves.borrow_mut();
        let before = entries.len();
        // A load under way stays, so that its failure is reported however long it takes.
        entries.retain(|_, entry| entry.used + patience >= *sweep || entry.job.is_some());
        if entries.len() < before {
            let read: BTreeSet<&PathBuf> = entries.values().flat_map(|it| &it.files).map(|(file, _)| file).collect();
            watched.files().retain(|file, _| read.contains(file));
        }
    }

    /// How many assets are in memory.
    pub fn count(&self) -> usize {
        self.shelves.borrow().entries.values().filter(|entry| entry.content.is_some()).count()
    }

    /// Starts reloading the assets whose files differ from the report.
    pub fn reload_changed(&self, report: &BTreeMap<PathBuf, Seen>) {
        let has_changed = |(file, seen): &(PathBuf, Seen)| report.get(file).is_some_and(|now| now.differs_from(seen));
        self.reload(|entry| entry.files.iter().any(has_changed));
    }

    fn reload(&self, is_stale: impl Fn(&Entry) -> bool) {
        let shelves = &mut *self.shelves.borrow_mut();
        let stale = shelves.entries.iter().filter(|(_, entry)| is_stale(entry));
        let mut stale: Vec<_> = stale.map(|(&key, entry)| (entry.asset, key, entry.load)).collect();
        stale.sort_by_key(|&(asset, ..)| asset);
        for (asset, key, load) in stale {
            shelves.start(key, Job::new(asset, load, &self.folders).in_background());
        }
    }
}

impl Shelves {
    fn entry<T: Content>(&mut self, asset: Asset, folders: &Arc<AssetFolders>, waits: bool) -> &Entry {
        let (key, load) = ((asset.index(), TypeId::of::<T>()), reading::load::<T> as Load);
        let entry = self.entries.entry(key).or_insert_with(|| {
            self.busy.push(key);
            let job = Job::new(asset, load, folders);
            let job = Some(if waits { job } else { job.in_background() });
            Entry { asset, load, content: None, error: None, job, files: Vec::new(), used: 0 }
        });
        entry.used = self.sweep;
        if entry.is_new() && (waits || entry.job.as_ref().is_some_and(|job| job.is_done())) {
            self.conclude(key);
        }
        &self.entries[&key]
    }

    fn start(&mut self, key: Key, job: Arc<Job>) {
        self.entries.entry(key).and_modify(|entry| entry.job = Some(job));
        self.busy.push(key);
    }

    /// Waits for an entry's job, and takes in its outcome.
    fn conclude(&mut self, key: Key) {
        let Some(entry) = self.entries.get_mut(&key) else { return };
        let Some(job) = entry.job.take() else { return };
        // A slow disk is not the endless loop of the plugin that is waiting.
        let outcome = activity::untimed(|| job.finish());
        if !entry.is_new() {
            self.changed.push(entry.asset);
        }
        // A file that was mended and is broken again is news. One that was freed and is loaded again is not.
        let breaks = !entry.is_new() && entry.error.is_none();
        entry.content = outcome.content.clone().ok().or(entry.content.take()).or(outcome.hidden.clone());
        let said = std::mem::replace(&mut entry.error, outcome.content.clone().err());
        entry.files.clone_from(&outcome.files);
        // A file that is read as two kinds of content, as a sound is, breaks once.
        let is_echo = |error| breaks && self.entries.values().filter(|it| it.error.as_ref() == Some(error)).count() > 1;
        let error = outcome.content.as_ref().err().filter(|&error| said.as_ref() != Some(error) && !is_echo(error));
        self.unreported.extend(error.map(|error| (error.clone(), breaks)));
        self.unreported.extend(outcome.warnings.iter().map(|warning| (warning.clone(), false)));
        let mut watched = self.watched.files();
        for (file, seen) in &outcome.files {
            // Two assets have read different versions of one file. Without a stamp, the next look sorts that out.
            let is_disputed = watched.get(file).is_some_and(|known| known.differs_from(seen));
            watched.insert(file.clone(), if is_disputed { Seen { stamp: None, hash: None } } else { *seen });
        }
    }
}
