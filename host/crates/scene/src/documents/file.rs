//! A text file that is written back in its original encoding.

use std::fs;
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use kumiki_assets::Source;
use kumiki_base::files::{decode_text, read_bytes, write_atomically};
use kumiki_base::{Context, Result, diagnostic};

pub struct TextFile {
    pub path: PathBuf,
    pub text: String,
    bytes: Vec<u8>,
}

impl TextFile {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = read_bytes(path, Source::SIZE_LIMIT).context(format_args!("cannot read {}", path.display()))?;
        let text = decode_text(path, &bytes)?;
        Ok(Self { path: path.to_owned(), text, bytes })
    }

    /// Makes a new file, and its folder.
    pub fn create(path: &Path, text: &str) -> Result<()> {
        if path.symlink_metadata().is_ok() {
            return Err(diagnostic!("{} exists already", path.display()).help("choose another name"));
        }
        let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
        folder
            .and_then(|()| write_atomically(path, text.as_bytes()))
            .context(format_args!("cannot write {}", path.display()))
    }

    /// Preserves a symbolic link and the file's permissions.
    pub fn replace(&self, text: &str) -> Result<()> {
        self.write(text).context(format_args!("cannot write {}", self.path.display()))
    }

    fn write(&self, text: &str) -> Result<()> {
        let marked = format!("\u{feff}{text}");
        let bytes: Vec<u8> = match Encoding::for_bom(&self.bytes) {
            Some((encoding, _)) if encoding == UTF_16LE => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Some((encoding, _)) if encoding == UTF_16BE => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Some(_) => marked.into(),
            None => text.into(),
        };
        let real = self.path.canonicalize()?;
        if fs::metadata(&real)?.permissions().readonly() {
            return Err(diagnostic!("it is read-only").help("make it writable"));
        }
        if read_bytes(&real, Source::SIZE_LIMIT).ok().as_ref() != Some(&self.bytes) {
            return Err(diagnostic!("another program is changing it").help("try again"));
        }
        Ok(write_atomically(&real, &bytes)?)
    }
}
