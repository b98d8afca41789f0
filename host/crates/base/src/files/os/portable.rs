//! Files where the standard library has nothing of the system's own, as in a browser.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::Path;
use std::time::SystemTime;

pub fn open_without_blocking(path: &Path) -> io::Result<File> {
    File::open(path)
}

pub fn replace_file(_path: &Path, replace: impl Fn() -> io::Result<()>) -> io::Result<()> {
    replace()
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
