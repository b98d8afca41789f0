//! Reading text files in the encodings that editors and shells write.

use std::path::Path;

use super::read_bytes;
use crate::{Context, Result, diagnostic};

/// Reads UTF-8, or UTF-16 that has a byte order mark. An error names the file.
pub fn read_text(path: &Path, limit_bytes: u64) -> Result<String> {
    decode_text(path, &read_bytes(path, limit_bytes).context(format_args!("cannot read {}", path.display()))?)
}

/// Like [`read_text`], for bytes that have already been read from `path`.
pub fn decode_text(path: &Path, bytes: &[u8]) -> Result<String> {
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let (offset, error) = match (text.find('\0'), text.find(char::REPLACEMENT_CHARACTER).filter(|_| is_malformed)) {
        (None, None) => return Ok(text.into_owned()),
        (Some(offset), _) => (
            offset,
            diagnostic!("there is a NUL character, as in binary files, UTF-32, and UTF-16 with no byte order mark"),
        ),
        (_, Some(offset)) => {
            (offset, diagnostic!("this is not {} (the file may be in Shift JIS or Windows-1252)", encoding.name()))
        }
    };
    Err(error.help("save the file as UTF-8").at(path, text[..offset].matches('\n').count() + 1))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn read(bytes: &[u8]) -> Result<String> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("scene.toml");
        fs::write(&path, bytes).unwrap();
        read_text(&path, 1024)
    }

    #[test]
    fn every_unicode_form_reads_alike() {
        for text in ["", "a = 1\r\n", "# 組木\u{3000}のゲームの、とても長い説明文です🎮\nname = \"一\"\n"]
        {
            let marked = format!("\u{FEFF}{text}");
            let little: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let big: Vec<u8> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
            for bytes in [text.as_bytes(), marked.as_bytes(), &little, &big] {
                assert_eq!(read(bytes).unwrap(), text, "{bytes:?}");
            }
        }
    }

    #[test]
    fn other_encodings_are_refused_with_line_and_cause() {
        let cases: [(&[u8], &str); 6] = [
            (
                b"a\0 \0=\0",
                "scene.toml:1: there is a NUL character, as in binary files, UTF-32, and UTF-16 with no byte",
            ),
            (b"a = 1\nb = \"\x91\x67\x96\xD8\"\n", "scene.toml:2: this is not UTF-8"),
            (b"first = 1\nsecond = 2\nthird = \0\n", "scene.toml:3: there is a NUL"),
            (b"\xFF\xFE\0\0a\0\0\0", "scene.toml:1: there is a NUL character, as in binary files, UTF-32"),
            (b"\xFF\xFEa\0\n\0\x00\xD8a\0", "scene.toml:2: this is not UTF-16LE"),
            (b"\xFF\xFEa\0\n\0b", "scene.toml:2: this is not UTF-16LE"),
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
        assert!(read_text(folder.path(), 9).unwrap_err().to_string().ends_with("not a file"));
        assert!(read_text(&folder.path().join("absent"), 9).unwrap_err().to_string().ends_with("(os error 2)"));
    }
}
