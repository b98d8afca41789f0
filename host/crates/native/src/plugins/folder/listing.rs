//! Lists the library files in a folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::platform::{SYSTEM, SYSTEMS, System};

/// The system that a library is for, according to its file name.
pub(super) fn system_of(path: &Path) -> Option<&'static System> {
    if path.file_name()?.as_encoded_bytes().starts_with(b".") {
        return None;
    }
    let extension = path.extension()?;
    SYSTEMS.into_iter().find(|system| extension.eq_ignore_ascii_case(system.extension))
}

/// Lists the libraries directly in `folder`. One for another system is left out if the plugin also has a native build.
pub fn list_libraries(folder: &Path) -> io::Result<BTreeSet<PathBuf>> {
    let entries = match fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        entries => entries?,
    };
    let (mut libraries, mut foreign): (BTreeSet<PathBuf>, BTreeSet<PathBuf>) = entries
        .iter()
        .map(fs::DirEntry::path)
        .filter(|path| system_of(path).is_some())
        .partition(|path| system_of(path) == Some(SYSTEM));
    foreign.retain(|path| !libraries.iter().any(|native| are_same_plugin(native, path)));
    libraries.append(&mut foreign);
    Ok(libraries)
}

/// `libgame.so`, `game.dll` and `libgame.dylib` are builds of one plugin.
fn are_same_plugin(one: &Path, other: &Path) -> bool {
    let [one, other] = [one, other].map(|path| path.file_stem().unwrap_or_default().as_encoded_bytes());
    one == other || one.strip_prefix(b"lib") == Some(other) || other.strip_prefix(b"lib") == Some(one)
}
