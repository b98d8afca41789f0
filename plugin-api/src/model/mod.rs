//! Models and their animations.

mod components;
mod content;
mod playing;

pub use components::{Animation, FadingClip, Model};
pub use content::{ClipInfo, Triangles};
pub use playing::Clip;
