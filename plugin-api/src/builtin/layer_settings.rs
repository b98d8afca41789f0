//! The settings of a layer.

use crate::{Color, Field};

/// How a layer runs and is drawn. A scene file sets these under `[[layer]]`.
#[derive(Clone, Copy, Debug, PartialEq, Field)]
pub struct LayerSettings {
    /// Whether the layer is 3D or 2D, which selects its default camera and lighting.
    pub camera: Space,
    /// If false, the layer is paused: nothing in it is updated, but it still receives commands and messages.
    pub update: bool,
    /// If false, the layer is hidden.
    pub draw: bool,
    /// Multiplies the layer's timestep. It never changes how many frames run.
    pub time_scale: f32,
    /// If true, the layer survives a scene change, and replaces the new scene's layer of the same name.
    pub persistent: bool,
    /// The color painted over the layers below before this layer is drawn.
    pub background: Color,
    /// If true, the layer and its objects are left out of saves, which suits a pause menu.
    pub transient: bool,
}

impl Default for LayerSettings {
    fn default() -> Self {
        Self {
            camera: Space::ThreeD,
            update: true,
            draw: true,
            time_scale: 1.0,
            persistent: false,
            background: Color::TRANSPARENT,
            transient: false,
        }
    }
}

/// Whether a layer is 3D or 2D.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Field)]
pub enum Space {
    /// By default, a perspective view of the origin, lit by a sun.
    #[default]
    #[field(name = "3d")]
    ThreeD,
    /// An orthographic view of the XY plane, unlit by default.
    #[field(name = "2d")]
    TwoD,
}
