//! Everything that happens to plugin files before they are opened: watching, copying, inspecting and validating.

mod companions;
mod inspect;
mod listing;
mod private_copy;
mod scan;
mod single;
#[cfg(all(test, unix))]
mod tests;
mod validate;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::PoisonError;
use std::time::Instant;

pub use companions::companions;
use inspect::{Inspection, inspect};
use kumiki_base::{Code, Diagnostic};
pub use listing::list_libraries;
use private_copy::{CopyStore, PrivateCopy};
use scan::{ExtraFolders, Scanner};
pub use single::validate_file;
use validate::Validator;
pub use validate::{VALIDATE_OK, VALIDATE_REFUSED, VALIDATE_SUBCOMMAND};

use crate::watch::{FlushHandle, FolderWatch};

/// A larger file is refused without being read.
const LIBRARY_LIMIT_BYTES: u64 = 1 << 30;

/// Watches a folder of libraries on a background thread, and delivers validated private copies of them.
pub struct PluginWatcher {
    watch: FolderWatch<Changes>,
    extra_folders: ExtraFolders,
}

impl PluginWatcher {
    /// Starts watching `folder`, which need not exist. Call [`Self::rescan`] to get the libraries already in it.
    ///
    /// `validator` is an executable that implements [`VALIDATE_SUBCOMMAND`].
    pub fn start(folder: PathBuf, validator: PathBuf) -> io::Result<Self> {
        let copies = CopyStore::open(&std::env::temp_dir())?;
        Self::start_with(Scanner::new(folder, copies, Validator::new(validator)))
    }

    fn start_with(scanner: Scanner) -> io::Result<Self> {
        Ok(Self { extra_folders: scanner.extra_folders.clone(), watch: FolderWatch::start("plugin watcher", scanner)? })
    }

    /// Sets the folders to watch besides the main one. Returns whether the list has changed.
    pub fn set_extra_folders(&self, folders: Vec<PathBuf>) -> bool {
        std::mem::replace(&mut *self.extra_folders.lock().unwrap_or_else(PoisonError::into_inner), folders.clone())
            != folders
    }

    /// The oldest changes not yet delivered. Neither blocks nor allocates.
    pub fn poll(&self) -> Option<Changes> {
        self.watch.poll()
    }

    /// A handle that lets a builder skip the debounce once all its libraries are in place.
    pub fn flush_handle(&self) -> FlushHandle {
        self.watch.flush_handle()
    }

    /// Reads every library now and blocks until that is done. Returns all undelivered changes, oldest first.
    pub fn rescan(&self) -> Vec<Changes> {
        self.watch.scan_now()
    }
}

/// Files that changed together. Each list is sorted by path.
#[derive(Debug)]
pub struct Changes {
    /// When the change was first detected.
    pub noticed: Instant,
    /// Valid libraries whose content differs from what was last accepted at their path.
    pub accepted: Vec<Candidate>,
    pub refused: Vec<Refusal>,
    /// The paths of previously accepted libraries that no longer exist.
    pub removed: Vec<PathBuf>,
}

/// A library that loaded successfully in the validator process.
#[derive(Debug)]
pub struct Candidate {
    /// The user's file. Use it only for messages, and open `copy` instead.
    pub path: PathBuf,
    pub copy: PrivateCopy,
    pub hash: u128,
    pub inspection: Inspection,
    pub companions: Vec<PathBuf>,
}

impl Candidate {
    /// Inspects and copies the bytes that were read from `path`. The result still has to be validated.
    fn new(path: &Path, bytes: &[u8], hash: u128, copies: &mut CopyStore) -> Result<Self, RefusalCause> {
        let inspection = inspect(bytes)?;
        let companions = companions(path, bytes);
        let copy = copies.copy(path, bytes).and_then(|copy| copy.add(&companions).map(|()| copy));
        let copy = copy.map_err(|error| RefusalCause::new(Code::LibraryUnreadable, error.into()))?;
        Ok(Self { path: path.to_owned(), copy, hash, inspection, companions })
    }
}

/// A file that is not to be loaded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub path: PathBuf,
    pub code: Code,
    /// Names the file, the cause and the fix.
    pub diagnostic: Diagnostic,
}

/// A [`Refusal`] without its path.
#[derive(Debug)]
struct RefusalCause {
    code: Code,
    diagnostic: Diagnostic,
}

impl RefusalCause {
    fn new(code: Code, diagnostic: Diagnostic) -> Self {
        Self { code, diagnostic }
    }

    fn of(self, path: &Path) -> Refusal {
        Refusal { path: path.to_owned(), code: self.code, diagnostic: self.diagnostic.in_file(path) }
    }
}
