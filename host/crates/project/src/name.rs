//! The rules for plugin names.

use std::path::{Path, PathBuf};

use kumiki_base::files::is_windows_device;
use kumiki_native::platform::library_file_name;

use crate::describe::is_keyword;
use crate::manifest::crate_names;
use crate::{PLUGINS, ProjectError, require_game};

const MAX_NAME_LENGTH: usize = 64;
const ENGINE_CRATES: [&str; 3] = ["kumiki", "kumiki_macros", "kumiki_host"];
const RUST_CRATES: [&str; 5] = ["alloc", "core", "proc_macro", "std", "test"];

/// Two names collide if their keys are equal: hyphens become underscores, and many file systems ignore case.
pub(crate) fn collision_key(name: &str) -> String {
    name.replace('-', "_").to_ascii_lowercase()
}

pub(crate) fn check_plugin_name(name: &str) -> Result<(), ProjectError> {
    let key = collision_key(name);
    let cause = if name.is_empty() {
        "it is empty"
    } else if !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_')) {
        "a crate's name has only ASCII letters, digits, `-` and `_`"
    } else if !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
        "it must begin with a letter"
    } else if name.len() > MAX_NAME_LENGTH {
        "it is longer than 64 characters"
    } else if is_keyword(name) {
        "that is a Rust keyword"
    } else if RUST_CRATES.contains(&key.as_str()) {
        "that is a crate of Rust's standard library"
    } else if ENGINE_CRATES.contains(&key.as_str()) {
        "that is a crate of the engine"
    } else if kumiki_sim::OBJECT_KEYS.contains(&name) {
        "scene files use that word as a key"
    } else if is_windows_device(&key) {
        "Windows allows no folder of that name"
    } else {
        return Ok(());
    };
    Err(ProjectError::InvalidName { name: name.to_owned(), cause })
}

/// Fails unless `dir` is a game to which a plugin of this name can be added.
pub(crate) fn check_new_plugin(name: &str, dir: &Path) -> Result<(), ProjectError> {
    check_plugin_name(name)?;
    require_game(dir)?;
    holder_of(name, dir).map_or(Ok(()), |holder| Err(ProjectError::NameTaken { name: name.to_owned(), holder }))
}

/// The folder, crate or library in a game that a new plugin of this name would collide with.
pub(crate) fn holder_of(name: &str, game: &Path) -> Option<PathBuf> {
    let key = collision_key(name);
    let library = library_file_name(&key);
    let entries = game.join(PLUGINS).read_dir().into_iter().flatten().flatten();
    let mut entries: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    // A crate explains the collision better than the library built from it.
    entries.sort_by_key(|path| !path.is_dir());
    let own = crate_names(game).contains(&key).then(|| game.to_owned());
    own.or(entries.into_iter().find(|path| {
        let file_name = collision_key(&path.file_name().unwrap_or_default().to_string_lossy());
        file_name == key || file_name == library || crate_names(path).contains(&key)
    }))
}
