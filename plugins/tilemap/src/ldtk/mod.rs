//! Imports LDtk's projects.

mod format;

use std::collections::HashMap;

use format::{Definitions, FieldInstance, Layer, LayerDefinition, Level, Project};
use kumiki::prelude::*;
use serde_json::Value as Json;

use crate::data::{Cells, Details, FLIP_X, FLIP_Y, LayerData, Outline, Sheet, TileInfo};
use crate::grid::{Grid, flip_y};
use crate::json::{color, convert, parse, to_value, within};
use crate::objects::{Builder, Entity, LAYER_STEP, Properties, with_properties};

/// The gap between the levels of a linear layout, in pixels.
const LEVEL_GAP: f32 = 48.0;

/// A project from LDtk, as a prefab of all its levels. Each level is also a part, as in `world.ldtk#Level_0`.
#[importer(extensions = ["ldtk"])]
fn ldtk_project(file: &Import) -> Result<PrefabData> {
    let Project { defs, world_layout, levels, worlds } = convert(parse(&file.text()?)?)?;
    let mut placed = Vec::new();
    for (layout, levels) in
        [(world_layout, levels)].into_iter().chain(worlds.into_iter().map(|it| (it.world_layout, it.levels)))
    {
        let mut next = Vec2::ZERO;
        for level in levels {
            let place = format!("the level {}", level["identifier"]);
            let level = read_level(file, level).map_err(within(place))?;
            let (corner, size) = (next, vec2(level.px_wid, level.px_hei) + LEVEL_GAP);
            placed.push(match layout.as_deref() {
                Some(layout @ ("LinearHorizontal" | "LinearVertical")) => {
                    next += size * if layout == "LinearVertical" { Vec2::Y } else { Vec2::X };
                    (corner, level)
                }
                _ => (vec2(level.world_x, level.world_y), level),
            });
        }
    }
    let entities = |level| Vec::from_iter(Level::entities(level).map(move |entity| (level, entity)));
    let names = placed.iter().flat_map(|(_, level)| entities(level)).map(|(level, entity)| {
        let is_alone = level.entities().filter(|other| other.class == entity.class).nth(1).is_none();
        (
            entity.iid.clone(),
            if is_alone { entity.class.clone() } else { format!("{} {:.8}", entity.class, entity.iid) },
        )
    });
    let (names, mut world) = (names.collect(), PrefabData::new(PrefabObject::new("world")));
    for (corner, level) in &placed {
        let builder = Builder::new(file, PrefabObject::new(&level.identifier), format!("{} ", level.identifier));
        let prefab = Reader { builder, defs: &defs, names: &names }
            .level(level)
            .map_err(within(format!("the level {:?}", level.identifier)))?;
        let part = file.add_part(&level.identifier, &prefab)?;
        world.add(
            PrefabObject::new(&level.identifier)
                .with_prefab(part.name())
                .with(Transform::at(flip_y(*corner).extend(0.0))),
        );
    }
    Ok(world)
}

fn read_level(file: &Import, level: Json) -> Result<Level> {
    let Some(path) = level["externalRelPath"].as_str() else { return convert(level) };
    parse(&file.read_text(file.resolve(path))?).and_then(convert).map_err(within(path.to_owned()))
}

impl Level {
    fn entities(&self) -> impl Iterator<Item = &format::Entity> {
        self.layer_instances.iter().flat_map(|layer| &layer.entity_instances)
    }
}

struct Reader<'a> {
    builder: Builder<'a>,
    defs: &'a Definitions,
    /// By each entity's id.
    names: &'a HashMap<String, String>,
}

impl Reader<'_> {
    fn level(mut self, level: &Level) -> Result<PrefabData> {
        let (size, layers) = (vec2(level.px_wid, level.px_hei), &level.layer_instances);
        let front = layers.iter().position(|layer| layer.kind == "Entities").unwrap_or(0) as f32;
        let (z, top_left) = (|index: usize| (front - index as f32) * LAYER_STEP, Vec2::Y);
        let background = self.builder.add_layer("background", 0, Vec2::ZERO, z(layers.len() + 1), 1.0);
        let fill = Rectangle { pivot: top_left, ..Rectangle::new(size.x, size.y, color(&level.background)?) };
        self.builder.edit(background, |it| it.with(fill));
        if let Some((path, place)) = level.bg_rel_path.as_ref().zip(level.background_place.as_ref()) {
            let index = self.builder.add_layer("background image", 0, place.top_left_px.into(), z(layers.len()), 1.0);
            let (region, size) = (
                place.crop_rect.map(|it| it.round() as u32),
                Vec2::from_slice(&place.crop_rect[2..]) * Vec2::from(place.scale),
            );
            let sprite =
                Sprite { region, size, pivot: top_left, nearest: true, ..Sprite::new(self.builder.file.resolve(path)) };
            self.builder.edit(index, |it| it.with(sprite));
        }
        for (index, layer) in layers.iter().enumerate().rev() {
            self.add_layer(layer, z(index), size).map_err(within(format!("the layer {:?}", layer.name)))?;
        }
        let cell = layers.first().map_or(16.0, |layer| layer.cell.get().into());
        let properties =
            Properties { size, values: self.values(&level.field_instances, cell), ..Properties::default() };
        self.builder.edit(0, |root| with_properties(root, properties, &[]));
        Ok(self.builder.prefab)
    }

    fn add_layer(&mut self, layer: &Layer, z: f32, level: Vec2) -> Result {
        const KINDS: [&str; 4] = ["IntGrid", "Entities", "Tiles", "AutoLayer"];
        if !KINDS.contains(&layer.kind.as_str()) {
            return Err(Error::new(format!("its type is {:?}, and must be one of {KINDS:?}", layer.kind)));
        }
        let (cell, offset) = (f32::from(layer.cell.get()), vec2(layer.offset_x, layer.offset_y));
        let definition = self
            .defs
            .layers
            .iter()
            .find(|it| it.uid == layer.layer_def_uid)
            .ok_or_else(|| Error::new("the project does not define it"))?;
        let index = self.builder.add_layer(&layer.name, 0, offset, z, if layer.visible { layer.opacity } else { 0.0 });
        let tiles = layer.tileset.map(|uid| self.tiles(layer, uid)).transpose()?.flatten();
        let factor = 1.0 - vec2(definition.parallax_factor_x, definition.parallax_factor_y);
        let parallax = Some(Parallax { factor, origin: flip_y(level / 2.0 - offset) }).filter(|_| factor != Vec2::ONE);
        let mut drawn = index;
        if layer.kind == "IntGrid" {
            self.builder.add_tiles(
                index,
                &int_grid(layer, definition)?,
                if tiles.is_some() { Color::TRANSPARENT } else { Color::WHITE },
            )?;
            drawn = tiles.as_ref().map_or(index, |_| {
                self.builder.add_layer(&format!("{} tiles", layer.name), index, Vec2::ZERO, 0.0, 1.0)
            });
        }
        self.builder.edit(drawn, |it| parallax.into_iter().fold(it, PrefabObject::with));
        tiles.iter().try_for_each(|tiles| self.builder.add_tiles(drawn, tiles, Color::WHITE))?;
        for entity in &layer.entity_instances {
            let size = vec2(entity.width, entity.height);
            let sprite = entity.tile.as_ref().and_then(|tile| {
                let path = self
                    .builder
                    .file
                    .resolve(self.defs.tilesets.iter().find(|it| it.uid == tile.tileset_uid)?.rel_path.as_ref()?);
                let natural = UVec2::new(tile.w, tile.h).max(UVec2::ONE).as_vec2();
                Some(Sprite {
                    region: [tile.x, tile.y, tile.w, tile.h],
                    size: natural * (size / natural).min_element(),
                    nearest: true,
                    ..Sprite::new(path)
                })
            });
            let properties = Properties {
                class: entity.class.clone(),
                size,
                points: Vec::new(),
                values: self.values(&entity.field_instances, cell),
            };
            let (name, center) = (
                self.builder.unique(&self.names[&entity.iid]),
                Vec2::from(entity.px) + (0.5 - Vec2::from(entity.pivot)) * size,
            );
            self.builder.add_entity(index, Entity { name, center, properties, sprite, ..Entity::default() })?;
        }
        Ok(())
    }

    /// Tile numbers are LDtk's ids plus 1. Tiles that are translucent or off the grid get further sheets after those.
    fn tiles(&self, layer: &Layer, uid: i64) -> Result<Option<LayerData>> {
        let tileset = self
            .defs
            .tilesets
            .iter()
            .find(|it| it.uid == uid)
            .ok_or_else(|| Error::new("the project does not define its tileset"))?;
        let Some(path) = tileset.rel_path.as_ref().map(|path| self.builder.file.resolve(path)) else { return Ok(None) };
        let image = self.builder.file.read_image(path)?;
        let [side, spacing, padding] = [tileset.tile_grid_size.max(1), tileset.spacing, tileset.padding].map(u32::from);
        let grid = ((UVec2::new(image.width, image.height) + spacing).saturating_sub(UVec2::splat(padding))
            / (side + spacing))
            .max(UVec2::ONE);
        let (area, size, cell) =
            (grid * (side + spacing) - spacing, Vec2::splat(side as f32), IVec2::splat(layer.cell.get().into()));
        let region = [padding, padding, area.x, area.y];
        let sprite = Sprite {
            region,
            size,
            spacing: UVec2::splat(spacing),
            nearest: true,
            ..Sprite::sheet(path, grid.x, grid.y)
        };
        let mut data = LayerData {
            grid: Grid::orthogonal(cell.as_vec2()),
            stacks: vec![Cells::default()],
            ..LayerData::default()
        };
        let mut variants = IndexSet::from([(IVec2::ZERO, 1f32.to_bits())]);
        for tile in layer.auto_layer_tiles.iter().chain(&layer.grid_tiles) {
            let (at, source) = (
                IVec2::from(tile.px).div_euclid(cell),
                UVec2::from(tile.src).saturating_sub(UVec2::splat(padding)) / (side + spacing),
            );
            if source.cmpge(grid).any() {
                return Err(Error::new(format!("the tile at {at} lies outside {path}")));
            }
            let (variant, _) =
                variants.insert_full((IVec2::from(tile.px) - at * cell, tile.a.unwrap_or(1.0).to_bits()));
            let number = 1 + variant as u32 * grid.element_product() + source.y * grid.x + source.x;
            let height = data.stacks.iter().position(|cells| cells.get(at) == 0).unwrap_or(data.stacks.len());
            data.stacks.resize_with(data.stacks.len().max(height + 1), Cells::default);
            data.stacks[height]
                .set(at, number | (FLIP_X * u32::from(tile.f & 1)) | (FLIP_Y * u32::from(tile.f >> 1 & 1)))?;
        }
        for (index, (shift, alpha)) in (0..).zip(variants) {
            let (color, offset) =
                (Color::WHITE.with_alpha(f32::from_bits(alpha)), shift.as_vec2() + Vec2::Y * (size - cell.as_vec2()));
            data.tileset
                .sheets
                .insert(1 + index * grid.element_product(), Sheet { sprite: Sprite { color, ..sprite }, offset });
        }
        Ok(Some(data))
    }

    fn values(&self, fields: &[FieldInstance], cell: f32) -> IndexMap<String, Value> {
        fields.iter().map(|field| (field.name.clone(), self.value(&field.kind, &field.value, cell))).collect()
    }

    fn value(&self, kind: &str, json: &Json, cell: f32) -> Value {
        match json {
            Json::Array(items) => Value::List(
                items.iter().map(|item| self.value(kind, item, cell)).filter(|it| *it != Value::Keep).collect(),
            ),
            Json::String(path) if kind.contains("FilePath") => Value::of(&self.builder.file.resolve(path)),
            Json::Object(point) if point.contains_key("cx") => Value::of(&flip_y(
                (Vec2::from(["cx", "cy"].map(|key| json[key].as_f64().unwrap_or_default() as f32)) + 0.5) * cell,
            )),
            Json::Object(reference) if reference.contains_key("entityIid") => json["entityIid"]
                .as_str()
                .and_then(|id| self.names.get(id))
                .map_or(Value::Keep, |name| name.as_str().into()),
            _ => to_value(json),
        }
    }
}

/// Each value is a solid tile in the value's color.
fn int_grid(layer: &Layer, definition: &LayerDefinition) -> Result<LayerData> {
    let (size, mut cells) = (Vec2::splat(layer.cell.get().into()), Cells::default());
    for (index, &value) in (0..).zip(&layer.int_grid_csv).filter(|(_, value)| **value != 0) {
        cells.set(UVec2::new(index % layer.columns.max(1), index / layer.columns.max(1)).as_ivec2(), value)?;
    }
    let mut data = LayerData { grid: Grid::orthogonal(size), stacks: vec![cells], ..LayerData::default() };
    for value in &definition.int_grid_values {
        let class = value.identifier.clone().unwrap_or_default();
        let outlines = vec![Outline::whole(class.eq_ignore_ascii_case("one_way"))];
        let sprite = Sprite { size, color: color(&value.color)?, nearest: true, ..Sprite::default() };
        data.tileset.sheets.insert(value.value, Sheet { sprite, offset: Vec2::ZERO });
        data.tileset.details.insert(
            value.value,
            Details { info: TileInfo { class, ..TileInfo::default() }, outlines, ..Details::default() },
        );
    }
    Ok(data)
}
