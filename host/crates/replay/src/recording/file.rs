//! The recording file format: an append-only log, in which truncation can be told apart from corruption.
//!
//! Records follow the header of an [`Envelope`]. A record is the size of its content (u32), a checksum of that size and
//! of the record's offset in the file (u32), the XXH3-64 of the content, and the content in the value encoding. Numbers
//! are little-endian.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Write};
use std::ops::Range;
use std::path::Path;

use kumiki::value::to_bytes;
use kumiki_base::files::{Envelope, EnvelopeError, ReadError};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Record;

const RECORDING: Envelope = Envelope { magic: *b"KUMIKI:R", version: 2, noun: "recording" };
const FILE_HEADER: usize = 12;
const RECORD_HEADER: usize = 16;

/// Recording stops before the file exceeds this size, and a larger file is not read.
pub const SIZE_LIMIT: u64 = 1 << 30;

pub struct Writer {
    file: File,
    size: u64,
}

impl Writer {
    /// Creates the folder if needed. An existing recording is kept as `NAME.previous`. If any other non-empty file is
    /// at `path`, this fails and leaves it alone.
    pub fn create(path: &Path) -> io::Result<Self> {
        if path.exists() && !path.is_file() {
            return Err(io::Error::other(ReadError::NotAFile));
        }
        let mut start = Vec::new();
        if File::open(path)
            .and_then(|old| old.take(RECORDING.magic.len() as u64).read_to_end(&mut start))
            .is_ok_and(|len| len > 0)
        {
            if !RECORDING.magic.starts_with(&start) {
                return Err(io::Error::other(
                    "there is a file of that name, and it is not a recording; choose another name",
                ));
            }
            std::fs::rename(path, path.with_added_extension("previous"))?;
        }
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        let mut file = File::create(path)?;
        file.write_all(&RECORDING.header())?;
        Ok(Self { file, size: FILE_HEADER as u64 })
    }

    /// Opens a recording to append after its last complete record.
    pub fn reopen(path: &Path) -> io::Result<Self> {
        let Contents { records, .. } = read(path).map_err(io::Error::other)?;
        let size = records.last().map_or(FILE_HEADER, |last| last.end) as u64;
        OpenOptions::new().write(true).open(path)?.set_len(size)?;
        Ok(Self { file: OpenOptions::new().append(true).open(path)?, size })
    }

    /// Writes are unbuffered, so the operating system has the record however the process ends.
    pub(super) fn write(&mut self, record: &Record) -> io::Result<()> {
        let content = to_bytes(record);
        let end = self.size + (RECORD_HEADER + content.len()) as u64;
        if end > SIZE_LIMIT {
            return Err(io::Error::other(format!("it has reached the limit of {} MiB", SIZE_LIMIT >> 20)));
        }
        let size = (content.len() as u32).to_le_bytes();
        let (check, hash) = (size_check(size, self.size), xxh3_64(&content).to_le_bytes());
        self.size = end;
        self.file.write_all(&[&size[..], &check, &hash, &content].concat())
    }
}

fn size_check(size: [u8; 4], offset: u64) -> [u8; 4] {
    (xxh3_64_with_seed(&size, offset) as u32).to_le_bytes()
}

pub struct Contents {
    pub version: u32,
    pub bytes: Vec<u8>,
    /// The range in `bytes` of each complete record's content.
    pub records: Vec<Range<usize>>,
}

pub fn read(path: &Path) -> Result<Contents, EnvelopeError> {
    let bytes = RECORDING.read_bytes(path, SIZE_LIMIT)?;
    let (version, _) = RECORDING.open(&bytes)?;
    let (mut records, mut offset) = (Vec::new(), FILE_HEADER);
    while let Some(header) = bytes.get(offset..offset + RECORD_HEADER) {
        let size = *header.first_chunk().expect("a header is longer");
        if header[4..8] != size_check(size, offset as u64) {
            // A power cut can leave zeros in place of the last writes.
            if bytes[offset..].iter().all(|&byte| byte == 0) {
                break;
            }
            return Err(EnvelopeError::Damaged);
        }
        let range = offset + RECORD_HEADER..offset + RECORD_HEADER + u32::from_le_bytes(size) as usize;
        let Some(content) = bytes.get(range.clone()) else { break };
        if header[8..] != xxh3_64(content).to_le_bytes() {
            return Err(EnvelopeError::Damaged);
        }
        offset = range.end;
        records.push(range);
    }
    Ok(Contents { version, bytes, records })
}
