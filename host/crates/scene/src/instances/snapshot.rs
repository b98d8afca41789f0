//! Saves and restores which objects came from which files, so that file edits still apply to them after a load.

use std::rc::{Rc, Weak};

use foldhash::HashSet;
use kumiki::{Asset, Field, Layer, LayerSettings, Object};
use kumiki_base::Code;
use kumiki_sim::{Core, SnapshotKind};
use kumiki_world::Shared;

use super::matching::{Identity, match_objects};
use super::removed::Removed;
use super::{Handles, Instances, Overrides, PrefabInstances, SceneInstance};
use crate::template::{ObjectSpec, Template};

/// Field names here and in the type below are part of the save format.
#[derive(Clone, Default, Field)]
pub struct InstancesSnapshot {
    scenes: Vec<FileSnapshot>,
    prefabs: Vec<FileSnapshot>,
    removed: Removed,
}

#[derive(Clone, Default, Field)]
struct FileSnapshot {
    /// Not an `Asset`, so that a checkpoint need not encode the whole of this to keep the name.
    file: String,
    /// This and the next two lists have one entry for each of the file's objects.
    names: Shared<Vec<String>>,
    owners: Shared<Vec<Option<usize>>>,
    contents: Shared<Vec<u64>>,
    /// The objects of all instances, concatenated.
    objects: Shared<Vec<Object>>,
    overrides: Overrides,
    layers: Vec<(String, Layer)>,
    borrowed: Vec<Layer>,
    /// The objects and layers that a save omits.
    transient: Vec<Object>,
    transient_layers: Vec<Layer>,
}

/// The last snapshot of each template's instances, which shares its lists with the next. A weak pointer stays with one
/// version of a template, because `Rc::make_mut` moves the value away from it.
#[derive(Default)]
pub(super) struct LastSnapshots(std::cell::RefCell<Vec<(Weak<Template>, FileSnapshot)>>);

impl LastSnapshots {
    fn take(
        &self,
        file: Asset,
        template: &Rc<Template>,
        objects: &[Object],
        omitted: &HashSet<Object>,
    ) -> FileSnapshot {
        let mut all = self.0.borrow_mut();
        all.retain(|(known, _)| known.strong_count() > 0);
        let place = all.iter().position(|(known, _)| known.as_ptr() == Rc::as_ptr(template)).unwrap_or_else(|| {
            let specs = || template.objects.iter();
            let (names, owners) = (specs().map(|it| it.name.clone()).collect(), specs().map(|it| it.owner).collect());
            let contents = specs().map(ObjectSpec::content).collect();
            all.push((Rc::downgrade(template), FileSnapshot { names, owners, contents, ..FileSnapshot::default() }));
            all.len() - 1
        });
        let last = &mut all[place].1;
        if *last.objects != objects {
            last.objects = objects.to_vec().into();
        }
        let candidates = if omitted.is_empty() { &[] } else { objects };
        let transient = candidates.iter().copied().filter(|object| omitted.contains(object)).collect();
        FileSnapshot { file: file.name().into_owned(), transient, ..last.clone() }
    }

    fn is_of(&self, saved: &FileSnapshot, template: &Rc<Template>) -> bool {
        self.0
            .borrow()
            .iter()
            .any(|(known, last)| known.as_ptr() == Rc::as_ptr(template) && last.names.is(&saved.names))
    }
}

impl FileSnapshot {
    fn file(&self) -> Asset {
        Asset::new(&self.file)
    }

    /// Returns the current template, extended with the saved objects that it lacks, and the saved handles in its order.
    /// Objects added to the file since the save count as destroyed.
    fn adapt(&self, mut template: Rc<Template>, instances: &mut Instances) -> (Rc<Template>, Vec<Object>) {
        if instances.last_snapshots.is_of(self, &template) {
            return (template, self.objects.to_vec());
        }
        let contents = &mut instances.saved_contents;
        let saved = self.names.iter().zip(&*self.owners).zip(&*self.contents);
        let saved: Vec<_> = saved.map(|((name, &owner), &content)| Identity { name, owner, content }).collect();
        let current: Vec<_> = template.objects.iter().map(Identity::of).collect();
        let mut sources = match_objects(&saved, &current, template.layers.is_empty());
        let mut places = vec![None; saved.len()];
        (0..).zip(&sources).for_each(|(place, source)| source.iter().for_each(|&it| places[it] = Some(place)));
        for (index, identity) in saved.iter().enumerate() {
            if places[index].is_none() {
                places[index] = Some(sources.len());
                sources.push(Some(index));
                let (name, saved_content) = (identity.name.to_owned(), Some(identity.content));
                let owner = identity.owner.and_then(|owner| *places.get(owner)?);
                Rc::make_mut(&mut template).objects.push(ObjectSpec {
                    name,
                    owner,
                    saved_content,
                    ..ObjectSpec::default()
                });
            }
        }
        let instances = (0..self.objects.len().checked_div(saved.len()).unwrap_or(0)).map(|it| it * saved.len());
        for (spec, source) in template.objects.iter().zip(&sources) {
            if let Some(index) = source.filter(|&index| self.contents[index] != spec.content()) {
                contents.extend(instances.clone().map(|start| (self.objects[start + index], self.contents[index])));
            }
        }
        let in_order =
            |start: usize| sources.iter().map(move |it| it.map_or(Object::NONE, |it| self.objects[start + it]));
        (template, instances.flat_map(in_order).collect())
    }
}

impl Instances {
    pub(super) fn save(&self, kind: SnapshotKind, core: &Core<'_>) -> InstancesSnapshot {
        let is_save = kind == SnapshotKind::Save;
        let omitted = if is_save { HashSet::from_iter(core.world.transient_objects()) } else { HashSet::default() };
        let is_transient = |&layer: &Layer| core.world.layers.get(layer).is_some_and(|it| it.settings.transient);
        let scenes = self.scenes.iter().map(|scene| FileSnapshot {
            layers: scene.template.layers.iter().map(|it| it.0.clone()).zip(scene.layers.iter().copied()).collect(),
            borrowed: scene.borrowed.clone(),
            transient_layers: scene.own_layers().filter(is_transient).collect(),
            ..self.last_snapshots.take(scene.file, &scene.template, &scene.objects, &omitted)
        });
        let prefabs = self.prefabs.iter().map(|prefab| FileSnapshot {
            overrides: prefab.overrides.clone(),
            ..self.last_snapshots.take(
                prefab.file,
                &prefab.template,
                &Vec::from_iter(prefab.alive(core.world).flatten().copied()),
                &omitted,
            )
        });
        InstancesSnapshot {
            scenes: scenes.collect(),
            prefabs: prefabs.filter(|it| !it.objects.is_empty()).collect(),
            removed: self.removed.clone(),
        }
    }

    /// Treats the current files as the ones that the objects came from, so a load applies no file edits.
    pub(super) fn restore(&mut self, mut snapshot: InstancesSnapshot, _kind: SnapshotKind, core: &mut Core<'_>) {
        // A save may outlive a file, such as a mod's. Its objects work without the file.
        let is_present = |saved: &FileSnapshot| core.assets.exists(saved.file());
        snapshot.prefabs.retain(is_present);
        self.transient =
            snapshot.scenes.iter().chain(&snapshot.prefabs).flat_map(|it| &it.transient).copied().collect();
        self.removed = snapshot.removed;
        self.saved_contents.clear();
        let before = std::mem::take(&mut self.scenes);
        self.scenes = snapshot.scenes.into_iter().map(|saved| self.restore_scene(core, saved, &before)).collect();
        let prefabs = snapshot.prefabs.into_iter().map(|saved| {
            let template = Some(self.prefab(core, saved.file())).filter(|template| !template.is_placeholder);
            let (template, objects) = saved.adapt(template.unwrap_or_default(), self);
            PrefabInstances { file: saved.file(), template, objects, overrides: saved.overrides }
        });
        self.prefabs = prefabs.filter(|prefab| !prefab.objects.is_empty()).collect();
        self.prune_unused_prefabs();
    }

    /// After a load, respawns the files' transient objects, which the save omitted. Also restores whatever a file edit
    /// had removed, if that edit has since been undone.
    pub(super) fn complete_instances(&mut self, core: &mut Core<'_>) {
        let mut omitted = std::mem::take(&mut self.transient);
        omitted.retain(|&object| !core.world.objects.is_alive(object));
        if omitted.is_empty() && !self.removed.can_restore(core) {
            return;
        }
        let (mut scenes, mut prefabs) = (std::mem::take(&mut self.scenes), std::mem::take(&mut self.prefabs));
        for SceneInstance { file, template, objects, layers, borrowed, .. } in &mut scenes {
            *objects = self.complete(core, Handles { file: *file, template, objects, layers }, borrowed, &omitted);
        }
        for PrefabInstances { file, template, objects, .. } in &mut prefabs {
            for objects in objects.chunks_mut(template.objects.len()) {
                let Some(layer) = core.world.layer_of(objects[0]) else { continue };
                let handles = Handles { file: *file, template, objects, layers: &[layer] };
                let completed = self.complete(core, handles, &[], &omitted);
                objects.copy_from_slice(&completed);
            }
        }
        (self.scenes, self.prefabs) = (scenes, prefabs);
    }

    fn complete(
        &mut self,
        core: &mut Core<'_>,
        handles: Handles<'_>,
        borrowed: &[Layer],
        omitted: &HashSet<Object>,
    ) -> Vec<Object> {
        let Handles { template, objects, layers, .. } = handles;
        let is_respawned =
            |index: usize| omitted.contains(&objects[index]) && template.objects[index].saved_content.is_none();
        let pairs = (0..objects.len()).map(|it| (objects[it] != Object::NONE && !is_respawned(it)).then_some(it));
        let kept: Vec<Object> =
            (0..objects.len()).map(|it| if is_respawned(it) { Object::NONE } else { objects[it] }).collect();
        let (old, pairs) = (Handles { objects: &kept, ..handles }, pairs.collect::<Vec<_>>());
        self.update_objects(core, old, template, layers, &pairs, &Overrides::new(), borrowed, &is_respawned)
    }

    fn restore_scene(&mut self, core: &mut Core<'_>, saved: FileSnapshot, before: &[SceneInstance]) -> SceneInstance {
        let is_complete = |scene: &&SceneInstance| scene.template.objects.iter().all(|it| it.saved_content.is_none());
        let read = match before.iter().filter(is_complete).find(|scene| scene.file == saved.file()) {
            Some(scene) => Ok(Rc::clone(&scene.template)),
            None if !core.assets.exists(saved.file()) => Err(Vec::new()),
            None => (self.current_source(core, saved.file()).map_err(|error| vec![error]))
                .and_then(|source| self.scene_template(core, saved.file(), &source, |_, _| true).map(Rc::new)),
        };
        let errors = read.as_ref().err().cloned().unwrap_or_default();
        errors.iter().for_each(|error| core.problems.report_distinct(Code::SceneError, error));
        let template = read.unwrap_or_else(|_| {
            let names = saved.layers.iter().map(|(name, _)| name.clone());
            let names = names.chain(saved.layers.is_empty().then(String::new));
            Rc::new(Template {
                layers: names.map(|name| (name, LayerSettings::default())).collect(),
                ..Template::default()
            })
        });
        let (template, mut objects) = saved.adapt(template, self);
        objects.resize(template.objects.len(), Object::NONE);
        let layers = template.layers.iter().enumerate().map(|(place, (name, settings))| {
            let mut layer = saved.layers.iter().find(|it| it.0 == *name).map_or(Layer::NONE, |it| it.1);
            if saved.transient_layers.contains(&layer) && core.world.layers.get(layer).is_none() {
                layer = core.world.layers.create(name, *settings);
                core.world.place_layer(layer, place);
            }
            layer
        });
        let layers = layers.collect();
        SceneInstance { file: saved.file(), template, objects, layers, borrowed: saved.borrowed, errors }
    }
}
