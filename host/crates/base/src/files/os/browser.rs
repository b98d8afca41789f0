//! Files in a browser.

use std::io::{self, Cursor};
use std::path::Path;
use std::time::SystemTime;

pub use super::fs::create_dir_all as create_private_folder;
use super::fs::{self, Metadata};

pub fn open_without_blocking(path: &Path) -> io::Result<Cursor<Vec<u8>>> {
    fs::read(path).map(Cursor::new)
}

pub fn stage(path: &Path, bytes: &[u8]) -> io::Result<impl FnOnce() -> io::Result<()> + use<>> {
    let (path, bytes) = (path.to_owned(), bytes.to_owned());
    Ok(move || fs::mounted().write(&path, &bytes))
}

/// A file is never seen half written, so nothing needs this.
pub fn change_time(_metadata: &Metadata) -> Option<SystemTime> {
    None
}

pub fn file_identity(_metadata: &Metadata) -> u64 {
    0
}

/// Only Windows locks files.
pub fn retry_while_locked<T>(work: impl Fn() -> io::Result<T>) -> io::Result<T> {
    work()
}
