//! Keeps parents and the fields that name objects or layers pointing at the same things, while those are renamed, moved,
//! copied and removed.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use kumiki::Asset;
use kumiki::abi::manifest::Class;
use kumiki::value::Value;
use kumiki_base::{Context, Result, diagnostic};
use kumiki_world::TypeKey;
use kumiki_world::values::for_each_leaf;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Transaction;
use super::values::{at, differences};
use crate::documents::{BlockId, TomlValue, to_toml};
use crate::instances::{Level, is_persistent};
use crate::template::{External, Scope, Target, Template, is_prefab};
use crate::{Instances, ObjectKey};

/// What the references in the scene's file should be once the transaction is over.
#[derive(Default)]
pub(super) struct References {
    /// Names may now mean other objects.
    pub needs_repair: bool,
    /// The objects that were given a parent, or none.
    pub parents: HashMap<BlockId, Option<ObjectKey>>,
    /// Where the objects are that have become members of a new prefab.
    pub moved: HashMap<BlockId, ObjectKey>,
    pub renamed_layers: HashMap<String, String>,
    /// A template that objects were copied from, and the block of each one's copy.
    pub copies: Vec<(Rc<Template>, HashMap<BlockId, BlockId>)>,
    /// The components that the transaction has written itself.
    written: HashSet<(ObjectKey, TypeKey)>,
}

impl References {
    pub fn leave_alone(&mut self, level: &Level, ty: TypeKey) {
        self.written.extend(level.template.key_of(level.index).map(|key| (key, ty)));
    }
}

/// What a handle is written as.
enum Named {
    Nothing,
    /// An index into the template's objects.
    Object(usize),
    Name(String),
}

/// A change to an object, by its index in the new template. The values' handles are [`Target`]s in that.
enum Repair {
    Parent(usize, Target),
    Field(usize, TypeKey, Vec<String>, Value),
}

impl Transaction<'_> {
    /// Reads the changed text, and rewrites each reference that does not mean what it should.
    pub(super) fn repair_references(&mut self) -> Result<()> {
        if !self.references.needs_repair {
            return Ok(());
        }
        self.revision.is_structural = true;
        let (file, (instances, core)) = (self.scene.file, self.sim.split::<Instances>());
        let Some(source) = instances.documents().source(file, core.assets) else { return Ok(()) };
        // A name that means nothing any more reads as an external one.
        let (new, _) = instances.read_as_scene(&core, file, &source?, |_, _| true);
        let scope = Scope::of(&new, &|_| true);
        let repairs = self.find_repairs(&new, &scope)?;
        let external = scope.into_external();
        let (scope, root) = (Scope::of(&new, &|_| true), new.origins.first().and_then(|root| root.ordinal));
        let named = |handle: &Value| match (target_of(handle), handle) {
            (Target::Nothing, _) => Named::Nothing,
            (Target::Internal(index), Value::Layer(_)) => Named::Name(new.layers[index].0.clone()),
            (Target::Internal(index), _) => Named::Object(index),
            (Target::External(index), _) => {
                let (External::Object(name) | External::Layer(name)) = &external[index];
                Named::Name(name.clone())
            }
        };
        for repair in repairs {
            match repair {
                Repair::Parent(index, parent) => {
                    let is_after_root = new.origin_of(index).is_some_and(|origin| origin.ordinal > root);
                    let is_implied = is_prefab(file) && parent == Target::Internal(0) && is_after_root;
                    let parent = Value::Object(if is_implied { Target::Nothing } else { parent }.object());
                    let name = self.convert(file, &new, &scope, &parent, &named)?;
                    self.put_key((file, &new, index), "parent", name)?;
                }
                Repair::Field(index, ty, path, value) => {
                    let value = self.convert(file, &new, &scope, &value, &named)?;
                    self.put_field((file, &new, index), ty, &path, value)?;
                }
            }
        }
        Ok(())
    }

    fn find_repairs(&self, new: &Template, scope: &Scope<'_>) -> Result<Vec<Repair>> {
        let (References { parents, moved, renamed_layers, copies, written, .. }, world) =
            (&self.references, self.sim.world());
        let (index_of, mut repairs, scene) = (new.index_by_key(), Vec::new(), &self.scene.template);
        let index_of = |key: ObjectKey| {
            index_of(moved.get(&key.block).map_or(key, |to| ObjectKey { member: to.member + key.member, ..*to }))
        };
        let originals = [(scene, None)].into_iter();
        for (old, blocks) in originals.chain(copies.iter().map(|(template, blocks)| (template, Some(blocks)))) {
            let copy_of = |key: ObjectKey| blocks?.get(&key.block).map(|&block| ObjectKey { block, ..key });
            let external = |name: External| match scope.resolve_nested(&name) {
                // What was pasted may name things that this scene does not have.
                Target::External(_)
                    if !Rc::ptr_eq(old, scene) && !is_prefab(self.scene.file) && !is_persistent(world, &name) =>
                {
                    Target::Nothing
                }
                target => target,
            };
            let object = |handle| match Target::of_object(handle) {
                Target::Internal(index) => {
                    let index = old.key_of(index).and_then(|key| index_of(copy_of(key).unwrap_or(key)));
                    index.map_or(Target::Nothing, Target::Internal)
                }
                Target::External(index) => external(old.external[index].clone()),
                Target::Nothing => Target::Nothing,
            };
            let layer = |handle| match Target::of_layer(handle) {
                Target::Internal(index) => {
                    let name = renamed_layers.get(&old.layers[index].0).unwrap_or(&old.layers[index].0);
                    new.layers.iter().position(|it| it.0 == *name).map_or(Target::Nothing, Target::Internal)
                }
                Target::External(index) => external(old.external[index].clone()),
                Target::Nothing => Target::Nothing,
            };
            for (before, spec) in old.objects.iter().enumerate() {
                let key = old.key_of(before).and_then(|key| if blocks.is_some() { copy_of(key) } else { Some(key) });
                let Some((key, index)) = key.and_then(|key| Some((key, index_of(key)?))) else { continue };
                let is_declared = new.origin_of(index).is_some_and(|origin| origin.index == index);
                if is_declared
                    && !parents.contains_key(&key.block)
                    && object(spec.parent).object() != new.objects[index].parent
                {
                    repairs.push(Repair::Parent(index, object(spec.parent)));
                }
                let parent = object(spec.parent).internal().filter(|_| !is_declared && moved.contains_key(&key.block));
                let is_inner = |&it: &usize| new.origin_of(it) == new.origin_of(index);
                if parent.filter(is_inner).is_some_and(|it| Target::Internal(it).object() != new.objects[index].parent)
                {
                    let name = &new.objects[parent.unwrap_or_default()].name;
                    return Err(
                        diagnostic!("in the prefab, `{name}` would mean another object").help("rename one of them")
                    );
                }
                for component in spec.components.iter().filter(|component| component.has_handles) {
                    let ty = world.types.find(Class::Component, &component.type_name);
                    let ty = ty.filter(|&ty| !written.contains(&(key, ty)));
                    let Some((ty, read)) = ty.zip(new.objects[index].component(&component.type_name)) else { continue };
                    let wanted = component.with_handles(|it| object(it).object(), |it| layer(it).layer());
                    let paths = differences(&read.value(), &wanted).into_iter();
                    repairs
                        .extend(paths.map(|path| Repair::Field(index, ty, path.clone(), at(&wanted, &path).clone())));
                }
            }
        }
        let mut parents: Vec<_> = parents.iter().collect();
        parents.sort_by_key(|it| it.0);
        for (&block, parent) in parents {
            let none = if is_prefab(self.scene.file) { Target::Internal(0) } else { Target::Nothing };
            let parent = parent.and_then(index_of).map_or(none, Target::Internal);
            let index =
                index_of(ObjectKey { block, member: 0 }).filter(|&it| new.objects[it].parent != parent.object());
            repairs.extend(index.map(|index| Repair::Parent(index, parent)));
        }
        Ok(repairs)
    }

    /// Converts a value whose handles are those of the world.
    pub(super) fn live_to_toml(&mut self, level: &Level, value: &Value) -> Result<Option<TomlValue>> {
        let mut outside = Vec::new();
        for_each_leaf(&mut value.clone(), &mut |leaf| {
            outside.extend(self.sim.world().name_in(leaf).map(|name| (leaf.clone(), name)))
        });
        let named = |handle: &Value| {
            let Some((_, name)) = outside.iter().find(|it| it.0 == *handle) else { return Named::Nothing };
            let index = level.objects.iter().position(|&object| Value::Object(object) == *handle);
            index.map_or_else(|| Named::Name(name.clone()), Named::Object)
        };
        self.convert(level.file, &level.template, &Scope::of(&level.template, &|_| true), value, &named)
    }

    fn convert(
        &mut self,
        file: Asset,
        template: &Template,
        scope: &Scope<'_>,
        value: &Value,
        named: &dyn Fn(&Value) -> Named,
    ) -> Result<Option<TomlValue>> {
        let (mut value, mut outcome) = (value.clone(), Ok(()));
        drop_empty_items(&mut value, &|item| {
            matches!(item, Value::Object(_) | Value::Layer(_)) && matches!(named(item), Named::Nothing)
        });
        for_each_leaf(&mut value, &mut |leaf| {
            let name = match matches!(leaf, Value::Object(_) | Value::Layer(_)).then(|| named(leaf)) {
                None | Some(Named::Nothing) => return,
                Some(Named::Object(index)) => self.name_for(file, template, scope, index),
                Some(Named::Name(name)) if name.is_empty() => {
                    Err(diagnostic!("it refers to an object without a name").help("give that object one"))
                }
                Some(Named::Name(name)) => Ok(name),
            };
            match name {
                Ok(name) => *leaf = Value::Text(name),
                Err(error) => outcome = Err(error),
            }
        });
        outcome.and_then(|()| to_toml(&value, &|_| Ok(None)))
    }

    /// How the file refers to one of its objects. If no name or path leads there, its table is given an `id`.
    fn name_for(&mut self, file: Asset, template: &Template, scope: &Scope<'_>, index: usize) -> Result<String> {
        let origin = template.origin_of(index).context("it refers to a removed object")?;
        let (spec, leads_there) = (&template.objects[origin.index], |name: &String| scope.find(name) == Some(index));
        if leads_there(&template.objects[index].name) {
            return Ok(template.objects[index].name.clone());
        }
        let unnamed =
            || diagnostic!("it refers to an object without a unique name in its prefab").help("give that object one");
        let path = (origin.index != index)
            .then(|| template.member_path(origin.index, index).ok_or_else(unnamed))
            .transpose()?;
        let from = |root: &str| path.as_ref().map_or(root.to_owned(), |path| format!("{root}/{path}"));
        if let Some(name) = [Some(&*spec.name), spec.id.as_deref()].into_iter().flatten().map(from).find(leads_there) {
            return Ok(name);
        }
        if !self.ids.contains_key(&(file, origin.block)) {
            // Ids that differ by content rarely collide when two branches of a file are merged.
            let stem: String = spec.name.chars().filter(|it| it.is_alphanumeric()).take(24).collect();
            let stem = if stem.is_empty() { "object" } else { &stem };
            let mut ids = (0..)
                .map(|seed| format!("{stem}-{:04x}", xxh3_64_with_seed(&spec.content().to_le_bytes(), seed) as u16));
            let id = ids.find(|id| scope.find(id).is_none() && self.ids.values().all(|known| known != id));
            let id = id.context("there is no free id")?;
            self.put_key((file, template, origin.index), "id", Some(TomlValue::Text(id.clone())))?;
            self.ids.insert((file, origin.block), id);
            self.revision.is_structural = true;
        }
        Ok(from(&self.ids[&(file, origin.block)]))
    }
}

fn target_of(handle: &Value) -> Target {
    match *handle {
        Value::Object(object) => Target::of_object(object),
        Value::Layer(layer) => Target::of_layer(layer),
        _ => Target::Nothing,
    }
}

/// A list or a map in a file cannot hold a handle to nothing.
fn drop_empty_items(value: &mut Value, is_empty: &dyn Fn(&Value) -> bool) {
    match value {
        Value::List(items) => {
            items.retain(|item| !is_empty(item));
            items.iter_mut().for_each(|item| drop_empty_items(item, is_empty));
        }
        Value::Map(entries) => {
            entries.retain(|(key, value)| !is_empty(key) && !is_empty(value));
            entries.iter_mut().for_each(|(_, value)| drop_empty_items(value, is_empty));
        }
        Value::Record(fields) => fields.iter_mut().for_each(|(_, field)| drop_empty_items(field, is_empty)),
        Value::Option(Some(inner)) | Value::Variant(_, inner) => drop_empty_items(inner, is_empty),
        _ => {}
    }
}
