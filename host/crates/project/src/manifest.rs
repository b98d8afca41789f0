//! Reading Cargo's manifests and other TOML files.

use std::path::Path;

use kumiki_base::files::read_text;
use kumiki_base::{Diagnostic, Result};
use toml_edit::{DocumentMut, Item};

use crate::MANIFEST;
use crate::name::collision_key;

const FILE_LIMIT: u64 = 16 << 20;

pub(crate) fn read_toml(file: &Path) -> Result<DocumentMut> {
    let text = read_text(file, FILE_LIMIT)?;
    text.parse().map_err(|error: toml_edit::TomlError| {
        let line = error.span().map_or(1, |span| text[..span.start].matches('\n').count() + 1);
        Diagnostic::new(error.message()).at(file.display().to_string(), line)
    })
}

pub(crate) fn item_at<'a>(document: &'a DocumentMut, keys: &[&str]) -> Option<&'a Item> {
    keys.iter().try_fold(document.as_item(), |item, key| item.get(key))
}

/// The [`collision_key`]s of the package and of the library in `folder`.
pub(crate) fn crate_names(folder: &Path) -> Vec<String> {
    let manifest = read_toml(&folder.join(MANIFEST)).unwrap_or_default();
    let names = ["package", "lib"].map(|table| item_at(&manifest, &[table, "name"])?.as_str());
    names.into_iter().flatten().map(collision_key).collect()
}
