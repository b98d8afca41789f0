//! What a loader can read: files, and other assets through their importers.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use kumiki_base::files::{FileStamp, content_hash, decode_text, read_bytes};
use kumiki_base::{Diagnostic, Result, diagnostic, did_you_mean};

use super::AssetData;
use super::watching::FileVersion;
use crate::folders::{AssetFolders, resolve_dots};
use crate::{AssetKind, Claim, Importers, Part, Source};

/// How many importers can wait for each other.
const IMPORT_DEPTH_LIMIT: usize = 16;

/// Where assets come from. The cache replaces it as a whole.
pub struct Sources {
    pub folders: AssetFolders,
    pub importers: Importers,
    /// The recent results of importers, so that the parts of one file share one run.
    recent: Mutex<HashMap<String, Arc<Mutex<Option<Import>>>>>,
    is_replaced: AtomicBool,
}

#[derive(Clone)]
struct Import {
    parts: Result<Arc<[Part]>>,
    reads: Reads,
}

/// What one load depends on.
#[derive(Clone, Default)]
pub(super) struct Reads {
    /// Whether a file was imported, but no longer has the part that was asked for.
    pub lacks_part: bool,
    pub files: Vec<(PathBuf, FileVersion)>,
    /// The paths whose importers or carried files it looked for.
    pub paths: Vec<String>,
    pub warnings: Vec<Diagnostic>,
    pub notes: Vec<Diagnostic>,
    /// Of all the bytes that were read.
    pub hash: u64,
}

impl Sources {
    pub fn new(folders: AssetFolders, importers: Importers) -> Arc<Self> {
        Arc::new(Self { folders, importers, recent: Mutex::default(), is_replaced: AtomicBool::new(false) })
    }

    pub(super) fn forget_recent(&self) {
        lock(&self.recent).clear();
    }

    pub(super) fn mark_replaced(&self) {
        self.is_replaced.store(true, Ordering::Relaxed);
    }

    /// Whether a load that looked at this path would get the same from both.
    pub(super) fn agrees_with(&self, other: &Self, path: &str) -> bool {
        self.importers.agrees_with(&other.importers, path)
            && self.folders.carried.get(path) == other.folders.carried.get(path)
    }
}

/// A loader's only access to files. Saving any file that it requested, even a missing one, reloads the asset. Its
/// clones share what it has read.
#[derive(Clone)]
pub struct LoadContext {
    sources: Arc<Sources>,
    reads: Arc<Mutex<Reads>>,
    /// The files whose importers are running, outermost first.
    importing: Vec<String>,
}

impl LoadContext {
    pub(super) fn new(sources: &Arc<Sources>) -> Self {
        Self { sources: Arc::clone(sources), reads: Arc::default(), importing: Vec::new() }
    }

    pub(super) fn reads(&self) -> MutexGuard<'_, Reads> {
        lock(&self.reads)
    }

    /// Reads the file at a path under `assets/`. The error does not include the path.
    pub fn read_bytes(&mut self, path: &str, limit_bytes: u64) -> Result<Vec<u8>> {
        let folders = &self.sources.folders;
        // Take the stamps first, so that a change during the read is never missed.
        let candidates = folders.candidates(path)?.into_iter().map(|file| (FileStamp::of(&file), file));
        let mut candidates: Vec<_> = candidates.collect();
        candidates.truncate(candidates.iter().position(|(stamp, _)| stamp.is_some()).map_or(usize::MAX, |at| at + 1));
        let bytes = match folders.carried(path) {
            Some((_, bytes)) => Ok(bytes.to_vec()),
            None => folders.locate(path).and_then(|file| Ok(read_bytes(&file, limit_bytes)?)),
        };
        let (hash, reads) = (bytes.as_deref().ok().map(content_hash), &mut *self.reads());
        let version = |stamp: Option<FileStamp>| FileVersion { stamp, hash: stamp.and(hash) };
        reads.files.extend(candidates.into_iter().map(|(stamp, file)| (file, version(stamp))));
        reads.paths.push(resolve_dots(path)?);
        reads.hash = reads.hash.rotate_left(1) ^ hash.unwrap_or_default() as u64;
        bytes
    }

    /// Reads the text file at a path under `assets/`, in any encoding that text editors save.
    pub fn read_text(&mut self, path: &str, limit_bytes: u64) -> Result<String> {
        let bytes = self.read_bytes(path, limit_bytes)?;
        decode_text(self.display_path(path).as_ref(), &bytes)
    }

    /// Makes the asset at a path, and returns it with its version if its importer gives one. A file that no importer
    /// of this type claims is identified by its content.
    pub fn import<T: AssetData>(&mut self, path: &str) -> Result<(Arc<T>, Option<u64>)> {
        let sources = Arc::clone(&self.sources);
        self.reads().paths.push(path.to_owned());
        let found = if T::IS_IMPORTED { sources.importers.find(path)? } else { None };
        let is_unclaimed = T::IS_IMPORTED && found.is_none();
        if let Some((claim, to_prefab)) = found.as_ref().and_then(|it| Some((it, it.importer.to_prefab?)))
            && AssetKind::of::<Source>().is::<T>()
        {
            let prefab = to_prefab(&self.run(claim)?[0].content, claim, self)?;
            return Ok((T::from_imported(Arc::new(prefab)).expect("`T` is `Source`"), None));
        }
        let Some(claim) = found.filter(|claim| !claim.importer.is_builtin || claim.importer.kind.is::<T>()) else {
            let hint = |error: Diagnostic| if is_unclaimed { error.help(missing_importer(path)) } else { error };
            return T::load(path, self).map(|content| (Arc::new(content), None)).map_err(hint);
        };
        let parts = self.run(&claim)?;
        let Some(part) = parts.iter().find(|part| part.name == claim.part) else {
            self.reads().lacks_part = true;
            let hint = did_you_mean(claim.part, parts.iter().map(|it| it.name.as_str()).filter(|it| !it.is_empty()));
            return Err(diagnostic!("it has no part `{}`", claim.part).help(hint));
        };
        let content = T::from_imported(Arc::clone(&part.content)).ok_or_else(|| {
            let subject = if part.name.is_empty() { "it".to_owned() } else { format!("its part `{}`", part.name) };
            diagnostic!("`{}` makes {subject} {}, but it is used as {}", claim.importer.names[0], part.noun, T::NOUN)
        })?;
        Ok((content, part.version))
    }

    /// Whether a plugin's importer or generator makes this path.
    pub fn is_from_plugin(&self, path: &str) -> bool {
        self.sources.is_from_plugin(path)
    }

    /// Whether the result of this load is no longer wanted, because the folders or the importers have changed.
    pub fn is_outdated(&self) -> bool {
        self.sources.is_replaced.load(Ordering::Relaxed)
    }

    /// Resolves `relative`, a path that is written in the file at `path`.
    pub fn resolve_relative(path: &str, relative: &str) -> Result<String> {
        match relative.starts_with(['/', '\\']) {
            true => resolve_dots(relative),
            false => resolve_dots(&format!("{path}/../{relative}")),
        }
    }

    /// The file to name in messages about this path.
    pub fn display_path(&self, path: &str) -> String {
        self.sources.display_path(path)
    }

    /// Reports a problem that does not prevent the asset from being used.
    pub fn warn(&mut self, cause: Diagnostic) {
        self.reads().warnings.push(cause);
    }

    /// Notes something in the file that is left out, which only `kumiki check` mentions.
    pub fn note(&mut self, what: Diagnostic) {
        self.reads().notes.push(what);
    }

    fn run(&mut self, &Claim { importer, file, .. }: &Claim<'_>) -> Result<Arc<[Part]>> {
        if let Some(start) = self.importing.iter().position(|outer| outer == file) {
            let cycle = self.importing[start..].join(" -> ");
            return Err(
                diagnostic!("the imports form a cycle ({cycle} -> {file})").help("remove one of the references")
            );
        }
        if self.importing.len() >= IMPORT_DEPTH_LIMIT {
            return Err(diagnostic!("imports are nested more than {IMPORT_DEPTH_LIMIT} deep"));
        }
        let run = || {
            let importing = self.importing.iter().cloned().chain([file.to_owned()]).collect();
            let mut inner = Self { importing, ..Self::new(&self.sources) };
            let parts = (importer.run)(file, &mut inner).map(Arc::from);
            Import { parts, reads: inner.reads().clone() }
        };
        // A nested import takes no lock, because two threads in one cycle would wait for each other.
        let Import { parts, reads } = if !importer.has_parts() || !self.importing.is_empty() {
            run()
        } else {
            let slot = Arc::clone(lock(&self.sources.recent).entry(file.to_owned()).or_default());
            let recent = &mut *lock(&slot);
            recent.take_if(|it| it.reads.files.iter().any(|(file, version)| FileStamp::of(file) != version.stamp));
            recent.get_or_insert_with(run).clone()
        };
        let own = &mut *self.reads();
        own.files.extend(reads.files);
        own.paths.extend(reads.paths);
        own.warnings.extend(reads.warnings);
        own.notes.extend(reads.notes);
        own.hash = own.hash.rotate_left(1) ^ reads.hash;
        parts
    }
}

impl Sources {
    pub fn is_from_plugin(&self, path: &str) -> bool {
        !matches!(self.importers.find(path), Ok(claim) if claim.as_ref().is_none_or(|it| it.importer.is_builtin))
    }

    /// Whether an importer makes the prefab at this path, so that it has no text that could be edited.
    pub fn is_imported_prefab(&self, path: &str) -> bool {
        !matches!(self.importers.find(path), Ok(claim) if claim.as_ref().is_none_or(|it| !it.importer.has_parts()))
    }

    /// The path without the name of a part.
    pub fn file_of<'a>(&'a self, path: &'a str) -> &'a str {
        self.importers.find(path).ok().flatten().map_or(path, |claim| claim.file)
    }

    /// The file to name in messages about this path.
    pub fn display_path(&self, path: &str) -> String {
        self.folders.display_path(self.file_of(path))
    }
}

fn missing_importer(path: &str) -> String {
    let file = path.rsplit('/').next().and_then(|name| name.split('#').next());
    let ending = file.and_then(|name| name.rsplit_once('.'));
    ending.map(|(_, ending)| format!("no loaded plugin has an importer for `.{ending}`")).unwrap_or_default()
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
