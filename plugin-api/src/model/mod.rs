//! Models and their animations.

mod components;
mod content;
mod layers;
mod playing;

pub use components::{Animation, FadingClip, Model, ModelNode, ModelRoot};
pub use content::{ClipInfo, Triangles};
pub use layers::{AnimationEvent, AnimationLayer, BonePose};
pub use playing::Clip;
