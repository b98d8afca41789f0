//! Anchoring 2D elements to the screen.

use glam::Vec2;

use crate::{Field, component};

/// Pins the sprites, 2D shapes, text and buttons of an object and its children to a point on the screen.
///
/// The `Transform` is then the offset from that point, in screen units with Y up, and the camera is ignored.
#[component(of = "Anchor")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Anchor {
    /// The anchor point on the screen.
    pub to: Place,
}

impl Anchor {
    /// An anchor to `place`.
    pub const fn new(place: Place) -> Self {
        Self { to: place }
    }
}

/// An anchor point on the screen: the center, the middle of an edge, or a corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Field)]
#[repr(u32)]
pub enum Place {
    /// The middle of the screen.
    #[default]
    Center,
    /// The middle of the top edge.
    Top,
    /// The middle of the bottom edge.
    Bottom,
    /// The middle of the left edge.
    Left,
    /// The middle of the right edge.
    Right,
    /// The top left corner.
    #[field(name = "top_left")]
    TopLeft,
    /// The top right corner.
    #[field(name = "top_right")]
    TopRight,
    /// The bottom left corner.
    #[field(name = "bottom_left")]
    BottomLeft,
    /// The bottom right corner.
    #[field(name = "bottom_right")]
    BottomRight,
}

impl Place {
    /// Returns the direction from the center of the screen: X and Y are each −1, 0 or 1, and Y is up.
    pub const fn side(self) -> Vec2 {
        match self {
            Self::Center => Vec2::ZERO,
            Self::Top => Vec2::Y,
            Self::Bottom => Vec2::NEG_Y,
            Self::Left => Vec2::NEG_X,
            Self::Right => Vec2::X,
            Self::TopLeft => Vec2::new(-1.0, 1.0),
            Self::TopRight => Vec2::ONE,
            Self::BottomLeft => Vec2::NEG_ONE,
            Self::BottomRight => Vec2::new(1.0, -1.0),
        }
    }
}
