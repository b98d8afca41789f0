//! A text file that is written back in the encoding that it came in.

use std::fs;
use std::path::{Path, PathBuf};

use kumiki_assets::Source;
use kumiki_base::files::{decode_text, read_bytes, write_atomically};
use kumiki_base::{Context, Result, diagnostic};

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
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = read_bytes(path, Source::SIZE_LIMIT).context(format_args!("cannot read {}", path.display()))?;
        let text = decode_text(path, &bytes)?;
        Ok(Self { path: path.to_owned(), text, bytes })
    }

    /// A link stays a link, and the permissions stay too.
    pub fn replace(&self, text: &str) -> Result<()> {
        self.write(text).context(format_args!("cannot write {}", self.path.display()))
    }

    fn write(&self, text: &str) -> Result<()> {
        let mut forms = ENCODINGS.into_iter().flat_map(|encode| [(encode, ""), (encode, "\u{feff}")]);
        let form = forms.find(|(encode, mark)| encode(&format!("{mark}{}", self.text)) == self.bytes);
        let (encode, mark) = form.ok_or_else(|| diagnostic!("its encoding cannot be kept").help("save it as UTF-8"))?;
        let real = self.path.canonicalize()?;
        let permissions = fs::metadata(&real)?.permissions();
        if permissions.readonly() {
            return Err(diagnostic!("it is read-only").help("make it writable"));
        }
        if read_bytes(&real, Source::SIZE_LIMIT).ok().as_ref() != Some(&self.bytes) {
            return Err(diagnostic!("another program is changing it").help("try again"));
        }
        write_atomically(&real, &encode(&format!("{mark}{text}")))?;
        // Some file systems have none.
        _ = fs::set_permissions(&real, permissions);
        Ok(())
    }
}
