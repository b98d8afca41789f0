//! A sound file, and how to play it.

use crate::{Asset, Field, component};

/// A WAV or OGG file, and how to play it. Pass it to [`crate::Context::play_sound`], or add it to an object.
///
/// As a component, it starts when it is enabled and its object is active, and again when `path` changes. Changes to its
/// other fields apply while it plays. It stops when its object is destroyed.
#[component(of = "Sound")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Sound {
    /// The file under `assets/`.
    pub path: Asset,
    /// Multiplies the samples: 0 is silent and 1 is as recorded. At most 16.
    pub volume: f32,
    /// The playback speed: 2 is an octave higher and half as long. From 0.01 to 16.
    pub pitch: f32,
    /// The stereo position, from −1 (left) to 1 (right).
    pub pan: f32,
    /// The duration of the fade-in, in seconds.
    pub fade_in: f32,
    /// The duration of the fade-out when the sound is stopped, in seconds.
    pub fade_out: f32,
    /// The group whose volume applies, in addition to the sound's own and the master volume.
    pub group: SoundGroup,
    /// Whether the sound loops, without a gap.
    pub looping: bool,
    /// Whether playback is paused.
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
    /// A sound that plays the file once, as recorded.
    pub fn new(path: impl Into<Asset>) -> Self {
        Self { path: path.into(), ..Self::default() }
    }

    /// A sound that loops the file in the group [`SoundGroup::Music`].
    pub fn music(path: impl Into<Asset>) -> Self {
        Self::new(path).looping().with_group(SoundGroup::Music)
    }

    /// Returns this sound with the given volume.
    #[must_use]
    pub fn with_volume(self, volume: f32) -> Self {
        Self { volume, ..self }
    }

    /// Returns this sound with the given playback speed.
    #[must_use]
    pub fn with_pitch(self, pitch: f32) -> Self {
        Self { pitch, ..self }
    }

    /// Returns this sound with the given pan, from −1 (left) to 1 (right).
    #[must_use]
    pub fn with_pan(self, pan: f32) -> Self {
        Self { pan, ..self }
    }

    /// Returns this sound with a fade-in of the given duration.
    #[must_use]
    pub fn with_fade_in(self, seconds: f32) -> Self {
        Self { fade_in: seconds, ..self }
    }

    /// Returns this sound with a fade-out of the given duration, which applies when it is stopped.
    #[must_use]
    pub fn with_fade_out(self, seconds: f32) -> Self {
        Self { fade_out: seconds, ..self }
    }

    /// Returns this sound in the given group.
    #[must_use]
    pub fn with_group(self, group: SoundGroup) -> Self {
        Self { group, ..self }
    }

    /// Returns this sound set to loop.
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

/// A mixer bus: a group of sounds that share a volume.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Field)]
#[repr(u32)]
#[non_exhaustive]
pub enum SoundGroup {
    /// Gameplay sound effects.
    #[default]
    Effects,
    /// Music. When voices run out, this group's are stolen last.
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
