//! Playing, changing and stopping sounds.

use super::{Sound, SoundGroup};
use crate::abi::sounds::{Change, MASTER, Playing};
use crate::glue::engine;
use crate::{Co, Context, Field, Layer, Object, ReadContext, Result};

/// A handle to a playing sound. It is safe to keep and to save, and the default refers to no sound.
///
/// A command for a voice that has ended does nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Field)]
#[repr(transparent)]
pub struct Voice(
    #[doc(hidden)]
    #[field(runtime)]
    pub u64,
);

impl ReadContext {
    /// Returns whether the voice has not ended yet. A paused voice counts as playing. The result depends on game time,
    /// never on the audio device.
    pub fn is_sound_playing(&self, voice: Voice) -> bool {
        self.sound_position(voice).is_some()
    }

    /// Returns the voice's playback position in seconds, or `None` if it has ended.
    pub fn sound_position(&self, voice: Voice) -> Option<f64> {
        Some((engine().sounds.position)(self.raw(), voice)).filter(|&seconds| seconds >= 0.0)
    }

    /// Returns the voice of an object's [`Sound`]. Until the end of the frame in which the sound starts, this is the
    /// default `Voice`, which refers to no sound.
    pub fn voice_of(&self, object: Object) -> Voice {
        (engine().sounds.voice_of)(self.raw(), object)
    }

    /// Returns the volume of a group.
    pub fn group_volume(&self, group: SoundGroup) -> f32 {
        (engine().sounds.group_volume)(self.raw(), group as u32)
    }

    /// Returns the master volume.
    pub fn master_volume(&self) -> f32 {
        (engine().sounds.group_volume)(self.raw(), MASTER)
    }
}

impl Context {
    /// Plays a file or a [`Sound`], starting at the commit. The sound pauses and ends with the running layer.
    ///
    /// A processor without a query has no layer: its sounds never pause, and end with the scene.
    pub fn play_sound(&self, sound: impl Into<Sound>) -> Voice {
        self.play_sound_in(self.raw().layer.get(), sound)
    }

    /// Like [`Self::play_sound`], but in the given layer, such as a persistent one for music that outlasts the scene.
    pub fn play_sound_in(&self, layer: Layer, sound: impl Into<Sound>) -> Voice {
        let Sound { path, volume, pitch, pan, fade_in, fade_out, group, looping, paused } = sound.into();
        let playing = Playing { path, volume, pitch, pan, fade_in, fade_out, group: group as u32, looping, paused };
        (engine().sounds.play)(self.raw(), layer, (&playing).into())
    }

    /// Stops a voice at the commit, with its sound's `fade_out`.
    pub fn stop_sound(&self, voice: Voice) {
        self.change_sound(voice, Change::Stop);
    }

    /// Fades a voice out over this many seconds from the commit, and then stops it.
    pub fn fade_out_sound(&self, voice: Voice, seconds: f32) {
        self.change_sound(voice, Change::FadeOut(seconds));
    }

    /// Fades a voice's volume linearly to `volume`, over this many seconds from the commit.
    pub fn fade_sound(&self, voice: Voice, volume: f32, seconds: f32) {
        self.change_sound(voice, Change::Volume(volume, seconds));
    }

    /// Sets a voice's volume at the commit.
    pub fn set_sound_volume(&self, voice: Voice, volume: f32) {
        self.fade_sound(voice, volume, 0.0);
    }

    /// Sets a voice's playback speed at the commit.
    pub fn set_sound_pitch(&self, voice: Voice, pitch: f32) {
        self.change_sound(voice, Change::Pitch(pitch));
    }

    /// Sets a voice's pan at the commit, from −1 (left) to 1 (right).
    pub fn set_sound_pan(&self, voice: Voice, pan: f32) {
        self.change_sound(voice, Change::Pan(pan));
    }

    /// Pauses or resumes a voice at the commit.
    pub fn set_sound_paused(&self, voice: Voice, paused: bool) {
        self.change_sound(voice, Change::Paused(paused));
    }

    /// Sets a group's volume at the commit. The setting survives scene changes.
    pub fn set_group_volume(&self, group: SoundGroup, volume: f32) {
        (engine().sounds.set_group_volume)(self.raw(), group as u32, volume);
    }

    /// Sets the master volume at the commit. The setting survives scene changes.
    pub fn set_master_volume(&self, volume: f32) {
        (engine().sounds.set_group_volume)(self.raw(), MASTER, volume);
    }

    #[expect(unsafe_code, reason = "the engine checks the tag itself")]
    fn change_sound(&self, voice: Voice, change: Change) {
        // SAFETY: the change is initialized.
        unsafe { (engine().sounds.change)(self.raw(), voice, std::mem::MaybeUninit::new(change)) }
    }
}

impl Co {
    /// Waits until a voice has ended.
    #[track_caller]
    pub fn sound_ended(self, voice: Voice) -> impl Future<Output = Result> {
        self.until(move |cx, _| Ok(!cx.is_sound_playing(voice)))
    }
}
