//! Materials.

use glam::Vec2;

use crate::{Asset, Color, component};

/// Changes the surface of the object's `Mesh` or `Model`. The default changes nothing.
///
/// Objects with the same `shader`, `image` and `unlit` are batched, whatever their other fields.
#[component(of = "Material")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Material {
    /// A WGSL file with `fn material(surface: Surface) -> Surface`, which modifies the surface at each pixel.
    pub shader: Asset,
    /// Numbers for the shader, which reads them as `surface.params`.
    pub params: [f32; 4],
    /// A PNG or JPEG texture that covers the surface, replacing a model's color map. With a shader, it is only
    /// available through the shader's `image(uv)`.
    pub image: Asset,
    /// How often the textures repeat, horizontally and vertically.
    pub tiling: Vec2,
    /// 0 is a mirror and 1 is matte. It multiplies a model's own roughness.
    pub roughness: f32,
    /// 1 is metal. A model's own value is used where it is higher.
    pub metallic: f32,
    /// Emissive light, added to a model's own. It does not illuminate other objects.
    pub emission: Color,
    /// Multiplies `emission`.
    pub emission_intensity: f32,
    /// Shows the surface's own color, ignoring lighting.
    pub unlit: bool,
}

impl Material {
    /// A material with a custom WGSL shader.
    pub fn shader(shader: impl Into<Asset>) -> Self {
        Self { shader: shader.into(), ..Self::default() }
    }

    /// An emissive material.
    pub fn glowing(emission: Color, emission_intensity: f32) -> Self {
        Self { emission, emission_intensity, ..Self::default() }
    }
}

impl Default for Material {
    fn default() -> Self {
        Self {
            shader: Asset::NONE,
            params: [0.0; 4],
            image: Asset::NONE,
            tiling: Vec2::ONE,
            roughness: 1.0,
            metallic: 0.0,
            emission: Color::BLACK,
            emission_intensity: 1.0,
            unlit: false,
        }
    }
}
