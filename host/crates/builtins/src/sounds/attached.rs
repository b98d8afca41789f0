//! Keeps a voice in sync with each `Sound` component.

use kumiki::{Asset, Field, Layer, Object, Sound, SoundEmitter, Voice};
use kumiki_base::Problems;
use kumiki_world::World;

use super::Sounds;
use super::limits::clamped;
use super::spatial::Source;

/// The state of a running `Sound` component. It outlives the voice, so that the sound plays only once.
#[derive(Clone, Copy, Default, Field)]
pub(super) struct Attachment {
    /// The component's value at the last sync.
    sound: Sound,
    layer: Layer,
    pub voice: Voice,
    /// The sound loops, and is still waiting for a free voice.
    is_waiting: bool,
    #[field(skip)]
    is_seen: bool,
    #[field(skip)]
    had_emitter: bool,
}

impl Sounds {
    pub(super) fn sync_components(&mut self, world: &World, problems: &mut Problems) {
        let mut attachments = std::mem::take(&mut self.attachments);
        // First stop the sounds whose components were removed, disabled or given a new path, to free their voices.
        for (object, _, sound) in running(world) {
            if let Some(known) = attachments.get_mut(&object) {
                known.is_seen = known.sound.path == sound.path;
            }
        }
        attachments.retain(|_, known| {
            if !known.is_seen
                && let Some(playback) = self.playback(known.voice)
            {
                playback.stop(playback.sound.fade_out);
            }
            std::mem::take(&mut known.is_seen)
        });
        self.playbacks.retain(|playback| !playback.has_stopped());

        let mut has_voice = true;
        for (object, layer, sound) in running(world) {
            let new = Attachment { sound, layer, is_waiting: true, ..Attachment::default() };
            let known = attachments.entry(object).or_insert(new);
            if known.is_waiting {
                has_voice = has_voice && self.reserve_voice();
                known.is_waiting = !has_voice && sound.looping;
                if has_voice {
                    known.voice = self.new_voice();
                    self.start(known.voice, layer, clamped(sound, problems));
                }
            } else if (known.sound, known.layer) != (sound, layer)
                && let Some(playback) = self.playback(known.voice)
            {
                let new = clamped(sound, problems);
                if sound.volume != known.sound.volume {
                    playback.fade_to(new.volume, 0.0);
                }
                (playback.sound, playback.layer) = (Sound { volume: playback.sound.volume, ..new }, layer);
            }
            let emitter = world.builtin::<SoundEmitter>(object, world.types.key_of::<SoundEmitter>());
            if (std::mem::replace(&mut known.had_emitter, emitter.is_some()) || emitter.is_some())
                && let Some(playback) = self.playback(known.voice)
            {
                let subject = || format!("sound `{}`", sound.path);
                playback.source =
                    emitter.map(|it| Source::new(world.current_pose(object).position, it, problems, subject));
            }
            (known.sound, known.layer) = (sound, layer);
        }
        self.attachments = attachments;
    }
}

/// In query order.
fn running(world: &World) -> impl Iterator<Item = (Object, Layer, Sound)> {
    let ty = world.types.key_of::<Sound>();
    let all = world.running_tables(ty).flat_map(move |id| {
        let (table, sounds) = (&world.tables[id], world.builtin_column::<Sound>(id, ty));
        table.objects().iter().zip(sounds.unwrap_or_default()).map(|(&object, &sound)| (object, table.key.layer, sound))
    });
    all.filter(|(.., sound)| sound.path != Asset::NONE)
}
