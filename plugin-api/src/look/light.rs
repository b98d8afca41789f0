//! Light.

use crate::{Color, component};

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

/// To do.
#[component(of = "PointLight")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct PointLight {}

/// To do.
#[component(of = "Sky")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Sky {}

/// To do.
#[component(of = "Fog")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Fog {}

/// To do.
#[component(of = "Material")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Material {}
