//! Turns the simulation's sounds into samples, for a device or offline. Nothing here affects gameplay.

mod audio_output;
mod backend;
mod device;
mod mixer;
mod offline_mixer;
mod voice;

pub use audio_output::AudioOutput;
pub use offline_mixer::OfflineMixer;
