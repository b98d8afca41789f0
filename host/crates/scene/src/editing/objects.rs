//! Creating, removing, renaming and moving objects.

use foldhash::HashSet;
use kumiki::abi::manifest::Class;
use kumiki::value::Value;
use kumiki::{Asset, Layer, Object, Transform};
use kumiki_assets::Source;
use kumiki_base::{Context, Result, diagnostic, did_you_mean};
use kumiki_world::values::value_of;
use kumiki_world::{Builtins, Pose};
use toml_edit::Key;

use super::Transaction;
use super::values::{at, complete, differences, file_value};
use crate::ObjectKey;
use crate::documents::{Block, BlockId, BlockKind, Operation, TomlValue, has_named_fields};
use crate::instances::Level;
use crate::template::{Origin, Template, is_prefab, prefab_file};

/// Where an object goes. It is in its parent's layer if it has a parent.
#[derive(Clone, Copy, Debug, Default)]
pub struct Placement {
    pub layer: Layer,
    pub parent: Option<Object>,
    /// The sibling that it comes before.
    pub before: Option<Object>,
}

#[derive(Clone, Debug, Default)]
pub struct NewObject {
    /// If it is empty, an instance has the name that its prefab gives it.
    pub name: String,
    /// A name or a path, as in a file.
    pub prefab: Option<String>,
    pub components: Vec<(String, Value)>,
}

impl Transaction<'_> {
    pub fn create(&mut self, object: &NewObject, place: Placement) -> Result<()> {
        let text = |key: &str, text: &str| format!("{key} = {}\n", TomlValue::Text(text.to_owned()));
        let mut lines = "[[object]]\n".to_owned();
        lines.extend((!object.name.is_empty()).then(|| text("name", &object.name)));
        lines.extend(self.layer_key(place)?.map(|layer| text("layer", &layer)));
        let parent = place.parent.map(|parent| self.level(parent)).transpose()?;
        if let Some(parent) = parent.as_ref().filter(|parent| parent.index > 0 || !is_prefab(parent.file)) {
            let name = self.live_to_toml(parent, &Value::Object(parent.objects[parent.index]))?;
            lines.extend(name.map(|name| format!("parent = {name}\n")));
        }
        if let Some(name) = &object.prefab {
            let assets = self.sim.assets();
            let file = prefab_file(assets.folders(), name);
            if !assets.exists(file) {
                let files = assets.folders().list("prefabs");
                let names = files.iter().filter_map(|file| file.strip_prefix("prefabs/")?.strip_suffix(".toml"));
                return Err(diagnostic!("there is no prefab `{name}`").help(did_you_mean(name, names)));
            }
            assets.wait::<Source>(file)?;
            lines += &text("prefab", &short_name(file));
        }
        for (name, value) in &object.components {
            lines += &self.component_lines(name, value)?;
        }
        let after = self.last_block()?;
        let block = self.insert(&lines, after)?;
        self.references.parents.insert(block, parent.and_then(|parent| parent.template.key_of(parent.index)));
        self.created.push(ObjectKey { block, member: 0 });
        Ok(())
    }

    /// Also removes their descendants.
    pub fn delete(&mut self, objects: &[Object]) -> Result<()> {
        let roots = self.roots(objects, "removed")?;
        self.references.needs_repair = true;
        let origins = subtrees(&self.scene.template, &roots);
        origins.iter().try_for_each(|origin| self.perform(self.scene.file, Operation::Remove(origin.block)))
    }

    pub fn rename(&mut self, object: Object, name: &str) -> Result<()> {
        let level = self.declared(object, "renamed")?;
        self.references.needs_repair = true;
        self.put_key(level.place(), "name", (!name.is_empty()).then(|| TomlValue::Text(name.to_owned())))
    }

    /// Changes the objects' parent, layer or order. They keep their places in the world.
    pub fn move_to(&mut self, objects: &[Object], place: Placement) -> Result<()> {
        let (roots, file) = (self.roots(objects, "moved")?, self.scene.file);
        let parent = place.parent.or(is_prefab(file).then(|| self.scene.objects[0]));
        let (outer, layer) = (parent.map(|it| self.level(it)).transpose()?, self.layer_key(place)?);
        self.references.needs_repair = true;
        for &index in &roots {
            let (level, world) = (Level { index, ..self.scene.clone() }, self.sim.world());
            let (object, origin) = (level.objects[index], level.template.origin_of(index).context("it is gone")?);
            if outer.as_ref().is_some_and(|outer| level.template.self_and_ancestors(outer.index).any(|it| it == index))
            {
                return Err(diagnostic!("{} cannot become its own descendant", world.describe(object)));
            }
            let is_reparented = world.parent(object) != parent;
            let changes_layer = parent.is_none() && world.layer_of(object) != Some(place.layer);
            if is_reparented {
                let outer_pose = parent.map_or(Pose::IDENTITY, |parent| world.current_pose(parent));
                let local = local_transform(&world.current_pose(object), &outer_pose);
                let local = local.ok_or_else(|| diagnostic!("the new parent has a scale of zero"))?;
                let mut wanted = file_value(self.sim, &level, Builtins::TRANSFORM)?;
                kumiki_world::values::overlay(&mut wanted, value_of(&local));
                self.write(&level, Builtins::TRANSFORM, wanted)?;
            }
            if is_reparented || changes_layer {
                self.put_key(level.place(), "layer", layer.clone().map(TomlValue::Text))?;
            }
            self.references.parents.insert(origin.block, outer.as_ref().and_then(|it| it.template.key_of(it.index)));
        }
        place.before.map_or(Ok(()), |before| self.reorder(&roots, before))
    }

    /// `Object::NONE` as the sibling moves them to the end.
    fn reorder(&mut self, roots: &[usize], sibling: Object) -> Result<()> {
        let (file, origins) = (self.scene.file, subtrees(&self.scene.template, roots));
        let level = (sibling != Object::NONE).then(|| self.level(sibling)).transpose()?;
        // The members of an instance come before its other children, wherever those are.
        let key = level.and_then(|level| level.template.key_of(level.index));
        let mut after = match key {
            Some(ObjectKey { block, member: 0 }) if block > 0 => {
                let document = self.document(file)?;
                document.blocks[document.place_of(block)? - 1].id
            }
            Some(key) => key.block,
            None => self.last_block()?,
        };
        for origin in origins.iter().filter(|origin| key.is_none_or(|key| key.block != origin.block)) {
            self.perform(file, Operation::Move(origin.block, std::mem::replace(&mut after, origin.block)))?;
        }
        Ok(())
    }

    pub(super) fn insert(&mut self, text: &str, after: BlockId) -> Result<BlockId> {
        let id = self.document(self.scene.file)?.new_id();
        self.references.needs_repair = true;
        let block = Block { id, kind: BlockKind::Object, text: text.into() };
        self.perform(self.scene.file, Operation::Insert(block, after)).map(|()| id)
    }

    /// The block that new objects follow.
    pub(super) fn last_block(&mut self) -> Result<BlockId> {
        let blocks = &self.document(self.scene.file)?.blocks;
        let last = blocks.iter().rfind(|block| block.kind == BlockKind::Object).or(blocks.last());
        Ok(last.map_or(0, |block| block.id))
    }

    /// The `layer` that an object needs to be in this place.
    pub(super) fn layer_key(&self, place: Placement) -> Result<Option<String>> {
        if place.parent.is_some() {
            return Ok(None);
        }
        let index = self.layer_index(place.layer)?;
        Ok((index > 0).then(|| self.scene.template.layers[index].0.clone()))
    }

    fn component_lines(&mut self, name: &str, value: &Value) -> Result<String> {
        let ty = self.sim.world().types.find(Class::Component, name);
        let ty = ty.ok_or_else(|| diagnostic!("there is no component `{name}`"))?;
        let (default, wanted) = (complete(self.sim, ty, &Value::Keep)?, complete(self.sim, ty, value)?);
        let paths = if has_named_fields(&wanted) { differences(&default, &wanted) } else { vec![Vec::new()] };
        let mut lines = String::new();
        for path in paths {
            let keys = name.split('.').chain(path.iter().map(String::as_str)).map(|key| Key::new(key).to_string());
            let value = self
                .live_to_toml(&self.scene.clone(), at(&wanted, &path))
                .context(format_args!("cannot write `{name}`"))?;
            lines.extend(value.map(|value| format!("{} = {value}\n", keys.collect::<Vec<_>>().join("."))));
        }
        Ok(if lines.is_empty() && ty != Builtins::TRANSFORM { format!("{name} = {{}}\n") } else { lines })
    }

    /// Fails for a member of a prefab instance.
    fn declared(&self, object: Object, verb: &str) -> Result<Level> {
        let level = self.level(object)?;
        match level.template.origin_of(level.index) {
            Some(Origin { index, prefab: Some(prefab), .. }) if index != level.index => Err(diagnostic!(
                "{} is part of {prefab}, so it cannot be {verb} from here",
                self.sim.world().describe(object)
            )
            .help("open the prefab, or switch the object off")),
            _ => Ok(level),
        }
    }

    /// The indices of the objects that have no ancestor among the others, in the file's order.
    pub(super) fn roots(&self, objects: &[Object], verb: &str) -> Result<Vec<usize>> {
        let all = objects.iter().map(|&it| self.level(it).map(|it| it.index)).collect::<Result<HashSet<usize>>>()?;
        let is_root =
            |&index: &usize| !self.scene.template.self_and_ancestors(index).skip(1).any(|it| all.contains(&it));
        let mut roots: Vec<usize> = all.iter().copied().filter(is_root).collect();
        roots.sort_unstable();
        if is_prefab(self.scene.file) && roots.first() == Some(&0) {
            return Err(diagnostic!("the root of a prefab cannot be {verb}"));
        }
        roots.iter().try_for_each(|&index| self.declared(self.scene.objects[index], verb).map(drop))?;
        Ok(roots)
    }
}

/// The objects that the file declares in the trees of the sorted `roots`, in its order.
pub(super) fn subtrees(template: &Template, roots: &[usize]) -> Vec<Origin> {
    let is_within =
        |origin: &Origin| template.self_and_ancestors(origin.index).any(|it| roots.binary_search(&it).is_ok());
    template.origins.iter().copied().filter(is_within).collect()
}

/// How a `prefab` key names the file.
pub(super) fn short_name(file: Asset) -> String {
    let path = file.name();
    path.strip_prefix("prefabs/").and_then(|it| it.strip_suffix(".toml")).unwrap_or(&path).to_owned()
}

/// The transform that gives an object this pose under that parent, without the noise of the arithmetic.
pub(super) fn local_transform(pose: &Pose, parent: &Pose) -> Option<Transform> {
    let Transform { position, rotation, scale } = pose.relative_to(parent)?.to_transform();
    let position = position.map(|it| ((f64::from(it) * 1e4).round() / 1e4) as f32);
    Some(Transform { position, rotation, scale: scale.map(|it| format!("{it:.4e}").parse().unwrap_or(it)) })
}
