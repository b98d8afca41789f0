//! Materials.

use glam::Vec2;

use crate::{Asset, Color, Field, IndexMap, Value, component};

/// Changes the surface of the object's `Mesh` or `Model` or, if it has neither, of its sprite, 2D shape or text. The
/// default changes nothing.
///
/// Objects with the same `shader`, images, `unlit` and `blend` are batched, whatever their other fields.
#[component(of = "Material")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Material {
    /// A WGSL file with `fn material(surface: Surface) -> Surface`, which modifies the surface at each pixel, or
    /// `fn vertex(vertex: Vertex) -> Vertex`, which moves its vertices, or both.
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
    /// How the surface is combined with what is behind it.
    pub blend: Blend,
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
            blend: Blend::Auto,
        }
    }
}

/// How a surface is combined with what is behind it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Field)]
#[repr(u32)]
#[non_exhaustive]
pub enum Blend {
    /// Opaque, unless the object's color, its model or its shader is translucent. In 2D this is `Alpha`.
    #[default]
    Auto,
    /// Covers what is behind by the surface's alpha, including that of its image and its vertices.
    Alpha,
    /// Adds its light, as fire does. It casts no shadow.
    Add,
    /// Darkens what is behind by its color, as a stain does. It casts no shadow.
    Multiply,
}

/// Named values and images for the shader of the object's [`Material`] or [`PostEffect`](crate::PostEffect).
#[component(of = "ShaderParams")]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ShaderParams {
    /// For each `var<uniform>` of the shader: a number, a list of two to four, or a color, which arrives as linear RGBA.
    pub values: IndexMap<String, Value>,
    /// For each `texture_2d<f32>` variable of the shader: an image.
    pub images: IndexMap<String, Asset>,
}

impl ShaderParams {
    /// Sets one value.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.values.insert(name.to_owned(), value.into());
    }

    /// Returns these parameters with one more value.
    #[must_use]
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.set(name, value);
        self
    }

    /// Returns these parameters with one more image.
    #[must_use]
    pub fn with_image(mut self, name: &str, image: impl Into<Asset>) -> Self {
        self.images.insert(name.to_owned(), image.into());
        self
    }
}
