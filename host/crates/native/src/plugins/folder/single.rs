//! Validates a single file, with the same checks as the libraries in a game's folder.

use std::io;
use std::path::{Path, PathBuf};

use kumiki_base::files::{ReadError, content_hash, read_bytes};
use kumiki_base::{Code, diagnostic};

use super::private_copy::CopyStore;
use super::scan::unreadable;
use super::validate::Validator;
use super::{Candidate, LIBRARY_LIMIT_BYTES, Refusal, RefusalCause};
use crate::watch::StopSignal;

/// Inspects, copies and validates a library. `validator` is as for [`super::PluginWatcher::start`].
pub fn validate_file(path: &Path, validator: PathBuf) -> Result<Candidate, Refusal> {
    let examine = || {
        let bytes = read_bytes(path, LIBRARY_LIMIT_BYTES).map_err(|error| match error {
            ReadError::Io(error) if error.kind() == io::ErrorKind::NotFound => RefusalCause::new(
                Code::LibraryUnreadable,
                diagnostic!("there is no such file").help("name a built library"),
            ),
            ReadError::NotAFile => RefusalCause::new(
                Code::LibraryUnreadable,
                diagnostic!("this is not a file").help("name a built library"),
            ),
            error => unreadable(&error),
        })?;
        let copies = CopyStore::open(&std::env::temp_dir());
        let mut copies = copies.map_err(|error| RefusalCause::new(Code::LibraryUnreadable, error.into()))?;
        let candidate = Candidate::new(path, &bytes, content_hash(&bytes), &mut copies)?;
        Validator::new(validator).validate(&candidate, &StopSignal::default())?;
        Ok(candidate)
    };
    examine().map_err(|cause: RefusalCause| cause.of(path))
}
