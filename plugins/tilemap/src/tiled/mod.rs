//! Imports Tiled's maps.

mod cells;
mod format;
mod objects;
mod tilesets;
mod xml;

use std::collections::{BTreeMap, HashMap};

use format::{Layer, LayerContent, Map, Property};
use kumiki::prelude::*;
use serde_json::Value as Json;

use crate::data::{LayerData, Tileset};
use crate::grid::{Grid, Orientation, flip_y};
use crate::json::{self, color, convert, to_value, within};
use crate::objects::{Builder, LAYER_STEP, Properties, with_properties};

/// How far a repeating image reaches beyond the map on each side, in pixels.
const REPEAT_REACH: f32 = 4096.0;

struct Reader<'a> {
    builder: Builder<'a>,
    grid: Grid,
    size: Vec2,
    nearest: bool,
    parallax_origin: Vec2,
    tileset: Tileset,
    /// The file and the object alignment of each tileset, by its first tile.
    tilesets: BTreeMap<u32, (Asset, String)>,
    /// By each object's id.
    names: HashMap<u64, String>,
    next_z: f32,
}

/// What a layer gets from the groups around it.
#[derive(Clone, Copy)]
struct Group {
    index: usize,
    offset: Vec2,
    parallax: Vec2,
    tint: Color,
}

/// A map from Tiled, as a prefab that hangs from its top left corner. A pixel is one unit.
#[importer(extensions = ["tmx", "tmj"])]
fn tiled_map(file: &Import) -> Result<PrefabData> {
    let mut map: Map = convert(parse(&file.text()?)?)?;
    let (grid, options) = (grid(&map)?, &map.options);
    let last = IVec2::new(map.width as i32, map.height as i32).saturating_sub(IVec2::ONE);
    let edges = [IVec2::ZERO, IVec2::X, IVec2::Y, last * IVec2::X, last * IVec2::Y]
        .map(|back| grid.corner(last.saturating_sub(back)));
    let mut reader = Reader {
        builder: Builder::new(file, PrefabObject::new("map"), String::new()),
        grid,
        size: edges.into_iter().fold(Vec2::ZERO, Vec2::max) + grid.cell,
        nearest: !options.properties.iter().any(|it| it.name == "smooth" && it.value == true),
        parallax_origin: vec2(options.parallaxoriginx, options.parallaxoriginy),
        tileset: Tileset::default(),
        tilesets: BTreeMap::new(),
        names: HashMap::new(),
        next_z: 0.0,
    };
    map.tilesets.drain(..).try_for_each(|tileset| reader.add_tileset(tileset))?;
    reader.name_objects(&mut map.layers)?;
    let all = leaves(&mut map.layers);
    let front = all.iter().rposition(|layer| layer.r#type == "objectgroup").unwrap_or(all.len().saturating_sub(1));
    reader.next_z = -(front as f32);
    let top = Group { index: 0, offset: Vec2::ZERO, parallax: Vec2::ONE, tint: Color::WHITE };
    map.layers.iter().try_for_each(|layer| reader.add_layer(layer, top))?;
    let values = reader.properties(&map.options.properties, "");
    let properties = Properties { class: map.options.class, size: reader.size, points: Vec::new(), values };
    reader.builder.edit(0, |root| with_properties(root, properties, &[]));
    Ok(reader.builder.prefab)
}

fn parse(text: &str) -> Result<Json> {
    if text.trim_start().starts_with('{') { json::parse(text) } else { xml::parse(text.trim_start_matches('\u{feff}')) }
}

/// With its last slash, if it has one.
fn folder_of(path: &str) -> &str {
    &path[..path.rfind(['/', '\\']).map_or(0, |slash| slash + 1)]
}

fn grid(map: &Map) -> Result<Grid> {
    let (cell, options) = (vec2(map.tilewidth.into(), map.tileheight.into()), &map.options);
    let staggered = |side: u16| Orientation::Staggered {
        columns: options.staggeraxis == "x",
        even: options.staggerindex == "even",
        side: side.into(),
    };
    let even_cell = (cell / 2.0).floor() * 2.0;
    let (orientation, cell) = match map.orientation.as_str() {
        "orthogonal" => (Orientation::Orthogonal, cell),
        "isometric" => (Orientation::Isometric { top: (map.height as f32 * cell.x / 2.0).floor() }, cell),
        "staggered" => (staggered(0), even_cell),
        "hexagonal" => (staggered(options.hexsidelength), even_cell),
        other => {
            return Err(Error::new(format!(
                "the orientation {other:?} is not supported; use orthogonal, isometric, staggered or hexagonal"
            )));
        }
    };
    let sign = |word: &str| if options.renderorder.contains(word) { -1 } else { 1 };
    match cell.min_element() > 0.0 {
        true => Ok(Grid { cell, orientation, order: IVec2::new(sign("left"), sign("up")) }),
        false => Err(Error::new(format!("its tiles are {} × {} pixels", map.tilewidth, map.tileheight))),
    }
}

/// The layers that are not groups, from the back to the front.
fn leaves(layers: &mut [Layer]) -> Vec<&mut LayerContent> {
    let contents = layers.iter_mut().map(|layer| &mut layer.content);
    contents.flat_map(|layer| if layer.r#type == "group" { leaves(&mut layer.layers) } else { vec![layer] }).collect()
}

impl Reader<'_> {
    fn read(&self, path: &str) -> Result<Json> {
        parse(&self.builder.file.read_text(self.builder.file.resolve(path))?)
    }

    /// An object keeps a name that only it has. The others get their ids, which stay the same through edits.
    fn name_objects(&mut self, layers: &mut [Layer]) -> Result {
        let (mut wanted, mut counts) = (BTreeMap::new(), HashMap::<String, u32>::new());
        for (index, object) in (1 << 32..).zip(leaves(layers).into_iter().flat_map(|layer| &mut layer.objects)) {
            let format::Object { id, name, class, .. } =
                self.resolve(object.clone()).map_err(within(format!("object {}", object["id"])))?;
            let id = if id == 0 || wanted.contains_key(&id) { index } else { id };
            object["id"] = id.into();
            *counts.entry(name.clone()).or_default() += 1;
            wanted.insert(id, (name, class));
        }
        for (id, (name, class)) in wanted {
            let base = [&name, &class, "object"].into_iter().find(|it| !it.is_empty()).unwrap_or_default();
            let name = if !name.is_empty() && counts[&name] == 1 { name } else { format!("{base} {}", id as u32) };
            self.names.insert(id, self.builder.unique(&name));
        }
        Ok(())
    }

    fn properties(&self, all: &[Property], folder: &str) -> IndexMap<String, Value> {
        let value = |Property { r#type, value, .. }: &Property| match (r#type.as_str(), value) {
            ("color", Json::String(text)) => color(text).map_or(Value::Keep, |it| Value::of(&it)),
            ("file", Json::String(path)) if !path.is_empty() => {
                Value::of(&self.builder.file.resolve(&format!("{folder}{path}")))
            }
            ("object", id) => {
                id.as_u64().and_then(|id| self.names.get(&id)).map_or(Value::Keep, |name| name.as_str().into())
            }
            _ => to_value(value),
        };
        all.iter().map(|property| (property.name.clone(), value(property))).collect()
    }

    fn add_layer(&mut self, layer: &Layer, above: Group) -> Result {
        let Layer { opacity, parallaxx, parallaxy, visible, content } = layer;
        let (offset, is_group) = (vec2(content.offsetx, content.offsety), content.r#type == "group");
        let (z, alpha) = (if is_group { 0.0 } else { self.next_z * LAYER_STEP }, if *visible { *opacity } else { 0.0 });
        let index = self.builder.add_layer(
            if content.name.is_empty() { "layer" } else { &content.name },
            above.index,
            offset,
            z,
            alpha,
        );
        let (own, outer) = (content.tintcolor.as_deref().map_or(Ok(Color::WHITE), color)?, above.tint);
        let tint = Color::rgba(own.r * outer.r, own.g * outer.g, own.b * outer.b, own.a * outer.a);
        let group = Group {
            index,
            offset: above.offset + offset,
            parallax: above.parallax * vec2(*parallaxx, *parallaxy),
            tint,
        };
        if !(content.properties.is_empty() && content.class.is_empty()) {
            let properties = Properties {
                class: content.class.clone(),
                values: self.properties(&content.properties, ""),
                ..Properties::default()
            };
            self.builder.edit(index, |it| with_properties(it, properties, &[]));
        }
        if is_group {
            return content.layers.iter().try_for_each(|layer| self.add_layer(layer, group));
        }
        self.next_z += 1.0;
        if group.parallax != Vec2::ONE {
            let origin = flip_y(self.parallax_origin - group.offset);
            self.builder.edit(index, |it| it.with(Parallax { factor: group.parallax, origin }));
        }
        self.add_content(content, group).map_err(within(format!("the layer {:?}", content.name)))
    }

    fn add_content(&mut self, layer: &LayerContent, Group { index, tint, .. }: Group) -> Result {
        match layer.r#type.as_str() {
            "tilelayer" => {
                let stacks = vec![cells::read(layer, &self.tileset)?];
                self.builder.add_tiles(
                    index,
                    &LayerData { grid: self.grid, tileset: self.tileset.clone(), stacks },
                    tint,
                )
            }
            "objectgroup" => {
                let mut objects =
                    layer.objects.iter().map(|it| self.resolve(it.clone())).collect::<Result<Vec<_>>>()?;
                if layer.draworder != "index" {
                    let height = |it: &format::Object| self.grid.project(vec2(it.x, it.y)).y;
                    objects.sort_by(|a, b| height(a).total_cmp(&height(b)));
                }
                objects.iter().try_for_each(|it| {
                    self.add_object(index, it, tint).map_err(within(format!("object {}", it.id as u32)))
                })
            }
            "imagelayer" if layer.image.is_empty() => Ok(()),
            "imagelayer" => {
                let (path, size) = self.image(&layer.image, layer.transparentcolor.as_deref())?;
                let repeats = ((self.size + REPEAT_REACH) / size.as_vec2()).ceil()
                    * vec2(layer.repeatx.into(), layer.repeaty.into());
                let count = 2.0 * repeats + 1.0;
                let pivot = vec2(repeats.x, repeats.y + 1.0) / count;
                let sprite = Sprite {
                    size: size.as_vec2() * count,
                    pivot,
                    tiled: true,
                    color: tint,
                    nearest: self.nearest,
                    ..Sprite::new(path)
                };
                self.builder.edit(index, |it| it.with(sprite));
                Ok(())
            }
            other => Err(Error::new(format!("the kind of layer {other:?} is unknown"))),
        }
    }
}
