//! The materials and textures of a model.

use std::sync::Arc;

use glam::{Affine2, Vec3, Vec4};

use crate::Image;

/// glTF's metallic-roughness material. Colors are linear, and each map multiplies its factor.
#[derive(Clone, Debug)]
pub struct ModelMaterial {
    pub color: Vec4,
    pub color_map: Option<ModelTexture>,
    pub metallic: f32,
    pub roughness: f32,
    /// Roughness is in green, and metalness in blue.
    pub metallic_roughness_map: Option<ModelTexture>,
    /// Green points to the image's top.
    pub normal_map: Option<ModelTexture>,
    /// Multiplies the map's X and Y.
    pub normal_scale: f32,
    /// Uses the red channel, and multiplies ambient light by `1 + strength * (red - 1)`.
    pub occlusion_map: Option<ModelTexture>,
    pub occlusion_strength: f32,
    /// Already multiplied by the emissive strength.
    pub emissive: Vec3,
    pub emissive_map: Option<ModelTexture>,
    pub alpha: AlphaMode,
    pub double_sided: bool,
    pub unlit: bool,
}

impl ModelMaterial {
    /// The material of the built-in shapes.
    pub const MATTE: Self = Self {
        color: Vec4::ONE,
        color_map: None,
        metallic: 0.0,
        roughness: 1.0,
        metallic_roughness_map: None,
        normal_map: None,
        normal_scale: 1.0,
        occlusion_map: None,
        occlusion_strength: 1.0,
        emissive: Vec3::ZERO,
        emissive_map: None,
        alpha: AlphaMode::Opaque,
        double_sided: false,
        unlit: false,
    };
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    /// Alpha is ignored.
    Opaque,
    /// Nothing is drawn where alpha is below this, and the rest is opaque.
    Mask(f32),
    Blend,
}

#[derive(Clone, Debug)]
pub struct ModelTexture {
    /// Shared by the file's materials. Its `color_space` says whether it is sRGB.
    pub image: Arc<Image>,
    pub sampling: Sampling,
    /// 0 or 1.
    pub uv_set: u32,
    /// Maps a vertex's UV to image coordinates.
    pub transform: Affine2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampling {
    /// Along U and V.
    pub wrap: [Wrap; 2],
    pub nearest_when_magnified: bool,
    pub nearest_when_minified: bool,
    pub mipmaps: bool,
}

impl Sampling {
    pub const TRILINEAR: Self =
        Self { wrap: [Wrap::Repeat; 2], nearest_when_magnified: false, nearest_when_minified: false, mipmaps: true };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    Repeat,
    Mirror,
    Clamp,
}
