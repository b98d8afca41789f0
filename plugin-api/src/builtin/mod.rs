//! The engine's built-in types. A plugin accesses the components as views, so the engine can add fields to them.

mod camera;
mod color;
mod layer_settings;
mod transform;

pub use camera::{Camera, Projection, RenderGroups};
pub use color::Color;
pub use layer_settings::{LayerSettings, Space};
pub use transform::{At, Transform};
