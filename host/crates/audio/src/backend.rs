//! A kira backend whose samples are pulled by the caller, for a device or for a script.

use std::convert::Infallible;

use kira::backend::{Backend, Renderer};
use kira::track::MainTrackBuilder;
use kira::{AudioManager, AudioManagerSettings};

/// A voice that was stopped or has ended stays audible briefly, so kira needs this many sounds per voice.
const CAPACITY_PER_VOICE: usize = 4;

pub type Manager = AudioManager<ManualBackend>;

pub struct ManualBackend(Option<Renderer>);

impl Backend for ManualBackend {
    /// The sample rate.
    type Settings = u32;
    type Error = Infallible;

    fn setup(rate: u32, _internal_buffer_size: usize) -> Result<(Self, u32), Infallible> {
        Ok((Self(None), rate))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), Infallible> {
        self.0 = Some(renderer);
        Ok(())
    }
}

/// The source of the mixed samples.
pub struct SampleSource(Renderer);

impl SampleSource {
    pub fn fill(&mut self, samples: &mut [f32], channels: u16) {
        self.0.on_start_processing();
        self.0.process(samples, channels);
    }
}

pub fn open(rate: u32, voices: u32) -> (Manager, SampleSource) {
    let Ok(mut manager) = Manager::new(AudioManagerSettings {
        main_track_builder: MainTrackBuilder::new().sound_capacity(voices as usize * CAPACITY_PER_VOICE + 16),
        backend_settings: rate,
        capacities: kira::Capacities::default(),
        internal_buffer_size: 128,
    });
    let renderer = manager.backend_mut().0.take().expect("a manager starts its backend");
    (manager, SampleSource(renderer))
}
