//! Fallback file operations for targets without OS-specific extensions, such as a browser.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::Path;
use std::time::SystemTime;

pub fn open_without_blocking(path: &Path) -> io::Result<File> {
    File::open(path)
}

pub fn stage(path: &Path, bytes: &[u8]) -> io::Result<impl FnOnce() -> io::Result<()> + use<>> {
    let (path, bytes) = (path.to_owned(), bytes.to_owned());
    Ok(|| fs::write(path, bytes))
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir(path)
}

pub fn change_time(metadata: &Metadata) -> Option<SystemTime> {
    metadata.modified().ok()
}

pub fn file_identity(_metadata: &Metadata) -> u64 {
    0
}

/// Only Windows locks files.
pub fn retry_while_locked<T>(work: impl Fn() -> io::Result<T>) -> io::Result<T> {
    work()
}
