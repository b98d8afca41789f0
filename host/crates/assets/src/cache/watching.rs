//! The files that assets were read from, for a watcher to compare with what is on disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use kumiki_base::files::{FileStamp, content_hash, read_bytes};

use crate::FILE_LIMIT;

/// The state of a file when it was read. Both fields are `None` for a missing file.
#[derive(Clone, Copy, Debug)]
pub struct FileVersion {
    pub stamp: Option<FileStamp>,
    pub hash: Option<u128>,
}

impl FileVersion {
    pub fn now(file: &Path) -> Self {
        Self { stamp: FileStamp::of(file), hash: read_bytes(file, FILE_LIMIT).ok().as_deref().map(content_hash) }
    }

    /// Compares the content hashes, or the stamps if either hash is missing.
    pub fn differs_from(&self, other: &Self) -> bool {
        self.hash.zip(other.hash).map_or(self.stamp != other.stamp, |(ours, theirs)| ours != theirs)
    }
}

/// The files in use, shared between the cache and a watcher's thread.
#[derive(Clone, Default)]
pub struct WatchedFiles(Arc<Mutex<BTreeMap<PathBuf, FileVersion>>>);

impl WatchedFiles {
    pub fn files(&self) -> MutexGuard<'_, BTreeMap<PathBuf, FileVersion>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
