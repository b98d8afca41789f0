//! Mixes the game's sound frame by frame, in game time and without a device.

use kumiki_builtins::sounds::Sounds;
use kumiki_importers::sound::SoundFile;
use kumiki_sim::Simulation;

use crate::backend::{self, SampleSource};
use crate::mixer::Mixer;

pub struct OfflineMixer {
    mixer: Mixer,
    source: SampleSource,
    /// The last frame that was mixed.
    frame: u64,
}

impl OfflineMixer {
    pub const RATE: u32 = 48_000;

    /// Starts mixing with the next frame. Sounds that are playing continue from their current position.
    pub fn new(simulation: &Simulation) -> Self {
        let (manager, source) = backend::open(Self::RATE, simulation.settings().sound.voices);
        let mut mixer = Mixer::default();
        mixer.connect(manager);
        Self { mixer, source, frame: simulation.frame() }
    }

    /// Whether it has mixed up to the simulation's current frame.
    pub fn is_current(&self, simulation: &Simulation) -> bool {
        self.frame == simulation.frame()
    }

    /// Appends the last frame's samples as interleaved stereo, after waiting for its sound files to load.
    pub fn mix_frame(&mut self, simulation: &Simulation, samples: &mut Vec<f32>) {
        for playback in simulation.subsystem::<Sounds>().playbacks() {
            _ = simulation.assets().wait::<SoundFile>(playback.sound.path);
        }
        self.mixer.update(simulation);
        self.frame = simulation.frame();
        let until = |frame: u64| (frame as f64 * f64::from(Self::RATE) / simulation.settings().frame_rate).round();
        let (start, count) = (samples.len(), until(self.frame) - until(self.frame.saturating_sub(1)));
        samples.resize(start + 2 * count as usize, 0.0);
        self.source.fill(&mut samples[start..], 2);
    }
}
