//! The components that the renderer reads.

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

/// Shows its layer, looking along the object's −Z. Of several, the first in update order counts.
#[component(of = "Camera")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Camera {
    /// Whether far things look smaller.
    pub projection: Projection,
    /// The vertical angle of a perspective view, in degrees.
    pub fov: f32,
    /// How many units an orthographic view shows from top to bottom.
    pub height: f32,
    /// Nothing nearer than this is drawn.
    pub near: f32,
    /// Nothing farther than this is drawn.
    pub far: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self { projection: Projection::Perspective, fov: 50.0, height: 10.0, near: 0.1, far: 1000.0 }
    }
}

/// How a [`Camera`] flattens the world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Field)]
#[repr(u32)]
pub enum Projection {
    /// Far things look smaller.
    #[default]
    Perspective,
    /// Distance changes nothing.
    Orthographic,
}

/// Lights its layer along the object's −Z. Of several, the first in update order counts.
#[component(of = "Sun")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Sun {
    /// The color of the light.
    pub color: Color,
    /// At 1, a surface that faces a white sun shows its own color.
    pub intensity: f32,
    /// Whether things cast shadows.
    pub shadows: bool,
}

impl Default for Sun {
    fn default() -> Self {
        Self { color: Color::WHITE, intensity: 0.9, shadows: true }
    }
}

/// Lights every surface in its layer evenly. Of several, the first in update order counts.
#[component(of = "AmbientLight")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct AmbientLight {
    /// The color of the light.
    pub color: Color,
    /// At 1, every surface under a white light shows its own color.
    pub intensity: f32,
}

impl Default for AmbientLight {
    fn default() -> Self {
        Self { color: Color::WHITE, intensity: 0.25 }
    }
}
