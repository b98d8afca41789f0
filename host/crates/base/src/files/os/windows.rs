//! Files on Windows.

use std::ffi::OsString;
use std::fs::{self, File, Metadata};
use std::io::Write;
use std::os::windows::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};
use std::{io, thread};

use windows_sys::Win32::Foundation::{ERROR_ACCESS_DENIED, ERROR_LOCK_VIOLATION, ERROR_SHARING_VIOLATION};

/// Virus scanners, indexers and editors keep a file locked briefly after it has changed.
const LOCK_RETRY_TIMEOUT: Duration = Duration::from_secs(2);
const RETRY_INTERVAL: Duration = Duration::from_millis(10);
/// How many earlier versions of one program can still be running when it is replaced.
const MAX_OLD_VERSIONS: usize = 8;

/// Opens a file for reading. Others can still overwrite, rename and delete it.
pub fn open_without_blocking(path: &Path) -> io::Result<File> {
    File::open(path)
}

pub fn stage(path: &Path, bytes: &[u8]) -> io::Result<impl FnOnce() -> io::Result<()> + use<>> {
    let create = |new: &Path| File::create_new(new);
    let mut new = tempfile::Builder::new().make_in(path.parent().unwrap_or(path), create)?;
    new.write_all(bytes)?;
    new.as_file().sync_all()?;
    // Dropping this removes the new file, unless it has been renamed.
    let (new, path) = (new.into_temp_path(), path.to_owned());
    Ok(move || replace_file(&path, || fs::rename(&new, &path)))
}

/// Retries while a virus scanner, or a program that has only just ended, holds a file.
pub fn retry_while_locked<T>(work: impl Fn() -> io::Result<T>) -> io::Result<T> {
    let deadline = Instant::now() + LOCK_RETRY_TIMEOUT;
    loop {
        match work() {
            Err(error) if is_locked(&error) && Instant::now() < deadline => thread::sleep(RETRY_INTERVAL),
            outcome => return outcome,
        }
    }
}

/// Runs `replace`, which renames a new file to `old`, and retries while another program has `old` locked.
///
/// A running program or a loaded library cannot be replaced, but can be renamed. It is moved to a hidden name, and the
/// next replacement deletes it.
fn replace_file(old: &Path, replace: impl Fn() -> io::Result<()>) -> io::Result<()> {
    let backup = if is_program(old) { free_backup_path(old) } else { None };
    let deadline = Instant::now() + LOCK_RETRY_TIMEOUT;
    loop {
        match replace() {
            Err(error) if is_locked(&error) && !old.is_dir() && Instant::now() < deadline => {}
            outcome => return outcome,
        }
        if let Some(backup) = backup.as_ref().filter(|backup| fs::rename(old, backup).is_ok()) {
            if replace().is_ok() {
                // This succeeds if the old file was only open, and not running.
                let _ = fs::remove_file(backup);
                return Ok(());
            }
            fs::rename(backup, old)?;
        }
        thread::sleep(RETRY_INTERVAL);
    }
}

fn is_program(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["exe", "dll"].iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

fn is_locked(error: &io::Error) -> bool {
    let code = error.raw_os_error().map(i32::cast_unsigned);
    matches!(code, Some(ERROR_ACCESS_DENIED | ERROR_SHARING_VIOLATION | ERROR_LOCK_VIOLATION))
}

/// Deletes the old versions that are no longer running, and returns an unused backup path.
fn free_backup_path(program: &Path) -> Option<PathBuf> {
    let name = program.file_name()?;
    let mut free = None;
    for number in (0..MAX_OLD_VERSIONS).rev() {
        let hidden = OsString::from_iter([".".as_ref(), name, format!(".{number}.old").as_ref()]);
        let path = program.with_file_name(hidden);
        if fs::remove_file(&path).err().is_none_or(|error| error.kind() == io::ErrorKind::NotFound) {
            free = Some(path);
        }
    }
    free
}

/// Creates a folder with its parent's permissions, which in the temporary folder admit only this user.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir(path)
}

/// When the file last changed, as far as the standard library can tell.
pub fn change_time(metadata: &Metadata) -> Option<SystemTime> {
    metadata.modified().ok().max(metadata.created().ok())
}

/// A number that usually changes when the path comes to refer to a different file.
pub fn file_identity(metadata: &Metadata) -> u64 {
    metadata.creation_time()
}
