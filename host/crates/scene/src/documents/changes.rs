//! Changes to documents. Each is kept twice: as the blocks that it replaced, for undo, and as operations, which can be
//! applied again to another version of the text.

use kumiki::Asset;
use kumiki_assets::AssetCache;
use kumiki_base::{Context, Result, diagnostic};
use toml_edit::Item;

use super::{Block, BlockId, BlockKind, Document, Documents, TomlValue, put};

/// The table of one object or layer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Address {
    pub block: BlockId,
    /// An array of tables and an index into it, within the block. `None` for the keys at the top.
    pub table: Option<(&'static str, usize)>,
}

impl Address {
    pub(crate) fn object(block: BlockId) -> Self {
        Self { block, table: Some(("object", 0)) }
    }

    pub(crate) fn find(self, document: &Item) -> Result<&Item> {
        let table = self.table.map_or(Some(document), |(key, index)| document.get(key)?.get(index));
        table.context("its object or layer is not in the file")
    }
}

#[derive(Clone, Debug)]
pub enum Operation {
    /// Sets the value under these keys, or with `None` removes it.
    Put(Address, Vec<String>, Option<TomlValue>),
    /// Adds a block after the one with this id, or at the end if that is gone.
    Insert(Block, BlockId),
    Remove(BlockId),
    /// Moves the first block to just after the second.
    Move(BlockId, BlockId),
}

#[derive(Clone, Debug)]
pub struct Splice {
    pub file: Asset,
    /// An index into the blocks.
    pub at: usize,
    pub removed: Vec<Block>,
    pub inserted: Vec<Block>,
}

#[derive(Clone, Debug, Default)]
pub struct Revision {
    pub splices: Vec<Splice>,
    pub operations: Vec<(Asset, Operation)>,
    /// It changes more than the values of existing components.
    pub is_structural: bool,
}

impl Revision {
    /// The splices that undo it.
    #[must_use]
    pub fn reversed(&self) -> Self {
        let splices = self.splices.iter().rev().cloned();
        let splices = splices.map(|it| Splice { removed: it.inserted, inserted: it.removed, ..it }).collect();
        Self { splices, operations: Vec::new(), is_structural: self.is_structural }
    }

    /// Appends the revision that followed it. A long drag leaves one version of each block.
    pub fn absorb(&mut self, next: Self) {
        self.is_structural |= next.is_structural;
        for splice in next.splices {
            let mut known = self.splices.iter_mut().rev().filter(|_| !self.is_structural);
            match known.find(|it| (it.file, it.at) == (splice.file, splice.at)) {
                Some(known) => known.inserted = splice.inserted,
                None => self.splices.push(splice),
            }
        }
        for (file, operation) in next.operations {
            self.operations.retain(|known| match (&known.1, &operation) {
                (Operation::Put(at, keys, _), Operation::Put(next_at, next_keys, _)) => {
                    (known.0, at, keys) != (file, next_at, next_keys)
                }
                _ => true,
            });
            self.operations.push((file, operation));
        }
    }
}

impl Documents {
    pub(crate) fn apply(&mut self, splices: &[Splice]) {
        for splice in splices {
            if let Some(document) = self.open.get_mut(&splice.file) {
                document.blocks.splice(splice.at..splice.at + splice.removed.len(), splice.inserted.iter().cloned());
                self.log.push(splice.clone());
            }
        }
    }

    /// Performs the operation, and adds it to the revision.
    pub(crate) fn perform(
        &mut self,
        file: Asset,
        operation: Operation,
        assets: &AssetCache,
        revision: &mut Revision,
    ) -> Result<()> {
        let document = self.open(file, assets)?;
        if document.blocks[0].kind == BlockKind::Whole && !matches!(operation, Operation::Put(..)) {
            return Err(diagnostic!("the objects of {file} do not each have their own consecutive lines")
                .help("write each as an `[[object]]`, with its tables right after it"));
        }
        let (mut writer, known) = (Writer { file, document, splices: Vec::new() }, revision.splices.len());
        let outcome = writer.perform(&operation);
        revision.splices.append(&mut writer.splices);
        self.log.extend_from_slice(&revision.splices[known..]);
        revision.operations.push((file, operation));
        outcome
    }
}

struct Writer<'a> {
    file: Asset,
    document: &'a mut Document,
    splices: Vec<Splice>,
}

impl Writer<'_> {
    fn perform(&mut self, operation: &Operation) -> Result<()> {
        match *operation {
            Operation::Put(address, ref keys, ref value) => {
                let at = self.document.place_of(address.block)?;
                let mut text = self.document.blocks[at].text.to_string();
                put(&mut text, self.document.newline, address, keys, value.as_ref())?;
                self.rewrite(at, &text);
            }
            Operation::Insert(ref block, after) => self.insert(block, after),
            Operation::Remove(id) => _ = self.remove(id)?,
            Operation::Move(id, after) if id == after => {}
            Operation::Move(id, after) => {
                if self.document.place_of(id)? != self.document.place_of(after)? + 1 {
                    self.remove(id).map(|block| self.insert(&block, after))?;
                }
            }
        }
        Ok(())
    }

    fn splice(&mut self, at: usize, count: usize, inserted: Vec<Block>) {
        let removed = self.document.blocks.splice(at..at + count, inserted.iter().cloned()).collect();
        self.splices.push(Splice { file: self.file, at, removed, inserted });
    }

    fn rewrite(&mut self, at: usize, text: &str) {
        if *self.document.blocks[at].text != *text {
            self.splice(at, 1, vec![self.document.blocks[at].with_text(text)]);
        }
    }

    /// A blank line goes above the block, except at the top of the file.
    fn insert(&mut self, block: &Block, after: BlockId) {
        let (after, newline) =
            (self.document.place_of(after).unwrap_or(self.document.blocks.len() - 1), self.document.newline);
        let above = self.document.blocks[after].text.to_string();
        if !above.is_empty() && !above.ends_with('\n') {
            self.rewrite(after, &(above.clone() + newline));
        }
        let lines = block.body().lines().flat_map(|line| [line, newline]);
        let text: String = (!above.is_empty()).then_some(newline).into_iter().chain(lines).collect();
        self.splice(after + 1, 0, vec![block.with_text(&text)]);
        if let Some(next) = self.document.blocks.get(after + 2).filter(|it| above.is_empty() && it.body() == &*it.text)
        {
            self.rewrite(after + 2, &[newline, &next.text].concat());
        }
    }

    fn remove(&mut self, id: BlockId) -> Result<Block> {
        let at = self.document.place_of(id)?;
        let block = self.document.blocks[at].clone();
        self.splice(at, 1, Vec::new());
        if let Some(next) = self.document.blocks.get(at).filter(|_| self.document.blocks[at - 1].text.is_empty()) {
            self.rewrite(at, &String::from(next.body()));
        }
        Ok(block)
    }
}
