//! What is flat in one layer, as plain data.

use std::ops::Range;
use std::sync::Weak;

use glam::{UVec2, Vec2, Vec3};
use kumiki::{HanForms, Place};
use kumiki_importers::Image;
use kumiki_importers::font::FontFile;

/// It holds assets weakly, so that a list that is no longer drawn keeps none of them alive.
#[derive(Debug, Default)]
pub struct DrawList2d {
    /// Drawn first to last.
    pub items: Vec<Item>,
    pub images: Vec<Weak<Image>>,
    pub labels: Vec<Label>,
    /// The texts of all labels.
    pub characters: String,
    /// In screen units.
    pub screen_height: f32,
    /// No solid hides an anchored item.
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
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Item {
    pub plane: Plane,
    /// Linear RGB and straight alpha.
    pub color: [f32; 4],
    pub kind: ItemKind,
    /// What it is sorted by: the height, the place in the update order, and the place in the list before sorting.
    pub order: (f32, u64, u32),
}

/// An origin and two axes: in world space, or with an anchor in screen units from there.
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
    /// A box around the origin. Circles and lines are boxes too, with corners as round as can be.
    Shape { half_size: Vec2, corner_radius: f32, outline: f32 },
    /// A cell, in pixels of one of the list's images, that reaches from −1 to 1 on both axes.
    Image { image: u32, corner: UVec2, size: UVec2, nearest: bool },
    /// One of the list's labels. Each axis is as long as the font's size.
    Label(u32),
}

/// Lengths are multiples of the font's size.
#[derive(Debug)]
pub struct Label {
    pub characters: Range<usize>,
    pub font: Option<Weak<FontFile>>,
    pub bold: bool,
    pub han_forms: HanForms,
    pub width: Option<f32>,
    pub line_height: f32,
    /// The side of the text that is at the origin: each part is −1, 0 or 1, and Y is up.
    pub alignment: Vec2,
    pub outline: f32,
    pub outline_color: [f32; 4],
}
