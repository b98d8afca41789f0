//! A text file that is written back in the encoding that it came in.

use std::fs;
use std::path::{Path, PathBuf};

use kumiki_assets::Source;
use kumiki_base::files::{decode_text, read_bytes, write_atomically};

type Encode = fn(&str) -> Vec<u8>;

const ENCODINGS: [Encode; 3] = [
    |text| text.as_bytes().to_vec(),
    |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
];

pub struct TextFile {
    pub path: PathBuf,
    pub text: String,
    bytes: Vec<u8>,
}

impl TextFile {
    pub fn read(path: &Path) -> Result<Self, String> {
        let bytes =
            read_bytes(path, Source::SIZE_LIMIT).map_err(|cause| format!("cannot read {}: {cause}", path.display()))?;
        let text = decode_text(path, &bytes).map_err(|error| error.to_string())?;
        Ok(Self { path: path.to_owned(), text, bytes })
    }

    /// A link stays a link, and the permissions stay too.
    pub fn replace(&self, text: &str) -> Result<(), String> {
        let refuse = |cause: &dyn std::fmt::Display| format!("cannot write {}: {cause}", self.path.display());
        let mut forms = ENCODINGS.into_iter().flat_map(|encode| [(encode, ""), (encode, "\u{feff}")]);
        let form = forms.find(|(encode, mark)| encode(&format!("{mark}{}", self.text)) == self.bytes);
        let (encode, mark) = form.ok_or_else(|| refuse(&"its encoding cannot be kept; save it as UTF-8"))?;
        let real = self.path.canonicalize().map_err(|error| refuse(&error))?;
        let permissions = fs::metadata(&real).map_err(|error| refuse(&error))?.permissions();
        if permissions.readonly() {
            return Err(refuse(&"it is read-only; make it writable"));
        }
        if read_bytes(&real, Source::SIZE_LIMIT).ok().as_ref() != Some(&self.bytes) {
            return Err(refuse(&"another program is changing it; try again"));
        }
        write_atomically(&real, &encode(&format!("{mark}{text}"))).map_err(|error| refuse(&error))?;
        // Some file systems have none.
        _ = fs::set_permissions(&real, permissions);
        Ok(())
    }
}
