//! Which objects came from which files, as data, so that edits still reach them after a load.

use std::rc::Rc;

use kumiki::{Asset, Field, Object};

use super::matching::{Identity, match_up};
use super::{Brood, Overrides, SceneInstance};
use crate::assets::Source;
use crate::assets::template::Template;
use crate::frame::Simulation;

/// Field names here and in the type below are part of the save format.
#[derive(Default, Field)]
pub struct InstancesImage {
    scene: Option<FileImage>,
    prefabs: Vec<FileImage>,
}

#[derive(Default, Field)]
struct FileImage {
    file: Asset,
    /// For each of the file's objects.
    names: Vec<String>,
    owners: Vec<Option<usize>>,
    overrides: Overrides,
    /// One instance after the other.
    objects: Vec<Object>,
}

impl FileImage {
    fn new(file: Asset, template: &Template, overrides: Overrides, objects: Vec<Object>) -> Self {
        let (names, owners) = template.objects.iter().map(|it| (it.name.clone(), it.owner)).unzip();
        Self { file, names, owners, overrides, objects }
    }

    /// The objects in the order of the file as it is now. What it has gained since the save counts as destroyed.
    fn objects_for(&self, template: &Template) -> Vec<Object> {
        let saved = self.names.iter().zip(&self.owners).map(|(name, &owner)| Identity { name, owner, content: None });
        let saved: Vec<Identity<'_>> = saved.collect();
        let current = template.objects.iter().map(|it| Identity { name: &it.name, owner: it.owner, content: Some(0) });
        let pairs = match_up(&saved, &current.collect::<Vec<_>>(), template.layers.is_empty());
        let reorder =
            |objects: &[Object]| pairs.iter().map(|it| it.map_or(Object::NONE, |it| objects[it])).collect::<Vec<_>>();
        self.objects.chunks_exact(saved.len().max(1)).flat_map(reorder).collect()
    }
}

impl Simulation {
    pub(in crate::frame) fn instances_image(&self) -> InstancesImage {
        let scene = self.instances.scene.as_ref();
        let prefabs = self.instances.broods.iter().map(|brood| {
            let objects = brood.living(&self.world).flatten().copied().collect();
            FileImage::new(brood.file, &brood.template, brood.overrides.clone(), objects)
        });
        InstancesImage {
            scene: scene.map(|it| FileImage::new(it.file, &it.template, Overrides::new(), it.objects.clone())),
            prefabs: prefabs.filter(|image| !image.objects.is_empty()).collect(),
        }
    }

    /// The files as they are now count as those that the objects came from, so a load changes no object.
    pub(in crate::frame) fn restore_instances(&mut self, image: InstancesImage) {
        let running = self.instances.scene.take();
        self.instances.scene = image.scene.and_then(|saved| {
            let template = running.filter(|it| it.file == saved.file).map(|it| it.template).or_else(|| {
                let source = self.assets.read_now::<Source>(saved.file).ok()?;
                self.scene_template(&source, |_, _| true).ok().map(Rc::new)
            })?;
            let mut objects = saved.objects_for(&template);
            objects.resize(template.objects.len(), Object::NONE);
            let layers = template.layers.iter().map(|(name, _)| self.world.layers.find(name).unwrap_or_default());
            Some(SceneInstance { file: saved.file, layers: layers.collect(), template, objects, errors: Vec::new() })
        });
        // A save may outlive a prefab, such as that of a mod, and its objects need no file.
        let (present, _): (Vec<_>, Vec<_>) =
            image.prefabs.into_iter().partition(|saved| self.assets.folders().locate(saved.file.path()).is_ok());
        let broods = present.into_iter().map(|saved| {
            let template = self.prefab(saved.file);
            Brood { file: saved.file, objects: saved.objects_for(&template), template, overrides: saved.overrides }
        });
        self.instances.broods = broods.collect();
        self.forget_unused_prefabs();
    }
}
