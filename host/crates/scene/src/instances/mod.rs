//! Tracks the objects that came from scene and prefab files, and keeps them in sync with those files.

mod edits;
mod matching;
mod origins;
mod removed;
mod replaced;
mod snapshot;
mod spawning;
mod updating;

use std::rc::Rc;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use kumiki::{Asset, Layer, LayerSettings, Object, Space};
use kumiki_assets::{AssetFolders, FileBytes, Source};
use kumiki_base::{Code, Diagnostic};
use kumiki_importers::kind_in_field;
use kumiki_sim::{Command, Core, PluginId, Simulation, Subsystem, SubsystemRegistry};
use kumiki_world::{TypeKey, World};
pub(crate) use origins::Level;
pub use origins::{ObjectKey, WriteTarget};
pub(crate) use spawning::Handles;
use spawning::{add_components, allocate, enqueue_spawns, instantiate};

use crate::documents::Documents;
use crate::template::{
    External, PrefabCache, Template, TemplateContext, is_prefab, persistent_names, scan_all, scene_file,
};

/// The components that code gave a prefab's root, each with the fields that it set. File edits skip those fields.
pub type Overrides = Vec<(String, Vec<String>)>;

/// A scene's objects and layers, in the order of the template that they were last synced with.
struct SceneInstance {
    file: Asset,
    template: Rc<Template>,
    objects: Vec<Object>,
    layers: Vec<Layer>,
    /// Persistent layers that another scene created. This scene can refer to their objects, but does not edit them.
    borrowed: Vec<Layer>,
    /// The errors in the file's current version.
    errors: Vec<Diagnostic>,
}

/// The instances that code has spawned from one version of a prefab, with the same overrides.
struct PrefabInstances {
    file: Asset,
    template: Rc<Template>,
    overrides: Overrides,
    /// The objects of all instances, concatenated.
    objects: Vec<Object>,
}

#[derive(Default)]
pub struct Instances {
    pub(crate) prefab_cache: PrefabCache,
    /// The running scene comes last. Before it are earlier scenes whose persistent layers still exist.
    scenes: Vec<SceneInstance>,
    prefabs: Vec<PrefabInstances>,
    removed: removed::Removed,
    /// After a load: the saved content hashes of the objects whose files have changed since the save.
    saved_contents: HashMap<Object, u64>,
    /// While an edit of the editor is applied, whose objects are matched by their blocks.
    is_exact: bool,
    /// While a write-back is applied: the component that the values came from.
    pub(crate) written: Option<(Object, TypeKey)>,
    /// Set when files or types have changed the objects, which may then differ from those of a fresh load.
    pub has_drifted: bool,
    /// In the editor: what other scenes have in persistent layers, which a scene can name without their being loaded.
    elsewhere: std::collections::HashSet<External>,
    /// The scene that is about to begin.
    prepared: Option<(Asset, Template)>,
    /// During a load: the transient objects that the save omitted.
    transient: HashSet<Object>,
    last_snapshots: snapshot::LastSnapshots,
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
            self.prune_dead_instances(core);
            if !self.prefab_cache.files().all(Asset::is_file) {
                self.prune_unused_prefabs();
            }
        }
    }

    /// Marks the scene and prefab files as used, which keeps them watched. Also marks the assets that the scene names
    /// in plugins' fields, since nothing else knows about them.
    fn keep_assets(&mut self, core: &mut Core<'_>) {
        let Self { prefab_cache, scenes, .. } = self;
        core.assets.mark_used::<Source>(prefab_cache.files().chain(scenes.iter().map(|scene| scene.file)));
        for asset_ref in
            scenes.last().iter().flat_map(|scene| &scene.template.asset_refs).filter(|it| it.is_plugin_field())
        {
            let kind = kind_in_field(core.assets, asset_ref.asset, &asset_ref.field);
            // A path that has no importer may be a prefab's name.
            if !kind.is::<FileBytes>() {
                (kind.mark_used)(core.assets, asset_ref.asset);
            }
        }
    }

    fn assets_changed(&mut self, assets: &[Asset], core: &mut Core<'_>) {
        // The editor merges a change to a file that it has open.
        let mut files = assets.iter().filter(|&&file| self.documents().get(file).is_none());
        if files.any(|&file| self.scenes.iter().any(|scene| scene.file == file) || self.prefab_cache.contains(file)) {
            self.has_drifted = true;
            self.update_instances(core, true);
        }
    }

    fn types_changed(&mut self, core: &mut Core<'_>) {
        self.has_drifted = true;
        self.update_for_types(core);
    }

    fn handles_changed(&mut self, handles: &HashMap<Object, Object>) {
        let of_prefabs = self.prefabs.iter_mut().map(|prefab| &mut prefab.objects);
        let objects = self.scenes.iter_mut().map(|scene| &mut scene.objects).chain(of_prefabs).flatten();
        objects.for_each(|object| *object = handles.get(object).copied().unwrap_or(*object));
    }

    fn prepare_scene(&mut self, name: &str, core: &mut Core<'_>) -> Result<(), Vec<Diagnostic>> {
        let is_path = core.clock.is_editing && name.ends_with(".toml") && core.assets.folders().has(name);
        let file = if is_path { Ok(Asset::new(name)) } else { scene_file(core.assets.folders(), name) };
        let file = file.map_err(|error| vec![error])?;
        self.prepared = Some((file, self.read_scene(core, file)?));
        Ok(())
    }

    fn begin_scene(&mut self, core: &mut Core<'_>) {
        if let Some((file, template)) = self.prepared.take() {
            self.build_scene(core, file, template);
            self.has_drifted = false;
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
    /// An instance is alive as long as its root is.
    fn alive<'a>(&'a self, world: &'a World) -> impl Iterator<Item = &'a [Object]> {
        self.objects.chunks(self.template.objects.len()).filter(|objects| world.objects.is_alive(objects[0]))
    }
}

impl Instances {
    pub fn documents(&self) -> &Documents {
        &self.prefab_cache.documents
    }

    pub fn documents_mut(&mut self) -> &mut Documents {
        &mut self.prefab_cache.documents
    }

    /// The file of the running scene, or of the prefab that is open by itself.
    pub fn scene_file(&self) -> Option<Asset> {
        self.scenes.last().map(|scene| scene.file)
    }

    /// Reads a scene file and its prefabs afresh.
    fn read_scene(&mut self, core: &mut Core<'_>, file: Asset) -> Result<Template, Vec<Diagnostic>> {
        self.prefab_cache.files().for_each(|prefab| core.assets.refresh::<Source>(prefab));
        self.prefab_cache.invalidate();
        let source = self.current_source(core, file).map_err(|error| vec![error])?;
        match self.scene_template(core, file, &source, is_persistent) {
            Err(_) if core.clock.is_editing => {
                let mut others = scan_all(TemplateContext::new(core.assets, core.world), &[], false);
                others.retain(|other| other.file != file);
                self.elsewhere = persistent_names(&others);
                self.scene_template(core, file, &source, is_persistent)
            }
            read => read,
        }
    }

    fn current_source(&self, core: &Core<'_>, file: Asset) -> Result<Arc<Source>, Diagnostic> {
        self.documents().source(file, core.assets).unwrap_or_else(|| core.assets.read_now::<Source>(file))
    }

    /// Spawns a scene's objects, and tracks edits to its file from now on.
    fn build_scene(&mut self, core: &mut Core<'_>, file: Asset, template: Template) {
        let scenes = &mut self.scenes;
        scenes.retain(|scene| scene.own_layers().any(|layer| core.world.layers.get(layer).is_some()));
        let earlier = scenes.iter().position(|scene| scene.file == file).map(|place| scenes.remove(place));
        // Each layer, and whether it is new. An existing persistent layer replaces the scene's, including its objects.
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
        let pairs =
            earlier.as_ref().map(|earlier| self.match_templates(&earlier.template, &template)).unwrap_or_default();
        let mut objects = vec![Object::NONE; template.objects.len()];
        for (index, spec) in template.objects.iter().enumerate().filter(|(_, spec)| !is_new[spec.layer]) {
            let existing = match (&earlier, spec.owner) {
                (Some(earlier), _) if was_own(layers[spec.layer]) => pairs[index].map(|it| earlier.objects[it]),
                (_, Some(owner)) => core.world.find_below(objects[owner], &spec.name),
                (_, None) => core.world.find(&spec.name),
            };
            objects[index] = existing.unwrap_or_default();
        }
        let fresh: Vec<usize> = (0..objects.len()).filter(|&index| is_new[template.objects[index].layer]).collect();
        allocate(core, &template, &fresh, &mut objects, &layers, PluginId::ENGINE);
        instantiate(core, Handles { file, template: &template, objects: &objects, layers: &layers }, &fresh);
        let template = Rc::new(template);
        self.scenes.push(SceneInstance { file, template, objects, layers, borrowed, errors: Vec::new() });
        self.removed.prune_unreachable(true, core);
        self.prune_dead_instances(core);
        self.prune_unused_prefabs();
    }

    /// Records an instance that code has spawned, so that edits of the prefab apply to it.
    fn add_instance(&mut self, file: Asset, template: Rc<Template>, overrides: Overrides, objects: Vec<Object>) {
        match self.prefabs.iter_mut().find(|it| Rc::ptr_eq(&it.template, &template) && it.overrides == overrides) {
            Some(prefab) => prefab.objects.extend(objects),
            None => self.prefabs.push(PrefabInstances { file, template, overrides, objects }),
        }
    }

    fn prune_dead_instances(&mut self, core: &mut Core<'_>) {
        self.removed.prune_unreachable(false, core);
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

    fn prune_unused_prefabs(&mut self) {
        let Instances { prefab_cache, scenes, prefabs, .. } = self;
        let templates = scenes.iter().map(|scene| &scene.template).chain(prefabs.iter().map(|prefab| &prefab.template));
        let referenced = templates.flat_map(|template| &template.asset_refs).map(|asset_ref| asset_ref.asset);
        let used: HashSet<u32> = referenced.chain(prefabs.iter().map(|it| it.file)).map(Asset::index).collect();
        prefab_cache.retain(|file| used.contains(&file.index()));
    }

    fn prefab(&mut self, core: &mut Core<'_>, file: Asset) -> Rc<Template> {
        let cx = TemplateContext::new(core.assets, core.world);
        let template = kumiki_base::activity::untimed(|| self.prefab_cache.prefab(file, cx));
        self.report_prefab_errors(core);
        template
    }

    fn scene_template(
        &mut self,
        core: &mut Core<'_>,
        file: Asset,
        source: &Arc<Source>,
        allows: fn(&World, &External) -> bool,
    ) -> Result<Template, Vec<Diagnostic>> {
        let (template, errors) = self.read_as_scene(core, file, source, allows);
        self.report_prefab_errors(core);
        if errors.is_empty() { Ok(template) } else { Err(errors) }
    }

    /// A prefab gets a layer, in which the editor can show it by itself.
    pub(crate) fn read_as_scene(
        &mut self,
        core: &Core<'_>,
        file: Asset,
        source: &Arc<Source>,
        allows: fn(&World, &External) -> bool,
    ) -> (Template, Vec<Diagnostic>) {
        let cx = TemplateContext::new(core.assets, core.world);
        if is_prefab(file) {
            let (mut template, errors) = self.prefab_cache.prefab_from(file, source, cx);
            template.layers.push((
                "prefab".to_owned(),
                LayerSettings { camera: space_of(&template, core.world), ..Default::default() },
            ));
            return (template, errors);
        }
        let (mut template, errors) =
            self.prefab_cache.scene(source, cx, &|name| allows(core.world, name) || self.elsewhere.contains(name));
        self.documents().label(file, &mut template);
        (template, errors)
    }

    fn report_prefab_errors(&mut self, core: &mut Core<'_>) {
        let errors = &mut self.prefab_cache.new_errors;
        // Each prefab in a cycle has the same error.
        errors.dedup();
        errors.drain(..).for_each(|error| core.problems.report(Code::AssetError, error));
    }
}

/// Spawns a prefab for the calling plugin. `add_overrides` adds that plugin's components to the root, and returns the
/// fields that they set.
pub fn spawn_prefab(
    sim: &mut Simulation,
    layer: Layer,
    file: Asset,
    add_overrides: impl FnOnce(&mut Simulation, Object) -> Overrides,
) -> Object {
    let (sender, (instances, mut core)) = (sim.caller(), sim.split::<Instances>());
    let template = instances.prefab(&mut core, file);
    let is_allowed = template.objects.iter().all(|_| sim.count_request(sender));
    if !is_allowed || sim.world().layers.get(layer).is_none() {
        // The plugin has transferred ownership of its components, so they must still be dropped.
        let root = sim.world_mut().spawn(layer, "", sender.0);
        add_overrides(sim, root);
        sim.world_mut().abandon(root);
        sim.count_dropped(sender);
        return Object::NONE;
    }
    let all: Vec<usize> = (0..template.objects.len()).collect();
    let (mut objects, core) = (vec![Object::NONE; all.len()], &mut sim.split::<Instances>().1);
    allocate(core, &template, &all, &mut objects, &[layer], sender);
    let (root, handles) = (objects[0], Handles { file, template: &template, objects: &objects, layers: &[layer] });
    add_components(core, handles, 0);
    let overrides = add_overrides(sim, root);
    let (instances, mut core) = sim.split::<Instances>();
    all[1..].iter().for_each(|&index| add_components(&mut core, handles, index));
    enqueue_spawns(&mut core, handles, &all);
    instances.add_instance(file, template, overrides, objects);
    root
}

/// Between frames, spawns a prefab and commits. The root keeps its own name if `name` is empty.
pub fn place_prefab(sim: &mut Simulation, layer: Layer, file: Asset, name: &str) -> Result<Object, Diagnostic> {
    let (instances, mut core) = sim.split::<Instances>();
    let template = instances.prefab(&mut core, file);
    if template.is_placeholder || core.world.layers.get(layer).is_none() {
        let cause = core.assets.wait::<Source>(file).err();
        let cause = cause.unwrap_or_else(|| Diagnostic::new("it has errors, or there is no layer for it"));
        return Err(cause.in_file(core.assets.sources().display_path(&file.name())));
    }
    let all: Vec<usize> = (0..template.objects.len()).collect();
    let mut objects = vec![Object::NONE; all.len()];
    allocate(&mut core, &template, &all, &mut objects, &[layer], PluginId::ENGINE);
    let root = objects[0];
    instantiate(&mut core, Handles { file, template: &template, objects: &objects, layers: &[layer] }, &all);
    if !name.is_empty() {
        core.enqueue(Command::SetName(root, name.into()));
    }
    instances.add_instance(file, template, Overrides::new(), objects);
    sim.commit();
    Ok(root)
}

/// Between frames, switches to these asset folders and applies the prefab changes of these `mod.toml` files in order.
pub fn apply_mods(sim: &mut Simulation, folders: AssetFolders, changes: Vec<Arc<Source>>) {
    sim.set_asset_folders(folders);
    let (instances, mut core) = sim.split::<Instances>();
    instances.prefab_cache.changes = changes;
    instances.update_instances(&mut core, true);
    sim.commit();
    sim.update_assets();
}

/// A prefab that has neither solid nor flat things is shown as the scene that it is opened from.
fn space_of(template: &Template, world: &World) -> Space {
    let has = |types: &[&str]| template.objects.iter().any(|it| types.iter().any(|ty| it.component(ty).is_some()));
    match () {
        () if has(&["Mesh", "Model"]) => Space::ThreeD,
        () if has(&["Sprite", "Rectangle", "Circle", "Text", "Anchor"]) => Space::TwoD,
        () => world.layers.in_order().next().map(|(_, layer)| layer.settings.camera).unwrap_or_default(),
    }
}

/// A scene may refer to persistent layers and their objects, which outlive the previous scene.
pub(crate) fn is_persistent(world: &World, name: &External) -> bool {
    let layer = match name {
        External::Object(name) => world.find_by_path(name).and_then(|object| world.layer_of(object)),
        External::Layer(name) => world.layers.find(name),
    };
    layer.is_some_and(|layer| world.layers[layer].settings.persistent)
}
