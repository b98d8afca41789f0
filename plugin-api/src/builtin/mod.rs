//! The engine's own types. A plugin reaches the components as views, so the engine can add fields to them.

mod color;
mod drawing;
mod layer_settings;
mod transform;

pub use color::Color;
pub use drawing::{AmbientLight, Camera, Mesh, Projection, Shape, Sun};
pub use layer_settings::{LayerSettings, Space};
pub use transform::Transform;
