//! Watches for mods that are added, removed or changed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use kumiki_assets::{AssetFolders, join_path};
use kumiki_base::files::FileStamp;

use super::{MOD_FILE, find_mods, main_sources, mod_folders};
use crate::plugins::folder::list_libraries;
use crate::watch::{FileListing, FolderWatch, ScanRequest, WatchHandler};

pub struct ModWatch(Option<FolderWatch<()>>);

impl ModWatch {
    pub fn start(game: &Path) -> Self {
        let watch = FolderWatch::start("mod watch", ModFiles::new(game));
        Self(watch.inspect_err(|error| tracing::warn!("warning: changes to mods will not be noticed: {error}")).ok())
    }

    /// Whether anything has changed since the last call. Neither blocks nor allocates.
    pub fn poll(&self) -> bool {
        std::iter::from_fn(|| self.0.as_ref()?.poll()).count() > 0
    }
}

/// The files that decide whether a mod can be active, and whether it has anything to build.
struct ModFiles {
    game: PathBuf,
    /// The folders of the mods with `active = false`. Only their `mod.toml` is watched.
    inactive: BTreeSet<PathBuf>,
}

impl ModFiles {
    fn new(game: &Path) -> Self {
        let inactive = find_mods(game).into_values().flatten().filter(|it| !it.is_active);
        Self { game: game.to_owned(), inactive: inactive.map(|it| it.folder).collect() }
    }
}

impl WatchHandler for ModFiles {
    type Report = ();
    /// Long enough for most of a mod to have been copied in.
    const DEBOUNCE: Duration = Duration::from_millis(150);

    fn listing(&self) -> FileListing {
        let mut listing = FileListing::default();
        listing.folders.extend(Some(join_path(&self.game, "mods")).filter(|folder| folder.is_dir()));
        for folder in mod_folders(&self.game) {
            let contents = if self.inactive.contains(&folder) { Vec::new() } else { relevant_files(&folder) };
            let files = contents.into_iter().chain([folder.join(MOD_FILE)]);
            listing.files.extend(files.map(|file| (file.clone(), FileStamp::of(&file))));
            listing.folders.insert(folder);
        }
        listing
    }

    fn scan(&mut self, _request: &ScanRequest<'_>) -> Option<()> {
        *self = Self::new(&self.game);
        Some(())
    }
}

/// A mod's scenes, prefabs, libraries and crate manifests.
fn relevant_files(folder: &Path) -> Vec<PathBuf> {
    let assets = AssetFolders::new(folder);
    let templates = ["scenes", "prefabs"].into_iter().flat_map(|kind| assets.list(kind));
    let libraries = list_libraries(&folder.join("plugins")).unwrap_or_default();
    templates.map(|path| folder.join("assets").join(path)).chain(libraries).chain(main_sources(folder)).collect()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn the_files_of_a_mod_are_watched_only_while_it_is_enabled() {
        let game = tempfile::tempdir().unwrap();
        let folder = game.path().join("mods/extra");
        fs::create_dir_all(folder.join("assets/prefabs")).unwrap();
        fs::write(folder.join("assets/prefabs/a.toml"), "").unwrap();
        fs::write(folder.join(MOD_FILE), "active = false").unwrap();
        assert_eq!(ModFiles::new(game.path()).listing().files.len(), 1);
        fs::write(folder.join(MOD_FILE), "active = true").unwrap();
        assert_eq!(ModFiles::new(game.path()).listing().files.len(), 2);
    }
}
