//! Sounds that have a place.

use glam::Vec3;

use super::{Sound, Voice};
use crate::glue::engine;
use crate::{Context, component};

/// Makes the object's [`Sound`] come from where the object is.
#[component(of = "SoundEmitter")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct SoundEmitter {
    /// Within this distance it has its full volume, and at twice this half. At 0 it is 5 units in a 3D layer, and half
    /// the view's height in a 2D one.
    pub near: f32,
    /// The distance at which it has faded to silence. At 0 it is 20 times `near`.
    pub far: f32,
}

/// Hears its layer's sounds, with the right ear toward the object's +X. Without one, the main camera does.
#[component(of = "SoundListener")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct SoundListener {}

impl Context {
    /// Like [`Self::play_sound`], from a point in the world.
    pub fn play_sound_at(&self, sound: impl Into<Sound>, point: Vec3) -> Voice {
        let voice = self.play_sound(sound);
        self.place_sound(voice, point, SoundEmitter::default());
        voice
    }

    /// Makes a voice come from a point in the world, from the commit on.
    pub fn place_sound(&self, voice: Voice, point: Vec3, SoundEmitter { near, far }: SoundEmitter) {
        (engine().spatial_sounds.place)(self.raw(), voice, (&point.to_array()).into(), near, far);
    }
}
