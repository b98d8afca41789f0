//! The simulation's sound state. It depends only on game time and file lengths, never on an audio device.

mod attached;
mod capability;
mod limits;
mod playback;
mod spatial;

use std::collections::VecDeque;

use attached::Attachment;
use foldhash::HashMap;
use glam::Vec3;
use kumiki::abi::sounds::{Change, MASTER};
use kumiki::{Asset, Field, Layer, Object, Sound, SoundEmitter, SoundGroup, SoundListener, Voice};
use kumiki_assets::Settings;
use kumiki_base::Problems;
use kumiki_importers::sound::{SoundFile, SoundLength};
use kumiki_sim::{Core, SnapshotKind, Subsystem, SubsystemCommand, SubsystemRegistry};
use limits::{FADE, Limit, PAN, PITCH, VOLUME, clamped};
pub use playback::Playback;
use spatial::Source;

/// The volume of each group, followed by the master volume.
type Volumes = [f32; MASTER as usize + 1];

pub struct Sounds {
    /// Oldest first.
    playbacks: Vec<Playback>,
    /// The sounds that are queued to start at the commit, sorted by voice.
    staged: VecDeque<(Voice, Layer, Sound)>,
    attachments: HashMap<Object, Attachment>,
    last_voice: Voice,
    volumes: Volumes,
    voice_limit: usize,
}

/// The saved state of [`Sounds`]. Field names here are part of the save format.
#[derive(Clone, Default, Field)]
struct SoundsSnapshot {
    playbacks: Vec<Playback>,
    attachments: Vec<(Object, Attachment)>,
    last_voice: Voice,
    group_volumes: Vec<(SoundGroup, f32)>,
    master_volume: Option<f32>,
}

enum SoundCommand {
    /// The sound itself is staged, so that its voice can be queried before the commit.
    Play(Voice),
    Change(Voice, Change),
    Place(Voice, Vec3, SoundEmitter),
    GroupVolume(u32, f32),
}

impl Sounds {
    fn with_settings(settings: &Settings) -> Self {
        Self {
            playbacks: Vec::new(),
            staged: VecDeque::new(),
            attachments: HashMap::default(),
            last_voice: Voice::default(),
            volumes: settings.sound.volumes(),
            voice_limit: settings.sound.voices as usize,
        }
    }

    /// Allocates a voice handle for a sound, and stages it. A [`SoundCommand::Play`] must follow.
    fn stage(&mut self, layer: Layer, sound: Sound) -> Voice {
        let voice = self.new_voice();
        self.staged.push_back((voice, layer, sound));
        voice
    }

    fn position(&self, voice: Voice) -> Option<f64> {
        let playing = self.live().find(|playback| playback.voice == voice).map(|playback| playback.position);
        playing.or_else(|| self.staged_index(voice).map(|_| 0.0))
    }

    fn voice_of(&self, object: Object) -> Voice {
        self.attachments.get(&object).map_or(Voice::default(), |attachment| attachment.voice)
    }

    fn volume(&self, group: u32) -> f32 {
        self.volumes.get(group as usize).copied().unwrap_or_default()
    }

    fn new_voice(&mut self) -> Voice {
        self.last_voice = Voice(self.last_voice.0.wrapping_add(1));
        self.last_voice
    }

    fn staged_index(&self, voice: Voice) -> Option<usize> {
        self.staged.binary_search_by_key(&voice, |&(voice, ..)| voice).ok()
    }

    fn unstage(&mut self, voice: Voice) -> Option<(Voice, Layer, Sound)> {
        self.staged.remove(self.staged_index(voice)?)
    }

    fn live(&self) -> impl Iterator<Item = &Playback> {
        self.playbacks.iter().filter(|playback| !playback.is_over)
    }

    fn playback(&mut self, voice: Voice) -> Option<&mut Playback> {
        self.playbacks.iter_mut().find(|playback| playback.voice == voice && !playback.is_over)
    }

    /// Steals a voice if all are in use, and returns whether one is free. A loop is never stolen unless it is stopping.
    fn reserve_voice(&mut self) -> bool {
        if self.live().count() < self.voice_limit {
            return true;
        }
        let stealable = self.live().filter(|playback| !playback.sound.looping || playback.is_stopping());
        let Some(oldest) = stealable.min_by_key(|playback| playback.sound.group == SoundGroup::Music) else {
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

impl Subsystem for Sounds {
    fn register(registry: &mut SubsystemRegistry) {
        registry.add_type::<Sound>();
        registry.add_type::<SoundEmitter>();
        registry.add_type::<SoundListener>();
        registry.add_capability(&capability::TABLE);
        registry.add_capability(&capability::SPATIAL_TABLE);
        registry.add_save_part("sounds", Self::save, Self::restore).compare_as("the sounds");
        registry.add_save_part::<Self, Vec<(Voice, Source)>>(
            "sound_sources",
            |sounds, _, _| sounds.live().filter_map(|it| Some((it.voice, it.source?))).collect(),
            |sounds, sources, _, _| {
                for (voice, source) in sources {
                    sounds.playback(voice).into_iter().for_each(|it| it.source = Some(source));
                }
            },
        );
    }

    fn new(core: &mut Core<'_>) -> Self {
        Self::with_settings(core.settings)
    }

    fn end_frame(&mut self, core: &mut Core<'_>) {
        if core.clock.is_editing {
            return;
        }
        let (seconds, layers) = (core.clock.step_seconds, &core.world.layers);
        self.playbacks.retain(|playback| !playback.is_over);
        self.sync_components(core.world, core.problems);
        let Self { playbacks, volumes, .. } = self;
        playbacks.retain(|playback| playback.layer == Layer::NONE || layers.get(playback.layer).is_some());
        for playback in playbacks {
            let Sound { path, group, .. } = playback.sound;
            core.assets.mark_used::<SoundFile>([path]);
            let length = core.assets.wait::<SoundLength>(path).ok().map(|length| length.seconds);
            let is_layer_paused = layers.get(playback.layer).is_some_and(|layer| !layer.settings.update);
            let (gain, pan) = playback.source.map_or((1.0, 0.0), |source| source.heard(playback.layer, core));
            playback.advance(
                seconds,
                length,
                is_layer_paused,
                gain * volumes[group as usize] * volumes[MASTER as usize],
                pan,
            );
        }
    }

    fn keep_assets(&mut self, core: &mut Core<'_>) {
        let playing = || self.playbacks.iter().map(|playback| &playback.sound);
        let attached = || core.world.all_builtin::<Sound>(core.world.types.key_of::<Sound>());
        let paths = || playing().chain(attached()).map(|sound| sound.path);
        core.assets.mark_used::<SoundLength>(paths());
        core.assets.mark_used::<SoundFile>(paths());
    }

    fn begin_scene(&mut self, core: &mut Core<'_>) {
        self.playbacks.retain(|playback| core.world.layers.get(playback.layer).is_some());
    }
}

impl SubsystemCommand for SoundCommand {
    type Target = Sounds;

    const KIND: &'static str = "sound";

    fn apply(self, sounds: &mut Sounds, core: &mut Core<'_>) -> bool {
        match self {
            Self::Play(voice) => {
                let Some((_, layer, sound)) = sounds.unstage(voice) else { return true };
                let sound = clamped(sound, core.problems);
                if layer != Layer::NONE && core.world.layers.get(layer).is_none() {
                    return false;
                }
                if sound.path != Asset::NONE && sounds.reserve_voice() {
                    sounds.start(voice, layer, sound);
                }
            }
            Self::Change(voice, change) => sounds.change(voice, change, core.problems),
            Self::Place(voice, point, emitter) => {
                if let Some(playback) = sounds.playback(voice) {
                    let path = playback.sound.path;
                    playback.source = Some(Source::new(point, emitter, core.problems, || format!("sound `{path}`")));
                }
            }
            Self::GroupVolume(group, volume) => {
                let subject = || match SoundGroup::ALL.get(group as usize) {
                    Some(group) => format!("sound group `{group:?}`"),
                    None => "all sound".to_owned(),
                };
                if let Some(known) = sounds.volumes.get_mut(group as usize) {
                    *known = VOLUME.clamp(volume, core.problems, subject);
                }
            }
        }
        true
    }

    fn discard(self, sounds: &mut Sounds) {
        if let Self::Play(voice) = self {
            sounds.unstage(voice);
        }
    }
}

impl Sounds {
    /// The number of voices that have not ended.
    pub fn count(&self) -> usize {
        self.live().count()
    }

    /// The voices of the last frame, including those that ended in it.
    pub fn playbacks(&self) -> &[Playback] {
        &self.playbacks
    }

    fn change(&mut self, voice: Voice, change: Change, problems: &mut Problems) {
        let Some(playback) = self.playback(voice) else { return };
        let path = playback.sound.path;
        let mut clamp = |limit: Limit, value: f32| limit.clamp(value, problems, || format!("sound `{path}`"));
        match change {
            Change::Stop => playback.stop(playback.sound.fade_out),
            Change::FadeOut(seconds) => playback.stop(clamp(FADE, seconds)),
            Change::Volume(volume, seconds) => playback.fade_to(clamp(VOLUME, volume), clamp(FADE, seconds)),
            Change::Pitch(pitch) => playback.sound.pitch = clamp(PITCH, pitch),
            Change::Pan(pan) => playback.sound.pan = clamp(PAN, pan),
            Change::Paused(paused) => playback.sound.paused = paused,
        }
        if playback.has_stopped() {
            self.playbacks.retain(|playback| playback.voice != voice);
        }
    }

    fn save(&self, _kind: SnapshotKind, _core: &Core<'_>) -> SoundsSnapshot {
        let Self { ref attachments, last_voice, volumes, .. } = *self;
        let mut attachments: Vec<_> = attachments.iter().map(|(&object, &attachment)| (object, attachment)).collect();
        attachments.sort_by_key(|&(object, _)| object);
        SoundsSnapshot {
            playbacks: self.live().copied().collect(),
            attachments,
            last_voice,
            group_volumes: SoundGroup::ALL.into_iter().zip(volumes).collect(),
            master_volume: Some(volumes[MASTER as usize]),
        }
    }

    /// The volumes are player settings, so loading a save keeps the current ones.
    fn restore(&mut self, snapshot: SoundsSnapshot, kind: SnapshotKind, core: &mut Core<'_>) {
        let mut fresh = Self::with_settings(core.settings);
        let groups = snapshot.group_volumes.into_iter().map(|(group, volume)| (group as usize, volume));
        for (index, volume) in groups.chain(snapshot.master_volume.map(|volume| (MASTER as usize, volume))) {
            fresh.volumes[index] = volume;
        }
        *self = Self {
            playbacks: snapshot.playbacks,
            attachments: snapshot.attachments.into_iter().collect(),
            last_voice: snapshot.last_voice,
            volumes: if kind == SnapshotKind::Save { self.volumes } else { fresh.volumes },
            ..fresh
        };
    }
}
