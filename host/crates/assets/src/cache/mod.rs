//! Decoded assets: loaded in the background on first use, reloaded when a file is saved, and freed when unused.
//!
//! Load times never affect the simulation, because the simulation always blocks in [`AssetCache::wait`], and a new
//! version replaces an old one only between frames, in [`AssetCache::update`] or [`AssetCache::refresh`].

mod context;
mod jobs;
mod loading;
mod set_assets;
mod watching;

use std::any::TypeId;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

pub use context::{LoadContext, Sources};
use foldhash::HashMap;
use jobs::Job;
use kumiki::Asset;
use kumiki_base::{Code, Diagnostic, Problems, Result, activity, diagnostic};
pub use loading::AssetData;
use loading::{Content, LoadFn};
use set_assets::SetAsset;
pub use set_assets::is_set_by_code;
pub use watching::{FileVersion, WatchedFiles};

use crate::{AnyPart, AssetFolders, AssetKind, CarriedFiles, FileBytes, Importers};

#[derive(Debug)]
pub enum LoadState<T> {
    /// Show nothing yet.
    Loading,
    /// No version has loaded successfully. The cache reports the error; show a placeholder.
    Failed,
    /// The last good version.
    Ready(Arc<T>),
}

type Key = (u32, TypeId);

struct Entry {
    asset: Asset,
    load: LoadFn,
    content: Option<Content>,
    /// Why the last load failed.
    error: Option<Diagnostic>,
    /// A part that was deleted from its file is an error only if something goes on using it.
    reports_on_use: bool,
    /// The first load or reload in progress.
    job: Option<Arc<Job>>,
    files: Vec<(PathBuf, FileVersion)>,
    /// The paths whose importers or carried files it depends on.
    paths: Vec<String>,
    /// The epoch in which the asset was last used.
    last_used: u64,
}

impl Entry {
    fn is_new(&self) -> bool {
        self.content.is_none() && self.error.is_none()
    }

    fn content<T: AssetData>(&self) -> Option<Arc<T>> {
        self.content.clone()?.data.downcast().ok()
    }

    /// Equal for the assets that are made from one file.
    fn group(&self) -> Result<&PathBuf, u32> {
        self.files.first().map(|(file, _)| file).ok_or(self.asset.index())
    }
}

#[derive(Default)]
struct CacheState {
    entries: HashMap<Key, Entry>,
    /// The entries that have a job, oldest first.
    pending: Vec<Key>,
    epoch: u64,
    /// Each diagnostic, and whether to report it even if it has been reported before.
    unreported: Vec<(Diagnostic, bool)>,
    notes: Vec<Diagnostic>,
    changed: Vec<Asset>,
    watched: WatchedFiles,
    set: HashMap<u32, SetAsset>,
}

pub struct AssetCache {
    sources: Arc<Sources>,
    state: RefCell<CacheState>,
}

impl AssetCache {
    pub fn new(folders: AssetFolders, importers: Importers) -> Self {
        Self { sources: Sources::new(folders, importers), state: RefCell::default() }
    }

    /// The files in use. A watcher passes their changes to [`Self::reload_changed`].
    pub fn watched(&self) -> WatchedFiles {
        self.state.borrow().watched.clone()
    }

    /// Switches to other folders, and reloads every asset.
    pub fn set_folders(&mut self, mut folders: AssetFolders) {
        folders.carried = Arc::clone(&self.folders().carried);
        self.sources.mark_replaced();
        self.sources = Sources::new(folders, self.sources.importers.clone());
        self.reload(|_| true);
    }

    /// Switches to what the loaded plugins offer, and reloads the assets that this affects.
    pub fn set_importers(&mut self, importers: Importers, carried: CarriedFiles) {
        let mut folders = self.folders().clone();
        folders.carried = Arc::new(carried);
        let before = std::mem::replace(&mut self.sources, Sources::new(folders, importers));
        before.mark_replaced();
        let is_affected = |path: &String| !before.agrees_with(&self.sources, path);
        self.reload(|entry| entry.job.is_some() || entry.paths.iter().any(is_affected));
    }

    pub fn folders(&self) -> &AssetFolders {
        &self.sources.folders
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// Whether the asset has a file, or is a generator's.
    pub fn exists(&self, asset: Asset) -> bool {
        !asset.is_file() || self.folders().has(self.sources.file_of(asset.path()))
    }

    /// The type that an asset's importer makes. A file that has none is plain bytes.
    pub fn kind_of(&self, asset: Asset) -> AssetKind {
        match self.sources.importers.find(&asset.name()) {
            Ok(None) => AssetKind::of::<FileBytes>(),
            Ok(Some(claim)) if claim.part.is_empty() => claim.importer.kind,
            _ => AssetKind::of::<AnyPart>(),
        }
    }

    /// Returns the asset's current state without blocking, for rendering or audio. Starts the load, and counts as a
    /// use. The simulation must not use the result, which depends on timing.
    pub fn get<T: AssetData>(&self, asset: Asset) -> LoadState<T> {
        let state = &mut *self.state.borrow_mut();
        if is_set_by_code(asset) {
            let content = state.set.get(&asset.index()).map(|set| Arc::clone(&set.content).downcast());
            return content.map_or(LoadState::Loading, |it| it.map_or(LoadState::Failed, LoadState::Ready));
        }
        match state.entry::<T>(asset, &self.sources, false) {
            entry if entry.is_new() => LoadState::Loading,
            entry => entry.content().map_or(LoadState::Failed, LoadState::Ready),
        }
    }

    /// Marks each asset as used, which starts loading it or keeps it from being freed.
    pub fn mark_used<T: AssetData>(&self, assets: impl IntoIterator<Item = Asset>) {
        let mut last = Asset::NONE;
        for asset in assets.into_iter().filter(|&asset| asset != Asset::NONE) {
            if std::mem::replace(&mut last, asset) != asset && !is_set_by_code(asset) {
                self.state.borrow_mut().entry::<T>(asset, &self.sources, false);
            }
        }
    }

    /// Waits for the first load, and returns the last good version. A failure is both reported and returned.
    pub fn wait<T: AssetData>(&self, asset: Asset) -> Result<Arc<T>> {
        if is_set_by_code(asset) {
            let LoadState::Ready(content) = self.get(asset) else {
                return Err(diagnostic!("no plugin has set `{asset}` to {}", T::NOUN));
            };
            return Ok(content);
        }
        let state = &mut *self.state.borrow_mut();
        let entry = state.entry::<T>(asset, &self.sources, true);
        entry.content().ok_or_else(|| entry.error.clone().unwrap_or_default())
    }

    /// Like [`Self::wait`], but returns a hash of that version.
    pub fn version<T: AssetData>(&self, asset: Asset) -> Result<u64> {
        if let Some(set) = self.state.borrow().set.get(&asset.index()) {
            return Ok(*set.version);
        }
        self.wait::<T>(asset)?;
        Ok(self.state.borrow().entries[&(asset.index(), TypeId::of::<T>())].content.as_ref().map_or(0, |it| it.version))
    }

    /// Waits for the reloads of this type that are in progress, and applies them. Call it between frames.
    pub fn finish_reloads<T: AssetData>(&self) {
        let state = &mut *self.state.borrow_mut();
        state
            .pending
            .clone()
            .into_iter()
            .filter(|key| key.1 == TypeId::of::<T>())
            .for_each(|key| state.finish_job(key));
    }

    /// Reloads the asset immediately if it is cached and one of its files has changed. Call it between frames.
    pub fn refresh<T: AssetData>(&self, asset: Asset) {
        let (state, key) = (&mut *self.state.borrow_mut(), (asset.index(), TypeId::of::<T>()));
        let is_stale =
            |entry: &Entry| entry.files.iter().any(|(file, version)| FileVersion::now(file).differs_from(version));
        if state.entries.get(&key).is_some_and(|entry| entry.job.is_some() || is_stale(entry)) {
            self.sources.forget_recent();
            state.start(key, Job::new(asset, loading::load::<T>, &self.sources));
            state.finish_job(key);
        }
    }

    /// Returns the file's current contents, without falling back to the last good version. The caller must report a
    /// failure. Call it between frames.
    pub fn read_now<T: AssetData>(&self, asset: Asset) -> Result<Arc<T>> {
        let reported = self.state.borrow().unreported.len();
        self.refresh::<T>(asset);
        let state = &mut *self.state.borrow_mut();
        let entry = state.entry::<T>(asset, &self.sources, true);
        let result = entry.content().filter(|_| entry.error.is_none()).ok_or(entry.error.clone().unwrap_or_default());
        state.unreported.truncate(reported);
        result
    }

    /// The assets that have been reloaded since the last call, successfully or not.
    pub fn take_changed(&self) -> Vec<Asset> {
        std::mem::take(&mut self.state.borrow_mut().changed)
    }

    /// Whether [`Self::take_changed`] would return any assets.
    pub fn has_changed(&self) -> bool {
        !self.state.borrow().changed.is_empty()
    }

    /// Whether any load is running, or has yet to be applied by [`Self::update`].
    pub fn is_busy(&self) -> bool {
        !self.state.borrow().pending.is_empty()
    }

    /// Waits for every load in progress.
    pub fn finish_loading(&self) {
        let state = self.state.borrow();
        state.pending.iter().filter_map(|key| state.entries.get(key)?.job.as_ref()).for_each(|job| _ = job.finish());
    }

    /// Applies the finished loads, and reports their failures. Call it between frames.
    pub fn update(&self, problems: &mut Problems) {
        let state = &mut *self.state.borrow_mut();
        // The assets of one file change together, so that no frame sees a new version beside old contents.
        let is_running = |entry: &&Entry| entry.job.as_ref().is_some_and(|job| !job.is_done());
        let pending = || state.pending.iter().filter_map(|key| Some((*key, state.entries.get(key)?)));
        let waiting: BTreeSet<_> = pending().map(|(_, entry)| entry).filter(is_running).map(Entry::group).collect();
        let with_jobs = pending().filter(|(_, entry)| entry.job.is_some());
        let keys: Vec<(Key, bool)> = with_jobs.map(|(key, entry)| (key, waiting.contains(&entry.group()))).collect();
        state.pending.clear();
        for (key, waits) in keys {
            if waits { state.pending.push(key) } else { state.finish_job(key) }
        }
        for (message, always_report) in state.unreported.drain(..) {
            match always_report {
                true => problems.report(Code::AssetError, message),
                false => problems.report_distinct(Code::AssetError, &message),
            }
        }
    }

    /// Takes the errors and warnings since the last update, for a caller that reports them itself.
    pub fn take_diagnostics(&self) -> Vec<Diagnostic> {
        self.state.borrow_mut().unreported.drain(..).map(|(message, _)| message).collect()
    }

    /// What the loads so far have left out, each once.
    pub fn notes(&self) -> Vec<Diagnostic> {
        self.state.borrow().notes.clone()
    }

    /// Begins a new epoch. Epochs measure how long an asset has been unused.
    pub fn begin_epoch(&self) {
        self.state.borrow_mut().epoch += 1;
    }

    /// Frees the assets that were used neither in this epoch nor in the `max_idle` epochs before it.
    pub fn free_unused(&self, max_idle: u64) {
        let CacheState { entries, epoch, watched, pending, .. } = &mut *self.state.borrow_mut();
        let before = entries.len();
        // Otherwise a slow import would run again for each of its parts that is still waiting.
        if pending.iter().filter_map(|key| entries.get(key)?.job.as_ref()).all(|job| job.is_done()) {
            self.sources.forget_recent();
        }
        // Keep a load in progress, so that its failure is reported however long it takes.
        entries.retain(|_, entry| entry.last_used + max_idle >= *epoch || entry.job.is_some());
        if entries.len() < before {
            let read: BTreeSet<&PathBuf> = entries.values().flat_map(|it| &it.files).map(|(file, _)| file).collect();
            watched.files().retain(|file, _| read.contains(file));
        }
    }

    /// How many assets are in memory.
    pub fn count(&self) -> usize {
        let state = self.state.borrow();
        state.entries.values().filter(|entry| entry.content.is_some()).count() + state.set.len()
    }

    /// The assets that are in memory or are loading.
    pub fn in_use(&self) -> Vec<Asset> {
        let state = self.state.borrow();
        state.entries.values().map(|entry| entry.asset).chain(state.set.values().map(|set| set.asset)).collect()
    }

    pub fn contains<T: AssetData>(&self, asset: Asset) -> bool {
        self.state.borrow().entries.contains_key(&(asset.index(), TypeId::of::<T>()))
    }

    /// Starts reloading the assets whose files differ from the versions in `report`.
    pub fn reload_changed(&self, report: &BTreeMap<PathBuf, FileVersion>) {
        let has_changed =
            |(file, version): &(PathBuf, FileVersion)| report.get(file).is_some_and(|now| now.differs_from(version));
        self.reload(|entry| entry.files.iter().any(has_changed));
    }

    fn reload(&self, is_stale: impl Fn(&Entry) -> bool) {
        let state = &mut *self.state.borrow_mut();
        let stale = state.entries.iter().filter(|(_, entry)| is_stale(entry));
        let mut stale: Vec<_> = stale.map(|(&key, entry)| (entry.asset, key, entry.load)).collect();
        self.sources.forget_recent();
        stale.sort_by_key(|&(asset, ..)| asset);
        for (asset, key, load) in stale {
            state.start(key, Job::new(asset, load, &self.sources).in_background());
        }
    }
}

impl CacheState {
    fn entry<T: AssetData>(&mut self, asset: Asset, sources: &Arc<Sources>, waits: bool) -> &Entry {
        let (key, load) = ((asset.index(), TypeId::of::<T>()), loading::load::<T> as LoadFn);
        let entry = self.entries.entry(key).or_insert_with(|| {
            self.pending.push(key);
            let job = Job::new(asset, load, sources);
            let job = Some(if waits { job } else { job.in_background() });
            let (content, error, reports_on_use, files, paths, last_used) = Default::default();
            Entry { asset, load, content, error, reports_on_use, job, files, paths, last_used }
        });
        entry.last_used = self.epoch;
        if std::mem::take(&mut entry.reports_on_use) {
            self.unreported.extend(entry.error.clone().map(|error| (error, true)));
        }
        if entry.is_new() && (waits || entry.job.as_ref().is_some_and(|job| job.is_done())) {
            self.finish_job(key);
        }
        &self.entries[&key]
    }

    fn start(&mut self, key: Key, job: Arc<Job>) {
        self.entries.entry(key).and_modify(|entry| entry.job = Some(job));
        self.pending.push(key);
    }

    /// Waits for an entry's job, and applies its result.
    fn finish_job(&mut self, key: Key) {
        let Some(entry) = self.entries.get_mut(&key) else { return };
        let Some(job) = entry.job.take() else { return };
        // Waiting for a slow disk must not count as a hang in the calling plugin.
        let result = activity::untimed(|| job.finish());
        let is_reload = !entry.is_new();
        if is_reload {
            self.changed.push(entry.asset);
        }
        // Report again if a file was fixed and broke again, but not if it was only freed and loaded again.
        let newly_failed = is_reload && entry.error.is_none();
        entry.content = result.content.clone().ok().or(entry.content.take()).or(result.fallback.clone());
        let previous_error = std::mem::replace(&mut entry.error, result.content.clone().err());
        entry.files.clone_from(&result.reads.files);
        entry.paths.clone_from(&result.reads.paths);
        entry.reports_on_use = result.reads.lacks_part && (newly_failed || entry.reports_on_use);
        let is_deferred = entry.reports_on_use;
        // A file that is loaded as two types, as a sound is, has its error reported only once.
        let is_duplicate =
            |error| is_reload && self.entries.values().filter(|it| it.error.as_ref() == Some(error)).count() > 1;
        let error = result
            .content
            .as_ref()
            .err()
            .filter(|&error| previous_error.as_ref() != Some(error) && !is_deferred && !is_duplicate(error));
        self.unreported.extend(error.map(|error| (error.clone(), newly_failed)));
        self.unreported.extend(result.reads.warnings.iter().map(|warning| (warning.clone(), false)));
        let notes: Vec<_> = result.reads.notes.iter().filter(|it| !self.notes.contains(it)).cloned().collect();
        self.notes.extend(notes);
        let mut watched = self.watched.files();
        for (file, version) in &result.reads.files {
            // If two assets read different versions of one file, clear its stamp so that the watcher checks it again.
            let is_conflicting = watched.get(file).is_some_and(|known| known.differs_from(version));
            watched
                .insert(file.clone(), if is_conflicting { FileVersion { stamp: None, hash: None } } else { *version });
        }
    }
}
