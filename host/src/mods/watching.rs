//! Notices when mods come, go or change.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{MOD_FILE, mod_folders};
use crate::assets::{AssetFolders, within};
use crate::files::{FileStamp, FolderWatch, Follower, Look, Survey};
use crate::plugins::folder::list_libraries;

pub struct ModWatch(Option<FolderWatch<()>>);

impl ModWatch {
    pub fn start(game: &Path) -> Self {
        let watch = FolderWatch::start("mod watch", ModFiles(game.to_owned()));
        Self(watch.inspect_err(|error| tracing::warn!("warning: changes to mods will not be noticed: {error}")).ok())
    }

    /// Whether anything has changed since the last call. Neither blocks nor allocates.
    pub fn poll(&self) -> bool {
        std::iter::from_fn(|| self.0.as_ref()?.poll()).count() > 0
    }
}

/// The files that decide whether a mod can be active.
struct ModFiles(PathBuf);

impl Follower for ModFiles {
    type Report = ();
    /// Long enough for most of a mod to have been copied in.
    const QUIET: Duration = Duration::from_millis(150);

    fn survey(&self) -> Survey {
        let mut survey = Survey::default();
        survey.folders.extend(Some(within(&self.0, "mods")).filter(|folder| folder.is_dir()));
        for folder in mod_folders(&self.0) {
            let assets = AssetFolders::new(&folder);
            let templates = ["scenes", "prefabs"].into_iter().flat_map(|kind| assets.list(kind));
            let files = (templates.map(|path| folder.join("assets").join(path)))
                .chain(list_libraries(&folder.join("plugins")).unwrap_or_default())
                .chain([folder.join(MOD_FILE)]);
            survey.files.extend(files.map(|file| (file.clone(), FileStamp::of(&file))));
            survey.folders.insert(folder);
        }
        survey
    }

    fn concerns(&self, _path: &Path) -> bool {
        true
    }

    fn look(&mut self, _look: &Look<'_>) -> Option<()> {
        Some(())
    }
}
