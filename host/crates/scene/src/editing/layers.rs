//! Adding, changing, reordering and removing the layers of a scene.

use std::rc::Rc;

use kumiki::Layer;
use kumiki::value::Value;
use kumiki_base::{Context, Result, diagnostic};
use kumiki_world::values::value_of;

use super::Transaction;
use super::objects::subtrees;
use super::values::{at, differences};
use crate::documents::{Address, Block, BlockId, BlockKind, Operation, TomlValue, to_toml};
use crate::template::{Target, is_prefab};

impl Transaction<'_> {
    /// The new layer is drawn over the others.
    pub fn add_layer(&mut self, name: &str) -> Result<()> {
        let last = self.layer_address(self.scene.layers.len() - 1)?;
        self.insert_layer(name, last.block).map(drop)
    }

    /// `settings` has the fields to change.
    pub fn edit_layer(&mut self, layer: Layer, settings: &Value) -> Result<()> {
        let index = self.layer_index(layer)?;
        let address = self.layer_address(index)?;
        differences(&value_of(&self.scene.template.layers[index].1), settings).into_iter().try_for_each(|path| {
            let value = to_toml(at(settings, &path), &|_| Ok(None))?;
            self.perform(self.scene.file, Operation::Put(address, path, value))
        })
    }

    pub fn rename_layer(&mut self, layer: Layer, name: &str) -> Result<()> {
        let (index, template, file) = (self.layer_index(layer)?, Rc::clone(&self.scene.template), self.scene.file);
        let (address, text) = (self.layer_address(index)?, Some(TomlValue::Text(name.to_owned())));
        self.perform(file, Operation::Put(address, vec!["name".to_owned()], text.clone()))?;
        self.references.renamed_layers.insert(template.layers[index].0.clone(), name.to_owned());
        self.references.needs_repair = true;
        let mut named = template.origins.iter().filter(|origin| origin.layer == Some(index));
        named.try_for_each(|origin| self.put_key((file, &template, origin.index), "layer", text.clone()))
    }

    /// `place` is its new index among the scene's layers.
    pub fn move_layer(&mut self, layer: Layer, place: usize) -> Result<()> {
        let (index, template, file) = (self.layer_index(layer)?, Rc::clone(&self.scene.template), self.scene.file);
        let place = place.min(template.layers.len() - 1);
        if place == index {
            return Ok(());
        }
        let (moved, other) = (self.layer_address(index)?.block, self.layer_address(place)?.block);
        let document = self.document(file)?;
        let after = if place > index { other } else { document.blocks[document.place_of(other)?.saturating_sub(1)].id };
        self.perform(file, Operation::Move(moved, after))?;
        self.references.needs_repair = true;
        // The objects that name no layer are in the first.
        let has_no_parent = |index: usize| Target::of_object(template.objects[index].parent).internal().is_none();
        let unnamed = template.origins.iter().filter(|it| it.layer.is_none() && has_no_parent(it.index));
        let first = Some(TomlValue::Text(template.layers[0].0.clone()));
        let mut unnamed = unnamed.filter(|_| place == 0 || index == 0);
        unnamed.try_for_each(|origin| self.put_key((file, &template, origin.index), "layer", first.clone()))
    }

    /// Also removes its objects and their descendants.
    pub fn remove_layer(&mut self, layer: Layer) -> Result<()> {
        let (index, template) = (self.layer_index(layer)?, Rc::clone(&self.scene.template));
        if template.layers.len() == 1 {
            return Err(diagnostic!("a scene needs at least one layer"));
        }
        let own = template.origins.iter().map(|origin| origin.index).filter(|&it| template.objects[it].layer == index);
        let objects = subtrees(&template, &own.collect::<Vec<_>>()).into_iter().map(|origin| origin.block);
        self.references.needs_repair = true;
        let blocks: Vec<BlockId> = objects.chain([self.layer_address(index)?.block]).collect();
        blocks.into_iter().try_for_each(|block| self.perform(self.scene.file, Operation::Remove(block)))
    }

    pub(super) fn layer_index(&self, layer: Layer) -> Result<usize> {
        let index = self.scene.layers.iter().position(|&it| it == layer);
        index.ok_or_else(|| diagnostic!("that layer is not in {}", self.scene.file))
    }

    /// A scene without a `[[layer]]` is given the one that it has by default.
    fn layer_address(&mut self, index: usize) -> Result<Address> {
        if is_prefab(self.scene.file) {
            return Err(diagnostic!("a prefab has no layers"));
        }
        let document = self.document(self.scene.file)?;
        let written = document.of_kind(BlockKind::Layer).nth(index).map(|block| block.id);
        let is_in_head = toml_edit::Document::parse(&*document.blocks[0].text).is_ok_and(|it| it.contains_key("layer"));
        if is_in_head {
            return Err(diagnostic!("the layers of {} do not each have their own lines", self.scene.file)
                .help("write each as a `[[layer]]`"));
        }
        let name = self.scene.template.layers.get(index).context("that layer is gone")?.0.clone();
        let block = written.map_or_else(|| self.insert_layer(&name, 0), Ok)?;
        Ok(Address { block, table: Some(("layer", 0)) })
    }

    fn insert_layer(&mut self, name: &str, after: BlockId) -> Result<BlockId> {
        let (id, text) = (
            self.document(self.scene.file)?.new_id(),
            format!("[[layer]]\nname = {}\n", TomlValue::Text(name.to_owned())),
        );
        self.revision.is_structural = true;
        let block = Block { id, kind: BlockKind::Layer, text: text.into() };
        self.perform(self.scene.file, Operation::Insert(block, after)).map(|()| id)
    }
}
