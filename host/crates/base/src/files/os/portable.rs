//! Fallback file operations for targets without OS-specific extensions, such as a browser.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::Path;
use std::time::SystemTime;

pub fn open_without_blocking(path: &Path) -> io::Result<File> {
    File::open(path)
}

pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    fs::write(path, bytes)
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
