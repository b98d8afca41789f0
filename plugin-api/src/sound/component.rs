//! A sound file, and how to play it.

use crate::{Asset, Field, component};

/// A WAV or OGG file, and how to play it. Give it to [`crate::Context::play_sound`], or put it on an object.
///
/// On an object it starts when the object is active and the component enabled, and again when `path` changes. It
/// follows changes to its other fields, and stops when its object goes.
#[component(of = "Sound")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Sound {
    /// The file under `assets/`.
    pub path: Asset,
    /// Multiplies the samples: 0 is silent and 1 is as recorded. At most 16.
    pub volume: f32,
    /// The speed: 2 is an octave higher and half as long. From 0.01 to 16.
    pub pitch: f32,
    /// From −1 for the left to 1 for the right.
    pub pan: f32,
    /// The seconds that it takes to rise from silence.
    pub fade_in: f32,
    /// The seconds that it takes to fall silent when it is stopped.
    pub fade_out: f32,
    /// Whose volume applies, beside its own and the master volume.
    pub group: SoundGroup,
    /// Whether it starts again at its end, without a gap.
    pub looping: bool,
    /// Whether it stands still.
    pub paused: bool,
}

impl Default for Sound {
    fn default() -> Self {
        Self {
            path: Asset::NONE,
            volume: 1.0,
            pitch: 1.0,
            pan: 0.0,
            fade_in: 0.0,
            fade_out: 0.0,
            group: SoundGroup::Effects,
            looping: false,
            paused: false,
        }
    }
}

impl Sound {
    /// The file, played once as it was recorded.
    pub fn new(path: impl Into<Asset>) -> Self {
        Self { path: path.into(), ..Self::default() }
    }

    /// The file as a loop in the group [`SoundGroup::Music`].
    pub fn music(path: impl Into<Asset>) -> Self {
        Self::new(path).looping().with_group(SoundGroup::Music)
    }

    /// The same at this volume.
    #[must_use]
    pub fn with_volume(self, volume: f32) -> Self {
        Self { volume, ..self }
    }

    /// The same at this speed.
    #[must_use]
    pub fn with_pitch(self, pitch: f32) -> Self {
        Self { pitch, ..self }
    }

    /// The same from this side.
    #[must_use]
    pub fn with_pan(self, pan: f32) -> Self {
        Self { pan, ..self }
    }

    /// The same, rising from silence.
    #[must_use]
    pub fn with_fade_in(self, seconds: f32) -> Self {
        Self { fade_in: seconds, ..self }
    }

    /// The same, dying away when it is stopped.
    #[must_use]
    pub fn with_fade_out(self, seconds: f32) -> Self {
        Self { fade_out: seconds, ..self }
    }

    /// The same in this group.
    #[must_use]
    pub fn with_group(self, group: SoundGroup) -> Self {
        Self { group, ..self }
    }

    /// The same as a loop.
    #[must_use]
    pub fn looping(self) -> Self {
        Self { looping: true, ..self }
    }
}

impl<T: Into<Asset>> From<T> for Sound {
    fn from(path: T) -> Self {
        Self::new(path)
    }
}

/// Sounds that share a volume.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Field)]
#[repr(u32)]
#[non_exhaustive]
pub enum SoundGroup {
    /// What happens in the game.
    #[default]
    Effects,
    /// When voices run out, these are the last to be cut off.
    Music,
    /// Wind, rain and the like.
    Ambience,
    /// What characters say.
    Speech,
    /// Menus and buttons.
    Interface,
}

impl SoundGroup {
    /// Every group, in order.
    pub const ALL: [Self; 5] = [Self::Effects, Self::Music, Self::Ambience, Self::Speech, Self::Interface];
}
