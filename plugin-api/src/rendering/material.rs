//! What a surface is made of.

use glam::Vec2;

use crate::{Asset, Color, component};

/// Changes the surface of the object's `Mesh` or `Model`. The default changes nothing.
///
/// Objects with the same `shader`, `image` and `unlit` are drawn together, however the rest differs.
#[component(of = "Material")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Material {
    /// A WGSL file with `fn material(surface: Surface) -> Surface`, which has the last word on each pixel.
    pub shader: Asset,
    /// Numbers for the shader, which reads them as `surface.params`.
    pub params: [f32; 4],
    /// A PNG or JPEG that covers the surface, in place of a model's own colors. With a shader, it is there for the
    /// shader's `image(uv)` instead.
    pub image: Asset,
    /// How often the images repeat, across and down.
    pub tiling: Vec2,
    /// 0 is a mirror and 1 is matte. It multiplies a model's own.
    pub roughness: f32,
    /// 1 is metal. A model's own counts where it is higher.
    pub metallic: f32,
    /// Light that the surface gives off, added to a model's own. It lights nothing else.
    pub emission: Color,
    /// Multiplies `emission`.
    pub emission_intensity: f32,
    /// Shows the surface's own color, whatever the light.
    pub unlit: bool,
}

impl Material {
    /// A material that a WGSL file describes.
    pub fn shader(shader: impl Into<Asset>) -> Self {
        Self { shader: shader.into(), ..Self::default() }
    }

    /// A surface that gives off light.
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
