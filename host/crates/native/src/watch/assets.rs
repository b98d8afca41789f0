//! Watches the files that assets were read from.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use kumiki_assets::{AssetCache, FileVersion, WatchedFiles};
use kumiki_base::files::FileStamp;

use super::{FileListing, FolderWatch, ScanRequest, WatchHandler};

/// Pass each report to [`AssetCache::reload_changed`].
pub fn watch_assets(cache: &AssetCache) -> io::Result<FolderWatch<BTreeMap<PathBuf, FileVersion>>> {
    FolderWatch::start("asset watch", cache.watched())
}

impl WatchHandler for WatchedFiles {
    /// The current versions of the files that may have changed.
    type Report = BTreeMap<PathBuf, FileVersion>;

    const DEBOUNCE: Duration = Duration::from_millis(40);

    fn listing(&self) -> FileListing {
        let paths: Vec<PathBuf> = self.files().keys().cloned().collect();
        let files: BTreeMap<_, _> = paths.into_iter().map(|file| (file.clone(), FileStamp::of(&file))).collect();
        let folders = files.keys().filter_map(|file| file.ancestors().skip(1).find(|folder| folder.is_dir()));
        FileListing { folders: folders.map(Path::to_owned).collect(), files }
    }

    fn scan(&mut self, request: &ScanRequest<'_>) -> Option<Self::Report> {
        let may_have_changed = |(file, seen): &(PathBuf, FileVersion)| {
            !request.stop.is_raised()
                && (request.is_forced || request.has_event_for(file) || FileStamp::of(file) != seen.stamp)
        };
        let known = self.files().clone();
        let candidates = known.into_iter().filter(may_have_changed);
        let report: Self::Report = candidates.map(|(file, _)| (file.clone(), FileVersion::now(&file))).collect();
        let mut files = self.files();
        for (file, now) in &report {
            files.entry(file.clone()).and_modify(|seen| *seen = *now);
        }
        (!report.is_empty()).then_some(report)
    }

    /// Always, because a load can finish after the scan that saw the change that makes it stale.
    fn needs_rescan(&self) -> bool {
        true
    }
}
