//! The part of `std::fs` that a running game uses. Use it instead, because a browser has its own version.

pub use std::fs::{Metadata, canonicalize, create_dir_all, metadata, read, remove_file, rename};
use std::io;
use std::path::{Path, PathBuf};

pub fn exists(path: &Path) -> bool {
    path.exists()
}

/// The files and folders in a folder, or none if it cannot be read.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

/// Keeps other processes from taking the lock `file` until the result is dropped.
pub fn lock(file: &Path) -> io::Result<impl Sized + use<>> {
    let lock = std::fs::File::create(file)?;
    // On a file system without locks, two processes can race for a short time.
    _ = lock.lock();
    Ok(lock)
}
