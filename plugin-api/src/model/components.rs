//! The components that show a model and move it.

use crate::{Asset, Color, Field, component};

/// Draws a glTF file at the object's place. The file's nodes are not objects.
#[component(of = "Model")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Model {
    /// A `.glb` or `.gltf` file.
    pub path: Asset,
    /// Multiplies the file's colors. With an alpha below 1, what lies behind shows through.
    pub color: Color,
}

impl Model {
    /// A file in its own colors.
    pub fn new(path: impl Into<Asset>) -> Self {
        Self { path: path.into(), color: Color::WHITE }
    }

    /// The same with a tint.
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
    /// The clip's name in the file. With none, the model is at rest.
    pub clip: String,
    /// 1 is the file's own speed, and a negative one plays backwards.
    pub speed: f32,
    /// Otherwise the clip stays on its last pose.
    pub looping: bool,
    /// Seconds from the clip's beginning.
    pub time: f32,
    /// Whether a clip that does not loop has reached its end. The engine sets it.
    pub ended: bool,
    /// The clips that this one is taking over from.
    pub fading: Vec<FadingClip>,
    /// How long that takes.
    pub fade_seconds: f32,
    /// How much of that time is left.
    pub fade_left: f32,
}

impl Animation {
    /// How much of the pose came from the fading clips, that many seconds ago.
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

/// A clip that plays on while it fades out.
#[derive(Clone, Debug, Default, PartialEq, Field)]
#[repr(C)]
pub struct FadingClip {
    /// Its name in the file, or none for the rest pose.
    pub clip: String,
    /// The speed that it had.
    pub speed: f32,
    /// Whether it looped.
    pub looping: bool,
    /// Seconds from its beginning.
    pub time: f32,
    /// Its share of the pose when the fade began.
    pub weight: f32,
}
