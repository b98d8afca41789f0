//! Shapes, light, materials and debug lines.

mod air;
mod debug_line;
mod light;
mod material;
mod mesh;

pub use air::{Fog, Sky, ToneCurve, ToneMapping};
pub use debug_line::DebugLine;
pub use light::{AmbientLight, PointLight, Sun};
pub use material::Material;
pub use mesh::{Figure, Mesh, Shape};
