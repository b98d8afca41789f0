//! Builds the site again whenever one of the game's files is saved.

use std::path::Path;
use std::time::Duration;

use kumiki_base::files::FileStamp;
use kumiki_native::mods::{MOD_FILE, find_mods};
use kumiki_native::plugins::folder::list_libraries;
use kumiki_native::watch::{FileListing, ScanRequest, WatchHandler};
use walkdir::WalkDir;

use super::site::Site;
use super::{Engine, SiteBuilder};
use crate::pack::ASSETS;
use crate::sources::{is_temp_file, list_game_files};
use crate::{PLUGINS, ProjectError, SETTINGS};

pub(super) struct SiteWatcher {
    pub builder: SiteBuilder,
    pub engine: Engine,
    /// The errors that have been printed.
    pub errors: Vec<String>,
}

impl WatchHandler for SiteWatcher {
    type Report = Result<Site, ProjectError>;
    const DEBOUNCE: Duration = Duration::from_millis(40);

    fn listing(&self) -> FileListing {
        let (game, mut listing) = (&self.builder.game, FileListing::default());
        let mods = find_mods(game).into_keys().map(|folder| (folder, MOD_FILE));
        for (folder, settings) in mods.chain([(game.clone(), SETTINGS)]) {
            let libraries = list_libraries(&folder.join(PLUGINS)).unwrap_or_default();
            listing.files.extend(libraries.into_iter().map(|library| (library, None)));
            let mut sources = list_game_files(&folder);
            listing.folders.append(&mut sources.folders);
            listing.files.append(&mut sources.files);
            listing.files.insert(folder.join(settings), FileStamp::of(&folder.join(settings)));
            let assets = WalkDir::new(folder.join(ASSETS)).follow_links(true).into_iter();
            for entry in assets.filter_entry(|entry| !is_temp_file(entry.file_name())).flatten() {
                match entry.file_type().is_dir() {
                    true => _ = listing.folders.insert(entry.into_path()),
                    false => _ = listing.files.insert(entry.path().to_owned(), FileStamp::of(entry.path())),
                }
            }
        }
        listing
    }

    fn is_relevant(&self, path: &Path) -> bool {
        // The rest of that folder is logs and screenshots, or is in the listing.
        path.parent() != Some(&self.builder.game) && !is_temp_file(path.file_name().unwrap_or_default())
    }

    fn scan(&mut self, request: &ScanRequest<'_>) -> Option<Self::Report> {
        let errors = self.builder.build(request.stop).unwrap_or_else(|error| vec![error.to_string()]);
        for error in errors.iter().filter(|error| !self.errors.contains(error)) {
            // The builder has shown the compiler's errors already.
            tracing::error!("error: {}", error.split_once("\nerror").map_or(error.as_str(), |(heading, _)| heading));
        }
        self.errors = errors;
        Some(self.builder.site(&self.engine, &self.errors))
    }
}
