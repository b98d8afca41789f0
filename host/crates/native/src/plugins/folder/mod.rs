//! Everything about plugin files short of opening them: noticing, copying, inspecting and vetting.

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

/// Follows a folder of libraries on a background thread, and hands over vetted private copies of them.
pub struct PluginWatcher {
    watch: FolderWatch<Changes>,
    extra_folders: ExtraFolders,
}

impl PluginWatcher {
    /// Starts following `folder`, which need not exist. Call [`Self::rescan`] to learn what is there already.
    ///
    /// `validator` is the executable that answers [`VALIDATE_SUBCOMMAND`].
    pub fn start(folder: PathBuf, validator: PathBuf) -> io::Result<Self> {
        let copies = CopyStore::open(&std::env::temp_dir())?;
        Self::start_with(Scanner::new(folder, copies, Validator::new(validator)))
    }

    fn start_with(scanner: Scanner) -> io::Result<Self> {
        Ok(Self { extra_folders: scanner.extra_folders.clone(), watch: FolderWatch::start("plugin watcher", scanner)? })
    }

    /// Follows these folders too, in place of those of the last call. Says whether that is a change.
    pub fn set_extra_folders(&self, folders: Vec<PathBuf>) -> bool {
        std::mem::replace(&mut *self.extra_folders.lock().unwrap_or_else(PoisonError::into_inner), folders.clone())
            != folders
    }

    /// The oldest changes not yet delivered. Neither blocks nor allocates.
    pub fn poll(&self) -> Option<Changes> {
        self.watch.poll()
    }

    /// For a builder, which knows when all its libraries are in place.
    pub fn flush_handle(&self) -> FlushHandle {
        self.watch.flush_handle()
    }

    /// Reads every library now, waits for that, and returns all the changes not yet delivered, oldest first.
    pub fn rescan(&self) -> Vec<Changes> {
        self.watch.scan_now()
    }
}

/// Files that changed together. Each list is sorted by path.
#[derive(Debug)]
pub struct Changes {
    /// When the first sign of the change came.
    pub noticed: Instant,
    /// Libraries whose content differs from what last arrived under their path.
    pub accepted: Vec<Candidate>,
    pub refused: Vec<Refusal>,
    /// Paths that had arrived and are no longer there.
    pub removed: Vec<PathBuf>,
}

/// A library that loaded in the vetting process.
#[derive(Debug)]
pub struct Candidate {
    /// The user's file. It is for messages: open `copy`.
    pub path: PathBuf,
    pub copy: PrivateCopy,
    pub hash: u128,
    pub inspection: Inspection,
}

impl Candidate {
    /// Inspects and copies what was read from `path`. It is still to be vetted.
    fn new(path: &Path, bytes: &[u8], hash: u128, copies: &mut CopyStore) -> Result<Self, RefusalCause> {
        let inspection = inspect(bytes)?;
        let copy =
            copies.copy(path, bytes).map_err(|error| RefusalCause::new(Code::LibraryUnreadable, error.into()))?;
        Ok(Self { path: path.to_owned(), copy, hash, inspection })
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

/// A refusal without its file.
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
