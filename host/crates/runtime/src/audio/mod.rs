//! Turns the simulation's sounds into samples, for a device or on demand. Nothing here reaches back into the game.

mod audio_output;
mod backend;
mod device;
mod mixer;
mod offline_mixer;

pub use audio_output::AudioOutput;
pub use offline_mixer::OfflineMixer;
