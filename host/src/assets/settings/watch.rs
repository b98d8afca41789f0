//! Notices when `kumiki.toml` is saved.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use kumiki_base::files::FileStamp;

use super::{SETTINGS_FILE, Settings};

const INTERVAL: Duration = Duration::from_millis(100);

pub struct SettingsWatch {
    game: PathBuf,
    file: PathBuf,
    looked: Instant,
    seen: Option<FileStamp>,
    /// There is none at first, because the file may have changed while the plugins were being built.
    read: Option<FileStamp>,
}

impl SettingsWatch {
    pub fn new(game: &Path) -> Self {
        Self { game: game.to_owned(), file: game.join(SETTINGS_FILE), looked: Instant::now(), seen: None, read: None }
    }

    /// The settings, if the file has changed and then stayed as it is, so that it is not half written.
    pub fn poll(&mut self) -> Option<Result<Settings, String>> {
        if self.looked.elapsed() < INTERVAL {
            return None;
        }
        self.looked = Instant::now();
        let before = std::mem::replace(&mut self.seen, FileStamp::of(&self.file));
        (self.seen.is_some() && self.seen == before && self.seen != self.read).then(|| self.look_now())
    }

    pub fn look_now(&mut self) -> Result<Settings, String> {
        self.read = FileStamp::of(&self.file);
        Settings::read(&self.game)
    }
}
