//! Shapes, light and materials.

mod light;
mod mesh;

pub use light::{AmbientLight, Fog, Material, PointLight, Sky, Sun};
pub use mesh::{Mesh, Shape};
