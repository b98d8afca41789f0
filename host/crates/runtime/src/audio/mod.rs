//! Plays the game's sound on the system's default device.

mod audio_output;
mod device;

pub use audio_output::AudioOutput;
