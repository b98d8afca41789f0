//! The objects that came from scene and prefab files, and keeping them in step with those files.

mod image;
mod making;
mod matching;
mod origins;
mod removed;
mod replaced;
mod updating;
mod writing;

use std::rc::Rc;

pub use image::InstancesImage;
use kumiki::{Asset, Layer, Object};
use kumiki_base::Code;
use kumiki_world::{TypeKey, World};
pub use making::Handles;
pub use origins::WriteTarget;

use super::Simulation;
use super::registry::PluginId;
use crate::assets::template::{Catalog, Outside, Shelf, Template};
use crate::assets::{AssetKind, Source};

/// The components that code gave a prefab's root, each with the fields that it set. The file no longer decides those.
pub type Overrides = Vec<(String, Vec<String>)>;

/// A scene's objects and layers, in the order of the template that they were last brought in line with.
struct SceneInstance {
    file: Asset,
    template: Rc<Template>,
    objects: Vec<Object>,
    layers: Vec<Layer>,
    /// Persistent layers that another scene has made. This one can refer to what is in them, but does not edit it.
    borrowed: Vec<Layer>,
    /// What is wrong with the file as it is now.
    errors: Vec<String>,
}

/// The instances that code has made of one version of a prefab, with the same overrides.
struct PrefabInstances {
    file: Asset,
    template: Rc<Template>,
    overrides: Overrides,
    /// One instance after the other.
    objects: Vec<Object>,
}

#[derive(Default)]
pub struct Instances {
    catalog: Catalog,
    /// The running scene comes last. Before it are those whose persistent layers have outlived them.
    scenes: Vec<SceneInstance>,
    prefabs: Vec<PrefabInstances>,
    removed: removed::Removed,
    /// What a load has found its save to say of the objects whose files now say something else.
    saved_contents: foldhash::HashMap<Object, u64>,
    /// While a file that was just written back is taken in: the component that the values came from.
    written: Option<(Object, TypeKey)>,
}

impl SceneInstance {
    fn own_layers(&self) -> impl Iterator<Item = Layer> {
        self.layers.iter().copied().filter(|layer| !self.borrowed.contains(layer))
    }
}

impl PrefabInstances {
    /// An instance lasts as long as its root.
    fn living<'a>(&'a self, world: &'a World) -> impl Iterator<Item = &'a [Object]> {
        self.objects.chunks(self.template.objects.len()).filter(|objects| world.objects.is_alive(objects[0]))
    }
}

impl Simulation {
    /// Reads a scene file as it is now, and the prefabs in it.
    pub(super) fn read_scene(&mut self, file: Asset) -> Result<Template, Vec<String>> {
        self.instances.catalog.files().for_each(|prefab| self.assets.refresh::<Source>(prefab));
        self.instances.catalog.invalidate();
        let source = self.assets.read_now::<Source>(file).map_err(|error| vec![error])?;
        self.scene_template(&source, is_persistent)
    }

    /// Makes a scene's objects, and from here on follows its file.
    pub(super) fn build_scene(&mut self, file: Asset, template: Template) {
        let scenes = &mut self.instances.scenes;
        scenes.retain(|scene| scene.own_layers().any(|layer| self.world.layers.get(layer).is_some()));
        let earlier = scenes.iter().position(|scene| scene.file == file).map(|place| scenes.remove(place));
        // Each layer, and whether it is new: a persistent one stands in for the scene's, objects and all.
        let layers = template.layers.iter().enumerate().map(|(place, (name, settings))| {
            let kept = self.world.layers.find(name).filter(|&layer| self.world.layers.place(layer).is_some());
            let layer = kept.unwrap_or_else(|| self.world.layers.create(name, *settings));
            self.world.place_layer(layer, place);
            (layer, kept.is_none())
        });
        let (layers, is_new): (Vec<Layer>, Vec<bool>) = layers.unzip();
        let was_own = |layer: Layer| earlier.iter().flat_map(SceneInstance::own_layers).any(|own| own == layer);
        let borrowed = layers.iter().zip(&is_new).filter(|&(&layer, &is_new)| !is_new && !was_own(layer));
        let borrowed: Vec<Layer> = borrowed.map(|(&layer, _)| layer).collect();
        let pairs = earlier.as_ref().map(|earlier| self.pair(&earlier.template, &template)).unwrap_or_default();
        let mut objects = vec![Object::NONE; template.objects.len()];
        for (index, planned) in template.objects.iter().enumerate().filter(|(_, planned)| !is_new[planned.layer]) {
            let stand_in = match (&earlier, planned.owner) {
                (Some(earlier), _) if was_own(layers[planned.layer]) => pairs[index].map(|it| earlier.objects[it]),
                (_, Some(owner)) => self.world.find_below(objects[owner], &planned.name),
                (_, None) => self.world.find(&planned.name),
            };
            objects[index] = stand_in.unwrap_or_default();
        }
        let fresh: Vec<usize> = (0..objects.len()).filter(|&index| is_new[template.objects[index].layer]).collect();
        self.allocate(&template, &fresh, &mut objects, &layers, PluginId::ENGINE);
        self.make(Handles { file, template: &template, objects: &objects, layers: &layers }, &fresh, |_| {});
        let template = Rc::new(template);
        self.instances.scenes.push(SceneInstance { file, template, objects, layers, borrowed, errors: Vec::new() });
        self.forget_removed(true);
        self.forget_dead_instances();
        self.forget_unused_prefabs();
    }

    /// Spawns a prefab for a plugin. `give` puts that plugin's components on the root, and says which fields they set.
    pub(super) fn spawn_prefab(
        &mut self,
        sender: PluginId,
        layer: Layer,
        file: Asset,
        give: impl FnOnce(&mut Self, Object) -> Overrides,
    ) -> Object {
        let template = self.prefab(file);
        let is_allowed = template.objects.iter().all(|_| self.count_request(sender));
        if !is_allowed || self.world.layers.get(layer).is_none() {
            // What the plugin has given up must still be dropped.
            let root = self.world.spawn(layer, "", sender.0);
            give(self, root);
            self.world.abandon(root);
            self.count_dropped(sender);
            return Object::NONE;
        }
        let all: Vec<usize> = (0..template.objects.len()).collect();
        let (mut objects, mut overrides) = (vec![Object::NONE; all.len()], Overrides::new());
        self.allocate(&template, &all, &mut objects, &[layer], sender);
        let handles = Handles { file, template: &template, objects: &objects, layers: &[layer] };
        self.make(handles, &all, |sim| overrides = give(sim, objects[0]));
        let prefabs = &mut self.instances.prefabs;
        match prefabs.iter_mut().find(|it| Rc::ptr_eq(&it.template, &template) && it.overrides == overrides) {
            Some(prefab) => prefab.objects.extend(&objects),
            None => prefabs.push(PrefabInstances { file, template, overrides, objects: objects.clone() }),
        }
        objects[0]
    }

    /// Counts the files of the scenes and prefabs as used, so that they are watched, and also what the running scene
    /// names in the fields of plugins, where no census would find it.
    pub(super) fn keep_templates(&self) {
        let Instances { catalog, scenes, .. } = &self.instances;
        self.assets.keep::<Source>(catalog.files().chain(scenes.iter().map(|scene| scene.file)));
        for mention in scenes.last().iter().flat_map(|scene| &scene.template.mentions).filter(|it| it.is_by_plugin()) {
            AssetKind::of(mention.asset, &mention.by).inspect(|kind| (kind.keep)(&self.assets, mention.asset));
        }
    }

    pub(super) fn forget_dead_instances(&mut self) {
        self.forget_removed(false);
        self.instances.prefabs.retain_mut(|prefab| {
            let (size, mut kept) = (prefab.template.objects.len(), 0);
            for start in (0..prefab.objects.len()).step_by(size) {
                if self.world.objects.is_alive(prefab.objects[start])
                    || self.instances.removed.has(prefab.objects[start])
                {
                    prefab.objects.copy_within(start..start + size, kept);
                    kept += size;
                }
            }
            prefab.objects.truncate(kept);
            kept > 0
        });
    }

    /// Has the files go on with the objects that an undo has put in the place of theirs.
    pub(super) fn repoint_instances(&mut self, heirs: &foldhash::HashMap<Object, Object>) {
        let Instances { scenes, prefabs, .. } = &mut self.instances;
        let lists =
            scenes.iter_mut().map(|scene| &mut scene.objects).chain(prefabs.iter_mut().map(|it| &mut it.objects));
        lists.flatten().for_each(|object| *object = heirs.get(object).copied().unwrap_or(*object));
    }

    fn forget_unused_prefabs(&mut self) {
        let Instances { catalog, scenes, prefabs, .. } = &mut self.instances;
        let templates = scenes.iter().map(|scene| &scene.template).chain(prefabs.iter().map(|prefab| &prefab.template));
        let mentioned = templates.flat_map(|template| &template.mentions).map(|mention| mention.asset);
        let used: foldhash::HashSet<u32> =
            mentioned.chain(prefabs.iter().map(|it| it.file)).map(Asset::index).collect();
        catalog.retain(|file| used.contains(&file.index()));
    }

    fn prefab(&mut self, file: Asset) -> Rc<Template> {
        let shelf = Shelf::new(&self.assets, &self.world);
        let template = kumiki_base::activity::excused(|| self.instances.catalog.prefab(file, shelf));
        self.report_prefab_errors();
        template
    }

    fn scene_template(
        &mut self,
        source: &std::sync::Arc<Source>,
        allows: fn(&World, &Outside) -> bool,
    ) -> Result<Template, Vec<String>> {
        let shelf = Shelf::new(&self.assets, &self.world);
        let (template, errors) = self.instances.catalog.scene(source, shelf, &|name| allows(&self.world, name));
        self.report_prefab_errors();
        if errors.is_empty() { Ok(template) } else { Err(errors) }
    }

    fn report_prefab_errors(&mut self) {
        let errors = &mut self.instances.catalog.fresh_errors;
        // Each prefab in a cycle has the same error.
        errors.dedup();
        errors.drain(..).for_each(|error| self.problems.report(Code::AssetError, error));
    }
}

/// A scene may name what outlives the scene before it.
fn is_persistent(world: &World, name: &Outside) -> bool {
    let layer = match name {
        Outside::Object(name) => world.find_by_path(name).and_then(|object| world.layer_of(object)),
        Outside::Layer(name) => world.layers.find(name),
    };
    layer.is_some_and(|layer| world.layers[layer].settings.persistent)
}
