//! Playing sounds.

use super::{Capability, RawContext};
use crate::{Layer, Object, Sound, SoundGroup, Voice};

/// Stands for the master volume where a group's number would.
pub const MASTER: u32 = SoundGroup::ALL.len() as u32;

// `play` takes the component as it is, so another layout needs another revision of the table.
const _: () = assert!(size_of::<Sound>() == 32 && MASTER == 5);

#[derive(Clone, Copy, Debug)]
#[repr(C, u32)]
pub enum Change {
    Stop,
    FadeOut(f32),
    /// The volume, and the seconds to reach it in.
    Volume(f32, f32),
    Pitch(f32),
    Pan(f32),
    Paused(bool),
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Sounds {
    /// The layer may be none.
    pub play: extern "C" fn(cx: &RawContext, layer: Layer, sound: &Sound) -> Voice,
    pub change: extern "C" fn(cx: &RawContext, voice: Voice, change: Change),
    /// In seconds; negative once the voice has ended.
    pub position: extern "C" fn(cx: &RawContext, voice: Voice) -> f64,
    pub voice_of: extern "C" fn(cx: &RawContext, object: Object) -> Voice,
    pub group_volume: extern "C" fn(cx: &RawContext, group: u32) -> f32,
    pub set_group_volume: extern "C" fn(cx: &RawContext, group: u32, volume: f32),
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Sounds {
    const ID: &'static str = "kumiki.sounds/1";
}
