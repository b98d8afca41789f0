//! Reads one file into a template, in two passes: the first lists the objects, and the second reads their contents.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashSet;
use kumiki::{Asset, Object};
use kumiki_assets::{AssetFolders, Checker, Source, offset_of};
use kumiki_base::{Diagnostic, diagnostic, did_you_mean};
use kumiki_world::World;
use kumiki_world::values::Names;
use toml_edit::{Item, TableLike};

use super::components::{ComponentReader, ID};
use super::layers::{assign_layers, read_layers};
use super::names::{Scope, unknown_layer_error};
use super::{AssetRef, ComponentSpec, External, ObjectSpec, Origin, Target, Template, prefab_file};

/// Nested prefabs multiply, so a few small files could expand to any number of objects.
const SCENE_OBJECT_LIMIT: usize = 1_000_000;
pub const PREFAB_OBJECT_LIMIT: usize = 50_000;

const FILE_KEYS: [&str; 3] = ["layer", "object", "format"];

pub(super) struct Reader<'a> {
    pub source: &'a Arc<Source>,
    /// The name of the prefab, if the file is one.
    pub prefab: Option<&'a str>,
    /// The mods' overrides of the prefab, in order.
    pub changes: &'a [(&'a Arc<Source>, &'a dyn TableLike)],
    pub world: &'a World,
    pub folders: &'a AssetFolders,
    pub allows: &'a dyn Fn(&External) -> bool,
    pub error_limit: usize,
}

/// The objects' tables, each with its index among the `[[object]]`s.
type Tables<'t> = Vec<(&'t dyn TableLike, Option<usize>)>;

/// One object that the file declares.
struct Entry {
    /// The offset of its `parent` key in the file.
    parent_offset: usize,
    /// The keys of the table that do not belong to the object.
    others: &'static [&'static str],
    /// An index into the template's objects.
    index: usize,
    layer: Option<usize>,
    instance_of: Option<Rc<Template>>,
}

impl Reader<'_> {
    /// The template can be instantiated only if there are no errors. `nested` returns a prefab that the file names.
    pub fn read(&self, nested: &mut dyn FnMut(Asset) -> Rc<Template>) -> (Template, Vec<Diagnostic>) {
        let mut checker = Checker::new(self.source).with_limit(self.error_limit);
        let mut template = Template::default();
        if self.prefab.is_none() {
            template.layers = read_layers(&mut checker);
        }
        let tables = self.tables(&mut checker);
        let entries = self.list_objects(&mut checker, &tables, &mut template, nested);
        let subject = if self.prefab.is_some() { "the prefab" } else { "the scene" };
        let scope = Scope::new(&template.layers, &template.objects, subject, self.allows);
        let mut components = ComponentReader::new(self.world, &scope);
        let mut own_layers = vec![None; template.objects.len()];
        let mut unread = entries.iter();
        for_each_table(&mut checker, &tables, |checker, table, _| {
            let Some(entry) = unread.next().filter(|_| !checker.is_full()) else { return };
            own_layers[entry.index] = entry.layer;
            if let Some(prefab) = &entry.instance_of {
                expand_prefab(prefab, &mut template.objects[entry.index..], entry.index, &scope);
            }
            // An importer gives the parent's place in the list, because names can repeat.
            let ordinal = table.get("parent").and_then(Item::as_integer).filter(|_| self.source.is_imported());
            template.objects[entry.index].parent = match ordinal.and_then(|it| entries.get(it as usize)) {
                Some(parent) => Target::Internal(parent.index).object(),
                None => self.parent_of(checker, table, entry.index, &scope),
            };
            components.read(checker, table, entry.others, &mut template.objects[entry.index]);
            if !entry.instance_of.as_ref().is_some_and(|prefab| prefab.is_placeholder) {
                apply_member_overrides(
                    checker,
                    table,
                    entry.index,
                    &mut template.objects[entry.index..],
                    &scope,
                    &mut components,
                );
            }
        });
        for &(source, table) in self.changes.iter().filter(|_| !entries.is_empty()) {
            let mut checker = Checker::new(source).with_limit(self.error_limit);
            apply_overrides(&mut checker, table, &mut template.objects[0], &mut components);
            apply_member_overrides(&mut checker, table, 0, &mut template.objects, &scope, &mut components);
            template.asset_refs.extend(asset_refs(source, &mut checker));
            template.mod_errors.extend(checker.finish(()).err().into_iter().flatten());
        }
        if let Err(index) = assign_layers(&mut template.objects, &own_layers) {
            let entry = &entries[entries.partition_point(|entry| entry.index <= index) - 1];
            let name = &template.objects[entry.index].name;
            let message =
                diagnostic!("`{name}` would be its own ancestor").help("remove a `parent` to break the cycle");
            checker.error(entry.parent_offset, message);
        }
        template.absent.append(&mut components.absent);
        template.external = scope.into_external();
        template.asset_refs.extend(asset_refs(self.source, &mut checker));
        let (mut assets, mut types) = (HashSet::default(), HashSet::default());
        template.asset_refs.retain(|asset_ref| assets.insert((asset_ref.asset.index(), asset_ref.field.clone())));
        template.absent.retain(|(name, _)| types.insert(name.clone()));
        (template, checker.finish(()).err().unwrap_or_default())
    }

    /// The objects' tables. A prefab's root comes first: the keys at the top, or else the first object without a parent.
    fn tables<'t>(&self, checker: &mut Checker<'t>) -> Tables<'t> {
        let top = checker.source.root();
        let mut tables: Vec<_> =
            checker.tables("object").into_iter().zip(0..).map(|((table, _), ordinal)| (table, Some(ordinal))).collect();
        let mut unknown_keys = top.iter().map(|(key, _)| key).filter(|key| !FILE_KEYS.contains(key));
        if self.prefab.is_none() {
            unknown_keys.for_each(|key| checker.unknown_key(top, key, FILE_KEYS));
        } else if unknown_keys.next().is_some() {
            tables.insert(0, (top, None));
        } else if let Some(root) = tables.iter().position(|(table, _)| !table.contains_key("parent")) {
            tables[..=root].rotate_right(1);
        } else {
            checker.error(0, diagnostic!("a prefab needs an `[[object]]` without a `parent`, to be its root"));
        }
        if self.prefab.is_some() && top.get("layer").is_some_and(|layer| !layer.is_str()) {
            let why =
                diagnostic!("a prefab has no layers, and is in the one where it is placed").help("remove `layer`");
            checker.error(offset_of(top, "layer"), why);
        }
        tables
    }

    /// Assigns every object its index and name, including the members of nested prefabs.
    fn list_objects(
        &self,
        checker: &mut Checker<'_>,
        tables: &Tables<'_>,
        template: &mut Template,
        nested: &mut dyn FnMut(Asset) -> Rc<Template>,
    ) -> Vec<Entry> {
        let limit = if self.prefab.is_some() { PREFAB_OBJECT_LIMIT } else { SCENE_OBJECT_LIMIT };
        let (mut entries, mut names, mut count, mut named) = (Vec::new(), Vec::new(), 0, HashSet::default());
        for_each_table(checker, tables, |checker, table, ordinal| {
            if count > limit {
                return;
            }
            let others = if ordinal.is_none() { &FILE_KEYS[..] } else { &[] };
            let at = offset_of(table, "prefab");
            let prefab = checker.get::<String>(table, "prefab").map(|name| prefab_file(self.folders, &name));
            let instance_of = prefab.map(|file| {
                let prefab = nested(file);
                if named.insert(file.index()) {
                    let source = Arc::clone(self.source);
                    template.asset_refs.push(AssetRef {
                        asset: file,
                        field: "prefab".to_owned(),
                        source,
                        offset: checker.in_file(at),
                    });
                    template.asset_refs.extend_from_slice(&prefab.asset_refs);
                    template.absent.extend_from_slice(&prefab.absent);
                }
                prefab
            });
            let layer =
                self.prefab.is_none().then(|| checker.get::<String>(table, "layer")).flatten().and_then(|name| {
                    let place = template.layers.iter().position(|(known, _)| *known == name);
                    let why = || unknown_layer_error("the scene", &name, &template.layers);
                    place.ok_or_else(|| checker.error(offset_of(table, "layer"), why())).ok()
                });
            let index = count;
            count += instance_of.as_ref().map_or(1, |prefab| prefab.objects.len());
            if count > limit {
                checker.error(at, diagnostic!("with its prefabs this has more than {limit} objects").help("use fewer"));
            }
            let block = ordinal.map_or(0, |ordinal| ordinal as u32 + 1);
            template.origins.push(Origin { index, ordinal, block, prefab, layer });
            let id = table.get(ID).filter(|id| !id.is_table_like()).and_then(|_| checker.get::<String>(table, ID));
            names.push((checker.get::<String>(table, "name"), id));
            let parent_offset = checker.in_file(offset_of(table, "parent"));
            entries.push(Entry { parent_offset, others, index, layer, instance_of });
        });
        if count > limit {
            template.origins.clear();
            return Vec::new();
        }
        template.objects.reserve_exact(count);
        for (entry, (name, id)) in entries.iter().zip(names) {
            let layer = entry.layer.unwrap_or(0);
            let stub = |object: &ObjectSpec| ObjectSpec {
                name: object.name.clone(),
                members: object.members,
                parent: (Target::of_object(object.parent).internal())
                    .map_or(Object::NONE, |parent| Target::Internal(entry.index + parent).object()),
                layer,
                ..ObjectSpec::default()
            };
            match &entry.instance_of {
                Some(prefab) => template.objects.extend(prefab.objects.iter().map(stub)),
                None => template.objects.push(ObjectSpec { layer, active: true, ..ObjectSpec::default() }),
            }
            let root = &mut template.objects[entry.index];
            root.members = entry.instance_of.as_ref().map_or(0, |prefab| prefab.objects.len() - 1);
            root.id = id.map(String::into_boxed_str);
            let own_name = self.prefab.filter(|_| entry.index == 0 && root.name.is_empty()).map(str::to_owned);
            if let Some(name) = name.or(own_name) {
                root.name = name;
            }
        }
        if self.prefab.is_some() && count > 0 {
            template.objects[0].members = count - 1;
        }
        entries
    }

    /// In a prefab, an object without a `parent` is a child of the root.
    fn parent_of(&self, checker: &mut Checker<'_>, table: &dyn TableLike, index: usize, scope: &Scope<'_>) -> Object {
        let found = match (checker.get::<String>(table, "parent"), self.prefab) {
            (None, Some(_)) if index > 0 => Ok(Target::Internal(0).object()),
            (None, _) => Ok(Object::NONE),
            (Some(name), None) => scope.object_named(&name),
            (Some(name), Some(_)) => scope
                .find(&name)
                .map(|index| Target::Internal(index).object())
                .ok_or_else(|| scope.unknown_object_error(&name)),
        };
        found.map_err(|why| checker.error(offset_of(table, "parent"), why)).unwrap_or_default()
    }
}

/// Reads the components of one `[[object]]` of a template again, from a text that has only that table. Returns the
/// object with its members, and a template with what they refer to. Returns `None` if the text has errors.
pub fn read_again(
    source: &Arc<Source>,
    (template, origin): (&Template, Origin),
    prefab: Option<&Template>,
    world: &World,
    allows: &dyn Fn(&External) -> bool,
) -> Option<Template> {
    let (mut checker, scope) = (Checker::new(source), Scope::of(template, allows));
    let (&(table, _), mut components) = (checker.tables("object").first()?, ComponentReader::new(world, &scope));
    let old = template.objects.get(origin.index..origin.index + prefab.map_or(1, |it| it.objects.len()))?;
    let mut objects = vec![ObjectSpec { active: true, ..ObjectSpec::default() }; old.len()];
    prefab.into_iter().for_each(|prefab| expand_prefab(prefab, &mut objects, origin.index, &scope));
    components.read(&mut checker, table, &[], &mut objects[0]);
    apply_member_overrides(&mut checker, table, origin.index, &mut objects, &scope, &mut components);
    let objects = objects.into_iter().zip(old).map(|(ObjectSpec { active, components, disabled, .. }, old)| {
        ObjectSpec { active, components, disabled, ..old.clone() }
    });
    let (objects, asset_refs) = (objects.collect(), asset_refs(source, &mut checker));
    checker.finish(Template { objects, asset_refs, external: scope.into_external(), ..Template::default() }).ok()
}

fn for_each_table(
    checker: &mut Checker<'_>,
    tables: &Tables<'_>,
    mut visit: impl FnMut(&mut Checker<'_>, &dyn TableLike, Option<usize>),
) {
    tables.iter().for_each(|&(table, ordinal)| visit(checker, table, ordinal));
    let mut ordinals = 0..;
    checker.for_each_batched_object(|checker, table| visit(checker, table, ordinals.next()));
}

fn asset_refs(source: &Arc<Source>, checker: &mut Checker<'_>) -> Vec<AssetRef> {
    checker
        .assets
        .drain(..)
        .map(|(asset, field, offset)| AssetRef { asset, field, source: Arc::clone(source), offset })
        .collect()
}

/// Fills in the objects of one prefab instance, which begin at `start`, and remaps its handles to those objects.
fn expand_prefab(prefab: &Template, objects: &mut [ObjectSpec], start: usize, scope: &Scope<'_>) {
    let external: Vec<Target> = prefab.external.iter().map(|name| scope.resolve_nested(name)).collect();
    let moved = |target: Target| match target {
        Target::Nothing => target,
        Target::Internal(index) => Target::Internal(start + index),
        Target::External(index) => external[index],
    };
    let object = |handle| moved(Target::of_object(handle)).object();
    let layer = |handle| moved(Target::of_layer(handle)).layer();
    let component = |component: &Rc<ComponentSpec>| match component.has_handles {
        false => Rc::clone(component),
        true => ComponentSpec::new(component.type_name.clone(), component.with_handles(object, layer)),
    };
    for (index, (spec, from)) in objects.iter_mut().zip(&prefab.objects).enumerate() {
        (spec.parent, spec.active) = (object(from.parent), from.active);
        spec.owner = (index > 0).then(|| start + from.owner.unwrap_or(0));
        spec.components = from.components.iter().map(component).collect();
        spec.disabled.clone_from(&from.disabled);
    }
}

/// Applies keys such as `"/wheel"` to the members of the prefab instance at `root`, where `objects` begins.
fn apply_member_overrides(
    checker: &mut Checker<'_>,
    table: &dyn TableLike,
    root: usize,
    objects: &mut [ObjectSpec],
    scope: &Scope<'_>,
    components: &mut ComponentReader<'_>,
) {
    for (key, item) in table.iter() {
        let (Some(path), at) = (key.strip_prefix('/'), offset_of(table, key)) else { continue };
        match (scope.member(root, path), item.as_table_like()) {
            (Some(index), Some(inner)) if !inner.iter().any(|(key, _)| key.starts_with('/')) => {
                apply_overrides(checker, inner, &mut objects[index - root], components);
            }
            (Some(_), _) => checker.error(at, diagnostic!("write it as `\"{key}\".Type.field = value`")),
            (None, _) => {
                let hint = did_you_mean(path.rsplit('/').next().unwrap_or(path), scope.member_names(root));
                checker.error(at, diagnostic!("the prefab has no object `{path}`").help(hint));
            }
        }
    }
}

/// Applies a table of overrides to an object that another file declares.
fn apply_overrides(
    checker: &mut Checker<'_>,
    table: &dyn TableLike,
    object: &mut ObjectSpec,
    components: &mut ComponentReader<'_>,
) {
    for key in ["name", "layer", "parent", "prefab"].into_iter().filter(|key| table.contains_key(key)) {
        checker.error(offset_of(table, key), diagnostic!("`{key}` cannot be changed from outside a prefab"));
    }
    components.read(checker, table, &[], object);
}
