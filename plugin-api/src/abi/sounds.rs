//! Playing sounds.

use std::mem::MaybeUninit;

use super::{Capability, InvalidArgument, Pointer, RawContext};
use crate::{Asset, Layer, Object, Voice};

/// Selects the master volume in place of a group's number. The existing groups are numbered from 0 to 4.
pub const MASTER: u32 = 5;

/// How to play a file. The fields are those of [`crate::Sound`], which can gain fields while this struct cannot.
#[repr(C)]
pub struct Playing {
    pub path: Asset,
    pub volume: f32,
    pub pitch: f32,
    pub pan: f32,
    pub fade_in: f32,
    pub fade_out: f32,
    /// The number of a [`crate::SoundGroup`].
    pub group: u32,
    pub looping: bool,
    pub paused: bool,
}

#[derive(Clone, Copy, Debug)]
#[repr(C, u32)]
pub enum Change {
    Stop,
    FadeOut(f32),
    /// The target volume, and the duration of the fade in seconds.
    Volume(f32, f32),
    Pitch(f32),
    Pan(f32),
    Paused(bool),
}

impl Change {
    /// Raises an [`InvalidArgument`] if the tag matches no variant.
    ///
    /// # Safety
    /// The tag is initialized, and so are the fields of the variant that it names.
    pub unsafe fn checked(raw: MaybeUninit<Self>) -> Self {
        // SAFETY: `repr(C, u32)` puts the tag first, and the caller guarantees the rest.
        unsafe {
            if raw.as_ptr().cast::<u32>().read() > 5 {
                InvalidArgument("a change to a sound has an unknown kind").raise();
            }
            raw.assume_init()
        }
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Sounds {
    /// The layer may be `Layer::NONE`.
    pub play: extern "C" fn(cx: &RawContext, layer: Layer, playing: Pointer<&Playing>) -> Voice,
    /// A command.
    pub change: unsafe extern "C" fn(cx: &RawContext, voice: Voice, change: MaybeUninit<Change>),
    /// Returns the playback position in seconds, or a negative number once the voice has ended.
    pub position: extern "C" fn(cx: &RawContext, voice: Voice) -> f64,
    /// Returns the voice of the object's `Sound`, or the default `Voice` if it has none.
    pub voice_of: extern "C" fn(cx: &RawContext, object: Object) -> Voice,
    /// `group` is a group's number or [`MASTER`].
    pub group_volume: extern "C" fn(cx: &RawContext, group: u32) -> f32,
    /// A command.
    pub set_group_volume: extern "C" fn(cx: &RawContext, group: u32, volume: f32),
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Sounds {
    const ID: &'static str = "kumiki.sounds/1";
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct SpatialSounds {
    /// A command. `near` and `far` are those of [`crate::SoundEmitter`].
    pub place: extern "C" fn(cx: &RawContext, voice: Voice, point: Pointer<&[f32; 3]>, near: f32, far: f32),
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for SpatialSounds {
    const ID: &'static str = "kumiki.spatial-sounds/1";
}
