//! Which sounds are playing, as the simulation knows it: by game time and the lengths of files, never by a device.

mod attached;
mod limits;
mod playback;

use std::collections::VecDeque;

use attached::Attachment;
use foldhash::HashMap;
use kumiki::abi::sounds::{Change, MASTER};
use kumiki::{Asset, Field, Layer, Object, Sound, SoundGroup, Voice};
use kumiki_world::Builtins;
use limits::{FADE, Limit, PAN, PITCH, VOLUME, fitted};
pub use playback::Playback;

use super::Simulation;
use super::registry::PluginId;
use crate::assets::Settings;
use crate::assets::sound::{SoundFile, SoundLength};

/// Each group's, and then the master volume.
type Volumes = [f32; MASTER as usize + 1];

pub struct Sounds {
    /// Oldest first.
    playbacks: Vec<Playback>,
    /// What has been asked for and waits for the commit, in the order of its voices.
    staged: VecDeque<(Voice, Layer, Sound)>,
    attachments: HashMap<Object, Attachment>,
    last_voice: Voice,
    volumes: Volumes,
    voice_limit: usize,
}

/// What a save holds of them. Field names here are part of the save format.
#[derive(Default, Field)]
pub struct SoundsImage {
    playbacks: Vec<Playback>,
    attachments: Vec<(Object, Attachment)>,
    last_voice: Voice,
    group_volumes: Vec<(SoundGroup, f32)>,
    master_volume: Option<f32>,
}

pub enum SoundCommand {
    /// The sound itself is staged, which keeps every command small.
    Play(Voice),
    Change(Voice, Change),
    GroupVolume(u32, f32),
}

impl Sounds {
    pub fn new(settings: &Settings) -> Self {
        Self {
            playbacks: Vec::new(),
            staged: VecDeque::new(),
            attachments: HashMap::default(),
            last_voice: Voice::default(),
            volumes: settings.sound.volumes(),
            voice_limit: settings.sound.voices as usize,
        }
    }

    /// Gives a sound its voice. A [`SoundCommand::Play`] must follow.
    pub(super) fn stage(&mut self, layer: Layer, sound: Sound) -> Voice {
        let voice = self.new_voice();
        self.staged.push_back((voice, layer, sound));
        voice
    }

    /// Takes back what asking for a command did at once.
    pub(super) fn undo(&mut self, command: SoundCommand) {
        if let SoundCommand::Play(voice) = command {
            self.unstage(voice);
        }
    }

    pub(super) fn position(&self, voice: Voice) -> Option<f64> {
        let playing = self.live().find(|playback| playback.voice == voice).map(|playback| playback.position);
        playing.or_else(|| self.staged_place(voice).map(|_| 0.0))
    }

    pub(super) fn voice_of(&self, object: Object) -> Voice {
        self.attachments.get(&object).map_or(Voice::default(), |attachment| attachment.voice)
    }

    pub(super) fn volume(&self, group: u32) -> f32 {
        self.volumes.get(group as usize).copied().unwrap_or_default()
    }

    fn new_voice(&mut self) -> Voice {
        self.last_voice = Voice(self.last_voice.0.wrapping_add(1));
        self.last_voice
    }

    fn staged_place(&self, voice: Voice) -> Option<usize> {
        self.staged.binary_search_by_key(&voice, |&(voice, ..)| voice).ok()
    }

    fn unstage(&mut self, voice: Voice) -> Option<(Voice, Layer, Sound)> {
        self.staged.remove(self.staged_place(voice)?)
    }

    fn live(&self) -> impl Iterator<Item = &Playback> {
        self.playbacks.iter().filter(|playback| !playback.is_over)
    }

    fn playback(&mut self, voice: Voice) -> Option<&mut Playback> {
        self.playbacks.iter_mut().find(|playback| playback.voice == voice && !playback.is_over)
    }

    /// Frees a voice if all are taken, and says whether one is free. A loop that has not been stopped keeps its own.
    fn make_room(&mut self) -> bool {
        if self.live().count() < self.voice_limit {
            return true;
        }
        let may_go = self.live().filter(|playback| !playback.sound.looping || playback.is_stopping());
        let Some(oldest) = may_go.min_by_key(|playback| playback.sound.group == SoundGroup::Music) else {
            return false;
        };
        let oldest = oldest.voice;
        self.playbacks.retain(|playback| playback.voice != oldest);
        true
    }

    fn start(&mut self, voice: Voice, layer: Layer, sound: Sound) {
        self.playbacks.push(Playback::new(voice, layer, sound));
    }
}

impl Simulation {
    /// How many voices have yet to end.
    pub fn sound_count(&self) -> usize {
        self.sounds.live().count()
    }

    /// The voices of the last frame, with those that ended in it.
    pub fn playbacks(&self) -> &[Playback] {
        &self.sounds.playbacks
    }

    /// At the end of a frame.
    pub(super) fn advance_sounds(&mut self) {
        let (seconds, layers) = (self.step_seconds(), &self.world.layers);
        self.sounds.playbacks.retain(|playback| !playback.is_over);
        self.sounds.follow_components(&self.world, &mut self.problems);
        let Sounds { playbacks, volumes, .. } = &mut self.sounds;
        playbacks.retain(|playback| playback.layer == Layer::NONE || layers.get(playback.layer).is_some());
        for playback in playbacks {
            let Sound { path, group, .. } = playback.sound;
            self.assets.keep::<SoundFile>([path]);
            let length = self.assets.wait::<SoundLength>(path).ok().map(|length| length.seconds);
            let is_layer_paused = layers.get(playback.layer).is_some_and(|layer| !layer.settings.update);
            playback.advance(seconds, length, is_layer_paused, volumes[group as usize] * volumes[MASTER as usize]);
        }
    }

    /// After the layers of the old scene have gone.
    pub(super) fn end_scene_sounds(&mut self) {
        self.sounds.playbacks.retain(|playback| self.world.layers.get(playback.layer).is_some());
    }

    pub(super) fn apply_sound(&mut self, sender: PluginId, command: SoundCommand) {
        match command {
            SoundCommand::Play(voice) => {
                let Some((_, layer, sound)) = self.sounds.unstage(voice) else { return };
                let sound = fitted(sound, &mut self.problems);
                if layer != Layer::NONE && self.world.layers.get(layer).is_none() {
                    self.count_dropped(sender);
                } else if sound.path != Asset::NONE && self.sounds.make_room() {
                    self.sounds.start(voice, layer, sound);
                }
            }
            SoundCommand::Change(voice, change) => self.change_sound(voice, change),
            SoundCommand::GroupVolume(group, volume) => {
                let subject = || match SoundGroup::ALL.get(group as usize) {
                    Some(group) => format!("sound group `{group:?}`"),
                    None => "all sound".to_owned(),
                };
                if let Some(known) = self.sounds.volumes.get_mut(group as usize) {
                    *known = VOLUME.fit(volume, &mut self.problems, subject);
                }
            }
        }
    }

    fn change_sound(&mut self, voice: Voice, change: Change) {
        let Some(playback) = self.sounds.playback(voice) else { return };
        let path = playback.sound.path;
        let mut fit = |limit: Limit, value: f32| limit.fit(value, &mut self.problems, || format!("sound `{path}`"));
        match change {
            Change::Stop => playback.stop(playback.sound.fade_out),
            Change::FadeOut(seconds) => playback.stop(fit(FADE, seconds)),
            Change::Volume(volume, seconds) => playback.fade_to(fit(VOLUME, volume), fit(FADE, seconds)),
            Change::Pitch(pitch) => playback.sound.pitch = fit(PITCH, pitch),
            Change::Pan(pan) => playback.sound.pan = fit(PAN, pan),
            Change::Paused(paused) => playback.sound.paused = paused,
        }
        if playback.has_stopped() {
            self.sounds.playbacks.retain(|playback| playback.voice != voice);
        }
    }

    /// Counts the sounds that are playing, and those in the world, as used.
    pub(super) fn keep_sounds(&self) {
        let playing = || self.sounds.playbacks.iter().map(|playback| &playback.sound);
        let paths = || playing().chain(self.world.all_builtin::<Sound>(Builtins::SOUND)).map(|sound| sound.path);
        self.assets.keep::<SoundLength>(paths());
        self.assets.keep::<SoundFile>(paths());
    }

    pub(super) fn sounds_image(&self) -> SoundsImage {
        let Sounds { ref attachments, last_voice, volumes, .. } = self.sounds;
        let mut attachments: Vec<_> = attachments.iter().map(|(&object, &attachment)| (object, attachment)).collect();
        attachments.sort_by_key(|&(object, _)| object);
        SoundsImage {
            playbacks: self.sounds.live().copied().collect(),
            attachments,
            last_voice,
            group_volumes: SoundGroup::ALL.into_iter().zip(volumes).collect(),
            master_volume: Some(volumes[MASTER as usize]),
        }
    }

    pub(super) fn restore_sounds(&mut self, image: SoundsImage, keeps_volumes: bool) {
        let mut fresh = Sounds::new(self.settings());
        let groups = image.group_volumes.into_iter().map(|(group, volume)| (group as usize, volume));
        for (place, volume) in groups.chain(image.master_volume.map(|volume| (MASTER as usize, volume))) {
            fresh.volumes[place] = volume;
        }
        self.sounds = Sounds {
            playbacks: image.playbacks,
            attachments: image.attachments.into_iter().collect(),
            last_voice: image.last_voice,
            volumes: if keeps_volumes { self.sounds.volumes } else { fresh.volumes },
            ..fresh
        };
    }
}
