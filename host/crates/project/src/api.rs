//! The source of the plugin API, which is embedded in the executable and written into each game.

use std::fs::{self, File};
use std::path::Path;
use std::time::SystemTime;

use kumiki_base::files::{read_bytes, write_atomically};
use walkdir::WalkDir;

use crate::error::cannot;
use crate::manifest::{item_at, read_toml};
use crate::sources::is_temp_file;
use crate::{MANIFEST, ProjectError};

/// Paths under the API's folder, with their content.
pub(crate) type ApiFiles = &'static [(&'static str, &'static [u8])];

pub(crate) const EMBEDDED_API: ApiFiles = include!(concat!(env!("OUT_DIR"), "/api_files.rs"));
pub(crate) const API_FOLDER: &str = ".kumiki/api";

/// Whether the game's workspace takes the `kumiki` crate from [`API_FOLDER`]. The engine's own checkout does not.
pub(crate) fn uses_embedded_api(game: &Path) -> bool {
    let manifest = read_toml(&game.join(MANIFEST));
    manifest.is_ok_and(|manifest| {
        let path = item_at(&manifest, &["workspace", "dependencies", "kumiki", "path"]).and_then(|item| item.as_str());
        path.is_some_and(|path| game.join(path) == game.join(API_FOLDER))
    })
}

/// Makes the game's copy of the API equal to `files`, touching only what differs.
pub(crate) fn write_api(game: &Path, files: ApiFiles) -> Result<(), ProjectError> {
    let folder = game.join(API_FOLDER);
    // A link points to the user's own copy, which must not be overwritten.
    if folder.is_symlink() { Ok(()) } else { write_sources(&folder, files) }
}

/// Makes a folder hold exactly `files`.
pub(crate) fn write_sources(folder: &Path, files: &[(&str, &[u8])]) -> Result<(), ProjectError> {
    // A first copy gets the executable's timestamp, so games that share a target folder compile the API once.
    let date = if folder.exists() { None } else { executable_date() };
    remove_stale(folder, files)?;
    for (name, content) in files {
        let path = folder.join(name);
        if read_bytes(&path, content.len() as u64).is_ok_and(|present| present == *content) {
            continue;
        }
        let parent = path.parent().unwrap_or(folder);
        fs::create_dir_all(parent).map_err(cannot("create", parent))?;
        write_atomically(&path, content).map_err(cannot("write", &path))?;
        if let Some(date) = date {
            // A failure only costs one needless compilation.
            let _ = File::options().write(true).open(&path).and_then(|file| file.set_modified(date));
        }
    }
    Ok(())
}

fn executable_date() -> Option<SystemTime> {
    let date = std::env::current_exe().and_then(fs::metadata).and_then(|metadata| metadata.modified());
    date.ok().map(|date| date.min(SystemTime::now()))
}

fn remove_stale(root: &Path, files: &[(&str, &[u8])]) -> Result<(), ProjectError> {
    // Another build of this game may be writing a hidden file.
    let mut walk = WalkDir::new(root).min_depth(1).into_iter().filter_entry(|entry| !is_temp_file(entry.file_name()));
    while let Some(Ok(entry)) = walk.next() {
        let (path, is_folder) = (entry.path(), entry.file_type().is_dir());
        let is_wanted =
            |(name, _): &(&str, _)| root.join(name).starts_with(path) && (root.join(name) != path) == is_folder;
        if !files.iter().any(is_wanted) {
            if is_folder {
                walk.skip_current_dir();
            }
            if is_folder { fs::remove_dir_all(path) } else { fs::remove_file(path) }.map_err(cannot("remove", path))?;
        }
    }
    Ok(())
}
