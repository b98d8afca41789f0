//! The built-in shapes.

use crate::{Asset, Color, Field, component};

/// Draws a lit shape at the object's place.
#[component(of = "Mesh")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Mesh {
    /// What to draw.
    pub shape: Shape,
    /// With an alpha below 1, what lies behind shows through.
    pub color: Color,
}

impl Mesh {
    /// A shape in a color.
    #[inline]
    pub const fn new(shape: Shape, color: Color) -> Self {
        Self { shape, color }
    }
}

/// The built-in shapes, each centered on its object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Field)]
#[repr(u32)]
pub enum Shape {
    /// Each side is 1 long.
    #[default]
    Cube,
    /// 1 across.
    Sphere,
    /// 1 across and 2 high.
    Capsule,
    /// 1 by 1 and lying flat.
    Plane,
}

/// What a [`Draw`](crate::Draw) shows, as the engine reads it.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Drawable {
    /// A built-in shape.
    Shape(Shape),
    /// A glTF model.
    Model(Asset),
    /// One cell of an image.
    Sprite {
        /// A PNG or JPEG file.
        image: Asset,
        /// How many cells the image has across, at least 1.
        columns: u32,
        /// How many cells the image has down, at least 1.
        rows: u32,
        /// Counts from 0 along the rows from the top left.
        cell: u32,
        /// Whether pixels show as sharp squares.
        nearest: bool,
    },
}
