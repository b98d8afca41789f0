//! Files on Linux and macOS.

use std::fs::{DirBuilder, File, Metadata};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::time::{Duration, SystemTime};

use atomic_write_file::AtomicWriteFile;

/// Opens a file for reading without waiting for a writer, should it turn out to be a FIFO.
pub fn open_without_blocking(path: &Path) -> io::Result<File> {
    File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path)
}

/// A process that has the old file open, or runs it, keeps it. On Linux the new file has no name until it is complete.
///
/// macOS remembers a file's code signature, and kills a process that maps one which was overwritten in place.
pub fn stage(path: &Path, bytes: &[u8]) -> io::Result<impl FnOnce() -> io::Result<()> + use<>> {
    // The rename would fail, and leave the new file behind.
    if path.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    let mut file = AtomicWriteFile::open(path)?;
    file.write_all(bytes)?;
    file.sync_all()?;
    Ok(|| file.commit())
}

/// Creates a folder that only this user can enter.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().mode(0o700).create(path)
}

/// When the file last changed. Unlike the modification time, this cannot be set back.
pub fn change_time(metadata: &Metadata) -> Option<SystemTime> {
    let since_epoch = Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec().try_into().ok()?);
    SystemTime::UNIX_EPOCH.checked_add(since_epoch)
}

/// A number that changes when the path comes to refer to a different file.
pub fn file_identity(metadata: &Metadata) -> u64 {
    metadata.ino()
}

/// Only Windows locks files.
pub fn retry_while_locked<T>(work: impl Fn() -> io::Result<T>) -> io::Result<T> {
    work()
}
