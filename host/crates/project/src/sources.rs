//! Lists and hashes the files that a build depends on.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use kumiki_base::files::FileStamp;
use kumiki_native::mods::MAIN_SOURCES;
use kumiki_native::watch::FileListing;
use walkdir::{DirEntry, WalkDir};
use xxhash_rust::xxh3::Xxh3;

use crate::c_plugins::{INCLUDE, outside_headers};
use crate::disk::real_path;
use crate::manifest::read_toml;
use crate::{MANIFEST, PLUGINS, SETTINGS};

/// Folders at the top of a crate that are not part of its library.
const UNBUILT_FOLDERS: [&str; 4] = ["target", "tests", "benches", "examples"];
/// All that belongs to the crate, in a folder that is both a plugin and a game to try it in.
pub(crate) const ROOT_SOURCES: [&str; 3] = [MANIFEST, "build.rs", "src"];

/// The content hashes of a game's plugins at one point in time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Sources {
    pub(crate) workspace_manifest: u128,
    /// One hash over the workspace's manifest and every crate's.
    pub(crate) all_manifests: u128,
    /// The hash of each crate, by its folder.
    pub(crate) crates: BTreeMap<PathBuf, u128>,
    /// The same for each plugin in C or C++, with the headers that it uses.
    pub(crate) c_plugins: BTreeMap<PathBuf, u128>,
    /// Folders in `plugins/` that are neither.
    pub(crate) non_crate_folders: Vec<PathBuf>,
}

impl Sources {
    pub(crate) fn read(game: &Path) -> Self {
        let (crates, mut non_crate_folders): (Vec<PathBuf>, Vec<PathBuf>) =
            plugin_folders(game).into_iter().partition(|folder| folder.join(MANIFEST).is_file());
        let c_plugins = non_crate_folders.extract_if(.., |folder| is_c_plugin(folder)).map(|folder| {
            let mut listing = FileListing::default();
            walk_c_plugin(game, &folder, &mut listing);
            (folder, hash_files(game, listing.files.keys()))
        });
        let c_plugins = c_plugins.collect();
        let manifests: Vec<PathBuf> =
            crates.iter().map(PathBuf::as_path).chain([game]).map(|folder| folder.join(MANIFEST)).collect();
        Self {
            workspace_manifest: hash_files(game, [&game.join(MANIFEST)]),
            all_manifests: hash_files(game, &manifests),
            crates: crates.iter().map(|at| (at.clone(), hash_files(at, list_crate_files(at).files.keys()))).collect(),
            c_plugins,
            non_crate_folders,
        }
    }

    pub(crate) fn folders(&self) -> impl Iterator<Item = &PathBuf> {
        self.crates.keys().chain(self.c_plugins.keys())
    }

    pub(crate) fn hash_of(&self, folder: &Path) -> Option<u128> {
        self.crates.get(folder).or(self.c_plugins.get(folder)).copied()
    }
}

/// Lists the workspace's manifest and the source files of the plugins.
pub(crate) fn list_game_files(game: &Path) -> FileListing {
    let mut listing = FileListing::default();
    listing.folders.extend([game.to_owned(), game.join(PLUGINS)].into_iter().filter(|folder| folder.is_dir()));
    listing.files.insert(game.join(MANIFEST), FileStamp::of(&game.join(MANIFEST)));
    for folder in plugin_folders(game) {
        if folder.join(MANIFEST).is_file() {
            walk(&folder, &mut listing);
        } else if is_c_plugin(&folder) {
            walk_c_plugin(game, &folder, &mut listing);
        } else {
            listing.folders.insert(folder);
        }
    }
    listing
}

fn is_c_plugin(folder: &Path) -> bool {
    MAIN_SOURCES[1..].iter().any(|name| folder.join(name).is_file())
}

fn walk_c_plugin(game: &Path, folder: &Path, listing: &mut FileListing) {
    walk(folder, listing);
    walk(&game.join(INCLUDE), listing);
    let shared = real_path(&game.join(INCLUDE));
    for header in outside_headers(game, folder).into_iter().filter(|header| !header.starts_with(&shared)) {
        listing.folders.extend(header.parent().filter(|it| it.is_dir()).map(Path::to_owned));
        listing.files.insert(header.clone(), FileStamp::of(&header));
    }
}

pub(crate) fn list_crate_files(folder: &Path) -> FileListing {
    let mut listing = FileListing::default();
    walk(folder, &mut listing);
    listing
}

/// Hidden files, and what editors write while saving.
pub(crate) fn is_temp_file(name: &OsStr) -> bool {
    const ENDINGS: [&str; 9] = ["~", ".swp", ".swx", ".tmp", ".bak", ".bk", ".orig", "___jb_tmp___", "___jb_old___"];
    let name = name.to_string_lossy();
    // Vim tests whether a folder is writable by creating a file called 4913.
    name.starts_with(['.', '#']) || name == "4913" || ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// One hash over the files' content and their paths below `base`.
pub(crate) fn hash_files<'a>(base: &Path, files: impl IntoIterator<Item = &'a PathBuf>) -> u128 {
    let mut hasher = Xxh3::new();
    for path in files {
        hasher.update(path.strip_prefix(base).unwrap_or(path).as_os_str().as_encoded_bytes());
        // The compiler reports an unreadable file if it matters.
        hasher.update(&hash_content(path).unwrap_or(0).to_le_bytes());
    }
    hasher.digest128()
}

fn hash_content(path: &Path) -> io::Result<u128> {
    let mut file = kumiki_base::files::open_without_blocking(path)?;
    let mut hasher = Xxh3::new();
    let mut buffer = [0; 16 * 1024];
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hasher.digest128()),
            length => hasher.update(&buffer[..length]),
        }
    }
}

/// Whether the game's own folder is a plugin crate too, as a plugin's repository is.
fn is_plugin(game: &Path) -> bool {
    let has_cdylib = |manifest: toml_edit::DocumentMut| {
        Some(manifest.get("lib")?.get("crate-type")?.as_array()?.iter().any(|it| it.as_str() == Some("cdylib")))
    };
    game.join(SETTINGS).is_file() && read_toml(&game.join(MANIFEST)).ok().and_then(has_cdylib) == Some(true)
}

fn plugin_folders(game: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(game.join(PLUGINS)).into_iter().flatten().flatten();
    let mut folders: Vec<PathBuf> = entries.map(|entry| entry.path()).filter(|path| path.is_dir()).collect();
    folders.extend(is_plugin(game).then(|| game.to_owned()));
    folders.sort();
    folders
}

/// Follows links, except to a folder that contains the crate.
fn walk(folder: &Path, listing: &mut FileListing) {
    let (real, is_game) = (real_path(folder), folder.join(SETTINGS).is_file());
    let is_source = |entry: &DirEntry| {
        let is_among = |names: &[&str]| names.iter().any(|name| entry.file_name() == *name);
        let is_unbuilt =
            entry.depth() == 1 && if is_game { !is_among(&ROOT_SOURCES) } else { is_among(&UNBUILT_FOLDERS) };
        let is_cache = entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists();
        let leads_up = entry.path_is_symlink() && real.starts_with(real_path(entry.path()));
        entry.depth() == 0 || !(is_temp_file(entry.file_name()) || is_unbuilt || is_cache || leads_up)
    };
    for entry in WalkDir::new(folder).follow_links(true).into_iter().filter_entry(is_source).flatten() {
        match entry.metadata() {
            Ok(metadata) if metadata.is_dir() => _ = listing.folders.insert(entry.into_path()),
            Ok(metadata) if metadata.is_file() => _ = listing.files.insert(entry.into_path(), Some((&metadata).into())),
            _ => {}
        }
    }
}
