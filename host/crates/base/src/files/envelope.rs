//! The container format of the engine's own files. It is versioned, and validated before the content is used.
//!
//! Every such file begins with an 8-byte magic and a version (u32). In a file that is written in one piece, these are
//! followed by the size of the content (u64), its XXH3-128 and the content. Numbers are little-endian.

use std::io::{self, Read};
use std::path::Path;

use super::{ReadError, content_hash, fs, open_without_blocking, read_bytes, write_atomically};

const HEADER: usize = 36;

/// A larger file is neither written nor read.
const SIZE_LIMIT: u64 = 2 << 30;

pub struct Envelope {
    pub magic: [u8; 8],
    /// The version that is written, and the newest that can be read.
    pub version: u32,
    /// What messages call this kind of file.
    pub noun: &'static str,
}

/// The text gives the cause and the fix; the caller names the file.
#[derive(Debug, thiserror::Error)]
pub enum EnvelopeError {
    #[error("it cannot be read: {0}")]
    Unreadable(#[from] ReadError),
    #[error("it is not a Kumiki {0}")]
    Foreign(&'static str),
    #[error("it has format version {found}, and this engine reads up to {known}; update the engine")]
    TooNew { found: u32, known: u32 },
    #[error("it is cut short; use another copy of it")]
    Truncated,
    #[error("it is damaged (its checksum does not match); use another copy of it")]
    Damaged,
}

impl Envelope {
    pub fn header(&self) -> Vec<u8> {
        [&self.magic[..], &self.version.to_le_bytes()].concat()
    }

    /// Checks the header. Returns the file's version and the bytes after the header.
    pub fn open<'a>(&self, bytes: &'a [u8]) -> Result<(u32, &'a [u8]), EnvelopeError> {
        if !bytes.iter().zip(self.magic).all(|(&byte, expected)| byte == expected) {
            return Err(EnvelopeError::Foreign(self.noun));
        }
        let (version, rest) = bytes.get(8..).and_then(<[u8]>::split_first_chunk).ok_or(EnvelopeError::Truncated)?;
        match u32::from_le_bytes(*version) {
            0 => Err(EnvelopeError::Damaged),
            found if found > self.version => Err(EnvelopeError::TooNew { found, known: self.version }),
            found => Ok((found, rest)),
        }
    }

    /// Creates the parent folder if needed.
    pub fn write(&self, path: &Path, content: &[u8]) -> io::Result<()> {
        if (HEADER + content.len()) as u64 > SIZE_LIMIT {
            return Err(io::Error::other(ReadError::TooLarge { limit_bytes: SIZE_LIMIT }));
        }
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder)?;
        }
        let (size, hash) = ((content.len() as u64).to_le_bytes(), content_hash(content).to_le_bytes());
        write_atomically(path, &[&self.header()[..], &size, &hash, content].concat())
    }

    /// Reads a whole file, but only its first bytes if those show that it is of another kind or a newer version.
    pub fn read_bytes(&self, path: &Path, limit_bytes: u64) -> Result<Vec<u8>, EnvelopeError> {
        if fs::metadata(path).is_ok_and(|it| it.is_file()) {
            let mut start = Vec::new();
            let read = open_without_blocking(path).and_then(|file| file.take(HEADER as u64).read_to_end(&mut start));
            read.map_err(ReadError::from)?;
            self.open(&start)?;
        }
        Ok(read_bytes(path, limit_bytes)?)
    }

    pub fn read(&self, path: &Path) -> Result<Vec<u8>, EnvelopeError> {
        let mut bytes = self.read_bytes(path, SIZE_LIMIT)?;
        let (_, rest) = self.open(&bytes)?;
        let (size, rest) = rest.split_first_chunk().ok_or(EnvelopeError::Truncated)?;
        let (hash, content) = rest.split_first_chunk().ok_or(EnvelopeError::Truncated)?;
        let size = u64::from_le_bytes(*size);
        if (content.len() as u64) < size {
            return Err(EnvelopeError::Truncated);
        }
        if content.len() as u64 != size || content_hash(content) != u128::from_le_bytes(*hash) {
            return Err(EnvelopeError::Damaged);
        }
        bytes.drain(..HEADER);
        Ok(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_of_another_kind_is_refused_by_its_first_bytes() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "a film, not a save").unwrap();
        let save = Envelope { magic: *b"KUMIKI:S", version: 1, noun: "save" };
        // Reading it would exceed the limit.
        assert!(matches!(save.read_bytes(file.path(), 1), Err(EnvelopeError::Foreign("save"))));
    }
}
