//! Finding the license files in a crate's source.

use std::fs;
use std::path::{Path, PathBuf};

use super::linked::Crate;

/// Nothing in these is linked.
const UNBUILT_FOLDERS: [&str; 4] = ["target", "tests", "benches", "examples"];

/// Goes by the name: `LICENSE-MIT`, `MIT_license`, `COPYING`, `OFL.txt`.
pub fn is_license_file(path: &Path) -> bool {
    const BEGINNINGS: [&str; 5] = ["copying", "copyright", "notice", "credits", "ofl"];
    const CODE: [&str; 6] = ["rs", "toml", "json", "py", "sh", "yml"];
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    (name.contains("license") || name.contains("licence") || BEGINNINGS.iter().any(|word| name.starts_with(word)))
        && !path.extension().is_some_and(|extension| CODE.iter().any(|code| extension == *code))
        && path.is_file()
}

/// The crate's own terms. One from a git repository or a workspace may keep them at the top of that.
pub fn own_files(it: &Crate) -> Vec<PathBuf> {
    let mut packages = it.folder.ancestors().filter(|at| *at == it.folder || at.join("Cargo.toml").is_file());
    // What lies around a crate from a registry is somebody else's.
    let is_published = it.folder.join("Cargo.toml.orig").is_file();
    let mut files = packages.next().map(files_in).unwrap_or_default();
    files.extend(Some(it.folder.join(&it.license_file)).filter(|file| file.is_file()));
    if files.is_empty() && !is_published { packages.next().map(files_in).unwrap_or_default() } else { files }
}

/// The terms of what a crate carries below `folder`, such as fonts and other people's code.
pub fn carried_files(folder: &Path) -> Vec<PathBuf> {
    let is_built = |path: &PathBuf| !UNBUILT_FOLDERS.iter().any(|unbuilt| path.ends_with(unbuilt));
    let below = entries(folder).into_iter().filter(|path| path.is_dir() && !path.is_symlink() && is_built(path));
    below.flat_map(|folder| [files_in(&folder), carried_files(&folder)].concat()).collect()
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    entries(folder).into_iter().filter(|path| is_license_file(path)).collect()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let all = fs::read_dir(folder).into_iter().flatten().flatten();
    let visible = all.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut paths: Vec<PathBuf> = visible.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
