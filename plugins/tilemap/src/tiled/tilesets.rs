//! Reads a map's tilesets.

use kumiki::prelude::*;
use serde_json::Value as Json;

use super::format::{Object, Tile, Tileset};
use super::{Reader, folder_of};
use crate::data::{Details, NUMBER, Outline, Sheet, TileInfo};
use crate::grid::flip_y;
use crate::json::{color, convert, within};
use crate::objects::ellipse;

impl Reader<'_> {
    pub(super) fn add_tileset(&mut self, entry: Json) -> Result {
        let first = entry["firstgid"].as_u64().filter(|first| (1..=NUMBER.into()).contains(first));
        let first = first.ok_or_else(|| Error::new("a tileset has no valid `firstgid`"))? as u32;
        let source = entry["source"].as_str().unwrap_or_default().to_owned();
        let tileset: Tileset = if source.is_empty() {
            convert(entry)?
        } else {
            self.read(&source).and_then(convert).map_err(within(source.clone()))?
        };
        self.tilesets.insert(first, (self.builder.file.resolve(&source), tileset.objectalignment.clone()));
        self.add_tiles(first, &tileset, folder_of(&source)).map_err(within(format!("the tileset {:?}", tileset.name)))
    }

    fn add_tiles(&mut self, first: u32, tileset: &Tileset, folder: &str) -> Result {
        let (cell, nearest) = (self.grid.cell, self.nearest);
        let sheet = |sprite: Sprite, size: UVec2| {
            let (natural, mut offset) = (size.as_vec2(), vec2(tileset.tileoffset.x, tileset.tileoffset.y));
            let mut size = natural;
            if tileset.tilerendersize == "grid" {
                size = if tileset.fillmode == "preserve-aspect-fit" {
                    natural * (cell / natural).min_element()
                } else {
                    cell
                };
                offset = offset * size / natural + flip_y(cell - size) / 2.0;
            }
            Sheet { sprite: Sprite { size, nearest, ..sprite }, offset }
        };
        let size = UVec2::new(tileset.tilewidth.into(), tileset.tileheight.into());
        if !tileset.image.is_empty() {
            let (path, whole) =
                self.image(&format!("{folder}{}", tileset.image), tileset.transparentcolor.as_deref())?;
            let (margin, spacing) = (u32::from(tileset.margin), UVec2::splat(tileset.spacing.into()));
            let grid = (whole + spacing).saturating_sub(UVec2::splat(margin)) / (size + spacing).max(UVec2::ONE);
            if size.min(grid).min_element() == 0 {
                return Err(Error::new(format!("tiles of {} × {} do not fit in its image", size.x, size.y)));
            }
            let area = grid * (size + spacing) - spacing;
            let sprite =
                Sprite { region: [margin, margin, area.x, area.y], spacing, ..Sprite::sheet(path, grid.x, grid.y) };
            self.tileset.sheets.insert(first, sheet(sprite, size));
        }
        for tile in &tileset.tiles {
            let (number, mut size) = (first.saturating_add(tile.id), size);
            if !tile.image.is_empty() {
                let (path, whole) = self.image(&format!("{folder}{}", tile.image), None)?;
                size = Some(UVec2::new(tile.width, tile.height)).filter(|it| it.min_element() > 0).unwrap_or(whole);
                self.tileset.sheets.insert(
                    number,
                    sheet(Sprite { region: [tile.x, tile.y, size.x, size.y], ..Sprite::new(path) }, size),
                );
            }
            let info = TileInfo { class: tile.class.clone(), properties: self.properties(&tile.properties, folder) };
            let animation =
                tile.animation.iter().map(|it| (first.saturating_add(it.tileid), it.duration / 1000.0)).collect();
            self.tileset.details.insert(number, Details { info, animation, outlines: outlines(tile, size.as_vec2()) });
        }
        Ok(())
    }

    /// Returns the image and its size.
    pub(super) fn image(&mut self, path: &str, transparent: Option<&str>) -> Result<(Asset, UVec2)> {
        let file = self.builder.file;
        let mut image = file.read_image(file.resolve(path))?;
        let size = UVec2::new(image.width, image.height);
        let Some(key) = transparent.map(color).transpose()? else { return Ok((file.resolve(path), size)) };
        let key = key.to_array().map(|part| (part * 255.0).round() as u8);
        image.pixels.iter_mut().filter(|pixel| pixel[..3] == key[..3]).for_each(|pixel| *pixel = [0; 4]);
        Ok((file.add_part(&self.builder.unique(&format!("image {path}")), &image)?, size))
    }
}

fn outlines(tile: &Tile, size: Vec2) -> Vec<Outline> {
    let is = |word: &str| tile.class == word || tile.properties.iter().any(|it| it.name == word && it.value == true);
    let outline = |shape: &Object| {
        let (turn, extent) = (Vec2::from_angle(shape.rotation.to_radians()), vec2(shape.width, shape.height));
        let points: Vec<Vec2> = match shape.polygon.as_ref().or(shape.polyline.as_ref()) {
            Some(points) => points.iter().map(|it| vec2(it.x, it.y)).collect(),
            None if shape.ellipse => ellipse(extent).map(|it| it + extent / 2.0).collect(),
            None => Outline::WHOLE.iter().map(|&it| (flip_y(it) + 0.5) * extent).collect(),
        };
        let points =
            points.into_iter().map(|it| flip_y((vec2(shape.x, shape.y) + turn.rotate(it)) / size - 0.5)).collect();
        Outline { points, is_closed: shape.polyline.is_none(), is_one_way: is("one_way") || shape.class == "one_way" }
    };
    match &tile.objectgroup.objects[..] {
        [] if is("solid") || is("one_way") => vec![Outline::whole(is("one_way"))],
        shapes => shapes.iter().map(outline).collect(),
    }
}
