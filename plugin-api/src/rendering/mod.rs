//! Shapes, lights, materials, sky, post effects, drawings and debug lines.

mod debug_line;
mod drawings;
mod light;
mod material;
mod mesh;
mod post_effect;
mod quality;
mod sky;

pub use debug_line::DebugLine;
pub use drawings::{Element, MeshInstance, MeshSource, SpriteInstance};
pub use light::{AmbientLight, PointLight, SpotLight, Sun};
pub use material::{Blend, Material, ShaderParams};
pub use mesh::{Drawable, Mesh, Shape};
pub use post_effect::PostEffect;
pub use quality::Quality;
pub use sky::{Environment, Fog, Sky, ToneCurve, ToneMapping};
