//! Sound.

mod component;
mod playing;
mod spatial;

pub use component::{Sound, SoundGroup};
pub use playing::Voice;
pub use spatial::{SoundEmitter, SoundListener};
