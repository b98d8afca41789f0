//! Watches `kumiki.toml`.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use kumiki_assets::{SETTINGS_FILE, Settings};
use kumiki_base::files::FileStamp;
use kumiki_base::{Diagnostic, Result};

use super::{FolderWatch, Follower, Look, Survey};

/// Reports the settings, or their errors, each time the file is saved.
pub fn watch_settings(game: &Path) -> io::Result<FolderWatch<Result<Settings, Vec<Diagnostic>>>> {
    FolderWatch::start("settings watch", SettingsFile { game: game.to_owned() })
}

struct SettingsFile {
    game: PathBuf,
}

impl Follower for SettingsFile {
    type Report = Result<Settings, Vec<Diagnostic>>;

    const QUIET: Duration = Duration::from_millis(100);

    fn survey(&self) -> Survey {
        let file = self.game.join(SETTINGS_FILE);
        Survey { folders: [self.game.clone()].into(), files: [(file.clone(), FileStamp::of(&file))].into() }
    }

    fn concerns(&self, path: &Path) -> bool {
        path.ends_with(SETTINGS_FILE)
    }

    fn look(&mut self, look: &Look<'_>) -> Option<Self::Report> {
        // Some editors remove a file before they write it again.
        (look.demanded || self.game.join(SETTINGS_FILE).exists()).then(|| Settings::read(&self.game))
    }
}
