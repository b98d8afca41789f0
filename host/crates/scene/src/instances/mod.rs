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
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use kumiki::{Asset, Layer, Object};
use kumiki_assets::{AssetFolders, Source};
use kumiki_base::{Code, Diagnostic};
use kumiki_importers::AssetKind;
use kumiki_sim::{Core, PluginId, Simulation, Subsystem, SubsystemRegistry};
use kumiki_world::{TypeKey, World};
use making::{Handles, allocate, equip, make, place};
pub use origins::WriteTarget;
pub use writing::write_back;

use crate::template::{Catalog, Outside, Shelf, Template, scene_file};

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
    errors: Vec<Diagnostic>,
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
    saved_contents: HashMap<Object, u64>,
    /// While a file that was just written back is taken in: the component that the values came from.
    written: Option<(Object, TypeKey)>,
    /// The scene that is about to begin.
    prepared: Option<(Asset, Template)>,
    /// During a load: the objects that the save has left out.
    transient: HashSet<Object>,
}

impl Subsystem for Instances {
    fn register(registry: &mut SubsystemRegistry) {
        registry.add_capability(&crate::capability::TABLE);
        registry.add_save_part("instances", Self::save, Self::restore);
    }

    fn new(_core: &mut Core<'_>) -> Self {
        Self::default()
    }

    fn end_frame(&mut self, core: &mut Core<'_>) {
        if core.clock.frame.is_multiple_of(core.clock.frames_per_second) {
            self.forget_dead_instances(core);
        }
    }

    /// Keeping the scene and prefab files has them watched. What a scene names in plugins' fields is kept too, since
    /// nothing else knows of it.
    fn keep_assets(&mut self, core: &mut Core<'_>) {
        let Self { catalog, scenes, .. } = self;
        core.assets.mark_used::<Source>(catalog.files().chain(scenes.iter().map(|scene| scene.file)));
        for mention in scenes.last().iter().flat_map(|scene| &scene.template.mentions).filter(|it| it.is_by_plugin()) {
            AssetKind::of(mention.asset, &mention.by).inspect(|kind| (kind.mark_used)(core.assets, mention.asset));
        }
    }

    fn assets_changed(&mut self, assets: &[Asset], core: &mut Core<'_>) {
        if assets.iter().any(|&file| self.scenes.iter().any(|scene| scene.file == file) || self.catalog.knows(file)) {
            self.update_instances(core, true);
        }
    }

    fn types_changed(&mut self, core: &mut Core<'_>) {
        self.follow_types(core);
    }

    fn handles_changed(&mut self, handles: &HashMap<Object, Object>) {
        let of_prefabs = self.prefabs.iter_mut().map(|prefab| &mut prefab.objects);
        let objects = self.scenes.iter_mut().map(|scene| &mut scene.objects).chain(of_prefabs).flatten();
        objects.for_each(|object| *object = handles.get(object).copied().unwrap_or(*object));
    }

    fn prepare_scene(&mut self, name: &str, core: &mut Core<'_>) -> Result<(), Vec<Diagnostic>> {
        let file = scene_file(core.assets.folders(), name).map_err(|error| vec![error])?;
        self.prepared = Some((file, self.read_scene(core, file)?));
        Ok(())
    }

    fn begin_scene(&mut self, core: &mut Core<'_>) {
        if let Some((file, template)) = self.prepared.take() {
            self.build_scene(core, file, template);
        }
    }

    fn restored(&mut self, core: &mut Core<'_>) {
        self.complete_instances(core);
    }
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

impl Instances {
    /// Reads a scene file as it is now, and the prefabs in it.
    fn read_scene(&mut self, core: &mut Core<'_>, file: Asset) -> Result<Template, Vec<Diagnostic>> {
        self.catalog.files().for_each(|prefab| core.assets.refresh::<Source>(prefab));
        self.catalog.invalidate();
        let source = core.assets.read_now::<Source>(file).map_err(|error| vec![error])?;
        self.scene_template(core, &source, is_persistent)
    }

    /// Makes a scene's objects, and from here on follows its file.
    fn build_scene(&mut self, core: &mut Core<'_>, file: Asset, template: Template) {
        let scenes = &mut self.scenes;
        scenes.retain(|scene| scene.own_layers().any(|layer| core.world.layers.get(layer).is_some()));
        let earlier = scenes.iter().position(|scene| scene.file == file).map(|place| scenes.remove(place));
        // Each layer, and whether it is new: a persistent one stands in for the scene's, objects and all.
        let layers = template.layers.iter().enumerate().map(|(place, (name, settings))| {
            let kept = core.world.layers.find(name).filter(|&layer| core.world.layers.place(layer).is_some());
            let layer = kept.unwrap_or_else(|| core.world.layers.create(name, *settings));
            core.world.place_layer(layer, place);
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
                (_, Some(owner)) => core.world.find_below(objects[owner], &planned.name),
                (_, None) => core.world.find(&planned.name),
            };
            objects[index] = stand_in.unwrap_or_default();
        }
        let fresh: Vec<usize> = (0..objects.len()).filter(|&index| is_new[template.objects[index].layer]).collect();
        allocate(core, &template, &fresh, &mut objects, &layers, PluginId::ENGINE);
        make(core, Handles { file, template: &template, objects: &objects, layers: &layers }, &fresh);
        let template = Rc::new(template);
        self.scenes.push(SceneInstance { file, template, objects, layers, borrowed, errors: Vec::new() });
        self.removed.forget_unreachable(true, core);
        self.forget_dead_instances(core);
        self.forget_unused_prefabs();
    }

    /// Notes an instance that code has spawned, so that edits of the prefab reach it.
    fn add_instance(&mut self, file: Asset, template: Rc<Template>, overrides: Overrides, objects: Vec<Object>) {
        match self.prefabs.iter_mut().find(|it| Rc::ptr_eq(&it.template, &template) && it.overrides == overrides) {
            Some(prefab) => prefab.objects.extend(objects),
            None => self.prefabs.push(PrefabInstances { file, template, overrides, objects }),
        }
    }

    fn forget_dead_instances(&mut self, core: &mut Core<'_>) {
        self.removed.forget_unreachable(false, core);
        self.prefabs.retain_mut(|prefab| {
            let (size, mut kept) = (prefab.template.objects.len(), 0);
            for start in (0..prefab.objects.len()).step_by(size) {
                if core.world.objects.is_alive(prefab.objects[start]) || core.removed.contains(prefab.objects[start]) {
                    prefab.objects.copy_within(start..start + size, kept);
                    kept += size;
                }
            }
            prefab.objects.truncate(kept);
            kept > 0
        });
    }

    fn forget_unused_prefabs(&mut self) {
        let Instances { catalog, scenes, prefabs, .. } = self;
        let templates = scenes.iter().map(|scene| &scene.template).chain(prefabs.iter().map(|prefab| &prefab.template));
        let mentioned = templates.flat_map(|template| &template.mentions).map(|mention| mention.asset);
        let used: HashSet<u32> = mentioned.chain(prefabs.iter().map(|it| it.file)).map(Asset::index).collect();
        catalog.retain(|file| used.contains(&file.index()));
    }

    fn prefab(&mut self, core: &mut Core<'_>, file: Asset) -> Rc<Template> {
        let shelf = Shelf::new(core.assets, core.world);
        let template = kumiki_base::activity::untimed(|| self.catalog.prefab(file, shelf));
        self.report_prefab_errors(core);
        template
    }

    fn scene_template(
        &mut self,
        core: &mut Core<'_>,
        source: &Arc<Source>,
        allows: fn(&World, &Outside) -> bool,
    ) -> Result<Template, Vec<Diagnostic>> {
        let shelf = Shelf::new(core.assets, core.world);
        let (template, errors) = self.catalog.scene(source, shelf, &|name| allows(core.world, name));
        self.report_prefab_errors(core);
        if errors.is_empty() { Ok(template) } else { Err(errors) }
    }

    fn report_prefab_errors(&mut self, core: &mut Core<'_>) {
        let errors = &mut self.catalog.fresh_errors;
        // Each prefab in a cycle has the same error.
        errors.dedup();
        errors.drain(..).for_each(|error| core.problems.report(Code::AssetError, error));
    }
}

/// Spawns a prefab for the running plugin. `give` puts that plugin's components on the root, and says which fields
/// they set.
pub fn spawn_prefab(
    sim: &mut Simulation,
    layer: Layer,
    file: Asset,
    give: impl FnOnce(&mut Simulation, Object) -> Overrides,
) -> Object {
    let (sender, (instances, mut core)) = (sim.caller(), sim.split::<Instances>());
    let template = instances.prefab(&mut core, file);
    let is_allowed = template.objects.iter().all(|_| sim.count_request(sender));
    if !is_allowed || sim.world().layers.get(layer).is_none() {
        // What the plugin has given up must still be dropped.
        let root = sim.world_mut().spawn(layer, "", sender.0);
        give(sim, root);
        sim.world_mut().abandon(root);
        sim.count_dropped(sender);
        return Object::NONE;
    }
    let all: Vec<usize> = (0..template.objects.len()).collect();
    let (mut objects, core) = (vec![Object::NONE; all.len()], &mut sim.split::<Instances>().1);
    allocate(core, &template, &all, &mut objects, &[layer], sender);
    let (root, handles) = (objects[0], Handles { file, template: &template, objects: &objects, layers: &[layer] });
    equip(core, handles, 0);
    let overrides = give(sim, root);
    let (instances, mut core) = sim.split::<Instances>();
    all[1..].iter().for_each(|&index| equip(&mut core, handles, index));
    place(&mut core, handles, &all);
    instances.add_instance(file, template, overrides, objects);
    root
}

/// Between frames: takes assets from these folders, and changes to prefabs from these `mod.toml` files, in order.
pub fn apply_mods(sim: &mut Simulation, folders: AssetFolders, changes: Vec<Arc<Source>>) {
    sim.set_asset_folders(folders);
    let (instances, mut core) = sim.split::<Instances>();
    instances.catalog.changes = changes;
    instances.update_instances(&mut core, true);
    sim.commit();
    sim.update_assets();
}

/// A scene may name what outlives the scene before it.
fn is_persistent(world: &World, name: &Outside) -> bool {
    let layer = match name {
        Outside::Object(name) => world.find_by_path(name).and_then(|object| world.layer_of(object)),
        Outside::Layer(name) => world.layers.find(name),
    };
    layer.is_some_and(|layer| world.layers[layer].settings.persistent)
}
