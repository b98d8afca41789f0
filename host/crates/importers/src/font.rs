//! Loads and validates font files.

use std::sync::Arc;

use cosmic_text::fontdb::{Database, FaceInfo, Source};
use cosmic_text::skrifa::{FontRef, Tag};
use kumiki_assets::{AssetData, LoadContext};
use kumiki_base::{Result, diagnostic};
use xxhash_rust::xxh3::xxh3_64;

const FILE_LIMIT: u64 = 128 << 20;

/// A TrueType or OpenType font. For a font collection, this is the first font.
#[derive(Debug)]
pub struct FontFile {
    /// Owns the file's bytes.
    pub face: FaceInfo,
    pub hash: u64,
}

impl AssetData for FontFile {
    const NOUN: &str = "a font";

    fn load(path: &str, cx: &mut LoadContext) -> Result<Self> {
        let bytes = cx.read_bytes(path, FILE_LIMIT)?;
        let font = FontRef::from_index(&bytes, 0)
            .map_err(|_| diagnostic!("it is not a TrueType or OpenType font").help("use a .ttf, .otf or .ttc file"))?;
        let damaged = || diagnostic!("the font is cut short or damaged").help("copy it again");
        // Tables are read only when a glyph needs them, so a half-written file would otherwise look valid.
        let listed = font.table_directory().table_records().iter().map(|record| record.tag());
        let needed = [b"cmap", b"head", b"hhea", b"hmtx", b"maxp"].map(Tag::new);
        if listed.chain(needed).any(|tag| font.table_data(tag).is_none()) {
            return Err(damaged());
        }
        let (hash, mut fonts) = (xxh3_64(&bytes), Database::new());
        fonts.load_font_source(Source::Binary(Arc::new(bytes)));
        let face = fonts.faces().next().ok_or_else(damaged)?.clone();
        Ok(Self { face, hash })
    }
}
