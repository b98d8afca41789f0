//! Decodes images, glTF models, fonts, sounds and shaders into validated data for the asset cache.

mod environment;
pub mod font;
mod image;
mod kind;
pub mod model;
pub mod shader;
pub mod sound;
pub mod srgb;

pub use environment::EnvironmentMap;
pub use image::{ColorSpace, Image};
pub use kind::{BUILTIN_IMPORTERS, kind_in_field};
