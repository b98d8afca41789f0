//! Reading files of unknown kind and size safely, and detecting changes to them.

use std::io::{self, Read};
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::fs::{self, Metadata};
use super::os;

/// Why a file was not read. The text gives the cause; the caller names the file.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is a folder, pipe or device, not a file")]
    NotAFile,
    #[error("it is larger than the limit of {}", describe_size(*limit_bytes))]
    TooLarge { limit_bytes: u64 },
}

fn describe_size(bytes: u64) -> String {
    match bytes.trailing_zeros() {
        20.. => format!("{} MiB", bytes >> 20),
        10.. => format!("{} KiB", bytes >> 10),
        _ => format!("{bytes} bytes"),
    }
}

/// Reads a regular file of at most `limit_bytes`, following links. Never waits on a pipe or device.
pub fn read_bytes(path: &Path, limit_bytes: u64) -> Result<Vec<u8>, ReadError> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(ReadError::NotAFile);
    }
    if metadata.len() > limit_bytes {
        return Err(ReadError::TooLarge { limit_bytes });
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(metadata.len().try_into().unwrap_or(usize::MAX)).map_err(io::Error::from)?;
    // The file may have grown or been replaced since it was measured.
    os::open_without_blocking(path)?.take(limit_bytes.saturating_add(1)).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit_bytes { Err(ReadError::TooLarge { limit_bytes }) } else { Ok(bytes) }
}

/// Hashes content (XXH3, 128 bits). The hash is not cryptographic: it guards against accidents, not against forgery.
pub fn content_hash(bytes: &[u8]) -> u128 {
    xxhash_rust::xxh3::xxh3_128(bytes)
}

/// A file's metadata. A different stamp means that the file may have changed; only its content can confirm that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileStamp {
    length: u64,
    modified: Option<SystemTime>,
    changed: Option<SystemTime>,
    identity: u64,
}

impl FileStamp {
    /// The stamp of the file at `path`, following links.
    pub fn of(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().as_ref().map(Self::from)
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    pub fn changed_after(&self, time: SystemTime) -> bool {
        self.changed.is_some_and(|changed| changed > time)
    }

    /// Reads the clock only where files have such a time, because that of `std` panics in a browser.
    pub fn changed_within(&self, time: Duration) -> bool {
        self.changed.is_some() && self.changed_after(SystemTime::now() - time)
    }
}

impl From<&Metadata> for FileStamp {
    fn from(metadata: &Metadata) -> Self {
        Self {
            length: metadata.len(),
            modified: metadata.modified().ok(),
            changed: os::change_time(metadata),
            identity: os::file_identity(metadata),
        }
    }
}
