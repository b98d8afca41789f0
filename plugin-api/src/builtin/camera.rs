//! Cameras.

use glam::UVec2;

use crate::{Asset, Field, component};

/// Renders its layer, looking along the object's −Z axis. A layer can have several cameras; of those with the same
/// `viewport` and `target`, the first in update order is used.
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
    /// The part of the screen that it fills: X, Y, width and height, from 0 to 1 and from the top left. Smaller
    /// viewports are drawn over larger ones.
    pub viewport: [f32; 4],
    /// If set, the camera renders to an image instead of the screen. The target `"minimap"` is the image `"@minimap"`.
    pub target: Asset,
    /// The width and height of the target in pixels, each from 1 to 4,096.
    pub target_size: UVec2,
    /// The camera shows an object only if this mask shares a bit with the object's [`RenderGroups`].
    pub groups: u32,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            projection: Projection::Perspective,
            fov: 50.0,
            height: 0.0,
            near: 0.1,
            far: 1000.0,
            viewport: [0.0, 0.0, 1.0, 1.0],
            target: Asset::NONE,
            target_size: UVec2::splat(256),
            groups: u32::MAX,
        }
    }
}

/// Decides which cameras show the object. An object without it is in group 1.
#[component(of = "RenderGroups")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct RenderGroups {
    /// A bit for each of 32 groups, which [`Camera::groups`] selects from.
    pub mask: u32,
}

impl Default for RenderGroups {
    fn default() -> Self {
        Self { mask: 1 }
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
