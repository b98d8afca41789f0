//! Just enough of scene files to lay out a test. The real ones are in a crate that depends on this one.

use kumiki::abi::manifest::Class;
use kumiki::value::{Schema, Value, from_bytes, to_bytes};
use kumiki::{Field, Layer, LayerSettings, Object};
use kumiki_assets::from_toml;
use kumiki_base::Diagnostic;
use kumiki_sim::{Command, Core, PluginId, Subsystem};
use kumiki_world::values::{NoNames, conform_strictly};

#[derive(Default)]
pub struct Scenes {
    next: Scene,
}

#[derive(Default, Field)]
struct Scene {
    layer: Vec<Value>,
    object: Vec<Value>,
}

impl Subsystem for Scenes {
    fn new(_: &mut Core<'_>) -> Self {
        Self::default()
    }

    fn prepare_scene(&mut self, name: &str, core: &mut Core<'_>) -> Result<(), Vec<Diagnostic>> {
        let file = core.assets.folders().locate(&format!("scenes/{name}.toml")).map_err(|error| vec![error])?;
        let document = toml_edit::Document::parse(std::fs::read_to_string(file).unwrap()).unwrap();
        self.next = from_bytes(&to_bytes(&from_toml(document.as_item()))).unwrap();
        Ok(())
    }

    fn begin_scene(&mut self, core: &mut Core<'_>) {
        let Scene { layer: mut layers, object: objects } = std::mem::take(&mut self.next);
        if layers.is_empty() {
            layers.push(Value::Record(vec![("name".into(), Value::Text("main".into()))]));
        }
        let layers: Vec<Layer> = layers.into_iter().map(|layer| add_layer(core, layer)).collect();
        let mut handles: Vec<Object> = Vec::new();
        for object in &objects {
            let parent = text(object, "parent").map(|name| core.world.find(name).unwrap());
            let layer = text(object, "layer").map(|name| core.world.layers.find(name).unwrap());
            let layer = layer.or_else(|| core.world.layer_of(parent?)).unwrap_or(layers[0]);
            let handle = core.world.spawn(layer, text(object, "name").unwrap(), PluginId::ENGINE.0);
            parent.into_iter().for_each(|parent| core.world.link(handle, parent));
            core.enqueue(Command::Spawn(handle));
            handles.push(handle);
        }
        handles.into_iter().zip(objects).for_each(|(handle, object)| add_components(core, handle, object));
    }
}

fn text<'a>(record: &'a Value, key: &str) -> Option<&'a str> {
    if let Value::Text(text) = record.field(key)? { Some(text) } else { None }
}

fn fields(record: Value) -> Vec<(String, Value)> {
    let Value::Record(fields) = record else { panic!("{record:?} is not a table") };
    fields
}

fn add_layer(core: &mut Core<'_>, layer: Value) -> Layer {
    let settings = Value::Record(fields(layer.clone()).into_iter().filter(|(key, _)| key != "name").collect());
    let settings = conform_strictly(settings, &Schema::of::<LayerSettings>(), Schema::ROOT, &NoNames, "layer").unwrap();
    let handle = core.world.layers.create(text(&layer, "name").unwrap(), from_bytes(&to_bytes(&settings)).unwrap());
    core.world.place_layer(handle, usize::MAX);
    handle
}

fn add_components(core: &mut Core<'_>, handle: Object, object: Value) {
    let mut components = vec![("Transform".to_owned(), Value::Keep)];
    for (key, value) in fields(object) {
        match (key.as_str(), value) {
            ("name" | "layer" | "parent", _) => {}
            ("active", Value::Bool(active)) => core.enqueue(Command::SetActive(handle, active)),
            ("disabled", names) => from_bytes::<Vec<String>>(&to_bytes(&names)).unwrap().iter().for_each(|name| {
                let ty = core.world.types.find(Class::Component, name).unwrap();
                core.enqueue(Command::SetEnabled(handle, ty, false));
            }),
            (_, value) if key.starts_with(char::is_uppercase) => components.push((key, value)),
            (_, types) => {
                components.extend(fields(types).into_iter().map(|(ty, value)| (format!("{key}.{ty}"), value)))
            }
        }
    }
    for (name, value) in components {
        let ty = core.world.types.find(Class::Component, &name).expect(&name);
        let schema = &core.world.types[ty].definition().schema;
        let value = conform_strictly(value, schema, Schema::ROOT, core.world, &name).unwrap();
        let datum = core.world.stage(ty, &to_bytes(&value)).unwrap();
        core.world.add_to_pending(handle, datum);
    }
}
