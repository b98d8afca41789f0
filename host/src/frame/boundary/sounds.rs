//! Playing sounds.

use kumiki::abi::RawContext;
use kumiki::abi::sounds::{Change, Playing, Sounds};
use kumiki::{Layer, Object, Sound, SoundGroup, Voice};

use super::{command, enter};
use crate::frame::queue::Action;
use crate::frame::sounds::SoundCommand;

pub static TABLE: Sounds = Sounds { play, change, position, voice_of, group_volume, set_group_volume };

extern "C" fn play(cx: &RawContext, layer: Layer, playing: &Playing) -> Voice {
    let &Playing { path, volume, pitch, pan, fade_in, fade_out, group, looping, paused } = playing;
    let group = SoundGroup::ALL.into_iter().find(|&known| known as u32 == group).unwrap_or_default();
    let sound = Sound { path, volume, pitch, pan, fade_in, fade_out, group, looping, paused };
    let voice = enter(cx, |sim| sim.sounds.stage(layer, sound));
    command(cx, Action::Sound(SoundCommand::Play(voice)));
    voice
}

extern "C" fn change(cx: &RawContext, voice: Voice, change: Change) {
    command(cx, Action::Sound(SoundCommand::Change(voice, change)));
}

extern "C" fn position(cx: &RawContext, voice: Voice) -> f64 {
    enter(cx, |sim| sim.sounds.position(voice).unwrap_or(-1.0))
}

extern "C" fn voice_of(cx: &RawContext, object: Object) -> Voice {
    enter(cx, |sim| sim.sounds.voice_of(object))
}

extern "C" fn group_volume(cx: &RawContext, group: u32) -> f32 {
    enter(cx, |sim| sim.sounds.volume(group))
}

extern "C" fn set_group_volume(cx: &RawContext, group: u32, volume: f32) {
    command(cx, Action::Sound(SoundCommand::GroupVolume(group, volume)));
}
