//! Sky, environment light, fog and tone mapping.

use glam::Vec3;

use crate::{Asset, Color, Field, component};

/// A gradient behind everything in its layer, which shiny surfaces reflect.
/// If a layer has several, the first in update order is used.
#[component(of = "Sky")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Sky {
    /// The color straight up.
    pub top: Color,
    /// The color at the horizon.
    pub horizon: Color,
    /// The color straight down.
    pub bottom: Color,
}

impl Default for Sky {
    fn default() -> Self {
        Self { top: Color::hex(0x3D7BD9), horizon: Color::hex(0xCFE3F5), bottom: Color::hex(0x7D8794) }
    }
}

/// Light from all directions, which surfaces also reflect. Where it applies, it replaces the layer's
/// [`AmbientLight`](crate::AmbientLight) and the reflection of its [`Sky`]. It turns with its object.
#[component(of = "Environment")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Environment {
    /// An equirectangular panorama, usually an `.hdr` file, whose middle lies toward −Z. Without one the light is even.
    pub image: Asset,
    /// Multiplies the image.
    pub color: Color,
    /// At 1, every surface in a white environment shows its own color.
    pub intensity: f32,
    /// Limits it to a box around the object, such as a room. Zero is everywhere. A smaller box wins over a larger one.
    pub size: Vec3,
    /// The distance over which it fades out beyond its box, as through a doorway.
    pub fade: f32,
    /// Whether the image is also shown as the sky, if it applies everywhere.
    pub background: bool,
}

impl Default for Environment {
    fn default() -> Self {
        Self { image: Asset::NONE, color: Color::WHITE, intensity: 1.0, size: Vec3::ZERO, fade: 0.5, background: true }
    }
}

/// Fades the shapes and models of its layer with their distance from the camera.
/// If a layer has several, the first in update order is used.
#[component(of = "Fog")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Fog {
    /// The color that distant objects fade to. Its alpha is the fog's maximum opacity. The default is the default sky's
    /// horizon color.
    pub color: Color,
    /// The distance at which the fog begins.
    pub start: f32,
    /// The distance at which the fog reaches its maximum opacity.
    pub end: f32,
}

impl Default for Fog {
    fn default() -> Self {
        Self { color: Sky::default().horizon, start: 10.0, end: 100.0 }
    }
}

/// Maps the colors of its layer's lit surfaces to the range that a screen can show.
/// If a layer has several, the first in update order is used.
#[component(of = "ToneMapping")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct ToneMapping {
    /// The curve that is applied to bright light.
    pub curve: ToneCurve,
    /// Multiplies all light before the curve.
    pub exposure: f32,
}

impl Default for ToneMapping {
    fn default() -> Self {
        Self { curve: ToneCurve::Soft, exposure: 1.0 }
    }
}

/// The curves of [`ToneMapping`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Field)]
#[repr(u32)]
#[non_exhaustive]
pub enum ToneCurve {
    /// Leaves colors unchanged under ordinary light, and rolls off toward white under brighter light.
    #[default]
    Soft,
    /// Adds film-like contrast, which changes every color.
    Filmic,
    /// Clamps red, green and blue at 1.
    Clip,
}
