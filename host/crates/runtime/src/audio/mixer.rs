//! Keeps kira's sounds in step with the simulation's voices.

use std::sync::Arc;
use std::time::Duration;

use kira::sound::static_sound::{StaticSoundHandle, StaticSoundSettings};
use kira::sound::{PlaybackPosition, PlaybackState, Region};
use kira::{Decibels, Panning, PlaybackRate, Tween};
use kumiki::Layer;
use kumiki_assets::LoadState;
use kumiki_builtins::sounds::{Playback, Sounds};
use kumiki_importers::sound::SoundFile;
use kumiki_sim::Simulation;

use super::backend::Manager;

/// An abrupt change takes this long, so that it does not click.
const SMOOTHING: Duration = Duration::from_millis(5);

/// A sound that is still waiting for its file or the device is dropped this many seconds after its voice ended.
const LOAD_TIMEOUT_SECONDS: u64 = 2;

#[derive(Default)]
pub(super) struct Mixer {
    /// `None` until a device is connected. Until then, every channel waits.
    manager: Option<Manager>,
    channels: Vec<Channel>,
    loads: u64,
}

/// One voice, from when the simulation starts it until it has finished playing. Dropping this stops the sound.
struct Channel {
    /// The state from the last update, which has been sent to kira.
    playback: Playback,
    /// The position in the file to start from, in seconds, even if playback starts late.
    start: f64,
    /// The last frame in which the voice existed.
    frame: u64,
    playing: Option<(StaticSoundHandle, Arc<SoundFile>)>,
}

impl Mixer {
    pub fn connect(&mut self, manager: Manager) {
        self.manager = Some(manager);
    }

    /// Call this after each frame.
    pub fn update(&mut self, simulation: &Simulation) {
        if std::mem::replace(&mut self.loads, simulation.loads()) != self.loads {
            self.channels.clear();
        }
        let (frame, step) = (simulation.frame(), Duration::from_secs_f64(simulation.settings().frame_rate.recip()));
        // A voice that a scene or a save added after the frame has no output until the next frame.
        for &playback in
            simulation.subsystem::<Sounds>().playbacks().iter().filter(|playback| playback.output.is_some())
        {
            match self.channels.iter_mut().find(|channel| channel.playback.voice == playback.voice) {
                Some(channel) => channel.change(playback, frame, step),
                None => {
                    let start = playback.output.unwrap_or_default().position;
                    self.channels.push(Channel { playback, start, frame, playing: None });
                }
            }
        }
        self.channels.retain(|channel| channel.frame == frame || channel.has_tail(simulation));
        let Some(manager) = &mut self.manager else { return };
        for channel in &mut self.channels {
            if let LoadState::Ready(file) = simulation.assets().get::<SoundFile>(channel.playback.sound.path) {
                channel.start_or_swap(file, manager, step);
            }
        }
    }
}

impl Channel {
    /// Whether to keep playing a sound that has ended in game time. It may have started late, and plays to its end.
    fn has_tail(&self, simulation: &Simulation) -> bool {
        let Playback { layer, output, .. } = self.playback;
        let is_unfinished = match &self.playing {
            Some((handle, _)) => handle.state() != PlaybackState::Stopped,
            None => simulation.frame() <= self.frame + LOAD_TIMEOUT_SECONDS * simulation.frames_per_second(),
        };
        let has_layer = layer == Layer::NONE || simulation.world().layers.get(layer).is_some();
        output.is_some_and(|output| output.reached_end && !output.is_paused) && is_unfinished && has_layer
    }

    /// Starts the sound, or switches a loop over to a new version of its file.
    fn start_or_swap(&mut self, file: Arc<SoundFile>, manager: &mut Manager, step: Duration) {
        let (sound, output) = (self.playback.sound, self.playback.output.unwrap_or_default());
        let start = match &self.playing {
            _ if output.is_paused => return,
            None => self.start,
            Some((_, old)) if sound.looping && !Arc::ptr_eq(old, &file) => output.position,
            Some(_) => return,
        };
        let (start, length) = ((start * f64::from(file.data.sample_rate)).round() as usize, file.data.num_frames());
        let settings = StaticSoundSettings {
            start_position: PlaybackPosition::Samples(if sound.looping {
                start % length
            } else {
                start.min(length - 1)
            }),
            loop_region: region(sound.looping),
            volume: decibels(output.gains[0]).into(),
            playback_rate: PlaybackRate(sound.pitch.into()).into(),
            panning: Panning(sound.pan).into(),
            ..StaticSoundSettings::default()
        };
        // If kira is at capacity, the next frame tries again.
        if let Ok(mut handle) = manager.play(file.data.with_settings(settings)) {
            handle.set_volume(decibels(output.gains[1]), over(step));
            self.stop();
            self.playing = Some((handle, file));
        }
    }

    fn change(&mut self, playback: Playback, frame: u64, step: Duration) {
        let before = std::mem::replace(&mut self.playback, playback);
        self.frame = frame;
        let (Some((handle, _)), Some(was), Some(output)) = (&mut self.playing, before.output, playback.output) else {
            return;
        };
        let (old, new, [gain_before, gain]) = (before.sound, playback.sound, output.gains);
        if gain != was.gains[1] {
            handle.set_volume(decibels(gain), over(if gain == gain_before { SMOOTHING } else { step }));
        }
        if new.pitch != old.pitch {
            handle.set_playback_rate(PlaybackRate(new.pitch.into()), over(SMOOTHING));
        }
        if new.pan != old.pan {
            handle.set_panning(Panning(new.pan), over(SMOOTHING));
        }
        if new.looping != old.looping {
            handle.set_loop_region(region(new.looping));
        }
        // kira loses the order of a resume and a pause within one buffer, so a pause is a stop and a new start.
        if output.is_paused {
            self.stop();
            self.start = output.position;
        }
    }

    fn stop(&mut self) {
        if let Some((mut handle, _)) = self.playing.take() {
            handle.stop(over(SMOOTHING));
        }
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        self.stop();
    }
}

fn decibels(gain: f32) -> Decibels {
    Decibels((20.0 * gain.log10()).max(Decibels::SILENCE.0))
}

fn over(duration: Duration) -> Tween {
    Tween { duration, ..Tween::default() }
}

fn region(looping: bool) -> Option<Region> {
    looping.then(|| Region::from(..))
}
