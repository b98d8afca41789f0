//! Directional, ambient, point and spot lights.

use crate::{Color, component};

/// A directional light along the object's −Z axis. If a layer has several, the first in update order is used.
#[component(of = "Sun")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Sun {
    /// The color of the light.
    pub color: Color,
    /// At 1, a surface that faces a white sun shows its own color.
    pub intensity: f32,
    /// Whether objects cast shadows in this light.
    pub shadows: bool,
}

impl Default for Sun {
    fn default() -> Self {
        Self { color: Color::WHITE, intensity: 0.9, shadows: true }
    }
}

/// Lights every surface in its layer evenly. If a layer has several, the first in update order is used.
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

/// Shines in all directions from the object's position.
#[component(of = "PointLight")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct PointLight {
    /// The color of the light.
    pub color: Color,
    /// At 1, a surface right beside a white light shows its own color.
    pub intensity: f32,
    /// The distance at which the light has faded to zero.
    pub range: f32,
    /// Whether objects cast shadows in this light, while it is among the 16 that matter most to the view.
    pub shadows: bool,
}

impl PointLight {
    /// A light that reaches `range` units.
    pub const fn new(color: Color, intensity: f32, range: f32) -> Self {
        Self { color, intensity, range, shadows: true }
    }
}

impl Default for PointLight {
    fn default() -> Self {
        Self::new(Color::WHITE, 2.0, 10.0)
    }
}

/// Shines in a cone along the object's −Z axis.
#[component(of = "SpotLight")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct SpotLight {
    /// The color of the light.
    pub color: Color,
    /// As for a [`PointLight`].
    pub intensity: f32,
    /// The distance at which the light has faded to zero.
    pub range: f32,
    /// Up to this many degrees from the axis, the light is at its brightest.
    #[field(range = 0.0..=90.0)]
    pub inner_angle: f32,
    /// At this many degrees from the axis, it has faded to zero.
    #[field(range = 0.0..=90.0)]
    pub outer_angle: f32,
    /// As for a [`PointLight`].
    pub shadows: bool,
}

impl Default for SpotLight {
    fn default() -> Self {
        let PointLight { color, intensity, range, shadows } = PointLight::default();
        Self { color, intensity, range, inner_angle: 25.0, outer_angle: 35.0, shadows }
    }
}
