//! The components that draw and animate a model.

use crate::{Asset, Color, Field, component};

/// Draws a model with the object's transform. The file's nodes are not objects.
#[component(of = "Model")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Model {
    /// A `.glb` or `.gltf` file, or a mesh or model that a plugin imports, generates or sets.
    pub path: Asset,
    /// Multiplies the file's colors. An alpha below 1 makes the model translucent.
    pub color: Color,
}

impl Model {
    /// A model with no tint.
    pub fn new(path: impl Into<Asset>) -> Self {
        Self { path: path.into(), color: Color::WHITE }
    }

    /// Returns this model with the given tint.
    #[must_use]
    pub const fn with_color(self, color: Color) -> Self {
        Self { color, ..self }
    }
}

/// Plays a clip of the object's [`Model`].
#[component(of = "Animation")]
#[derive(Clone, Debug, PartialEq)]
#[repr(C)]
pub struct Animation {
    /// The clip's name in the file. If it is empty, the model shows its rest pose.
    pub clip: String,
    /// The playback speed. 1 is normal, and a negative speed plays backwards.
    pub speed: f32,
    /// Whether the clip loops. If not, it holds its last pose.
    pub looping: bool,
    /// The playback position, in seconds from the start of the clip.
    pub time: f32,
    /// Whether a clip that does not loop has reached its end. The engine sets it.
    pub ended: bool,
    /// The clips that are fading out during a crossfade to this one.
    pub fading: Vec<FadingClip>,
    /// The duration of the crossfade in seconds.
    pub fade_seconds: f32,
    /// The seconds that remain of the crossfade.
    pub fade_left: f32,
}

impl Animation {
    /// Returns the total weight of the fading clips in the pose, as it was `seconds_back` seconds ago.
    #[doc(hidden)]
    pub fn fading_weight(&self, seconds_back: f32) -> f32 {
        let share = (self.fade_left + seconds_back) / self.fade_seconds;
        if self.fading.is_empty() || !share.is_finite() { 0.0 } else { share.clamp(0.0, 1.0) }
    }
}

impl Default for Animation {
    fn default() -> Self {
        Self {
            clip: String::new(),
            speed: 1.0,
            looping: true,
            time: 0.0,
            ended: false,
            fading: Vec::new(),
            fade_seconds: 0.0,
            fade_left: 0.0,
        }
    }
}

/// A clip that keeps playing while it fades out.
#[derive(Clone, Debug, Default, PartialEq, Field)]
#[repr(C)]
pub struct FadingClip {
    /// The clip's name in the file, or empty for the rest pose.
    pub clip: String,
    /// The playback speed.
    pub speed: f32,
    /// Whether the clip loops.
    pub looping: bool,
    /// The playback position, in seconds from the start of the clip.
    pub time: f32,
    /// The clip's weight in the pose when the fade began.
    pub weight: f32,
}
