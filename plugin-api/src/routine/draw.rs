//! What an effect yields.

use std::iter::{Once, once};

use crate::{Asset, Color, Drawable, Shape, Transform};

/// Values of the low three bits of [`Draw::packed`]. The built-in shapes use the values below these.
const MODEL: u32 = 4;
const SPRITE: u32 = 5;
const KIND: u32 = 0b111;
const NEAREST: u32 = 0b1000;
/// The maximum number of columns, and of rows, in a sprite sheet.
const SHEET_SIDE: u32 = 128;

/// One shape, model or sprite to draw for one frame, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Draw {
    rotation: [f32; 4],
    position: [f32; 3],
    /// From the lowest bit: 3 bits of kind, 1 of filter, 7 each for the last column and row, and 14 for the cell.
    packed: u32,
    scale: [f32; 3],
    asset: Asset,
    color: Color,
}

impl Draw {
    /// Any of the built-in shapes.
    #[inline]
    pub fn new(shape: Shape, transform: Transform, color: Color) -> Self {
        Self::of(shape as u32, Asset::NONE, transform, color)
    }

    /// A cube with sides of 1.
    #[inline]
    pub fn cube(transform: Transform, color: Color) -> Self {
        Self::new(Shape::Cube, transform, color)
    }

    /// A sphere with a diameter of 1.
    #[inline]
    pub fn sphere(transform: Transform, color: Color) -> Self {
        Self::new(Shape::Sphere, transform, color)
    }

    /// A glTF model in its rest pose, with its colors multiplied by `color`.
    ///
    /// A path is looked up at each call, so an effect with thousands of instances should create its [`Asset`] once.
    #[inline]
    pub fn model(model: impl Into<Asset>, transform: Transform, color: Color) -> Self {
        Self::of(MODEL, model.into(), transform, color)
    }

    /// An image, centered and as large as a `Sprite` of it, with its colors multiplied by `color`.
    /// A negative scale flips it.
    #[inline]
    pub fn sprite(image: impl Into<Asset>, transform: Transform, color: Color) -> Self {
        Self::of(SPRITE, image.into(), transform, color)
    }

    /// Selects one cell of a sprite sheet, which has up to 128 columns and 128 rows. Cells count from 0 in reading
    /// order, and wrap around past the last.
    #[inline]
    #[must_use]
    pub fn with_cell(self, cell: u32, columns: u32, rows: u32) -> Self {
        let (columns, rows) = (columns.clamp(1, SHEET_SIDE), rows.clamp(1, SHEET_SIDE));
        let sheet = ((columns - 1) << 4) | ((rows - 1) << 11) | ((cell % (columns * rows)) << 18);
        Self { packed: (self.packed & (KIND | NEAREST)) | sheet, ..self }
    }

    /// Draws a sprite with nearest-neighbor filtering, for pixel art.
    #[inline]
    #[must_use]
    pub fn with_nearest_filter(self) -> Self {
        Self { packed: self.packed | NEAREST, ..self }
    }

    /// What is drawn.
    #[doc(hidden)]
    #[inline]
    pub fn drawable(&self) -> Drawable {
        match self.packed & KIND {
            1 => Drawable::Shape(Shape::Sphere),
            2 => Drawable::Shape(Shape::Capsule),
            3 => Drawable::Shape(Shape::Plane),
            MODEL => Drawable::Model(self.asset),
            SPRITE => Drawable::Sprite {
                image: self.asset,
                columns: (self.packed >> 4) % SHEET_SIDE + 1,
                rows: (self.packed >> 11) % SHEET_SIDE + 1,
                cell: self.packed >> 18,
                nearest: self.packed & NEAREST != 0,
            },
            _ => Drawable::Shape(Shape::Cube),
        }
    }

    /// Returns the transform, in world space.
    #[inline]
    pub fn transform(&self) -> Transform {
        Transform {
            rotation: glam::Quat::from_array(self.rotation),
            position: self.position.into(),
            scale: self.scale.into(),
        }
    }

    /// Returns the color.
    #[inline]
    pub fn color(&self) -> Color {
        self.color
    }

    #[inline]
    fn of(packed: u32, asset: Asset, Transform { rotation, position, scale }: Transform, color: Color) -> Self {
        Self { rotation: rotation.to_array(), position: position.into(), packed, scale: scale.into(), asset, color }
    }
}

impl IntoIterator for Draw {
    type Item = Self;
    type IntoIter = Once<Self>;

    #[inline]
    fn into_iter(self) -> Once<Self> {
        once(self)
    }
}
