//! Cameras.

use crate::{Field, component};

/// Renders its layer, looking along the object's −Z axis. If a layer has several cameras, the first in update order is
/// used.
#[component(of = "Camera")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Camera {
    /// Perspective or orthographic.
    pub projection: Projection,
    /// The vertical field of view of a perspective camera, in degrees.
    pub fov: f32,
    /// How many units an orthographic view shows from top to bottom. With 0, a 2D layer shows one unit for each
    /// pixel of the screen, and a 3D layer shows 10.
    pub height: f32,
    /// The distance to the near clipping plane. Nothing nearer is drawn.
    pub near: f32,
    /// The distance to the far clipping plane. Nothing farther is drawn.
    pub far: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self { projection: Projection::Perspective, fov: 50.0, height: 0.0, near: 0.1, far: 1000.0 }
    }
}

/// How a [`Camera`] projects the world onto the screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Field)]
#[repr(u32)]
pub enum Projection {
    /// Distant objects look smaller.
    #[default]
    Perspective,
    /// Objects look the same size at any distance.
    Orthographic,
}
