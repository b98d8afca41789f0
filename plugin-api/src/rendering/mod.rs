//! Shapes, lights, materials, sky and debug lines.

mod debug_line;
mod light;
mod material;
mod mesh;
mod sky;

pub use debug_line::DebugLine;
pub use light::{AmbientLight, PointLight, Sun};
pub use material::Material;
pub use mesh::{Drawable, Mesh, Shape};
pub use sky::{Fog, Sky, ToneCurve, ToneMapping};
