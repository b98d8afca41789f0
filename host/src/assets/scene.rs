//! Scene files. A scene is read and checked whole before anything in the world changes.

use std::path::{Component, Path, PathBuf};

use foldhash::HashMap;
use kumiki::value::Value;
use kumiki::{Layer, LayerSettings, Object};
use toml_edit::TableLike;

use super::scene_object::ComponentReader;
use super::source::{Checker, Source, offset_of};
use crate::problems::did_you_mean;
use crate::values::Names;
use crate::world::World;

/// Until [`Scene::resolve`], a handle of this generation stands for the scene's own object or layer at its index
/// less one. No live handle has it.
const IN_SCENE: u32 = 0;

pub struct Scene {
    pub layers: Vec<(String, LayerSettings)>,
    pub objects: Vec<SceneObject>,
    pub warnings: Vec<String>,
}

pub struct SceneObject {
    pub name: String,
    /// An index into the scene's layers.
    pub layer: usize,
    pub parent: Object,
    pub active: bool,
    /// Type names and values, in the order written.
    pub components: Vec<(String, Value)>,
    pub disabled: Vec<String>,
}

impl Scene {
    /// Puts the real handles in place of references within the scene.
    pub fn resolve(&mut self, objects: &[Object], layers: &[Layer]) {
        let real =
            |object: Object| own_index(object.index(), object.generation()).map_or(object, |index| objects[index]);
        for object in &mut self.objects {
            object.parent = real(object.parent);
            for (_, value) in &mut object.components {
                for_each_leaf(value, &mut |leaf| match leaf {
                    Value::Object(object) => *object = real(*object),
                    Value::Layer(layer) => {
                        *layer = own_index(layer.index(), layer.generation()).map_or(*layer, |index| layers[index])
                    }
                    _ => {}
                });
            }
        }
    }
}

fn own_index(index: u32, generation: u32) -> Option<usize> {
    (index as usize).checked_sub(1).filter(|_| generation == IN_SCENE)
}

fn for_each_leaf(value: &mut Value, visit: &mut impl FnMut(&mut Value)) {
    match value {
        Value::Option(Some(inner)) | Value::Variant(_, inner) => for_each_leaf(inner, visit),
        Value::List(items) => items.iter_mut().for_each(|item| for_each_leaf(item, visit)),
        Value::Record(fields) => fields.iter_mut().for_each(|(_, field)| for_each_leaf(field, visit)),
        Value::Map(entries) => {
            entries.iter_mut().flat_map(|(key, value)| [key, value]).for_each(|part| for_each_leaf(part, visit))
        }
        leaf => visit(leaf),
    }
}

pub fn check_time_scale(scale: f32) -> Result<(), String> {
    if scale.is_finite() && scale >= 0.0 { Ok(()) } else { Err(format!("`time_scale` must be 0 or more, not {scale}")) }
}

/// Reads `scenes/NAME.toml` under `assets`, against the types that `world` knows.
pub fn read_scene(assets: &Path, name: &str, world: &World) -> Result<Scene, Vec<String>> {
    let source = scene_path(assets, name).and_then(|path| Source::read(&path)).map_err(|error| vec![error])?;
    let mut checker = Checker::new(&source);
    const TOP_KEYS: [&str; 3] = ["layer", "object", "format"];
    for (key, _) in source.root().iter().filter(|(key, _)| !TOP_KEYS.contains(key)) {
        checker.unknown_key(source.root(), key, TOP_KEYS);
    }
    let layers = read_layers(&mut checker);
    let tables = checker.tables("object");
    let names: Vec<String> = tables.iter().map(|&(table, _)| checker.get(table, "name").unwrap_or_default()).collect();
    let mut known = SceneNames { layers: &layers, objects: HashMap::default(), world };
    let own_layers: Vec<Option<usize>> =
        tables.iter().map(|&(table, _)| known.own_layer(&mut checker, table)).collect();
    let mut in_update_order: Vec<usize> = (0..tables.len()).collect();
    in_update_order.sort_by_key(|&index| own_layers[index].unwrap_or(0));
    for index in in_update_order.into_iter().filter(|&index| !names[index].is_empty()) {
        known.objects.entry(&names[index]).or_insert(index);
    }
    let mut reader = ComponentReader::new(world, &known);
    let mut objects = Vec::with_capacity(tables.len());
    for (&(table, _), name) in tables.iter().zip(&names) {
        if checker.is_full() {
            return checker.finish(()).map(|()| unreachable!("a full checker has errors"));
        }
        let parent = checker.get::<String>(table, "parent").map(|parent| known.object_named(&parent));
        let parent = parent.and_then(|found| found.map_err(|why| checker.error(offset_of(table, "parent"), why)).ok());
        let (components, disabled) = reader.read(&mut checker, table);
        let active = checker.get(table, "active").unwrap_or(true);
        objects.push(SceneObject {
            name: name.clone(),
            layer: 0,
            parent: parent.unwrap_or_default(),
            active,
            components,
            disabled,
        });
    }
    if let Err(index) = assign_layers(&mut objects, &own_layers) {
        let message = format!("`{}` would be its own ancestor; remove a `parent` to break the cycle", names[index]);
        checker.error(offset_of(tables[index].0, "parent"), message);
    }
    let warnings = reader.warnings;
    checker.finish(Scene { layers, objects, warnings })
}

fn scene_path(assets: &Path, name: &str) -> Result<PathBuf, String> {
    let (folder, relative) = (assets.join("scenes"), name.replace('\\', "/"));
    if name.is_empty() || !Path::new(&relative).components().all(|part| matches!(part, Component::Normal(_))) {
        return Err(format!(
            "`{name}` is not the name of a scene; name a file in {}, without `.toml`",
            folder.display()
        ));
    }
    let path = folder.join(format!("{relative}.toml"));
    if path.exists() {
        return Ok(path);
    }
    let files = folder.read_dir().into_iter().flatten().flatten();
    let mut scenes: Vec<String> =
        files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".toml")?.to_owned())).collect();
    scenes.sort();
    let hint = did_you_mean(name.trim_end_matches(".toml"), scenes.iter().map(String::as_str));
    Err(format!("{}: there is no scene `{name}`{hint}", path.display()))
}

fn read_layers(checker: &mut Checker<'_>) -> Vec<(String, LayerSettings)> {
    let mut layers: Vec<(String, LayerSettings)> = Vec::new();
    for (table, start) in checker.tables("layer") {
        let settings: LayerSettings = checker.fields(table, &["name"]);
        if let Err(why) = check_time_scale(settings.time_scale) {
            checker.error(offset_of(table, "time_scale"), why);
        }
        match checker.get::<String>(table, "name") {
            Some(name) if layers.iter().any(|(known, _)| *known == name) => {
                checker.error(offset_of(table, "name"), format_args!("there are two layers `{name}`; rename one"));
            }
            Some(name) => layers.push((name, settings)),
            None => checker.error(start, "a layer needs a `name`"),
        }
    }
    if layers.is_empty() {
        layers.push(("main".to_owned(), LayerSettings::default()));
    }
    layers
}

/// An object without a layer of its own is in its parent's, or else in the first. Fails with an object in a cycle.
fn assign_layers(objects: &mut [SceneObject], own_layers: &[Option<usize>]) -> Result<(), usize> {
    let mut done = vec![false; objects.len()];
    let mut chain = Vec::new();
    for start in 0..objects.len() {
        let mut next = Some(start);
        while let Some(index) = next.filter(|&index| !done[index]) {
            if chain.len() > objects.len() {
                return Err(index);
            }
            chain.push(index);
            next = own_index(objects[index].parent.index(), objects[index].parent.generation());
        }
        let mut layer = next.map_or(0, |index| objects[index].layer);
        for index in chain.drain(..).rev() {
            layer = own_layers[index].unwrap_or(layer);
            (objects[index].layer, done[index]) = (layer, true);
        }
    }
    Ok(())
}

/// The scene's own names, and then those in persistent layers.
struct SceneNames<'a> {
    layers: &'a [(String, LayerSettings)],
    objects: HashMap<&'a str, usize>,
    world: &'a World,
}

impl SceneNames<'_> {
    fn own_layer(&self, checker: &mut Checker<'_>, object: &dyn TableLike) -> Option<usize> {
        let name: String = checker.get(object, "layer")?;
        self.layer_index(&name).map_err(|why| checker.error(offset_of(object, "layer"), why)).ok()
    }

    fn layer_index(&self, name: &str) -> Result<usize, String> {
        let names = self.layers.iter().map(|(name, _)| name.as_str());
        let missing = || format!("the scene has no layer `{name}`{}", did_you_mean(name, names.clone()));
        names.clone().position(|known| known == name).ok_or_else(missing)
    }

    fn is_persistent(&self, layer: Layer) -> bool {
        self.world.layers[layer].settings.persistent
    }
}

impl Names for SceneNames<'_> {
    fn object_named(&self, name: &str) -> Result<Object, String> {
        let own = self.objects.get(name).map(|&index| Object::from_parts(index as u32 + 1, IN_SCENE));
        let kept = || {
            self.world
                .find(name)
                .filter(|&object| self.world.layer_of(object).is_some_and(|layer| self.is_persistent(layer)))
        };
        own.or_else(kept).ok_or_else(|| {
            let mut names: Vec<&str> = self.objects.keys().copied().collect();
            names.sort_unstable();
            format!("the scene has no object `{name}`{}", did_you_mean(name, names))
        })
    }

    fn layer_named(&self, name: &str) -> Result<Layer, String> {
        let own = self.layer_index(name).map(|index| Layer::from_parts(index as u32 + 1, IN_SCENE));
        own.or_else(|why| self.world.layers.find(name).filter(|&layer| self.is_persistent(layer)).ok_or(why))
    }
}
