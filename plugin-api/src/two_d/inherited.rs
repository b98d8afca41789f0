//! Components that change how the 2D elements of an object and of all its descendants are drawn.

use glam::Vec2;

use crate::component;

/// Fades the 2D elements of the object and its descendants. Nested values multiply.
#[component(of = "Opacity")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Opacity {
    /// From 0, which hides them, to 1.
    #[field(range = 0.0..=1.0)]
    pub alpha: f32,
}

impl Default for Opacity {
    fn default() -> Self {
        Self { alpha: 1.0 }
    }
}

/// Hides whatever the 2D elements of the object and its descendants draw outside a rectangle. Their buttons cannot be
/// clicked there. A rotated rectangle clips to its bounding box on the screen.
#[component(of = "ClipRect")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct ClipRect {
    /// Width and height in units, centered on the object.
    pub size: Vec2,
}

impl Default for ClipRect {
    fn default() -> Self {
        Self { size: Vec2::splat(100.0) }
    }
}

/// Among 2D elements of equal Z, draws the object and its descendants over those that stand higher up, as in a top-down
/// game. Elements without it are drawn under them all.
#[component(of = "SortByY")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct SortByY {
    /// Added to the object's Y, to sort by its feet.
    pub offset: f32,
}

/// Makes the 2D elements of the object and its descendants scroll slower or faster than the world. Only their drawing
/// moves, for each camera. Of nested ones, the nearest applies.
#[component(of = "Parallax")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Parallax {
    /// At 1 they scroll with the world, and at 0 they stay where they are on the screen.
    pub factor: Vec2,
    /// They are drawn at their true place while the camera is at this point of the object's space.
    pub origin: Vec2,
}

impl Default for Parallax {
    fn default() -> Self {
        Self { factor: Vec2::ONE, origin: Vec2::ZERO }
    }
}
