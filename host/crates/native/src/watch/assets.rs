//! Watches the files that assets were read from.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use kumiki_assets::{Library, Seen, Watched};
use kumiki_base::files::FileStamp;

use super::{FolderWatch, Follower, Look, Survey};

/// Each report is for [`Library::reload_changed`].
pub fn watch_assets(library: &Library) -> io::Result<FolderWatch<BTreeMap<PathBuf, Seen>>> {
    FolderWatch::start("asset watch", library.watched())
}

impl Follower for Watched {
    /// Files that may have changed, as they are now.
    type Report = BTreeMap<PathBuf, Seen>;

    const QUIET: Duration = Duration::from_millis(40);

    fn survey(&self) -> Survey {
        let paths: Vec<PathBuf> = self.files().keys().cloned().collect();
        let files: BTreeMap<_, _> = paths.into_iter().map(|file| (file.clone(), FileStamp::of(&file))).collect();
        let folders = files.keys().filter_map(|file| file.ancestors().skip(1).find(|folder| folder.is_dir()));
        Survey { folders: folders.map(Path::to_owned).collect(), files }
    }

    fn look(&mut self, look: &Look<'_>) -> Option<Self::Report> {
        let is_suspect = |(file, seen): &(PathBuf, Seen)| {
            !look.stop.is_raised() && (look.demanded || look.names(file) || FileStamp::of(file) != seen.stamp)
        };
        let known = self.files().clone();
        let suspects = known.into_iter().filter(is_suspect);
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
