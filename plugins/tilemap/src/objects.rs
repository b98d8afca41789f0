//! Builds the prefab of a map: its layers, and its objects or entities with their properties.

use std::collections::{HashMap, HashSet};

use kumiki::prelude::*;

use crate::data::LayerData;
use crate::grid::flip_y;
use crate::tiles::Tiles;
use crate::walls::Walls;

/// The Z from one layer to the next. It is small so that their colliders still meet.
pub const LAYER_STEP: f32 = 0.01;

/// What the map's editor says about a map, a layer or an object.
#[component]
#[derive(Clone, Default)]
pub struct Properties {
    pub class: String,
    /// The width and height in pixels. An object is centered on its position, and a map hangs from its top left corner.
    pub size: Vec2,
    /// The corners of a polygon or a polyline, relative to the object.
    pub points: Vec<Vec2>,
    /// The custom properties that name no component.
    pub values: IndexMap<String, Value>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Form {
    #[default]
    Rectangle,
    Ellipse,
    Polygon,
    Polyline,
}

/// A Tiled object or an LDtk entity.
#[derive(Default)]
pub struct Entity {
    pub name: String,
    /// From the layer's top left corner, with Y down.
    pub center: Vec2,
    /// Clockwise.
    pub degrees: f32,
    pub form: Form,
    pub properties: Properties,
    pub sprite: Option<Sprite>,
}

pub struct Builder<'a> {
    pub file: &'a Import,
    pub prefab: PrefabData,
    /// Each class's prefab, if it has one.
    classes: HashMap<String, Option<Class>>,
    names: HashSet<String>,
    /// What the names of its parts begin with.
    part_prefix: String,
}

type Entries = Vec<(String, Value)>;

#[derive(Clone)]
struct Class {
    prefab: String,
    /// The components of the prefab's root, each with the fields that it sets.
    components: Vec<(String, Entries)>,
}

impl<'a> Builder<'a> {
    pub fn new(file: &'a Import, root: PrefabObject, part_prefix: String) -> Self {
        Self { file, prefab: PrefabData::new(root), classes: HashMap::new(), names: HashSet::new(), part_prefix }
    }

    /// Hot reload matches objects by name, so each needs its own.
    pub fn unique(&mut self, wanted: &str) -> String {
        let wanted = wanted.replace(['/', '#'], " ");
        let numbered = (2..).map(|number| format!("{wanted} {number}"));
        [wanted.clone()].into_iter().chain(numbered).find(|name| self.names.insert(name.clone())).unwrap_or_default()
    }

    /// `offset` has Y down. Returns the layer's index.
    pub fn add_layer(&mut self, name: &str, parent: usize, offset: Vec2, z: f32, alpha: f32) -> usize {
        let layer =
            PrefabObject::new(self.unique(name)).with_parent(parent).with_value("Transform", position(offset, z));
        self.prefab.add(if alpha < 1.0 { layer.with(Opacity { alpha }) } else { layer })
    }

    pub fn edit(&mut self, index: usize, change: impl FnOnce(PrefabObject) -> PrefabObject) {
        self.prefab.objects[index] = change(std::mem::take(&mut self.prefab.objects[index]));
    }

    pub fn add_tiles(&mut self, layer: usize, data: &LayerData, color: Color) -> Result {
        let name = self.prefab.objects[layer].name.clone();
        let part = self.file.add_part(&format!("{}tiles of {name}", self.part_prefix), data)?;
        self.edit(layer, |it| it.with(Tiles { data: part, color, ..Tiles::default() }));
        if data.tileset.details.values().any(|tile| !tile.outlines.is_empty()) {
            for (kind, one_way) in [("walls", false), ("platforms", true)] {
                let child = PrefabObject::new(self.unique(&format!("{name} {kind}"))).with_parent(layer);
                self.prefab.add(child.with(Walls { one_way, made_from: 0 }));
            }
        }
        Ok(())
    }

    /// Returns its index.
    pub fn add_entity(&mut self, layer: usize, entity: Entity) -> Result<usize> {
        let Entity { name, center, degrees, form, properties, sprite } = entity;
        let class = self.class(&properties.class)?;
        let mut object = PrefabObject::new(name).with_parent(layer).with_value("Transform", position(center, 0.0));
        if degrees != 0.0 {
            object = object.with_value("Transform", Value::record([("rotation", Value::of(&[0.0, 0.0, -degrees]))]));
        }
        let components = class.as_ref().map_or(&[][..], |class| &class.components);
        let fields_of = |name: &str| components.iter().find(|it| it.0 == name).map(|it| &it.1[..]);
        if let Some(sprite) = sprite.filter(|_| fields_of("Sprite").is_none()) {
            object = object.with(sprite);
        }
        let names_collider =
            properties.values.keys().any(|name| name.starts_with("physics.Collider")).then_some(&[][..]);
        let is_shapeless =
            |fields: &[(String, Value)]| !fields.iter().any(|it| ["shape", "size", "radius"].contains(&it.0.as_str()));
        if fields_of("physics.Collider").or(names_collider).is_some_and(is_shapeless) {
            object = with_collider(object, form, &properties);
        }
        object = with_properties(object, properties, components);
        Ok(self.prefab.add(object.with_prefab(class.map(|class| class.prefab).unwrap_or_default())))
    }

    /// The prefab of `RedKey` is `RedKey.toml`, `red_key.toml` or `redkey.toml`.
    fn class(&mut self, name: &str) -> Result<Option<Class>> {
        if !self.classes.contains_key(name) {
            let pairs = name.chars().zip(" ".chars().chain(name.chars()));
            let snake = pairs.flat_map(|(it, last)| {
                (it.is_uppercase() && last.is_lowercase()).then_some('_').into_iter().chain([it])
            });
            let path = |prefab: &str| format!("prefabs/{prefab}.toml");
            let mut spellings =
                [name.to_owned(), snake.collect::<String>().to_lowercase(), name.to_lowercase()].into_iter();
            let prefab = spellings.find(|prefab| !name.is_empty() && self.file.read_bytes(path(prefab)).is_ok());
            let class = prefab.map(|prefab| {
                Ok::<_, Error>(Class { components: root_components(&self.file.read_data(path(&prefab))?), prefab })
            });
            self.classes.insert(name.to_owned(), class.transpose()?);
        }
        Ok(self.classes[name].clone())
    }
}

fn position(point: Vec2, z: f32) -> Value {
    Value::record([("position", Value::of(&flip_y(point).extend(z)))])
}

fn root_components(prefab: &Value) -> Vec<(String, Entries)> {
    fn entries(table: &Value) -> &[(String, Value)] {
        if let Value::Record(entries) = table { entries } else { &[] }
    }
    let objects = if let Some(Value::List(objects)) = prefab.field("object") { &objects[..] } else { &[] };
    let root = objects.iter().find(|object| object.field("parent").is_none()).unwrap_or(prefab);
    // A plugin's name begins in lowercase, and its components are one level further in.
    let components =
        entries(root).iter().flat_map(|(key, value)| match key.starts_with(char::is_lowercase) && !key.contains('.') {
            true => entries(value).iter().map(|(name, value)| (format!("{key}.{name}"), value)).collect(),
            false => vec![(key.clone(), value)],
        });
    components.map(|(name, value)| (name, entries(value).to_vec())).collect()
}

fn with_collider(object: PrefabObject, form: Form, &Properties { size, ref points, .. }: &Properties) -> PrefabObject {
    let shape = |name: &str| ("shape", Value::from(name));
    let points = match form {
        Form::Rectangle if size.min_element() > 0.0 => {
            // So deep that the way out of it lies in the plane.
            return object.with_value(
                "physics.Collider",
                Value::record([("size", Value::of(&size.extend(size.max_element())))]),
            );
        }
        Form::Rectangle => return object,
        Form::Ellipse => ellipse(size).collect(),
        Form::Polygon | Form::Polyline => points.clone(),
    };
    let object = object.with_value(
        "physics.Collider",
        Value::record([shape(if form == Form::Polyline { "chain" } else { "polygon" })]),
    );
    object.with_value("physics.Outline", Value::record([("points", Value::of(&points))]))
}

pub fn ellipse(size: Vec2) -> impl Iterator<Item = Vec2> {
    (0..16u8).map(move |step| Vec2::from_angle(f32::from(step) * std::f32::consts::TAU / 16.0) * size / 2.0)
}

/// A property such as `game.Door.locked` sets that field. One such as `locked` sets each field of that name among
/// `components`.
pub fn with_properties(
    mut object: PrefabObject,
    mut properties: Properties,
    components: &[(String, Entries)],
) -> PrefabObject {
    let plain = |name: &str| name.replace(['_', ' '], "").to_lowercase();
    for (name, value) in std::mem::take(&mut properties.values).into_iter().filter(|it| it.1 != Value::Keep) {
        let path: Vec<&str> = name.split('.').collect();
        let length = path.iter().take(2).position(|part| part.starts_with(char::is_uppercase)).map(|last| last + 1);
        if let Some((component, fields)) = length.filter(|_| path.len() > 1).map(|length| path.split_at(length)) {
            let value = if fields.is_empty() && !matches!(value, Value::Record(_)) { Value::Keep } else { value };
            object = object
                .with_value(component.join("."), fields.iter().rfold(value, |inner, &it| Value::record([(it, inner)])));
            continue;
        }
        let fields = components.iter().filter(|it| it.0 != "Transform");
        let fields = fields.flat_map(|(component, fields)| fields.iter().map(move |field| (component, field)));
        let named: Vec<_> = fields.filter(|(_, field)| plain(&field.0) == plain(&name)).collect();
        // A number called `speed` is not meant for an emitter's range of speeds, if anything else takes it.
        let fits = |old: &Value| matches!(old, Value::List(_)) == matches!(value, Value::List(_));
        let any_fits = named.iter().any(|(_, field)| fits(&field.1));
        for (component, (field, _)) in named.into_iter().filter(|(_, field)| !any_fits || fits(&field.1)) {
            object = object.with_value(component, Value::record([(field, value.clone())]));
        }
        properties.values.insert(name, value);
    }
    object.with(properties)
}
