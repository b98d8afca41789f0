//! Keeps kira's sounds in step with the simulation's voices.

use std::sync::Arc;
use std::time::Duration;

use kumiki::Layer;
use kumiki_assets::LoadState;
use kumiki_builtins::sounds::{Playback, Sounds};
use kumiki_importers::sound::SoundFile;
use kumiki_sim::Simulation;

use crate::backend::Manager;
use crate::voice::{Control, SMOOTHING, Voice, VoiceHandle};

/// A sound that is still waiting for its file or the device is dropped this many seconds after its voice ended.
const LOAD_TIMEOUT_SECONDS: u64 = 2;

#[derive(Default)]
pub struct Mixer {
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
    playing: Option<(VoiceHandle, Arc<SoundFile>)>,
}

impl Mixer {
    /// Sounds that were playing on another device go on from where they are.
    pub fn connect(&mut self, manager: Manager) {
        self.channels.iter_mut().filter(|channel| channel.playing.is_some()).for_each(Channel::suspend);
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
            Some((handle, _)) => handle.is_playing(),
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
        let (start, length) = ((start * f64::from(file.rate)).round() as usize, file.length);
        let start = if sound.looping { start % length } else { start.min(length - 1) };
        let (voice, handle) =
            Voice::new(Arc::clone(&file), start, &kumiki::Sound { pan: output.pan, ..sound }, output.gains[0]);
        // If kira is at capacity, the next frame tries again.
        if manager.play(voice).is_ok() {
            handle.send(Control::Gain(output.gains[1], step));
            self.playing = Some((handle, file));
        }
    }

    fn change(&mut self, playback: Playback, frame: u64, step: Duration) {
        let before = std::mem::replace(&mut self.playback, playback);
        self.frame = frame;
        let (Some((handle, _)), Some(was), Some(output)) = (&self.playing, before.output, playback.output) else {
            return;
        };
        let (old, new, [gain_before, gain]) = (before.sound, playback.sound, output.gains);
        if gain != was.gains[1] {
            handle.send(Control::Gain(gain, if gain == gain_before { SMOOTHING } else { step }));
        }
        if new.pitch != old.pitch {
            handle.send(Control::Pitch(new.pitch));
        }
        if output.pan != was.pan {
            handle.send(Control::Pan(output.pan));
        }
        if new.looping != old.looping {
            handle.send(Control::Looping(new.looping));
        }
        if output.is_paused {
            self.suspend();
        }
    }

    /// Stops the sound, to start it again later from the same position.
    fn suspend(&mut self) {
        (self.playing, self.start) = (None, self.playback.output.unwrap_or_default().position);
    }
}
