//! The asset types that the engine does not interpret.

use std::sync::Arc;

use kumiki::value::{Reader, Schema, Value};
use kumiki_base::{Diagnostic, Result, diagnostic};
use kumiki_world::values::{Change, Conformer, NoNames};

use crate::{AnyAsset, AssetData, LoadContext, Source};

/// No asset type allows a larger file.
pub const FILE_LIMIT: u64 = 512 << 20;

/// Any file, as it is.
pub struct FileBytes(pub Vec<u8>);

impl AssetData for FileBytes {
    const NOUN: &str = "a file";
    const IS_IMPORTED: bool = false;

    fn load(path: &str, cx: &mut LoadContext) -> Result<Self> {
        cx.read_bytes(path, FILE_LIMIT).map(Self)
    }
}

/// An encoded value from a plugin's importer or generator.
pub struct ImportedData(pub Vec<u8>);

impl ImportedData {
    /// The value, converted to match `schema`, and its errors. As with a view, the schema may leave fields out.
    pub fn read(&self, schema: &Schema) -> (Value, Vec<Diagnostic>) {
        let mut conformer = Conformer::new(schema, &NoNames).without_hints();
        let value = conformer.conform(Reader::new(&self.0).read_new(), Schema::ROOT);
        let lost = conformer.notes.iter().filter(|note| matches!(note.change, Change::Lost { .. }));
        (
            value,
            lost.filter_map(|note| note.mistake(&schema.node(Schema::ROOT).name)).take(Source::ERROR_LIMIT).collect(),
        )
    }
}

impl AssetData for ImportedData {
    const NOUN: &str = "data";

    fn load(_path: &str, _cx: &mut LoadContext) -> Result<Self> {
        Err(diagnostic!("it is not data"))
    }
}

/// A named part whose type is not known.
pub struct AnyPart;

impl AssetData for AnyPart {
    const NOUN: &str = "a part";

    fn load(_path: &str, _cx: &mut LoadContext) -> Result<Self> {
        Err(diagnostic!("it has no parts"))
    }

    fn from_imported(_content: AnyAsset) -> Option<Arc<Self>> {
        Some(Arc::new(Self))
    }
}
