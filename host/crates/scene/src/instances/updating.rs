//! Applies a file edit to the live objects. Only what the edit changed is written.

use std::collections::BTreeMap;
use std::rc::Rc;

use kumiki::abi::manifest::Class;
use kumiki::value::{Schema, Value, to_bytes};
use kumiki::{Asset, Layer, Object};
use kumiki_assets::Source;
use kumiki_base::Code;
use kumiki_sim::{Command, Core, PluginId};
use kumiki_world::values::{Conformer, NoNames, difference, overlay, value_of};
use kumiki_world::{Builtins, TypeKey};

use super::matching::{Identity, match_blocks, match_objects};
use super::replaced::FieldEdit;
use super::spawning::{allocate, instantiate, stage_component};
use super::{Handles, Instances, Overrides, SceneInstance};
use crate::template::{ComponentSpec, ObjectSpec, Target, Template};

/// One object, as the old and the new version of its file have it.
type Versions<'a> = [(Handles<'a>, &'a ObjectSpec); 2];

impl Instances {
    /// Called after the types change. An edit that was invalid may now be valid. Also, the names in the fields of a
    /// newly loaded type were resolved in the whole world, and must now be resolved within each prefab instance.
    pub(super) fn update_for_types(&mut self, core: &mut Core<'_>) {
        self.prefab_cache.invalidate();
        let has_errors = self.prefab_cache.has_errors() || self.scenes.iter().any(|it| !it.errors.is_empty());
        let types = &core.world.types;
        let is_loaded =
            |(name, _): &(String, _)| types.find(Class::Component, name).is_some_and(|it| !types[it].is_absent());
        let scene = self.scenes.iter().map(|scene| &scene.template);
        let with_prefabs = scene.filter(|it| it.objects.iter().any(|object| object.members > 0));
        let mut templates = with_prefabs.chain(self.prefabs.iter().map(|prefab| &prefab.template));
        if has_errors || templates.any(|template| template.absent.iter().any(is_loaded)) {
            self.update_instances(core, false);
        }
    }

    pub(super) fn update_instances(&mut self, core: &mut Core<'_>, reports: bool) {
        self.prefab_cache.invalidate();
        self.prune_dead_instances(core);
        let mut scenes = std::mem::take(&mut self.scenes);
        for (age, scene) in scenes.iter_mut().rev().enumerate() {
            self.update_scene(core, scene, age == 0, reports);
        }
        self.scenes = scenes;
        // Also read the prefabs that have no instances, so that errors are reported as soon as the file is saved.
        let mut files: Vec<Asset> = self.prefab_cache.files().collect();
        files.sort();
        files.into_iter().for_each(|file| _ = self.prefab(core, file));
        let mut prefabs = std::mem::take(&mut self.prefabs);
        for prefab in &mut prefabs {
            let (file, template) = (prefab.file, self.prefab(core, prefab.file));
            if !Rc::ptr_eq(&template, &prefab.template) && !template.is_placeholder {
                let pairs = self.match_templates(&prefab.template, &template);
                let updated = prefab.objects.chunks(prefab.template.objects.len()).flat_map(|objects| {
                    let layers = &[core.world.layer_of(objects[0]).unwrap_or_default()];
                    let old = Handles { file, template: &prefab.template, objects, layers };
                    self.update_objects(core, old, &template, layers, &pairs, &prefab.overrides, &[], &|_| true)
                });
                (prefab.objects, prefab.template) = (updated.collect(), template);
            }
        }
        self.prefabs = prefabs;
    }

    fn update_scene(&mut self, core: &mut Core<'_>, scene: &mut SceneInstance, is_running: bool, reports: bool) {
        let on_disk = || core.assets.wait::<Source>(scene.file).ok().filter(|source| !source.is_blank());
        let source = self.documents().source(scene.file, core.assets).map_or_else(on_disk, Result::ok);
        match source.map(|source| self.scene_template(core, scene.file, &source, super::is_persistent)) {
            None => {}
            Some(Err(errors)) => {
                let fresh = errors.iter().filter(|error| reports && !scene.errors.contains(error));
                fresh.for_each(|error| core.problems.report(Code::SceneError, error.clone()));
                scene.errors = errors;
            }
            Some(Ok(template)) => {
                if !template.is_equivalent(&scene.template) {
                    let (file, objects) = (scene.file, &scene.objects);
                    let old = Handles { file, template: &scene.template, objects, layers: &scene.layers };
                    let layers = self.update_layers(core, old, &template, &mut scene.borrowed, is_running);
                    let pairs = self.match_templates(&scene.template, &template);
                    let updated = self.update_objects(
                        core,
                        old,
                        &template,
                        &layers,
                        &pairs,
                        &Overrides::new(),
                        &scene.borrowed,
                        &|_| true,
                    );
                    for layer in scene.own_layers().filter(|layer| !layers.contains(layer)) {
                        self.remove_layer(core, layer, &scene.objects);
                    }
                    (scene.objects, scene.layers) = (updated, layers);
                }
                (scene.template, scene.errors) = (Rc::new(template), Vec::new());
            }
        }
    }

    /// Keeps the layer if it has objects other than `own` and their descendants.
    fn remove_layer(&mut self, core: &mut Core<'_>, layer: Layer, own: &[Object]) {
        let (world, own): (_, foldhash::HashSet<&Object>) = (&*core.world, own.iter().collect());
        let tables = world.tables.all().iter().map(|&id| &world.tables[id]).filter(|table| table.key.layer == layer);
        let is_own =
            |&object: &Object| std::iter::successors(Some(object), |&it| world.parent(it)).any(|it| own.contains(&it));
        match tables.flat_map(|table| table.objects()).all(is_own) {
            true => core.enqueue(Command::RemoveLayer(layer)),
            false => self.removed.layers.push(layer),
        }
    }

    /// A scene that is no longer running does not add or reorder layers.
    fn update_layers(
        &mut self,
        core: &mut Core<'_>,
        old: Handles<'_>,
        new: &Template,
        borrowed: &mut Vec<Layer>,
        is_running: bool,
    ) -> Vec<Layer> {
        let is_reordered = !old.template.layers.iter().map(|it| &it.0).eq(new.layers.iter().map(|it| &it.0));
        let layers = new.layers.iter().enumerate().map(|(place, (name, settings))| {
            let layer = match old.template.layers.iter().position(|(known, _)| known == name) {
                Some(index) if borrowed.contains(&old.layers[index]) => old.layers[index],
                Some(index) => {
                    let changes =
                        difference(&value_of(&old.template.layers[index].1), &value_of(settings), &Value::Keep);
                    core.enqueue(Command::EditLayer(old.layers[index], to_bytes(&changes).into()));
                    old.layers[index]
                }
                None if is_running => {
                    let (kept, left) = (core.world.layers.find(name), &mut self.removed.layers);
                    borrowed.extend(kept.filter(|kept| left.extract_if(.., |left| left == kept).count() == 0));
                    kept.unwrap_or_else(|| core.world.layers.create(name, *settings))
                }
                None => Layer::NONE,
            };
            if is_running && is_reordered && core.world.layers.get(layer).is_some() {
                core.world.place_layer(layer, place);
            }
            layer
        });
        layers.collect()
    }

    /// Returns the instance's objects in the order of the new template. Objects that gameplay destroyed stay destroyed.
    #[expect(clippy::too_many_arguments, reason = "two versions of a file, and what limits the change")]
    pub(super) fn update_objects(
        &mut self,
        core: &mut Core<'_>,
        old: Handles<'_>,
        template: &Template,
        layers: &[Layer],
        pairs: &[Option<usize>],
        overrides: &Overrides,
        borrowed: &[Layer],
        may_spawn: &dyn Fn(usize) -> bool,
    ) -> Vec<Object> {
        let is_own = |before: usize| !borrowed.contains(&old.layers[old.template.objects[before].layer]);
        let mut objects: Vec<Object> =
            pairs.iter().map(|pair| pair.map_or(Object::NONE, |it| old.objects[it])).collect();
        let (mut restored, mut new_parents) = (BTreeMap::new(), Vec::new());
        for (index, spec) in template.objects.iter().enumerate().filter(|&(index, _)| pairs[index].is_none()) {
            let (new, layer) = (Handles { template, objects: &objects, layers, ..old }, layers[spec.layer]);
            let has_layer = core.world.layers.get(layer).is_some() && !borrowed.contains(&layer);
            if let Some(origin) = has_layer.then(|| self.removed.take_origin(new, spec, core)).flatten() {
                core.unstash_tree(origin.object, layer, &mut new_parents);
                objects[index] = origin.object;
                restored.insert(index, origin);
            }
        }
        new_parents.retain(|&(_, parent)| core.world.objects.is_alive(parent));
        let is_known = |index: usize| pairs[index].is_some() || restored.contains_key(&index);
        let can_spawn = |&index: &usize| {
            let parent = |&index: &usize| Target::of_object(template.objects[index].parent).internal();
            let ancestor = std::iter::successors(Some(index), parent).find(|&index| is_known(index));
            ancestor.is_none_or(|ancestor| core.world.objects.is_alive(objects[ancestor]))
                && core.world.layers.get(layers[template.objects[index].layer]).is_some()
                && !borrowed.contains(&layers[template.objects[index].layer])
        };
        let fresh: Vec<usize> =
            (0..pairs.len()).filter(|&index| !is_known(index) && may_spawn(index)).filter(can_spawn).collect();
        allocate(core, template, &fresh, &mut objects, layers, PluginId::ENGINE);
        let new = Handles { template, objects: &objects, layers, ..old };
        instantiate(core, new, &fresh);
        let mut is_kept: Vec<bool> = (0..old.objects.len()).map(|before| !is_own(before)).collect();
        let mut layer_changed = Vec::new();
        for (index, before) in pairs.iter().enumerate().filter_map(|(index, pair)| Some((index, (*pair)?))) {
            let (object, versions) =
                (objects[index], [(old, &old.template.objects[before]), (new, &template.objects[index])]);
            is_kept[before] = true;
            if !core.world.objects.is_alive(object) || !is_own(before) {
                continue;
            }
            let [old_content, content] = versions.map(|(_, spec)| spec.content());
            let saved = (old_content != content).then(|| self.saved_contents.remove(&object)).flatten();
            // An object known only from a save has no earlier definition to compare with.
            let is_edit = versions[0].1.saved_content.is_none() && !std::ptr::eq(old.template, template);
            if is_edit {
                let [old_layer, layer] = versions.map(|(handles, spec)| handles.layers[spec.layer]);
                layer_changed.extend((old_layer != layer).then_some(index));
                new_parents.extend(update_object_settings(core, object, versions).map(|parent| (object, parent)));
            }
            // Skip an edit that reverts to the saved content: the loaded object never had the version being undone.
            if is_edit && saved != Some(content) {
                self.update_components(core, object, versions, if index == 0 { overrides } else { &[] });
            } else {
                self.restore_components(core, object, new, versions[1].1);
            }
        }
        for (index, origin) in restored {
            let (object, spec) = (objects[index], &template.objects[index]);
            if core.world.objects.is_alive(object) {
                let parent = new.object(core.world, spec.parent);
                if parent != origin.parent || (parent != Object::NONE && new_parents.iter().all(|it| it.0 != object)) {
                    new_parents.retain(|&(child, _)| child != object);
                    new_parents.extend(core.world.objects.is_alive(parent).then_some((object, parent)));
                }
                layer_changed.extend((layers[spec.layer] != origin.layer).then_some(index));
                self.update_restored_components(core, object, origin.parts, new, spec);
            }
        }
        layer_changed.sort_unstable();
        for (object, parent) in new_parents {
            core.enqueue(Command::SetParent(object, Some(parent)));
        }
        move_to_layers(core, new, &layer_changed);
        // Children first, so that each is set aside individually and not as part of its parent's subtree.
        let mut to_remove: Vec<usize> = (0..is_kept.len()).filter(|&index| !is_kept[index]).collect();
        to_remove.iter().for_each(|&index| self.removed.record_origin(old, index, core.world));
        let depth = |object: Object| std::iter::successors(Some(object), |&it| core.world.parent(it)).count();
        to_remove.sort_by_cached_key(|&index| std::cmp::Reverse(depth(old.objects[index])));
        to_remove.into_iter().for_each(|index| core.enqueue(Command::Stash(old.objects[index], None)));
        objects
    }

    pub(super) fn update_components(
        &mut self,
        core: &mut Core<'_>,
        object: Object,
        versions: Versions<'_>,
        overrides: &[(String, Vec<String>)],
    ) {
        let [(old, was), (new, is)] = versions;
        let mut key = |name: &str| core.world.types.current_key(Class::Component, name);
        let [before, after]: [Vec<(TypeKey, &ComponentSpec)>; 2] = [was, is]
            .map(|spec| spec.components.iter().map(|component| (key(&component.type_name), &**component)).collect());
        let overridden: Vec<(TypeKey, &[String])> =
            overrides.iter().map(|(name, fields)| (key(name), &fields[..])).collect();
        let [was_off, is_off]: [Vec<TypeKey>; 2] =
            [was, is].map(|it| it.disabled.iter().map(|name| key(name)).collect());
        for &(ty, component) in &before {
            if after.iter().all(|it| it.0 != ty) && overridden.iter().all(|it| it.0 != ty) {
                remove_component(core, object, ty, old.value(core.world, component));
            }
        }
        for &(ty, component) in &after {
            let earlier = before.iter().find(|it| it.0 == ty).map(|it| it.1);
            if earlier.is_none() && core.world.locate(object, ty).is_none() {
                self.add_component(core, object, ty, new, component);
            } else if component.has_handles || earlier != Some(component) {
                let earlier = earlier.map_or(Value::Keep, |earlier| old.value(core.world, earlier));
                let fixed = overridden.iter().find(|it| it.0 == ty).map_or(&[][..], |it| it.1);
                let was_absent = old.template.absent.iter().any(|(name, _)| *name == component.type_name);
                // A value read with the type's schema cannot be compared with one read without it.
                if was_absent || !core.world.types[ty].is_absent() {
                    self.update_fields(core, object, ty, earlier, &new.value(core.world, component), fixed);
                }
            }
            if was_off.contains(&ty) != is_off.contains(&ty) {
                core.enqueue(Command::SetEnabled(object, ty, was_off.contains(&ty)));
            }
        }
    }

    /// `given` holds the file's component values from when the object was removed.
    fn update_restored_components(
        &mut self,
        core: &mut Core<'_>,
        object: Object,
        given: Vec<(String, Value)>,
        new: Handles<'_>,
        spec: &ObjectSpec,
    ) {
        let mut key = |name: &str| core.world.types.current_key(Class::Component, name);
        let mut given: BTreeMap<TypeKey, Value> = given.into_iter().map(|(name, value)| (key(&name), value)).collect();
        for component in &spec.components {
            let ty = core.world.types.current_key(Class::Component, &component.type_name);
            match (given.remove(&ty), core.world.locate(object, ty)) {
                (None, None) => self.add_component(core, object, ty, new, component),
                (Some(_), None) => {}
                (old, _) => self.update_fields(
                    core,
                    object,
                    ty,
                    old.unwrap_or_default(),
                    &new.value(core.world, component),
                    &[],
                ),
            }
        }
        given.into_iter().for_each(|(ty, given)| remove_component(core, object, ty, given));
    }

    fn add_component(
        &mut self,
        core: &mut Core<'_>,
        object: Object,
        ty: TypeKey,
        new: Handles<'_>,
        component: &ComponentSpec,
    ) {
        if !self.restore_component(core, object, ty, new, component)
            && let Some(staged) = stage_component(core, new, component)
        {
            core.enqueue(Command::Add(object, staged));
        }
    }

    fn restore_components(&mut self, core: &mut Core<'_>, object: Object, new: Handles<'_>, spec: &ObjectSpec) {
        for component in &spec.components {
            let ty = core.world.types.current_key(Class::Component, &component.type_name);
            if core.world.locate(object, ty).is_none() {
                self.restore_component(core, object, ty, new, component);
            }
        }
    }

    /// Restores a component that an earlier file edit removed. Returns `false` if it must be built anew instead.
    fn restore_component(
        &mut self,
        core: &mut Core<'_>,
        object: Object,
        ty: TypeKey,
        new: Handles<'_>,
        component: &ComponentSpec,
    ) -> bool {
        let now = new.value(core.world, component);
        let given = core.unstash_component(object, ty, &now);
        given.map(|given| self.update_fields(core, object, ty, given, &now, &[])).is_some()
    }

    fn update_fields(
        &mut self,
        core: &mut Core<'_>,
        object: Object,
        ty: TypeKey,
        old: Value,
        new: &Value,
        fixed: &[String],
    ) {
        // The type may have changed since the old version was read.
        let schema = &core.world.types[ty].definition().schema;
        let old = Conformer::new(schema, &NoNames).without_hints().keeping_all().conform(old, Schema::ROOT);
        if old == *new || self.written == Some((object, ty)) {
            return;
        }
        let mut changes = difference(&old, new, &core.world.default_value(ty));
        if let Value::Record(fields) = &mut changes {
            fields.retain(|(name, _)| !fixed.contains(name));
        }
        let live = core.world.stored_value(object, ty).unwrap_or_default();
        let (path, edit) = (&mut vec![core.world.types[ty].name.clone()], FieldEdit { old: &old, new, live: &live });
        self.removed.fields.record_edit(object, path, &mut changes, edit);
        // An absent type's value is replaced whole.
        if core.world.types[ty].is_absent()
            && let Some(Ok(mut kept)) = core.world.value(object, ty)
        {
            overlay(&mut kept, changes);
            changes = kept;
        }
        core.world.teleported.extend((ty == Builtins::TRANSFORM).then_some(object));
        core.enqueue(Command::Assign(object, ty, to_bytes(&changes).into()));
    }

    pub(super) fn match_templates(&self, old: &Template, new: &Template) -> Vec<Option<usize>> {
        if self.is_exact {
            return match_blocks(old, new);
        }
        let [olds, news]: [Vec<Identity<'_>>; 2] =
            [old, new].map(|it| it.objects.iter().map(Identity::preferring_id).collect());
        match_objects(&olds, &news, new.layers.is_empty())
    }
}

/// `given` is the component's value in the old version of the file.
fn remove_component(core: &mut Core<'_>, object: Object, ty: TypeKey, given: Value) {
    core.enqueue(Command::Stash(object, Some(Box::new((ty, given)))));
}

/// Moving an object also moves its descendants, so go from the top down, and move back those that should stay.
fn move_to_layers(core: &mut Core<'_>, new: Handles<'_>, layer_changed: &[usize]) {
    let parent = |&index: &usize| Target::of_object(new.template.objects[index].parent).internal();
    let self_and_ancestors = |index: usize| std::iter::successors(Some(index), parent);
    let moves = |index: usize| layer_changed.binary_search(&index).is_ok();
    let all = (0..new.objects.len()).take_while(|_| !layer_changed.is_empty());
    let mut touched: Vec<usize> = all.filter(|&index| self_and_ancestors(index).any(moves)).collect();
    touched.sort_by_cached_key(|&index| self_and_ancestors(index).count());
    for index in touched {
        let (object, spec_layer) = (new.objects[index], new.layers[new.template.objects[index].layer]);
        let layer = core.world.layer_of(object).filter(|_| !moves(index)).unwrap_or(spec_layer);
        core.enqueue(Command::SetLayer(object, layer));
    }
}

/// Returns the new parent, if any. Attach it only after all objects have been detached, to avoid a temporary cycle.
pub(super) fn update_object_settings(core: &mut Core<'_>, object: Object, versions: Versions<'_>) -> Option<Object> {
    let [(_, was), (_, is)] = versions;
    let [old_parent, parent] = versions.map(|(handles, spec)| handles.object(core.world, spec.parent));
    let changes = [
        (was.name != is.name).then(|| Command::SetName(object, is.name.as_str().into())),
        (old_parent != parent).then_some(Command::SetParent(object, None)),
        (was.active != is.active).then_some(Command::SetActive(object, is.active)),
    ];
    changes.into_iter().flatten().for_each(|action| core.enqueue(action));
    (old_parent != parent && core.world.objects.is_alive(parent)).then_some(parent)
}
