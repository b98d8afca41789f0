//! Models and their animations.

mod components;

pub use components::{Animation, FadingClip, Model};
