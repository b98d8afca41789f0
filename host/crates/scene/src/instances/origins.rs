//! Finds the scene and prefab files that define or override an object.

use std::fmt;
use std::rc::Rc;

use foldhash::HashMap;
use kumiki::abi::access::RESOURCES;
use kumiki::value::Value;
use kumiki::{Asset, Layer, Object};
use kumiki_base::{Result, diagnostic};
use kumiki_world::World;

use super::{Handles, Instances, Overrides, SceneInstance};
use crate::documents::BlockId;
use crate::template::{Template, is_prefab};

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

/// Identifies an object of an open file, also after the scene has been built again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectKey {
    pub(crate) block: BlockId,
    /// Its index within its prefab instance.
    pub(crate) member: usize,
}

impl Template {
    pub(crate) fn key_of(&self, index: usize) -> Option<ObjectKey> {
        self.origin_of(index).map(|origin| ObjectKey { block: origin.block, member: index - origin.index })
    }

    /// Returns a function that finds an object's index.
    pub(crate) fn index_by_key(&self) -> impl Fn(ObjectKey) -> Option<usize> {
        let roots: HashMap<BlockId, usize> = self.origins.iter().map(|it| (it.block, it.index)).collect();
        move |key| {
            let index = roots.get(&key.block)? + key.member;
            (index < self.objects.len() && self.key_of(index) == Some(key)).then_some(index)
        }
    }
}

/// An object as one file in the chain of nested prefabs sees it.
#[derive(Clone)]
pub(crate) struct Level {
    pub file: Asset,
    pub template: Rc<Template>,
    /// The objects of the instance that contains the object.
    pub objects: Rc<[Object]>,
    pub layers: Vec<Layer>,
    pub index: usize,
    /// What code set when it spawned the object.
    pub overrides: Overrides,
}

impl Level {
    pub fn handles(&self) -> Handles<'_> {
        Handles { file: self.file, template: &self.template, objects: &self.objects, layers: &self.layers }
    }

    /// Returns `None` for a prefab member that the file cannot address by name, and so cannot override.
    fn target(&self) -> Option<WriteTarget> {
        let origin = self.template.origin_of(self.index)?;
        let is_named = origin.index == self.index || self.template.member_path(origin.index, self.index).is_some();
        let is_scene = !is_prefab(self.file);
        is_named.then_some(WriteTarget { file: self.file, is_scene, is_override: origin.prefab.is_some() })
    }
}

impl SceneInstance {
    fn level(&self, index: usize) -> Level {
        let (template, objects, layers) = (Rc::clone(&self.template), self.objects[..].into(), self.layers.clone());
        Level { file: self.file, template, objects, layers, index, overrides: Vec::new() }
    }
}

impl Instances {
    /// The files that [`crate::editing::Transaction::capture`] accepts, outermost first, or why there are none. Reads no files.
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

    /// Whether the running scene's file has the object, and that component on it if one is named.
    pub fn is_in_scene(&self, object: Object, component: Option<&str>) -> bool {
        self.scenes.last().is_some_and(|scene| {
            let index = scene.objects.iter().position(|&it| it == object);
            index.is_some_and(|index| {
                scene.template.origin_of(index).is_some()
                    && component.is_none_or(|name| scene.template.objects[index].component(name).is_some())
                    && !scene.borrowed.contains(&scene.layers[scene.template.objects[index].layer])
            })
        })
    }

    pub fn is_scene_layer(&self, layer: Layer) -> bool {
        self.scenes.last().is_some_and(|scene| scene.own_layers().any(|own| own == layer))
    }

    /// For each object of the running scene's file: the prefab that it comes from, and whether it is that one's root.
    pub fn prefab_of(&self, object: Object) -> Option<(Asset, bool)> {
        let scene = self.scenes.last()?;
        let index = scene.objects.iter().position(|&it| it == object)?;
        let origin = scene.template.origin_of(index)?;
        Some((origin.prefab?, origin.index == index))
    }

    /// The keys of those objects that the running scene's file has.
    pub fn keys_of(&self, objects: impl IntoIterator<Item = Object>) -> Vec<ObjectKey> {
        let Some(scene) = self.scenes.last() else { return Vec::new() };
        let indices: HashMap<Object, usize> = scene.objects.iter().copied().zip(0..).collect();
        objects.into_iter().filter_map(|object| scene.template.key_of(*indices.get(&object)?)).collect()
    }

    pub fn objects_of(&self, keys: &[ObjectKey]) -> Vec<Object> {
        let Some(scene) = self.scenes.last().filter(|_| !keys.is_empty()) else { return Vec::new() };
        let index_of = scene.template.index_by_key();
        keys.iter().filter_map(|&key| Some(scene.objects[index_of(key)?])).collect()
    }

    /// The running scene, at its first object.
    pub(crate) fn scene_level(&self) -> Option<Level> {
        self.scenes.last().map(|scene| scene.level(0))
    }

    /// The scene, or the prefab that code spawned, followed by each nested prefab that contains the object.
    pub(crate) fn levels(&self, world: &World, object: Object) -> Vec<Level> {
        let Some(layer) = world.objects.is_alive(object).then(|| world.layer_of(object)).flatten() else {
            return Vec::new();
        };
        let in_scene =
            self.scenes.iter().find_map(|scene| Some(scene.level(scene.objects.iter().position(|&it| it == object)?)));
        let in_prefab = || {
            self.prefabs.iter().find_map(|prefab| {
                let (place, size) =
                    (prefab.objects.iter().position(|&it| it == object)?, prefab.template.objects.len());
                let (template, index) = (Rc::clone(&prefab.template), place % size);
                let (objects, overrides) = (
                    prefab.objects[place - index..][..size].into(),
                    if index == 0 { prefab.overrides.clone() } else { Vec::new() },
                );
                Some(Level { file: prefab.file, template, objects, layers: vec![layer], index, overrides })
            })
        };
        let levels = std::iter::successors(in_scene.or_else(in_prefab), |outer| {
            let origin = outer.template.origin_of(outer.index)?;
            let (file, index) = (origin.prefab?, outer.index - origin.index);
            let template = self.prefab_cache.last_read(file).filter(|it| index < it.objects.len())?;
            // While the outer file has errors, its last good version may contain an older version of the prefab.
            (index == 0 || template.objects[index].name == outer.template.objects[outer.index].name).then_some(())?;
            let objects = outer.objects[origin.index..].get(..template.objects.len())?.into();
            Some(Level { file, template, objects, layers: vec![layer], index, overrides: Vec::new() })
        });
        // Last good versions from different times could contain each other.
        levels.take(64).collect()
    }
}
