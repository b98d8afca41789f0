//! Finds the scene and prefab files that define or override an object.

use std::fmt;
use std::rc::Rc;

use foldhash::HashMap;
use kumiki::abi::access::RESOURCES;
use kumiki::value::Value;
use kumiki::{Asset, Layer, Object};
use kumiki_base::{Result, diagnostic};
use kumiki_world::World;

use super::{Handles, Instances, Overrides};
use crate::template::Template;

/// A file that an object's values can be written to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WriteTarget {
    pub file: Asset,
    pub is_scene: bool,
    /// The object comes from a prefab that this file names, so a value written here applies only to this instance.
    pub is_override: bool,
}

impl fmt::Display for WriteTarget {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}", self.file, if self.is_override { " (override)" } else { "" })
    }
}

/// An object as one file in the chain of nested prefabs sees it.
pub(super) struct Level<'a> {
    pub file: Asset,
    pub template: Rc<Template>,
    /// The objects of the instance that contains the object.
    pub objects: &'a [Object],
    pub layers: Vec<Layer>,
    pub index: usize,
    /// What code set when it spawned the object.
    pub overrides: Option<&'a Overrides>,
}

impl Level<'_> {
    pub fn handles(&self) -> Handles<'_> {
        Handles { file: self.file, template: &self.template, objects: self.objects, layers: &self.layers }
    }

    /// Returns `None` for a prefab member that the file cannot address by name, and so cannot override.
    fn target(&self) -> Option<WriteTarget> {
        let origin = self.template.origin_of(self.index)?;
        let is_named = origin.index == self.index || self.template.member_path(origin.index, self.index).is_some();
        let is_scene = !self.template.layers.is_empty();
        is_named.then_some(WriteTarget { file: self.file, is_scene, is_override: origin.prefab.is_some() })
    }
}

impl Instances {
    /// The files that [`crate::write_back`] accepts, outermost first, or why there are none. Reads no files.
    pub fn write_targets(&self, world: &World, object: Object) -> Result<Vec<WriteTarget>> {
        let targets: Vec<WriteTarget> = self.levels(world, object).iter().filter_map(Level::target).collect();
        match targets.is_empty() {
            false => Ok(targets),
            true if object == RESOURCES => {
                Err(diagnostic!("a resource is not defined in a file").help("change its `Default`"))
            }
            true => Err(diagnostic!("{} came from no scene or prefab file", world.describe(object))
                .help("change the code that spawns it")),
        }
    }

    /// The fields that files set in a component, for each object that has it from a file.
    pub fn file_values(&self, type_name: &str) -> HashMap<Object, Value> {
        let scenes = self.scenes.iter().map(|it| (&it.objects, &it.template));
        let all = scenes.chain(self.prefabs.iter().map(|it| (&it.objects, &it.template)));
        let specs = all.flat_map(|(objects, template)| objects.iter().zip(template.objects.iter().cycle()));
        specs.filter_map(|(&object, spec)| Some((object, spec.component(type_name)?.value()))).collect()
    }

    /// The scene, or the prefab that code spawned, followed by each nested prefab that contains the object.
    pub(super) fn levels(&self, world: &World, object: Object) -> Vec<Level<'_>> {
        let Some(layer) = world.objects.is_alive(object).then(|| world.layer_of(object)).flatten() else {
            return Vec::new();
        };
        let in_scene = self.scenes.iter().find_map(|scene| {
            let index = scene.objects.iter().position(|&it| it == object)?;
            let (template, layers) = (Rc::clone(&scene.template), scene.layers.clone());
            Some(Level { file: scene.file, template, objects: &scene.objects, layers, index, overrides: None })
        });
        let in_prefab = || {
            self.prefabs.iter().find_map(|prefab| {
                let (place, size) =
                    (prefab.objects.iter().position(|&it| it == object)?, prefab.template.objects.len());
                let (template, index) = (Rc::clone(&prefab.template), place % size);
                let (objects, overrides) =
                    (&prefab.objects[place - index..][..size], (index == 0).then_some(&prefab.overrides));
                Some(Level { file: prefab.file, template, objects, layers: vec![layer], index, overrides })
            })
        };
        let levels = std::iter::successors(in_scene.or_else(in_prefab), |outer| {
            let origin = outer.template.origin_of(outer.index)?;
            let (file, index) = (origin.prefab?, outer.index - origin.index);
            let template = self.prefab_cache.last_read(file).filter(|it| index < it.objects.len())?;
            // While the outer file has errors, its last good version may contain an older version of the prefab.
            (index == 0 || template.objects[index].name == outer.template.objects[outer.index].name).then_some(())?;
            let objects = outer.objects[origin.index..].get(..template.objects.len())?;
            Some(Level { file, template, objects, layers: vec![layer], index, overrides: None })
        });
        // Last good versions from different times could contain each other.
        levels.take(64).collect()
    }
}
