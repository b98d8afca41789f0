//! Reading text as editors and shells save it.

use std::path::{Path, PathBuf};

use super::{ReadError, read_bytes};

/// Why a text file was not read. The text names the file.
#[derive(Debug, thiserror::Error)]
pub enum TextError {
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: ReadError },
    #[error("{}:{line}: {cause}; save the file as UTF-8", path.display())]
    Encoding { path: PathBuf, line: usize, cause: String },
}

/// Reads UTF-8 or UTF-16 in either byte order, with or without a byte order mark.
pub fn read_text(path: &Path, limit_bytes: u64) -> Result<String, TextError> {
    let bytes =
        read_bytes(path, limit_bytes).map_err(|cause| TextError::Unreadable { path: path.to_owned(), cause })?;
    decode_text(path, &bytes)
}

/// The same for bytes that have been read from `path`.
pub fn decode_text(path: &Path, bytes: &[u8]) -> Result<String, TextError> {
    decode(bytes).map_err(|Flaw { line, cause }| TextError::Encoding { path: path.to_owned(), line, cause })
}

struct Flaw {
    line: usize,
    cause: String,
}

impl Flaw {
    fn after(text: &[u8], cause: impl Into<String>) -> Self {
        Self { line: text.iter().filter(|&&byte| byte == b'\n').count() + 1, cause: cause.into() }
    }
}

type ByteOrder = fn([u8; 2]) -> u16;

fn decode(bytes: &[u8]) -> Result<String, Flaw> {
    let text = match bytes {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => Err(Flaw::after(&[], "this is UTF-32")),
        [0xEF, 0xBB, 0xBF, rest @ ..] => decode_utf8(rest),
        [0xFF, 0xFE, rest @ ..] => decode_utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => decode_utf16(rest, u16::from_be_bytes),
        _ => unmarked_utf16(bytes).map_or_else(|| decode_utf8(bytes), |order| decode_utf16(bytes, order)),
    }?;
    match text.split_once('\0') {
        Some((before, _)) => Err(Flaw::after(before.as_bytes(), "there is a NUL character, so this is not plain text")),
        None => Ok(text),
    }
}

/// In UTF-16 every ASCII character has a zero byte, and the side that it is on gives the byte order.
fn unmarked_utf16(bytes: &[u8]) -> Option<ByteOrder> {
    let (pairs, _) = bytes.as_chunks::<2>();
    let little = pairs.iter().filter(|pair| matches!(pair, [1..0x80, 0])).count();
    let big = pairs.iter().filter(|pair| matches!(pair, [0, 1..0x80])).count();
    let ascii = little.max(big);
    // A stray NUL does not turn UTF-8 into UTF-16.
    let likely = ascii > 0 && (ascii * 4 >= pairs.len() || str::from_utf8(bytes).is_err());
    likely.then_some(if little >= big { u16::from_le_bytes } else { u16::from_be_bytes })
}

fn decode_utf8(bytes: &[u8]) -> Result<String, Flaw> {
    str::from_utf8(bytes).map(str::to_owned).map_err(|error| {
        let (before, rest) = bytes.split_at(error.valid_up_to());
        let cause = match error.error_len() {
            Some(_) => format!("byte {:#04X} is not UTF-8 (the file may be in Shift JIS or Windows-1252)", rest[0]),
            None => "the file ends in the middle of a character, or is not UTF-8".to_owned(),
        };
        Flaw::after(before, cause)
    })
}

fn decode_utf16(bytes: &[u8], order: ByteOrder) -> Result<String, Flaw> {
    let (pairs, odd) = bytes.as_chunks::<2>();
    let mut text = String::with_capacity(pairs.len());
    for character in char::decode_utf16(pairs.iter().copied().map(order)) {
        let Ok(character) = character else {
            return Err(Flaw::after(text.as_bytes(), "this is neither UTF-8 nor valid UTF-16"));
        };
        text.push(character);
    }
    if odd.is_empty() { Ok(text) } else { Err(Flaw::after(text.as_bytes(), "UTF-16 text ends in half a character")) }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn read(bytes: &[u8]) -> Result<String, TextError> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("scene.toml");
        fs::write(&path, bytes).unwrap();
        read_text(&path, 1024)
    }

    #[test]
    fn every_unicode_form_reads_alike() {
        for text in ["", "a = 1\r\n", "# 組木\u{3000}のゲームの、とても長い説明文です🎮\nname = \"一\"\n"]
        {
            for marked in [text.to_owned(), format!("\u{FEFF}{text}")] {
                let little: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
                let big: Vec<u8> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
                for bytes in [marked.as_bytes(), &little, &big] {
                    assert_eq!(read(bytes).unwrap(), text, "{bytes:?}");
                }
            }
        }
    }

    #[test]
    fn other_encodings_are_refused_with_line_and_cause() {
        let cases: [(&[u8], &str); 5] = [
            (b"a = 1\nb = \"\x91\x67\x96\xD8\"\n", "scene.toml:2: byte 0x91 is not UTF-8"),
            (b"first = 1\nsecond = 2\nthird = \0\n", "scene.toml:3: there is a NUL"),
            (b"\xFF\xFE\0\0a\0\0\0", "scene.toml:1: this is UTF-32"),
            (b"\xFF\xFEa\0\n\0\x00\xD8a\0", "scene.toml:2: this is neither"),
            (b"\xFF\xFEa\0\n\0b", "scene.toml:2: UTF-16 text ends"),
        ];
        for (bytes, expected) in cases {
            let message = read(bytes).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }

    #[test]
    fn large_files_and_folders_are_refused() {
        assert!(read(&[b'a'; 1024]).is_ok());
        assert!(read(&[b'a'; 1025]).unwrap_err().to_string().ends_with("larger than the limit of 1 KiB"));
        let folder = tempfile::tempdir().unwrap();
        assert!(matches!(read_text(folder.path(), 9), Err(TextError::Unreadable { cause: ReadError::NotAFile, .. })));
        let absent = read_text(&folder.path().join("absent"), 9).unwrap_err();
        let TextError::Unreadable { cause: ReadError::Io(cause), .. } = absent else { panic!("{absent}") };
        assert_eq!(cause.kind(), std::io::ErrorKind::NotFound);
    }
}
