//! Playing, changing and stopping sounds.

use super::{Sound, SoundGroup};
use crate::abi::sounds::{Change, MASTER, Playing};
use crate::glue::engine;
use crate::{Co, Context, Field, Layer, Object, ReadContext, Result};

/// One playing of a sound. The handle is safe to keep and to save, and the default refers to none.
///
/// A command for a voice that has ended does nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Field)]
#[repr(transparent)]
pub struct Voice(#[doc(hidden)] pub u64);

impl ReadContext {
    /// Whether the voice has yet to end, by game time and whatever the device does. A paused one has not ended.
    pub fn is_sound_playing(&self, voice: Voice) -> bool {
        self.sound_position(voice).is_some()
    }

    /// How many seconds into its file the voice is, unless it has ended.
    pub fn sound_position(&self, voice: Voice) -> Option<f64> {
        Some((engine().sounds.position)(self.raw(), voice)).filter(|&seconds| seconds >= 0.0)
    }

    /// The voice of an object's [`Sound`], from the end of the frame in which it starts. Until then it is none.
    pub fn voice_of(&self, object: Object) -> Voice {
        (engine().sounds.voice_of)(self.raw(), object)
    }

    /// The volume of a group.
    pub fn group_volume(&self, group: SoundGroup) -> f32 {
        (engine().sounds.group_volume)(self.raw(), group as u32)
    }

    /// The volume of everything.
    pub fn master_volume(&self) -> f32 {
        (engine().sounds.group_volume)(self.raw(), MASTER)
    }
}

impl Context {
    /// Asks for a file, or a [`Sound`], to be played. It pauses and ends with the running layer.
    ///
    /// A processor without a query has no layer: its sounds never pause, and end with the scene.
    pub fn play_sound(&self, sound: impl Into<Sound>) -> Voice {
        self.play_sound_in(self.raw().layer.get(), sound)
    }

    /// The same in another layer, such as a persistent one for music that outlasts the scene.
    pub fn play_sound_in(&self, layer: Layer, sound: impl Into<Sound>) -> Voice {
        let Sound { path, volume, pitch, pan, fade_in, fade_out, group, looping, paused } = sound.into();
        let playing = Playing { path, volume, pitch, pan, fade_in, fade_out, group: group as u32, looping, paused };
        (engine().sounds.play)(self.raw(), layer, &playing)
    }

    /// Asks for a voice to end, after its sound's `fade_out`.
    pub fn stop_sound(&self, voice: Voice) {
        self.change_sound(voice, Change::Stop);
    }

    /// Asks for a voice to fall silent over this many seconds, and then end.
    pub fn fade_out_sound(&self, voice: Voice, seconds: f32) {
        self.change_sound(voice, Change::FadeOut(seconds));
    }

    /// Asks for a voice's volume to move evenly to `volume` over this many seconds.
    pub fn fade_sound(&self, voice: Voice, volume: f32, seconds: f32) {
        self.change_sound(voice, Change::Volume(volume, seconds));
    }

    /// Asks for a voice to have this volume.
    pub fn set_sound_volume(&self, voice: Voice, volume: f32) {
        self.fade_sound(voice, volume, 0.0);
    }

    /// Asks for a voice to have this speed.
    pub fn set_sound_pitch(&self, voice: Voice, pitch: f32) {
        self.change_sound(voice, Change::Pitch(pitch));
    }

    /// Asks for a voice to come from this side.
    pub fn set_sound_pan(&self, voice: Voice, pan: f32) {
        self.change_sound(voice, Change::Pan(pan));
    }

    /// Asks for a voice to stand still, or to go on.
    pub fn set_sound_paused(&self, voice: Voice, paused: bool) {
        self.change_sound(voice, Change::Paused(paused));
    }

    /// Asks for a group to have this volume, which outlasts the scene.
    pub fn set_group_volume(&self, group: SoundGroup, volume: f32) {
        (engine().sounds.set_group_volume)(self.raw(), group as u32, volume);
    }

    /// Asks for everything to have this volume, which outlasts the scene.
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
