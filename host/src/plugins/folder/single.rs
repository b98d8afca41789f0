//! One file, put through the same checks as those in a game's folder.

use std::io;
use std::path::{Path, PathBuf};

use super::inspect::inspect;
use super::private_copy::CopyStore;
use super::scan::unreadable;
use super::vet::Vetter;
use super::{Candidate, Fault, LIBRARY_LIMIT_BYTES, Refusal, RefusalKind, VET_TIME_LIMIT};
use crate::files::{ReadError, StopSignal, content_hash, read_bytes};

/// Inspects, copies and vets a library. `vetter` is as for [`super::Scout::start`].
pub fn examine_file(path: &Path, vetter: PathBuf) -> Result<Candidate, Refusal> {
    let examine = || {
        let bytes = read_bytes(path, LIBRARY_LIMIT_BYTES).map_err(|error| match error {
            ReadError::Io(error) if error.kind() == io::ErrorKind::NotFound => {
                RefusalKind::Unreadable.because("there is no such file; name a built library")
            }
            ReadError::NotAFile => RefusalKind::Unreadable.because("this is not a file; name a built library"),
            error => unreadable(&error),
        })?;
        let spawns_threads = inspect(&bytes)?.spawns_threads;
        let copy = CopyStore::open(&std::env::temp_dir())
            .and_then(|mut copies| copies.copy(path, &bytes))
            .map_err(|error| RefusalKind::Unreadable.because(error.to_string()))?;
        Vetter { executable: vetter, time_limit: VET_TIME_LIMIT }.vet(copy.path(), path, &StopSignal::default())?;
        Ok(Candidate { path: path.to_owned(), copy, hash: content_hash(&bytes), spawns_threads })
    };
    examine().map_err(|fault: Fault| fault.of(path))
}
