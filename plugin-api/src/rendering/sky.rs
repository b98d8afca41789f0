//! What lies behind a layer's objects, and between them and the eye.

use crate::{Color, Field, component};

/// A gradient behind everything in its layer, which shiny surfaces reflect.
/// Of several, the first in update order counts.
#[component(of = "Sky")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Sky {
    /// The color straight up.
    pub top: Color,
    /// The color level with the eye.
    pub horizon: Color,
    /// The color straight down.
    pub bottom: Color,
}

impl Default for Sky {
    fn default() -> Self {
        Self { top: Color::hex(0x3D7BD9), horizon: Color::hex(0xCFE3F5), bottom: Color::hex(0x7D8794) }
    }
}

/// Fades the shapes and models of its layer with their distance from the camera.
/// Of several, the first in update order counts.
#[component(of = "Fog")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Fog {
    /// What far things fade to. Its alpha is how much it hides at most. The default is the default sky's horizon.
    pub color: Color,
    /// Nothing nearer than this is fogged.
    pub start: f32,
    /// From here on the fog is at its thickest.
    pub end: f32,
}

impl Default for Fog {
    fn default() -> Self {
        Self { color: Sky::default().horizon, start: 10.0, end: 100.0 }
    }
}

/// How the lit surfaces of its layer are fitted to what a screen can show.
/// Of several, the first in update order counts.
#[component(of = "ToneMapping")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct ToneMapping {
    /// What becomes of bright light.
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
    /// Colors stay true under ordinary light, and roll off toward white under more.
    #[default]
    Soft,
    /// The contrast of film, which changes every color.
    Filmic,
    /// Red, green and blue are each cut off at 1.
    Clip,
}
