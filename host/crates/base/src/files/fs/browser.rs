//! The files of a page, under the names of `std::fs`. They have no links, and a folder exists while a file is in it.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::SystemTime;

pub trait FileSystem: Sync {
    fn metadata(&self, file: &Path) -> io::Result<Metadata>;

    fn read(&self, file: &Path) -> io::Result<Vec<u8>>;

    /// Replaces the whole file, or fails and changes nothing.
    fn write(&self, file: &Path, bytes: &[u8]) -> io::Result<()>;

    fn remove(&self, file: &Path) -> io::Result<()>;

    /// All files below the folder, at any depth.
    fn files_in(&self, folder: &Path) -> Vec<PathBuf>;
}

static MOUNTED: OnceLock<&dyn FileSystem> = OnceLock::new();

pub fn mount(files: &'static dyn FileSystem) {
    MOUNTED.get_or_init(|| files);
}

pub(super) fn mounted() -> &'static dyn FileSystem {
    *MOUNTED.get().expect("the page mounts its files first")
}

pub struct Metadata {
    pub size: u64,
    pub modified: SystemTime,
}

impl Metadata {
    pub fn is_file(&self) -> bool {
        true
    }

    #[expect(clippy::len_without_is_empty, reason = "it stands in for the type of `std::fs`")]
    pub fn len(&self) -> u64 {
        self.size
    }

    pub fn modified(&self) -> io::Result<SystemTime> {
        Ok(self.modified)
    }
}

pub fn metadata(file: &Path) -> io::Result<Metadata> {
    mounted().metadata(file)
}

pub fn exists(path: &Path) -> bool {
    metadata(path).is_ok() || !mounted().files_in(path).is_empty()
}

pub fn read(file: &Path) -> io::Result<Vec<u8>> {
    mounted().read(file)
}

pub fn remove_file(file: &Path) -> io::Result<()> {
    mounted().remove(file)
}

pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    mounted().write(to, &read(from)?)?;
    remove_file(from)
}

pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let entry = |file: PathBuf| Some(folder.join(file.strip_prefix(folder).ok()?.iter().next()?));
    let mut entries: Vec<PathBuf> = mounted().files_in(folder).into_iter().filter_map(entry).collect();
    entries.sort();
    entries.dedup();
    entries
}

pub fn canonicalize(path: &Path) -> io::Result<PathBuf> {
    Ok(path.to_owned())
}

pub fn create_dir_all(_folder: &Path) -> io::Result<()> {
    Ok(())
}

/// The browser's storage has no lock that can be waited for within a frame.
pub fn lock(_file: &Path) -> io::Result<impl Sized + use<>> {
    Ok(PathBuf::new())
}
