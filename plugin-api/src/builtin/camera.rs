//! Cameras.

use crate::{Field, component};

/// Shows its layer, looking along the object's −Z. Of several, the first in update order counts.
#[component(of = "Camera")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Camera {
    /// Whether far things look smaller.
    pub projection: Projection,
    /// The vertical angle of a perspective view, in degrees.
    pub fov: f32,
    /// How many units an orthographic view shows from top to bottom. With 0, a 2D layer shows one unit for each
    /// pixel of the screen, and a 3D layer shows 10.
    pub height: f32,
    /// Nothing nearer than this is drawn.
    pub near: f32,
    /// Nothing farther than this is drawn.
    pub far: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self { projection: Projection::Perspective, fov: 50.0, height: 0.0, near: 0.1, far: 1000.0 }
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
