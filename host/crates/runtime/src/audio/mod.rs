//! Turns the simulation's sounds into samples, for a device or on demand. Nothing here reaches back into the game.

mod backend;
mod device;
mod listener;
mod mixer;
mod speakers;

pub use listener::Listener;
pub use speakers::Speakers;
