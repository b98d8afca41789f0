//! The switches of a layer.

use crate::{Color, Field};

/// How a layer runs and is drawn. A scene file sets these under `[[layer]]`.
#[derive(Clone, Copy, Debug, PartialEq, Field)]
pub struct LayerSettings {
    /// Decides the camera and light that the layer has while no object gives it any.
    pub camera: Space,
    /// Off, the layer is paused: nothing in it is updated, though it still takes commands and messages.
    pub update: bool,
    /// Off, the layer is hidden.
    pub draw: bool,
    /// Multiplies the layer's seconds. It never changes how many frames run.
    pub time_scale: f32,
    /// The layer outlives a scene change, and stands in for a layer of its name in the new scene.
    pub persistent: bool,
    /// Painted over the layers below before this one is drawn.
    pub background: Color,
    /// The layer and its objects are left out of saves, as suits a pause menu.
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

/// Whether a layer is a 3D or a 2D one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Field)]
pub enum Space {
    /// A perspective view of what is near the origin, lit by a sun.
    #[default]
    #[field(name = "3d")]
    ThreeD,
    /// An orthographic view of the XY plane, in flat colors.
    #[field(name = "2d")]
    TwoD,
}
