//! Extracts the sprites of objects, drawings and effects.

use std::sync::Arc;

use glam::{BVec2, UVec2, Vec2};
use kumiki::{Asset, Draw, Drawable, Object, Space, Sprite, SpriteAnimation};
use kumiki_assets::LoadState;
use kumiki_builtins::drawings::SpriteData;
use kumiki_importers::Image;
use kumiki_world::{Pose, TypeKey};

use super::inherited::own;
use super::{ListBuilder, Placement};
use crate::draw2d::{Cells, ItemKind, Plane, SpriteSlice};

/// An image in the layer's list.
#[derive(Clone, Copy)]
pub struct ImageRef {
    index: u32,
    size: UVec2,
    is_placeholder: bool,
}

/// All that decides which part of an image a sprite shows.
pub type Cut = (Asset, [u32; 4], [u32; 3], UVec2);

impl ImageRef {
    #[inline]
    fn cells(self, sprite: &Sprite) -> Cells {
        if self.is_placeholder { Cells::of(&Sprite::default(), self.size) } else { Cells::of(sprite, self.size) }
    }
}

impl ListBuilder<'_> {
    /// An animation that was added or changed in this frame takes effect immediately.
    #[inline]
    pub(super) fn animated_sprite(&mut self, placement: &Placement, sprite: &Sprite, animation: TypeKey) {
        match own::<SpriteAnimation>(self.scope.world(), placement.object, animation) {
            Some(animation) => self.sprite(placement, &Sprite { frame: animation.frame(sprite), ..*sprite }),
            None => self.sprite(placement, sprite),
        }
    }

    /// An effect's sprite is drawn after the objects at the same height.
    #[inline]
    pub(super) fn effect_sprite(&mut self, draw: &Draw) {
        if let Drawable::Sprite { image, columns, rows, cell, nearest } = draw.drawable() {
            let (object, pose) = (Object::NONE, Pose::of(&draw.transform()));
            let (height, depth) = (self.view.height_of(pose.position, self.space, None), f32::INFINITY);
            let placement =
                Placement { object, pose, anchor: None, opacity: 1.0, clip: None, height, depth, sequence: u64::MAX };
            let (color, billboard) = (draw.color(), self.space == Space::ThreeD);
            self.sprite(
                &placement,
                &Sprite { frame: cell, color, nearest, billboard, ..Sprite::sheet(image, columns, rows) },
            );
        }
    }

    pub(super) fn sprite_slice(&mut self, placement: &Placement, sprite: &Sprite, instances: &Arc<Vec<SpriteData>>) {
        let image = (sprite.path != Asset::NONE).then(|| self.image_ref(sprite.path));
        if instances.is_empty() || matches!(image, Some(None)) {
            return;
        }
        let (image, axes) = (image.flatten(), placement.pose.linear());
        let cells = image.map_or_else(|| Cells::of(sprite, UVec2::ONE), |image| image.cells(sprite));
        let natural = image.map_or(Vec2::ONE, |_| cells.size.as_vec2() * self.pixel_size(placement));
        self.list.slices.push(SpriteSlice {
            instances: Arc::downgrade(instances),
            axes: [axes.x_axis, axes.y_axis, axes.z_axis],
            image: image.map(|image| (image.index, image.size)),
            cells,
            size: resolve_size(sprite.size, natural),
            pivot: sprite.pivot,
            flip: flip(sprite),
            nearest: sprite.nearest,
        });
        let kind = ItemKind::Slice(self.list.slices.len() as u32 - 1);
        self.push(placement, self.plane(placement, sprite.billboard), sprite.color, kind);
    }

    pub(super) fn sprite(&mut self, placement: &Placement, sprite: &Sprite) {
        let plane = self.plane(placement, sprite.billboard).scaled(flip(sprite));
        let centered = |size: Vec2| plane.moved((0.5 - sprite.pivot) * size);
        if sprite.path == Asset::NONE {
            let size = resolve_size(sprite.size, Vec2::ONE);
            return self.shape(placement, centered(size), sprite.color, size / 2.0, 0.0, 0.0);
        }
        let Some(image) = self.image_ref(sprite.path) else { return };
        let ([corner, cell], pixel) = (self.cell(image, sprite), self.pixel_size(placement));
        let size = resolve_size(sprite.size, cell.as_vec2() * pixel);
        let mut add = |plane: Plane, corner: UVec2, cell: UVec2, size: Vec2| {
            let repeats = if sprite.tiled { size / (cell.as_vec2() * pixel) } else { Vec2::ONE };
            let kind = ItemKind::Image { image: image.index, corner, size: cell, nearest: sprite.nearest, repeats };
            self.push(placement, plane.scaled(size / 2.0), sprite.color, kind);
        };
        if sprite.border == [0; 4] {
            return add(centered(size), corner, cell, size);
        }
        let [left, top, right, bottom] = sprite.border;
        let rows = thirds(cell.y, [top, bottom], size.y, pixel);
        for column in thirds(cell.x, [left, right], size.x, pixel) {
            for row in rows.iter().filter(|row| row.length > 0.0 && column.length > 0.0) {
                let plane = centered(size).moved(Vec2::new(column.center, -row.center));
                let (start, pixels) = (UVec2::new(column.start, row.start), UVec2::new(column.pixels, row.pixels));
                add(plane, corner + start, pixels, Vec2::new(column.length, row.length));
            }
        }
    }

    /// Finding a cell takes several divisions, and consecutive sprites tend to show the same.
    #[inline]
    fn cell(&mut self, image: ImageRef, sprite: &Sprite) -> [UVec2; 2] {
        let cut = (sprite.path, sprite.region, [sprite.columns, sprite.rows, sprite.frame], sprite.spacing);
        self.last_cells.take_if(|(known, _)| *known != cut);
        let find = || {
            let cells = image.cells(sprite);
            (cut, [cells.corner_of(sprite.frame), cells.size])
        };
        self.last_cells.get_or_insert_with(find).1
    }

    /// Returns `None` while the image is loading.
    #[inline]
    fn image_ref(&mut self, asset: Asset) -> Option<ImageRef> {
        if self.last_image.is_none_or(|(known, _)| known != asset) {
            self.last_image = Some((asset, self.add_image(asset)));
        }
        self.last_image?.1
    }

    fn add_image(&mut self, asset: Asset) -> Option<ImageRef> {
        let (image, is_placeholder) = match self.scope.image(asset) {
            LoadState::Loading => return None,
            LoadState::Ready(image) => (image, false),
            LoadState::Failed => {
                self.extractor.shows_placeholder = true;
                (Arc::clone(self.extractor.placeholder.get_or_insert_with(|| Image::placeholder().into())), true)
            }
        };
        self.list.images.push(Arc::downgrade(&image));
        Some(ImageRef { index: self.list.images.len() as u32 - 1, size: image.size, is_placeholder })
    }
}

#[inline]
fn flip(sprite: &Sprite) -> Vec2 {
    Vec2::select(BVec2::new(sprite.flip_x, sprite.flip_y), Vec2::NEG_ONE, Vec2::ONE)
}

/// Fills in a width or height of 0 from the natural size, keeping its aspect ratio.
#[inline]
fn resolve_size(size: Vec2, natural: Vec2) -> Vec2 {
    match (size.x == 0.0, size.y == 0.0) {
        (true, true) => natural,
        (true, false) => natural * size.y / natural.y,
        (false, true) => natural * size.x / natural.x,
        (false, false) => size,
    }
}

/// One column or row of a nine-slice: where it is in the cell, and where it is drawn.
struct Third {
    start: u32,
    pixels: u32,
    center: f32,
    length: f32,
}

/// The edges shrink only if the sprite is too small for them.
fn thirds(cell: u32, [first, last]: [u32; 2], size: f32, pixel: f32) -> [Third; 3] {
    let first = first.min(cell - 1);
    let last = last.min(cell - 1 - first);
    let scale = pixel.min(size / (first + last) as f32);
    let (source, drawn) =
        ([0, first, cell - last, cell], [0.0, first as f32 * scale, size - last as f32 * scale, size]);
    [0, 1, 2].map(|at| Third {
        start: source[at],
        pixels: source[at + 1] - source[at],
        center: (drawn[at] + drawn[at + 1] - size) / 2.0,
        length: drawn[at + 1] - drawn[at],
    })
}
