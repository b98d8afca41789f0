//! Sound.

mod component;
mod playing;

pub use component::{Sound, SoundGroup};
pub use playing::Voice;
