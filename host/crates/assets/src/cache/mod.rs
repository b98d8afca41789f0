//! Decoded assets: loaded in the background on first use, reloaded when a file is saved, and freed when unused.
//!
//! Loading time never changes the simulation, because the simulation only ever [waits](Library::wait), and a new
//! version takes an old one's place only in [`AssetCache::update`], between frames.

mod jobs;
mod loading;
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
use loading::{AnyAsset, LoadFn};
pub use loading::{AssetData, LoadContext};
pub use watching::{FileVersion, WatchedFiles};

use super::AssetFolders;

#[derive(Debug)]
pub enum LoadState<T> {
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
    load: LoadFn,
    content: Option<AnyAsset>,
    /// Why the last load failed.
    error: Option<Diagnostic>,
    /// The first load, or a reload.
    job: Option<Arc<Job>>,
    files: Vec<(PathBuf, FileVersion)>,
    /// The sweep during which it was last used.
    last_used: u64,
}

impl Entry {
    fn is_new(&self) -> bool {
        self.content.is_none() && self.error.is_none()
    }

    fn content<T: AssetData>(&self) -> Option<Arc<T>> {
        self.content.clone()?.downcast().ok()
    }
}

#[derive(Default)]
struct CacheState {
    entries: HashMap<Key, Entry>,
    /// The entries that have a job, oldest first.
    pending: Vec<Key>,
    epoch: u64,
    /// Each message, and whether it is worth saying even if it has been said before.
    unreported: Vec<(Diagnostic, bool)>,
    changed: Vec<Asset>,
    watched: WatchedFiles,
}

pub struct AssetCache {
    folders: Arc<AssetFolders>,
    state: RefCell<CacheState>,
}

impl AssetCache {
    pub fn new(folders: AssetFolders) -> Self {
        Self { folders: Arc::new(folders), state: RefCell::default() }
    }

    /// The files in use. A watcher passes their changes to [`Self::reload_changed`].
    pub fn watched(&self) -> WatchedFiles {
        self.state.borrow().watched.clone()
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
    pub fn get<T: AssetData>(&self, asset: Asset) -> LoadState<T> {
        let state = &mut *self.state.borrow_mut();
        match state.entry::<T>(asset, &self.folders, false) {
            entry if entry.is_new() => LoadState::Loading,
            entry => entry.content().map_or(LoadState::Failed, LoadState::Ready),
        }
    }

    /// Counts each of these as used, which starts loading it or keeps it from being freed.
    pub fn mark_used<T: AssetData>(&self, assets: impl IntoIterator<Item = Asset>) {
        let mut last = Asset::NONE;
        for asset in assets.into_iter().filter(|&asset| asset != Asset::NONE) {
            if std::mem::replace(&mut last, asset) != asset {
                self.state.borrow_mut().entry::<T>(asset, &self.folders, false);
            }
        }
    }

    /// The last good version, once the first load has ended. A failure is reported, and is also the error.
    pub fn wait<T: AssetData>(&self, asset: Asset) -> Result<Arc<T>> {
        let state = &mut *self.state.borrow_mut();
        let entry = state.entry::<T>(asset, &self.folders, true);
        entry.content().ok_or_else(|| entry.error.clone().unwrap_or_default())
    }

    /// Between frames: reloads the asset at once if it is in memory and one of its files has changed.
    pub fn refresh<T: AssetData>(&self, asset: Asset) {
        let (state, key) = (&mut *self.state.borrow_mut(), (asset.index(), TypeId::of::<T>()));
        let is_stale =
            |entry: &Entry| entry.files.iter().any(|(file, version)| FileVersion::now(file).differs_from(version));
        if state.entries.get(&key).is_some_and(|entry| entry.job.is_some() || is_stale(entry)) {
            state.start(key, Job::new(asset, loading::load::<T>, &self.folders));
            state.finish_job(key);
        }
    }

    /// Between frames: what the file holds now, with no last good version. A failure is for the caller to report.
    pub fn read_now<T: AssetData>(&self, asset: Asset) -> Result<Arc<T>> {
        let reported = self.state.borrow().unreported.len();
        self.refresh::<T>(asset);
        let state = &mut *self.state.borrow_mut();
        let entry = state.entry::<T>(asset, &self.folders, true);
        let result = entry.content().filter(|_| entry.error.is_none()).ok_or(entry.error.clone().unwrap_or_default());
        state.unreported.truncate(reported);
        result
    }

    /// The assets that have been reloaded, well or not, since the last call.
    pub fn take_changed(&self) -> Vec<Asset> {
        std::mem::take(&mut self.state.borrow_mut().changed)
    }

    /// Whether [`Self::take_changed`] has any.
    pub fn has_changed(&self) -> bool {
        !self.state.borrow().changed.is_empty()
    }

    /// Whether [`Self::update`] has loads to take in, now or later.
    pub fn is_busy(&self) -> bool {
        !self.state.borrow().pending.is_empty()
    }

    /// Waits for every load that is under way.
    pub fn finish_loading(&self) {
        let state = self.state.borrow();
        state.pending.iter().filter_map(|key| state.entries.get(key)?.job.as_ref()).for_each(|job| _ = job.finish());
    }

    /// Between frames: takes in the loads that have ended, and reports the failures.
    pub fn update(&self, problems: &mut Problems) {
        let state = &mut *self.state.borrow_mut();
        for key in std::mem::take(&mut state.pending) {
            match state.entries.get(&key).and_then(|entry| entry.job.as_ref()) {
                Some(job) if job.is_done() => state.finish_job(key),
                Some(_) => state.pending.push(key),
                None => {}
            }
        }
        for (message, always_report) in state.unreported.drain(..) {
            match always_report {
                true => problems.report(Code::AssetError, message),
                false => problems.report_distinct(Code::AssetError, &message),
            }
        }
    }

    /// The failures and flaws since the last update, for someone who reports them in other words.
    pub fn take_diagnostics(&self) -> Vec<Diagnostic> {
        self.state.borrow_mut().unreported.drain(..).map(|(message, _)| message).collect()
    }

    /// Begins a new period of use. An asset is freed when it has gone unused for a number of these.
    pub fn begin_epoch(&self) {
        self.state.borrow_mut().epoch += 1;
    }

    /// Frees what has not been used in this period, or in as many before it as `max_idle` says.
    pub fn free_unused(&self, max_idle: u64) {
        let CacheState { entries, epoch, watched, .. } = &mut *self.state.borrow_mut();
        let before = entries.len();
        // A load under way stays, so that its failure is reported however long it takes.
        entries.retain(|_, entry| entry.last_used + max_idle >= *epoch || entry.job.is_some());
        if entries.len() < before {
            let read: BTreeSet<&PathBuf> = entries.values().flat_map(|it| &it.files).map(|(file, _)| file).collect();
            watched.files().retain(|file, _| read.contains(file));
        }
    }

    /// How many assets are in memory.
    pub fn count(&self) -> usize {
        self.state.borrow().entries.values().filter(|entry| entry.content.is_some()).count()
    }

    /// Starts reloading the assets whose files differ from the report.
    pub fn reload_changed(&self, report: &BTreeMap<PathBuf, FileVersion>) {
        let has_changed =
            |(file, version): &(PathBuf, FileVersion)| report.get(file).is_some_and(|now| now.differs_from(version));
        self.reload(|entry| entry.files.iter().any(has_changed));
    }

    fn reload(&self, is_stale: impl Fn(&Entry) -> bool) {
        let state = &mut *self.state.borrow_mut();
        let stale = state.entries.iter().filter(|(_, entry)| is_stale(entry));
        let mut stale: Vec<_> = stale.map(|(&key, entry)| (entry.asset, key, entry.load)).collect();
        stale.sort_by_key(|&(asset, ..)| asset);
        for (asset, key, load) in stale {
            state.start(key, Job::new(asset, load, &self.folders).in_background());
        }
    }
}

impl CacheState {
    fn entry<T: AssetData>(&mut self, asset: Asset, folders: &Arc<AssetFolders>, waits: bool) -> &Entry {
        let (key, load) = ((asset.index(), TypeId::of::<T>()), loading::load::<T> as LoadFn);
        let entry = self.entries.entry(key).or_insert_with(|| {
            self.pending.push(key);
            let job = Job::new(asset, load, folders);
            let job = Some(if waits { job } else { job.in_background() });
            Entry { asset, load, content: None, error: None, job, files: Vec::new(), last_used: 0 }
        });
        entry.last_used = self.epoch;
        if entry.is_new() && (waits || entry.job.as_ref().is_some_and(|job| job.is_done())) {
            self.finish_job(key);
        }
        &self.entries[&key]
    }

    fn start(&mut self, key: Key, job: Arc<Job>) {
        self.entries.entry(key).and_modify(|entry| entry.job = Some(job));
        self.pending.push(key);
    }

    /// Waits for an entry's job, and takes in its outcome.
    fn finish_job(&mut self, key: Key) {
        let Some(entry) = self.entries.get_mut(&key) else { return };
        let Some(job) = entry.job.take() else { return };
        // A slow disk is not the endless loop of the plugin that is waiting.
        let result = activity::untimed(|| job.finish());
        if !entry.is_new() {
            self.changed.push(entry.asset);
        }
        // A file that was mended and is broken again is news. One that was freed and is loaded again is not.
        let newly_failed = !entry.is_new() && entry.error.is_none();
        entry.content = result.content.clone().ok().or(entry.content.take()).or(result.fallback.clone());
        let previous_error = std::mem::replace(&mut entry.error, result.content.clone().err());
        entry.files.clone_from(&result.files);
        // A file that is read as two kinds of content, as a sound is, breaks once.
        let is_duplicate =
            |error| newly_failed && self.entries.values().filter(|it| it.error.as_ref() == Some(error)).count() > 1;
        let error = result
            .content
            .as_ref()
            .err()
            .filter(|&error| previous_error.as_ref() != Some(error) && !is_duplicate(error));
        self.unreported.extend(error.map(|error| (error.clone(), newly_failed)));
        self.unreported.extend(result.warnings.iter().map(|warning| (warning.clone(), false)));
        let mut watched = self.watched.files();
        for (file, version) in &result.files {
            // Two assets have read different versions of one file. Without a stamp, the next look sorts that out.
            let is_conflicting = watched.get(file).is_some_and(|known| known.differs_from(version));
            watched
                .insert(file.clone(), if is_conflicting { FileVersion { stamp: None, hash: None } } else { *version });
        }
    }
}
