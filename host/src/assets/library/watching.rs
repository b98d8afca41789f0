//! Notices when a file that an asset was read from has changed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use kumiki_base::files::{FileStamp, content_hash, read_bytes};

use crate::watch::{Follower, Look, Survey};

/// No kind of asset may be larger.
const FILE_LIMIT: u64 = 512 << 20;

/// A file as it was when it was read. One that was not there has neither part.
#[derive(Clone, Copy, Debug)]
pub struct Seen {
    pub stamp: Option<FileStamp>,
    pub hash: Option<u128>,
}

impl Seen {
    pub fn now(file: &Path) -> Self {
        Self { stamp: FileStamp::of(file), hash: read_bytes(file, FILE_LIMIT).ok().as_deref().map(content_hash) }
    }

    /// Content decides. Only where there is none to compare does the stamp.
    pub fn differs_from(&self, other: &Self) -> bool {
        self.hash.zip(other.hash).map_or(self.stamp != other.stamp, |(ours, theirs)| ours != theirs)
    }
}

/// The files in use, shared between the library and its watching thread.
#[derive(Clone, Default)]
pub struct Watched(Arc<Mutex<BTreeMap<PathBuf, Seen>>>);

impl Watched {
    pub fn files(&self) -> MutexGuard<'_, BTreeMap<PathBuf, Seen>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn copy(&self) -> BTreeMap<PathBuf, Seen> {
        self.files().clone()
    }
}

impl Follower for Watched {
    /// Files that may have changed, as they are now.
    type Report = BTreeMap<PathBuf, Seen>;
    const QUIET: Duration = Duration::from_millis(40);

    fn survey(&self) -> Survey {
        let files: BTreeMap<_, _> = self.copy().into_keys().map(|file| (file.clone(), FileStamp::of(&file))).collect();
        let folders = files.keys().filter_map(|file| file.ancestors().skip(1).find(|folder| folder.is_dir()));
        Survey { folders: folders.map(Path::to_owned).collect(), files }
    }

    fn concerns(&self, _path: &Path) -> bool {
        true
    }

    fn look(&mut self, look: &Look<'_>) -> Option<Self::Report> {
        let is_suspect = |(file, seen): &(PathBuf, Seen)| {
            !look.stop.is_raised() && (look.demanded || look.names(file) || FileStamp::of(file) != seen.stamp)
        };
        let suspects = self.copy().into_iter().filter(is_suspect);
        let report: Self::Report = suspects.map(|(file, _)| (file.clone(), Seen::now(&file))).collect();
        let mut files = self.files();
        for (file, now) in &report {
            files.entry(file.clone()).and_modify(|seen| *seen = *now);
        }
        (!report.is_empty()).then_some(report)
    }

    /// A load can end after the change that makes it stale has been looked at.
    fn is_unsettled(&self) -> bool {
        true
    }
}
