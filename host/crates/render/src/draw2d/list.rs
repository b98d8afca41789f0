//! The 2D items of one layer, as plain data.

use std::ops::Range;
use std::sync::Weak;

use glam::{UVec2, Vec2, Vec3};
use kumiki::{Place, Sprite};
use kumiki_builtins::drawings::SpriteData;
use kumiki_builtins::text::TextStyle;
use kumiki_importers::Image;
use kumiki_importers::font::FontFile;

use crate::{MaterialKey, ShaderData};

/// Holds weak references to images and fonts, so that a list that is no longer drawn does not keep them alive.
#[derive(Debug, Default)]
pub struct DrawList2d {
    /// Drawn first to last.
    pub items: Vec<Item>,
    pub images: Vec<Weak<Image>>,
    pub labels: Vec<Label>,
    pub slices: Vec<SpriteSlice>,
    /// Each spans −1 to 1 in its plane, and comes with the index of an earlier one that it lies within.
    pub clips: Vec<(Plane, Option<u32>)>,
    /// Each with its rows in `data`.
    pub materials: Vec<(MaterialKey, Range<usize>)>,
    pub data: ShaderData,
    /// The text of all labels, concatenated.
    pub characters: String,
    /// In screen units.
    pub screen_height: f32,
    /// Whether anchored items are drawn over all 3D geometry.
    pub anchors_are_on_top: bool,
}

impl DrawList2d {
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn clear(&mut self) {
        self.items.clear();
        self.images.clear();
        self.labels.clear();
        self.characters.clear();
        self.slices.clear();
        self.clips.clear();
        self.materials.clear();
        self.data.clear();
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Item {
    pub plane: Plane,
    /// Linear RGB and straight alpha.
    pub color: [f32; 4],
    pub kind: ItemKind,
    /// An index into the list's materials.
    pub material: Option<u32>,
    /// An index into the list's clips.
    pub clip: Option<u32>,
    /// Orders items of equal height, before the rest of `order` does.
    pub depth: f32,
    /// The sort key: the height from `View::height_of`, the position in the update order, and the index before sorting.
    pub order: (f32, u64, u32),
}

/// An origin and two axes. They are in world space, or in screen units relative to the anchor if there is one.
#[derive(Clone, Copy, Debug)]
pub struct Plane {
    pub origin: Vec3,
    pub x: Vec3,
    pub y: Vec3,
    pub anchor: Option<Place>,
}

impl Plane {
    #[inline]
    #[must_use]
    pub fn moved(self, by: Vec2) -> Self {
        Self { origin: self.origin + self.x * by.x + self.y * by.y, ..self }
    }

    #[inline]
    #[must_use]
    pub fn scaled(self, by: Vec2) -> Self {
        Self { x: self.x * by.x, y: self.y * by.y, ..self }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum ItemKind {
    /// A rounded box centered on the origin. Circles and lines are boxes with the largest possible corner radius.
    Shape { half_size: Vec2, corner_radius: f32, outline: f32 },
    /// A cell of one of the list's images, given in pixels. It is drawn from −1 to 1 on both axes.
    Image { image: u32, corner: UVec2, size: UVec2, nearest: bool, repeats: Vec2 },
    /// An index into the list's labels. Each axis is as long as the font size.
    Label(u32),
    /// An index into the list's slices. The axes are those of a sprite that is not rotated.
    Slice(u32),
}

/// How a sprite cuts up its image, in pixels.
#[derive(Clone, Copy, Debug)]
pub struct Cells {
    pub corner: UVec2,
    pub size: UVec2,
    pub stride: UVec2,
    pub grid: UVec2,
}

impl Cells {
    /// Whatever the sprite says, every cell lies within the image and has a pixel.
    #[inline]
    pub fn of(sprite: &Sprite, image: UVec2) -> Self {
        let [x, y, width, height] = sprite.region;
        let (corner, wanted) = (UVec2::new(x, y).min(image - 1), UVec2::new(width, height));
        let (region, spacing) =
            (wanted.wrapping_sub(UVec2::ONE).min(image - corner - 1) + 1, sprite.spacing.min(image));
        let grid = UVec2::new(sprite.columns, sprite.rows).clamp(UVec2::ONE, (region + spacing) / (spacing + 1));
        let stride = (region + spacing) / grid;
        Self { corner, size: stride - spacing, stride, grid }
    }

    #[inline]
    pub fn corner_of(&self, frame: u32) -> UVec2 {
        let frame = frame % self.grid.element_product();
        self.corner + UVec2::new(frame % self.grid.x, frame / self.grid.x) * self.stride
    }
}

/// Sprites that a plugin draws in one call.
#[derive(Debug)]
pub struct SpriteSlice {
    pub instances: Weak<Vec<SpriteData>>,
    /// What the instances' positions are measured along.
    pub axes: [Vec3; 3],
    /// An index into the list's images, and that image's size.
    pub image: Option<(u32, UVec2)>,
    pub cells: Cells,
    /// For an instance that has no size of its own.
    pub size: Vec2,
    pub pivot: Vec2,
    /// −1 on an axis that is mirrored.
    pub flip: Vec2,
    pub nearest: bool,
}

/// Lengths are multiples of the font's size.
#[derive(Debug)]
pub struct Label {
    pub characters: Range<usize>,
    pub font: Option<Weak<FontFile>>,
    pub style: TextStyle,
    pub outline: f32,
    pub outline_color: [f32; 4],
    pub visible_characters: u32,
}
