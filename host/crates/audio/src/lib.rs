//! Turns the simulation's sounds into samples, for a device or offline. Nothing here affects gameplay.

pub mod backend;
mod mixer;
mod offline_mixer;
mod voice;

pub use mixer::Mixer;
pub use offline_mixer::OfflineMixer;
