//! File system helpers shared by creating, building and packing a game.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::ProjectError;
use crate::error::cannot;

/// Writes a file that must not exist yet, and creates its folder if needed.
pub(crate) fn create(path: &Path, content: impl AsRef<[u8]>) -> Result<(), ProjectError> {
    if let Some(parent) = path.parent() {
        fs::create_dir_all(parent).map_err(cannot("create", parent))?;
    }
    File::create_new(path).and_then(|mut file| file.write_all(content.as_ref())).map_err(cannot("write", path))
}

/// Fails unless `dir` is absent, or empty except for `.git` and `.DS_Store`.
pub(crate) fn require_empty(dir: &Path) -> Result<(), ProjectError> {
    let occupied = match fs::read_dir(dir) {
        Ok(entries) => entries.flatten().any(|entry| entry.file_name() != ".git" && entry.file_name() != ".DS_Store"),
        Err(_) if dir.is_file() => true,
        Err(error) if error.kind() == io::ErrorKind::NotFound && !dir.as_os_str().is_empty() => false,
        Err(error) => return Err(cannot("create", dir)(error)),
    };
    if occupied { Err(ProjectError::Occupied { path: dir.to_owned() }) } else { Ok(()) }
}

/// The canonical path, for comparisons, or `path` itself if that cannot be resolved.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// The names in a folder, sorted.
pub(crate) fn entries(folder: &Path) -> Result<Vec<OsString>, ProjectError> {
    let names = fs::read_dir(folder).and_then(|all| all.map(|entry| Ok(entry?.file_name())).collect());
    let mut names: Vec<OsString> = names.map_err(cannot("read", folder))?;
    names.sort();
    Ok(names)
}
