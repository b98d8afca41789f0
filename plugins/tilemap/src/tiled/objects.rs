//! Reads the objects of an object layer.

use kumiki::prelude::*;
use serde_json::{Value as Json, json};

use super::format::{Label, Object};
use super::{Reader, folder_of};
use crate::data::{FLIP_X, FLIP_Y, NUMBER};
use crate::drawing::AnimatedTile;
use crate::grid::{Orientation, flip_y};
use crate::json::{color, convert, within};
use crate::objects::{Entity, Form, Properties};

impl Reader<'_> {
    /// Fills in what the object leaves to its template and to its tile.
    pub(super) fn resolve(&self, mut object: Json) -> Result<Object> {
        if let Some(path) = object["template"].as_str().map(str::to_owned) {
            let template = self.read(&path).map_err(within(path.clone()))?;
            for (key, value) in template["object"].as_object().into_iter().flatten() {
                let items = |list: &Json| list.as_array().cloned().unwrap_or_default();
                object[key] = match (key.as_str(), object.get(key)) {
                    ("properties", Some(own)) => json!([items(value), items(own)].concat()),
                    (_, Some(own)) => own.clone(),
                    ("gid", None) => {
                        json!(self.tile_of_template(&template, folder_of(&path)).map_err(within(path.clone()))?)
                    }
                    (_, None) => value.clone(),
                };
            }
        }
        // Tiled 1.9 alone calls it `class`.
        object.as_object_mut().into_iter().for_each(|it| it.retain(|key, value| key != "type" || *value != ""));
        let mut object: Object = convert(object)?;
        if let Some(tile) = self.tileset.details.get(&(object.gid & NUMBER)).filter(|_| object.class.is_empty()) {
            object.class.clone_from(&tile.info.class);
        }
        Ok(object)
    }

    fn tile_of_template(&self, template: &Json, folder: &str) -> Result<u64> {
        let source = self
            .builder
            .file
            .resolve(&format!("{folder}{}", template["tileset"]["source"].as_str().unwrap_or_default()));
        let (first, _) = self
            .tilesets
            .iter()
            .find(|(_, it)| it.0 == source)
            .ok_or_else(|| Error::new(format!("the map lacks its tileset {source}")))?;
        let [tile, own_first] =
            [&template["object"]["gid"], &template["tileset"]["firstgid"]].map(|it| it.as_u64().unwrap_or(1));
        Ok(tile.saturating_add((*first).into()).saturating_sub(own_first))
    }

    pub(super) fn add_object(&mut self, layer: usize, object: &Object, tint: Color) -> Result {
        let (mut size, origin) = (vec2(object.width, object.height), self.grid.project(vec2(object.x, object.y)));
        let details = self.tileset.details.get(&(object.gid & NUMBER)).cloned().unwrap_or_default();
        let (mut values, is_isometric) =
            (details.info.properties, matches!(self.grid.orientation, Orientation::Isometric { .. }));
        values.extend(self.properties(&object.properties, ""));
        let relative = |point: Vec2| self.grid.project(vec2(object.x, object.y) + point) - origin;
        let corners = object.polygon.iter().chain(&object.polyline).flatten();
        let mut points: Vec<Vec2> = corners.map(|it| flip_y(relative(vec2(it.x, it.y)))).collect();
        let mut form = match object {
            Object { polygon: Some(_), .. } => Form::Polygon,
            Object { polyline: Some(_), .. } => Form::Polyline,
            Object { ellipse: true, .. } => Form::Ellipse,
            _ => Form::Rectangle,
        };
        let (mut to_center, mut sprite) = (if points.is_empty() { relative(size / 2.0) } else { Vec2::ZERO }, None);
        if object.gid != 0 {
            let (tile, offset) = self
                .tile_sprite(object.gid)
                .ok_or_else(|| Error::new(format!("its tile {} is in no tileset", object.gid & NUMBER)))?;
            size = if size == Vec2::ZERO { tile.size } else { size };
            let alignment = self.tilesets.range(..=object.gid & NUMBER).next_back().map_or("", |(_, it)| &it.1);
            let alignment = Some(alignment)
                .filter(|it| !matches!(*it, "" | "unspecified"))
                .unwrap_or(if is_isometric { "bottom" } else { "bottomleft" });
            let side = |low: &str, high: &str| f32::from(alignment.contains(low)) - f32::from(alignment.contains(high));
            to_center = (vec2(side("left", "right"), side("top", "bottom")) / 2.0 + offset / tile.size) * size;
            sprite = Some(Sprite {
                size,
                color: tint,
                flip_x: object.gid & FLIP_X != 0,
                flip_y: object.gid & FLIP_Y != 0,
                ..tile
            });
        } else if is_isometric && form == Form::Rectangle && object.text.is_none() && size.min_element() > 0.0 {
            let corners = [Vec2::ZERO, size * Vec2::X, size, size * Vec2::Y];
            (form, points) = (Form::Polygon, corners.map(|it| flip_y(relative(it) - to_center)).into());
        } else if let Some(label) = &object.text {
            to_center = size * (vec2(1.0, -1.0) * alignment_of(label) + 1.0) / 2.0;
        }
        let center = origin + Vec2::from_angle(object.rotation.to_radians()).rotate(to_center);
        let (name, properties) =
            (self.names[&object.id].clone(), Properties { class: object.class.clone(), size, points, values });
        let index = self
            .builder
            .add_entity(layer, Entity { name, center, degrees: object.rotation, form, properties, sprite })?;
        let frames = details
            .animation
            .iter()
            .filter_map(|&(tile, seconds)| self.tile_sprite(tile).map(|(it, _)| ((it.path, it.region), seconds)));
        let (frames, text) =
            (frames.collect::<Vec<_>>(), object.text.as_ref().map(|label| text(label, size.x)).transpose()?);
        self.builder.edit(index, |mut it| {
            if !frames.is_empty() && it.components.iter().any(|(name, _)| name == "Sprite") {
                it = it.with(AnimatedTile { frames, time: 0.0 });
            }
            if object.visible == Some(false) {
                it = it.with(Opacity { alpha: 0.0 });
            }
            text.into_iter().fold(it, PrefabObject::with)
        });
        Ok(())
    }

    /// A sprite of only this tile, and the offset that it is drawn with.
    fn tile_sprite(&self, tile: u32) -> Option<(Sprite, Vec2)> {
        let (sheet, frame) = self.tileset.find(tile)?;
        let Sprite { region: [x, y, width, height], columns, rows, spacing, .. } = sheet.sprite;
        let stride = (UVec2::new(width, height) + spacing) / UVec2::new(columns, rows);
        let (corner, size) =
            (UVec2::new(x, y) + UVec2::new(frame % columns, frame / columns) * stride, stride - spacing);
        Some((
            Sprite {
                region: [corner.x, corner.y, size.x, size.y],
                columns: 1,
                rows: 1,
                spacing: UVec2::ZERO,
                ..sheet.sprite
            },
            sheet.offset,
        ))
    }
}

/// From −1 to 1, with Y up.
fn alignment_of(label: &Label) -> Vec2 {
    let side = |word: &str, far: &str| f32::from(word == "center") + 2.0 * f32::from(word == far) - 1.0;
    vec2(side(&label.halign, "right"), -side(&label.valign, "bottom"))
}

fn text(label: &Label, width: f32) -> Result<Text> {
    let [x, y] = (alignment_of(label) + 1.0).to_array().map(|side| side as usize);
    Ok(Text {
        size: label.pixelsize.unwrap_or(16.0),
        color: label.color.as_deref().map_or(Ok(Color::BLACK), color)?,
        bold: label.bold,
        width: if label.wrap { width } else { 0.0 },
        align: [Align::Left, Align::Center, Align::Right][x],
        vertical_align: [VerticalAlign::Bottom, VerticalAlign::Center, VerticalAlign::Top][y],
        ..Text::new(&label.text)
    })
}
