//! Which objects came from which files, as data, so that edits still reach them after a load.

use std::rc::Rc;

use kumiki::{Asset, Field, Layer, LayerSettings, Object};

use super::matching::{Identity, match_up};
use super::removed::Removed;
use super::{Brood, Overrides, SceneInstance};
use crate::assets::Source;
use crate::assets::template::{Planned, Template};
use crate::frame::Simulation;
use crate::problems::Code;

/// Field names here and in the type below are part of the save format.
#[derive(Default, Field)]
pub struct InstancesImage {
    scenes: Vec<FileImage>,
    prefabs: Vec<FileImage>,
    pub removed: Removed,
}

#[derive(Default, Field)]
struct FileImage {
    file: Asset,
    /// For each of the file's objects.
    names: Vec<String>,
    owners: Vec<Option<usize>>,
    contents: Vec<u64>,
    /// One instance after the other.
    objects: Vec<Object>,
    overrides: Overrides,
    layers: Vec<(String, Layer)>,
    borrowed: Vec<Layer>,
}

impl FileImage {
    fn new(file: Asset, template: &Template, objects: Vec<Object>) -> Self {
        let (names, owners) = template.objects.iter().map(|it| (it.name.clone(), it.owner)).unzip();
        let contents = template.objects.iter().map(Planned::content).collect();
        Self { file, names, owners, contents, objects, ..Self::default() }
    }

    /// The file as it is now, with the saved objects that it lacks, and the saved objects in that order. What the file
    /// has gained since the save counts as destroyed.
    fn adapt(&self, mut template: Rc<Template>) -> (Rc<Template>, Vec<Object>) {
        let saved = self.names.iter().zip(&self.owners).zip(&self.contents);
        let saved: Vec<_> = saved.map(|((name, &owner), &content)| Identity { name, owner, content }).collect();
        let current: Vec<_> = template.objects.iter().map(Identity::of).collect();
        let mut sources = match_up(&saved, &current, template.layers.is_empty());
        let mut places = vec![None; saved.len()];
        (0..).zip(&sources).for_each(|(place, source)| source.iter().for_each(|&it| places[it] = Some(place)));
        for (index, identity) in saved.iter().enumerate() {
            if places[index].is_none() {
                places[index] = Some(sources.len());
                sources.push(Some(index));
                let (name, saved_content) = (identity.name.to_owned(), Some(identity.content));
                let owner = identity.owner.and_then(|owner| *places.get(owner)?);
                Rc::make_mut(&mut template).objects.push(Planned { name, owner, saved_content, ..Planned::default() });
            }
        }
        let instances = (0..self.objects.len().checked_div(saved.len()).unwrap_or(0)).map(|it| it * saved.len());
        let in_order =
            |start: usize| sources.iter().map(move |it| it.map_or(Object::NONE, |it| self.objects[start + it]));
        (template, instances.flat_map(in_order).collect())
    }
}

impl Simulation {
    pub(in crate::frame) fn instances_image(&self) -> InstancesImage {
        let scenes = self.instances.scenes.iter().map(|scene| FileImage {
            layers: scene.template.layers.iter().map(|it| it.0.clone()).zip(scene.layers.iter().copied()).collect(),
            borrowed: scene.borrowed.clone(),
            ..FileImage::new(scene.file, &scene.template, scene.objects.clone())
        });
        let prefabs = self.instances.broods.iter().map(|brood| FileImage {
            overrides: brood.overrides.clone(),
            ..FileImage::new(brood.file, &brood.template, brood.living(&self.world).flatten().copied().collect())
        });
        InstancesImage {
            scenes: scenes.collect(),
            prefabs: prefabs.filter(|it| !it.objects.is_empty()).collect(),
            removed: self.instances.removed.clone(),
        }
    }

    /// The files as they are now count as those that the objects came from, so a load changes no object.
    pub(in crate::frame) fn restore_instances(&mut self, mut image: InstancesImage) {
        // A save may outlive a file, such as that of a mod, and its objects need none.
        let is_present = |saved: &FileImage| self.assets.folders().locate(saved.file.path()).is_ok();
        image.prefabs.retain(is_present);
        self.instances.removed = image.removed;
        let before = std::mem::take(&mut self.instances.scenes);
        self.instances.scenes = image.scenes.into_iter().map(|saved| self.restore_scene(saved, &before)).collect();
        let broods = image.prefabs.into_iter().map(|saved| {
            let template = Some(self.prefab(saved.file)).filter(|template| !template.is_placeholder);
            let (template, objects) = saved.adapt(template.unwrap_or_default());
            Brood { file: saved.file, template, objects, overrides: saved.overrides }
        });
        self.instances.broods = broods.filter(|brood| !brood.objects.is_empty()).collect();
        self.forget_unused_prefabs();
    }

    fn restore_scene(&mut self, saved: FileImage, before: &[SceneInstance]) -> SceneInstance {
        let is_whole = |scene: &&SceneInstance| scene.template.objects.iter().all(|it| it.saved_content.is_none());
        let read = match before.iter().filter(is_whole).find(|scene| scene.file == saved.file) {
            Some(scene) => Ok(Rc::clone(&scene.template)),
            None if self.assets.folders().locate(saved.file.path()).is_err() => Err(Vec::new()),
            None => (self.assets.read_now::<Source>(saved.file).map_err(|error| vec![error]))
                .and_then(|source| self.scene_template(&source, |_, _| true).map(Rc::new)),
        };
        let errors = read.as_ref().err().cloned().unwrap_or_default();
        errors.iter().for_each(|error| self.problems.report_distinct(Code::SceneError, error));
        let (template, mut objects) = saved.adapt(read.unwrap_or_else(|_| {
            let names = saved.layers.iter().map(|(name, _)| name.clone());
            let names = names.chain(saved.layers.is_empty().then(String::new));
            Rc::new(Template {
                layers: names.map(|name| (name, LayerSettings::default())).collect(),
                ..Template::default()
            })
        }));
        objects.resize(template.objects.len(), Object::NONE);
        let layer = |name: &String| saved.layers.iter().find(|it| it.0 == *name).map_or(Layer::NONE, |it| it.1);
        let layers = template.layers.iter().map(|(name, _)| layer(name)).collect();
        SceneInstance { file: saved.file, template, objects, layers, borrowed: saved.borrowed, errors }
    }
}
