//! The built-in shapes.

use crate::{Asset, Color, Field, component};

/// Draws a lit shape with the object's transform.
#[component(of = "Mesh")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Mesh {
    /// What to draw.
    pub shape: Shape,
    /// The color. An alpha below 1 makes the shape translucent.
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
    /// A cube with sides of 1.
    #[default]
    Cube,
    /// A sphere with a diameter of 1.
    Sphere,
    /// A capsule with a diameter of 1 and a height of 2.
    Capsule,
    /// A horizontal square with sides of 1.
    Plane,
}

/// What a [`Draw`](crate::Draw) shows, unpacked for the engine.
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
        /// The number of columns in the sprite sheet, at least 1.
        columns: u32,
        /// The number of rows in the sprite sheet, at least 1.
        rows: u32,
        /// The cell's index, counted from 0 in reading order.
        cell: u32,
        /// Whether to use nearest-neighbor filtering.
        nearest: bool,
    },
}
