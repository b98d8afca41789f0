//! The plugin capability for playing sounds.

use std::mem::MaybeUninit;

use kumiki::abi::sounds::{Change, Playing, Sounds as SoundsTable, SpatialSounds};
use kumiki::abi::{Pointer, RawContext};
use kumiki::{Layer, Object, Sound, SoundEmitter, SoundGroup, Voice};
use kumiki_sim::enter;

use super::{SoundCommand, Sounds};

pub static TABLE: SoundsTable = SoundsTable { play, change, position, voice_of, group_volume, set_group_volume };
pub static SPATIAL_TABLE: SpatialSounds = SpatialSounds { place };

extern "C" fn place(cx: &RawContext, voice: Voice, point: Pointer<&[f32; 3]>, near: f32, far: f32) {
    enter(cx, |sim| sim.enqueue_for_subsystem(SoundCommand::Place(voice, (*point).into(), SoundEmitter { near, far })));
}

extern "C" fn play(cx: &RawContext, layer: Layer, playing: Pointer<&Playing>) -> Voice {
    enter(cx, |sim| {
        let Playing { path, volume, pitch, pan, fade_in, fade_out, group, looping, paused } = *playing;
        let group = SoundGroup::ALL.into_iter().find(|&known| known as u32 == group).unwrap_or_default();
        let sound = Sound { path: path.checked(), volume, pitch, pan, fade_in, fade_out, group, looping, paused };
        let voice = sim.split::<Sounds>().0.stage(layer, sound);
        sim.enqueue_for_subsystem(SoundCommand::Play(voice));
        voice
    })
}

#[expect(unsafe_code, reason = "this is the boundary")]
unsafe extern "C" fn change(cx: &RawContext, voice: Voice, change: MaybeUninit<Change>) {
    // SAFETY: the plugin has initialized the tag and the fields of that variant.
    enter(cx, |sim| sim.enqueue_for_subsystem(SoundCommand::Change(voice, unsafe { Change::checked(change) })));
}

extern "C" fn position(cx: &RawContext, voice: Voice) -> f64 {
    enter(cx, |sim| sim.subsystem::<Sounds>().position(voice).unwrap_or(-1.0))
}

extern "C" fn voice_of(cx: &RawContext, object: Object) -> Voice {
    enter(cx, |sim| sim.subsystem::<Sounds>().voice_of(object))
}

extern "C" fn group_volume(cx: &RawContext, group: u32) -> f32 {
    enter(cx, |sim| sim.subsystem::<Sounds>().volume(group))
}

extern "C" fn set_group_volume(cx: &RawContext, group: u32, volume: f32) {
    enter(cx, |sim| sim.enqueue_for_subsystem(SoundCommand::GroupVolume(group, volume)));
}
