//! Finding the license files in a crate's source.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::linked::Crate;

/// Nothing in these is linked.
const UNBUILT_FOLDERS: [&str; 4] = ["target", "tests", "benches", "examples"];

/// Decides by the file name: `LICENSE-MIT`, `MIT_license`, `COPYING`, `OFL.txt`.
pub fn is_license_file(path: &Path) -> bool {
    const BEGINNINGS: [&str; 5] = ["copying", "copyright", "notice", "credits", "ofl"];
    const CODE: [&str; 11] = ["rs", "toml", "json", "py", "sh", "yml", "c", "h", "a", "lib", "def"];
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    (name.contains("license") || name.contains("licence") || BEGINNINGS.iter().any(|word| name.starts_with(word)))
        && !path.extension().is_some_and(|extension| CODE.iter().any(|code| extension == *code))
        && path.is_file()
}

/// The crate's own license files. A crate in a git repository or a workspace may keep them at the root of that.
pub fn own_files(it: &Crate) -> Vec<PathBuf> {
    let mut packages = it.folder.ancestors().filter(|at| *at == it.folder || at.join("Cargo.toml").is_file());
    // The folders above a crate from a registry do not belong to it.
    let is_published = it.folder.join("Cargo.toml.orig").is_file();
    let mut files = packages.next().map(files_in).unwrap_or_default();
    files.extend(Some(it.folder.join(&it.license_file)).filter(|file| file.is_file()));
    if files.is_empty() && !is_published { packages.next().map(files_in).unwrap_or_default() } else { files }
}

/// The license files in the subfolders of `folder`, for what a crate bundles, such as fonts and third-party code.
pub fn bundled_files(folder: &Path) -> Vec<PathBuf> {
    license_files(folder, usize::MAX).filter(|file| file.parent() != Some(folder)).collect()
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    license_files(folder, 1).collect()
}

fn license_files(folder: &Path, max_depth: usize) -> impl Iterator<Item = PathBuf> {
    let is_built = |entry: &DirEntry| {
        let name = entry.file_name();
        !name.as_encoded_bytes().starts_with(b".") && !UNBUILT_FOLDERS.iter().any(|unbuilt| name == *unbuilt)
    };
    let walk = WalkDir::new(folder).min_depth(1).max_depth(max_depth).sort_by_file_name().into_iter();
    walk.filter_entry(is_built).flatten().map(DirEntry::into_path).filter(|path| is_license_file(path))
}

#[cfg(test)]
mod tests {
    #[test]
    fn source_and_import_libraries_are_not_licenses_whatever_their_names() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["LICENSE-MIT", "OFL.txt", "license.rs", "libwinapi_oemlicense.a"] {
            std::fs::write(folder.path().join(name), "").unwrap();
        }
        assert_eq!(super::files_in(folder.path()), ["LICENSE-MIT", "OFL.txt"].map(|name| folder.path().join(name)));
    }
}
