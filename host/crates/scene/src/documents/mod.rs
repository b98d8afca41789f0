//! The scenes and prefabs that the editor has open. Their text in memory takes the place of their files.

mod blocks;
mod changes;
mod file;
mod splicing;
mod toml_value;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

pub use blocks::{Block, BlockId, BlockKind, join, split};
pub use changes::{Address, Operation, Revision, Splice};
pub use file::TextFile;
use kumiki::Asset;
use kumiki_assets::{AssetCache, Source};
use kumiki_base::{Context, Result, diagnostic};
pub(crate) use splicing::{keys_of, put};
pub use toml_value::{TomlValue, has_named_fields, to_toml};

use crate::template::Template;

pub struct Document {
    pub blocks: Vec<Block>,
    /// The file as it was last read or written.
    pub saved: Vec<Block>,
    /// The file's text, while that conflicts with the unsaved edits.
    pub conflict: Option<String>,
    /// The asset cache's version when the file was last compared with `saved`.
    seen: Option<Arc<Source>>,
    newline: &'static str,
    last_id: BlockId,
}

impl Document {
    pub fn is_unsaved(&self) -> bool {
        self.blocks.len() != self.saved.len() || !self.blocks.iter().zip(&self.saved).all(|(a, b)| a.has_text_of(b))
    }

    pub(crate) fn new_id(&mut self) -> BlockId {
        self.last_id += 1;
        self.last_id
    }

    /// Splits another version of the text. Blocks that are recognized keep their ids.
    pub(crate) fn split(&mut self, text: &str) -> Vec<Block> {
        let (mut blocks, last_id) = (split(text), &mut self.last_id);
        blocks::inherit_ids(&mut blocks, &self.blocks, || {
            *last_id += 1;
            *last_id
        });
        blocks
    }

    pub(crate) fn place_of(&self, id: BlockId) -> Result<usize> {
        self.blocks.iter().position(|block| block.id == id).context("its object or layer is not in the file")
    }

    pub(crate) fn of_kind(&self, kind: BlockKind) -> impl DoubleEndedIterator<Item = &Block> {
        self.blocks.iter().filter(move |block| block.kind == kind)
    }
}

#[derive(Default)]
pub struct Documents {
    open: BTreeMap<Asset, Document>,
    /// Every change since the recovery journal last took them.
    pub log: Vec<Splice>,
}

impl Documents {
    pub fn get(&self, file: Asset) -> Option<&Document> {
        self.open.get(&file)
    }

    pub fn unsaved(&self) -> impl Iterator<Item = Asset> {
        self.open.iter().filter(|(_, document)| document.is_unsaved()).map(|(&file, _)| file)
    }

    pub fn conflicts(&self) -> impl Iterator<Item = Asset> {
        self.open.iter().filter(|(_, document)| document.conflict.is_some()).map(|(&file, _)| file)
    }

    pub fn close_all(&mut self) {
        self.open.clear();
    }

    /// A document begins as the version of the file that the game has read.
    pub(crate) fn open(&mut self, file: Asset, assets: &AssetCache) -> Result<&mut Document> {
        let vacant = match self.open.entry(file) {
            Entry::Occupied(open) => return Ok(open.into_mut()),
            Entry::Vacant(vacant) => vacant,
        };
        let path = &*file.name();
        if assets.sources().is_imported_prefab(path) || assets.folders().carried(path).is_some() {
            let shown = assets.sources().display_path(path);
            return Err(diagnostic!("{shown} comes from an importer or a plugin, so it cannot be written")
                .help("write to the scene"));
        }
        let source = assets.wait::<Source>(file)?;
        let (blocks, newline) = (split(source.text()), if source.text().contains("\r\n") { "\r\n" } else { "\n" });
        let (saved, last_id) = (blocks.clone(), blocks.len() as BlockId);
        Ok(vacant.insert(Document { blocks, saved, conflict: None, seen: Some(source), newline, last_id }))
    }

    /// The open files that the asset cache has read again since the last call.
    pub fn take_reloaded(&mut self, assets: &AssetCache) -> Vec<Asset> {
        let reloaded = self.open.iter_mut().filter_map(|(&file, document)| {
            let source = assets.wait::<Source>(file).ok()?;
            document.seen.replace(Arc::clone(&source)).is_none_or(|seen| !Arc::ptr_eq(&seen, &source)).then_some(file)
        });
        reloaded.collect()
    }

    /// The text of an open file. Returns `None` for any other.
    pub(crate) fn source(&self, file: Asset, assets: &AssetCache) -> Option<Result<Arc<Source>>> {
        Some(parse(file, join(&self.get(file)?.blocks), assets).map(Arc::new))
    }

    /// Gives the origins of a template that was read from an open file the ids of their blocks.
    pub(crate) fn label(&self, file: Asset, template: &mut Template) {
        let objects = self.get(file).into_iter().flat_map(|document| document.of_kind(BlockKind::Object));
        let ids: Vec<BlockId> = objects.map(|block| block.id).collect();
        for origin in &mut template.origins {
            origin.block = origin.ordinal.and_then(|ordinal| ids.get(ordinal).copied()).unwrap_or(origin.block);
        }
    }

    /// Writes a document, unless its file has changed since it was read. A file that is gone is made again.
    pub fn save(&mut self, file: Asset, assets: &AssetCache) -> Result<()> {
        let (shown, document) = (assets.sources().display_path(&file.name()), self.open(file, assets)?);
        match read_file(file, assets)? {
            Some(disk) if disk.text == join(&document.saved) => disk.replace(&join(&document.blocks))?,
            Some(disk) => {
                parse(file, disk.text, assets)
                    .map_err(|error| diagnostic!("{error}").help("nothing is written until the file is fixed"))?;
                return Err(diagnostic!(
                    "{shown} has changed since it was read, and the unsaved edits conflict with that"
                )
                .help("choose a version, in a script with `resolve mine` or `resolve theirs`"));
            }
            None => TextFile::create(shown.as_ref(), &join(&document.blocks))?,
        }
        document.saved.clone_from(&document.blocks);
        document.conflict = None;
        Ok(())
    }
}

/// What is on the disk now, or `None` if the file is gone.
pub(crate) fn read_file(file: Asset, assets: &AssetCache) -> Result<Option<TextFile>> {
    assets.folders().locate(&file.name()).ok().map(|path| TextFile::read(&path)).transpose()
}

pub(crate) fn parse(file: Asset, text: String, assets: &AssetCache) -> Result<Source> {
    Source::of_asset(&file.name(), assets.sources().display_path(&file.name()).as_ref(), text)
}
