//! Watches `kumiki.toml`.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use kumiki_assets::{SETTINGS_FILE, Settings};
use kumiki_base::files::FileStamp;
use kumiki_base::{Diagnostic, Result};

use super::{FileListing, FolderWatch, ScanRequest, WatchHandler};

/// Reports the settings, or their errors, each time the file is saved.
pub fn watch_settings(game: &Path) -> io::Result<FolderWatch<Result<Settings, Vec<Diagnostic>>>> {
    FolderWatch::start("settings watch", SettingsFile { game: game.to_owned() })
}

struct SettingsFile {
    game: PathBuf,
}

impl WatchHandler for SettingsFile {
    type Report = Result<Settings, Vec<Diagnostic>>;

    const DEBOUNCE: Duration = Duration::from_millis(100);

    fn listing(&self) -> FileListing {
        let file = self.game.join(SETTINGS_FILE);
        FileListing { folders: [self.game.clone()].into(), files: [(file.clone(), FileStamp::of(&file))].into() }
    }

    fn is_relevant(&self, path: &Path) -> bool {
        path.ends_with(SETTINGS_FILE)
    }

    fn scan(&mut self, request: &ScanRequest<'_>) -> Option<Self::Report> {
        // Some editors remove a file before they write it again.
        (request.is_forced || self.game.join(SETTINGS_FILE).exists()).then(|| Settings::read(&self.game))
    }
}
