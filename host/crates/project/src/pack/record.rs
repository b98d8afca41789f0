//! The file that marks a folder as a pack, and lists what was put there.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use kumiki_base::files::{content_hash, read_bytes};
use toml_edit::{Array, DocumentMut, Value};

use super::{ASSETS, MODS};
use crate::disk::{create, entries};
use crate::{ProjectError, SETTINGS};

pub(super) const RECORD_FILE: &str = "kumiki-pack.toml";
const HEADING: &str = "\
# `kumiki pack` made this folder. Keep this file: it tells the executable beside it to play this game.
# Packing again replaces what is listed here, and keeps the rest.
";

/// The folder of the game that this executable was packed with, if it was.
pub fn packed_game() -> Option<PathBuf> {
    let executable = std::env::current_exe().ok()?;
    // Some systems return the link through which the executable was started.
    let executable = if executable.is_symlink() { executable.canonicalize().ok()? } else { executable };
    Some(executable.parent()?.to_owned()).filter(|folder| folder.join(RECORD_FILE).is_file())
}

/// Writes the record, which lists everything that is in `pack` at this point.
pub(super) fn write(pack: &Path) -> Result<(), ProjectError> {
    let paths = walk(pack)?.into_iter().chain([RECORD_FILE.into()]);
    let mut contents = Array::new();
    paths.for_each(|path| contents.push_formatted(Value::from(portable_path(&path)).decorated("\n    ", "")));
    contents.set_trailing("\n");
    let mut record = DocumentMut::new();
    record["engine"] = toml_edit::value(env!("CARGO_PKG_VERSION"));
    record["contents"] = toml_edit::value(contents);
    let editable =
        walk(pack)?.into_iter().filter(|path| [ASSETS, MODS, SETTINGS].iter().any(|part| path.starts_with(part)));
    let hashes = editable.filter_map(|path| Some((portable_path(&path), hash(&pack.join(path))?)));
    record["hashes"] = toml_edit::Item::Table(hashes.collect());
    create(&pack.join(RECORD_FILE), format!("{HEADING}{record}"))
}

/// The paths that the record of an earlier pack lists, each formatted by [`portable_path`].
pub(super) fn read(pack: &Path) -> Option<BTreeSet<String>> {
    let record: DocumentMut = fs::read_to_string(pack.join(RECORD_FILE)).ok()?.parse().ok()?;
    record.get("contents")?.as_array()?.iter().map(|path| path.as_str().map(str::to_owned)).collect()
}

/// Finds a file that the user has edited in an earlier pack, and that the `new` pack would replace or remove.
pub(super) fn edited_file(pack: &Path, new: &Path) -> Option<String> {
    let record: DocumentMut = fs::read_to_string(pack.join(RECORD_FILE)).ok()?.parse().ok()?;
    let is_edited = |&(path, packed): &(&str, &toml_edit::Item)| {
        hash(&pack.join(path)).is_some_and(|now| packed.as_str() != Some(&now) && hash(&new.join(path)) != Some(now))
    };
    record.get("hashes")?.as_table()?.iter().find(is_edited).map(|(path, _)| path.to_owned())
}

fn hash(file: &Path) -> Option<String> {
    read_bytes(file, u64::MAX).ok().map(|bytes| format!("{:016x}", content_hash(&bytes) as u64))
}

/// Formats a path with `/` separators on every system.
pub(super) fn portable_path(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// The paths of all files, links and folders below `root`, each folder before its content.
pub(super) fn walk(root: &Path) -> Result<Vec<PathBuf>, ProjectError> {
    let mut found = Vec::new();
    for name in entries(root)? {
        let (path, name) = (root.join(&name), PathBuf::from(name));
        let below = if path.is_dir() && !path.is_symlink() { walk(&path)? } else { Vec::new() };
        found.push(name.clone());
        found.extend(below.iter().map(|path| name.join(path)));
    }
    Ok(found)
}
