//! The built-in shapes.

use crate::{Color, Field, component};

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
