//! Copying objects as text: to the clipboard, within a scene, and into a new prefab.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use kumiki::value::Value;
use kumiki::{Asset, Layer, Object, Transform};
use kumiki_assets::Source;
use kumiki_base::{Context, Result, diagnostic};
use kumiki_sim::Simulation;
use kumiki_world::Pose;
use kumiki_world::values::value_of;

use super::objects::{local_transform, short_name, subtrees};
use super::values::{at, differences};
use super::{Placement, Transaction};
use crate::documents::{Address, BlockId, BlockKind, Operation, TextFile, TomlValue, put, split, to_toml};
use crate::template::{Origin, Target, Template, TemplateContext, prefab_file};
use crate::{Instances, ObjectKey};

/// The objects and their descendants as `[[object]]`s. Those without a parent among them have their place in the world.
pub fn copy(sim: &mut Simulation, objects: &[Object]) -> Result<String> {
    let mut text = String::new();
    Transaction::run(sim, true, |transaction| {
        let roots = transaction.roots(objects, "copied")?;
        let blocks = transaction.detached_blocks(&roots, &Pose::IDENTITY)?;
        text = blocks.into_iter().map(|(_, text)| text).collect::<Vec<_>>().join("\n");
        Ok(())
    })?;
    Ok(text)
}

impl Transaction<'_> {
    /// Each copy has the parent of its original, and follows that in the file.
    pub fn duplicate(&mut self, objects: &[Object]) -> Result<()> {
        let (roots, template) = (self.roots(objects, "duplicated")?, Rc::clone(&self.scene.template));
        let origins = subtrees(&template, &roots);
        let texts = origins.iter().map(|it| Ok((*it, self.block_text(it.block)?))).collect::<Result<Vec<_>>>()?;
        let after = origins.iter().max_by_key(|origin| origin.ordinal).map_or(0, |origin| origin.block);
        self.insert_copies(template, &texts, &roots, after).map(drop)
    }

    /// Adds the objects of a TOML text. Without a `layer`, each goes to the one that it names, or else to the first.
    pub fn paste(&mut self, text: &str, layer: Option<Layer>) -> Result<()> {
        let source = Arc::new(Source::from_text("the clipboard".as_ref(), text.to_owned())?);
        let (instances, core) = self.sim.split::<Instances>();
        // The errors that matter are found when the scene is read with the objects in it.
        let cx = TemplateContext { error_limit: usize::MAX, ..TemplateContext::new(core.assets, core.world) };
        let template = Rc::new(instances.prefab_cache.scene(&source, cx, &|_| true).0);
        let blocks = split(text).into_iter().filter(|block| block.kind == BlockKind::Object);
        let texts: Vec<_> =
            template.origins.iter().zip(blocks).map(|(it, block)| (*it, block.body().to_owned())).collect();
        if texts.is_empty() {
            return Err(
                diagnostic!("the clipboard has no objects").help("copy some, or lines that begin with `[[object]]`")
            );
        }
        let is_root = |&index: &usize| Target::of_object(template.objects[index].parent).internal().is_none();
        let roots: Vec<usize> = texts.iter().map(|it| it.0.index).filter(is_root).collect();
        let (after, layer) = (
            self.last_block()?,
            layer.map(|layer| self.layer_key(Placement { layer, ..Placement::default() })).transpose()?,
        );
        for ((origin, text), block) in
            texts.iter().zip(self.insert_copies(Rc::clone(&template), &texts, &roots, after)?)
        {
            let is_root = roots.binary_search(&origin.index).is_ok();
            let named = toml_edit::Document::parse(text)
                .ok()
                .and_then(|it| Some(it["object"][0].get("layer")?.as_str()?.to_owned()));
            let named = named
                .filter(|name| self.scene.template.layers.iter().skip(usize::from(is_root)).any(|it| it.0 == *name));
            self.put_text(block, "layer", layer.clone().map_or(named, |layer| layer.filter(|_| is_root)))?;
            if is_root {
                self.put_text(block, "parent", None)?;
                self.references.parents.insert(block, None);
            }
        }
        Ok(())
    }

    /// Writes the objects to a new prefab file, and puts an instance of it in their place.
    pub fn make_prefab(&mut self, objects: &[Object], name: &str) -> Result<Asset> {
        let (roots, template) = (self.roots(objects, "made a prefab")?, Rc::clone(&self.scene.template));
        let (&first, folders) = (roots.first().context("nothing is selected")?, self.sim.assets().folders());
        let file = prefab_file(folders, &format!("{}.toml", name.trim_end_matches(".toml")));
        let (path, is_group) = (folders.new_file(&file.name())?, roots.len() > 1);
        let (world, object) = (self.sim.world(), self.scene.objects[first]);
        let (parent, position) = (world.parent(object), world.current_pose(object).position);
        let place = Placement { layer: world.layer_of(object).unwrap_or_default(), parent, before: None };
        let (center, outer) =
            (Pose { position, ..Pose::IDENTITY }, parent.map_or(Pose::IDENTITY, |it| world.current_pose(it)));
        let own = if is_group { center } else { world.current_pose(object) };
        let mut blocks = self.detached_blocks(&roots, &center)?;
        blocks.sort_by_key(|(origin, _)| origin.index != first);
        let text = blocks.iter().map(|(_, text)| {
            let mut text = text.clone();
            put(&mut text, "\n", Address::object(0), &["layer".to_owned()], None).map(|()| text)
        });
        let text =
            is_group.then(|| Ok("[[object]]\n".to_owned())).into_iter().chain(text).collect::<Result<Vec<_>>>()?;

        let stem = short_name(file).rsplit('/').next().unwrap_or_default().to_owned();
        let root_name = if is_group { stem } else { template.objects[first].name.clone() };
        let block = self.insert("[[object]]\n", blocks[0].0.block)?;
        self.put_text(block, "name", Some(root_name).filter(|name| !name.is_empty()))?;
        self.put_text(block, "layer", self.layer_key(place)?)?;
        self.put_text(block, "prefab", Some(short_name(file)))?;
        let local = local_transform(&own, &outer).context("its parent has a scale of zero")?;
        let inherited = local_transform(&own, &center).unwrap_or_default();
        for (keys, value) in transform_keys(&inherited, &local)? {
            self.perform(self.scene.file, Operation::Put(Address::object(block), keys, value))?;
        }
        let parent = Target::of_object(template.objects[first].parent).internal().and_then(|it| template.key_of(it));
        self.references.parents.insert(block, parent);
        let mut member = usize::from(is_group);
        for (origin, _) in &blocks {
            self.references.moved.insert(origin.block, ObjectKey { block, member });
            member += 1 + template.objects[origin.index].members;
            self.perform(self.scene.file, Operation::Remove(origin.block))?;
        }
        self.created.push(ObjectKey { block, member: 0 });
        TextFile::create(&path, &text.join("\n"))?;
        self.new_files.push(path);
        Ok(file)
    }

    /// Returns the new blocks. The roots get names that no object has yet.
    fn insert_copies(
        &mut self,
        from: Rc<Template>,
        texts: &[(Origin, String)],
        roots: &[usize],
        mut after: BlockId,
    ) -> Result<Vec<BlockId>> {
        let mut names: HashSet<String> = self.scene.template.objects.iter().map(|it| it.name.clone()).collect();
        let (mut copies, mut blocks) = (HashMap::default(), Vec::new());
        for (origin, text) in texts {
            after = self.insert(text, after)?;
            let spec = &from.objects[origin.index];
            if spec.id.is_some() {
                self.put_text(after, "id", None)?;
            }
            if roots.binary_search(&origin.index).is_ok() {
                let name = kumiki_base::unique_name(&spec.name, |name| !name.is_empty() && names.contains(name));
                if name != spec.name {
                    self.put_text(after, "name", Some(name.clone()))?;
                }
                names.insert(name);
                self.created.push(ObjectKey { block: after, member: 0 });
            }
            copies.insert(origin.block, after);
            blocks.push(after);
        }
        self.references.copies.push((from, copies));
        Ok(blocks)
    }

    fn put_text(&mut self, block: BlockId, key: &str, text: Option<String>) -> Result<()> {
        self.perform(
            self.scene.file,
            Operation::Put(Address::object(block), vec![key.to_owned()], text.map(TomlValue::Text)),
        )
    }

    fn block_text(&mut self, block: BlockId) -> Result<String> {
        let document = self.document(self.scene.file)?;
        let block = document.of_kind(BlockKind::Object).find(|it| it.id == block);
        let block = block.context("the objects of this file do not each have their own consecutive lines")?;
        Ok(block.body().lines().flat_map(|line| [line, "\n"]).collect())
    }

    /// The text of each object in these trees. The roots have no parent, and are placed relative to `space`.
    fn detached_blocks(&mut self, roots: &[usize], space: &Pose) -> Result<Vec<(Origin, String)>> {
        let blocks = subtrees(&self.scene.template, roots).into_iter().map(|origin| {
            let (mut text, object) = (self.block_text(origin.block)?, self.scene.objects[origin.index]);
            let world = self.sim.world();
            if roots.binary_search(&origin.index).is_ok() {
                let layer = self.scene.template.objects[origin.index].layer;
                let layer = (layer > 0).then(|| TomlValue::Text(self.scene.template.layers[layer].0.clone()));
                let mut changes = vec![(vec!["parent".to_owned()], None), (vec!["layer".to_owned()], layer)];
                if world.parent(object).is_some() || space.position != Pose::IDENTITY.position {
                    let old = world.builtin::<Transform>(object, kumiki_world::Builtins::TRANSFORM).unwrap_or_default();
                    changes.extend(transform_keys(
                        &old,
                        &local_transform(&world.current_pose(object), space).unwrap_or(old),
                    )?);
                }
                changes
                    .iter()
                    .try_for_each(|(keys, value)| put(&mut text, "\n", Address::object(0), keys, value.as_ref()))?;
            }
            Ok((origin, text))
        });
        blocks.collect()
    }
}

/// The keys that turn one transform into another.
fn transform_keys(old: &Transform, new: &Transform) -> Result<Vec<(Vec<String>, Option<TomlValue>)>> {
    let new: Value = value_of(new);
    let keys = differences(&value_of(old), &new).into_iter().map(|path| {
        Ok(([vec!["Transform".to_owned()], path.clone()].concat(), to_toml(at(&new, &path), &|_| Ok(None))?))
    });
    keys.collect()
}
