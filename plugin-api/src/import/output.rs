//! Meshes, models, images and sounds as plain data.

use glam::{Vec2, Vec3};

use crate::abi::Slice;
use crate::abi::imports::{DATA, IMAGE, ImageInfo, MODEL, MeshInfo, RawAsset, SOUND, SoundInfo};
use crate::glue::bytes_of;
use crate::value::to_bytes;
use crate::{Asset, Color, Field};

/// What an importer or a generator can make: [`MeshData`], [`ModelData`], [`ImageData`], [`SoundData`],
/// [`PrefabData`](crate::PrefabData), or any [`Field`], which [`data`](crate::ReadContext::data) reads.
pub trait ImportOutput {
    #[doc(hidden)]
    const KIND: u32;

    #[doc(hidden)]
    fn parts(&self) -> (Vec<u8>, Vec<Slice<'_, u8>>);

    #[doc(hidden)]
    fn with_raw<R>(&self, call: impl FnOnce(&RawAsset<'_>) -> R) -> R {
        let (description, arrays) = self.parts();
        call(&RawAsset { kind: Self::KIND, description: Slice::new(&description), arrays: Slice::new(&arrays) })
    }
}

impl<T: Field> ImportOutput for T {
    const KIND: u32 = DATA;

    fn parts(&self) -> (Vec<u8>, Vec<Slice<'_, u8>>) {
        (to_bytes(self), Vec::new())
    }
}

/// Triangles, which a [`Model`](crate::Model) draws in white. Each list of attributes is empty, or has one item for
/// each position.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MeshData {
    /// The positions of the vertices.
    pub positions: Vec<Vec3>,
    /// Three for each triangle, counterclockwise as seen from its front.
    pub indices: Vec<u32>,
    /// Without normals, each triangle is shaded flat.
    pub normals: Vec<Vec3>,
    /// Texture coordinates, with (0, 0) at an image's top left.
    pub uvs: Vec<Vec2>,
    /// These multiply the surface's color.
    pub colors: Vec<Color>,
}

impl MeshData {
    /// A mesh without other attributes.
    pub fn new(positions: Vec<Vec3>, indices: Vec<u32>) -> Self {
        Self { positions, indices, ..Self::default() }
    }

    /// Returns this mesh with each vertex's normal averaged from the triangles around it.
    #[must_use]
    pub fn with_smooth_normals(mut self) -> Self {
        self.normals = vec![Vec3::ZERO; self.positions.len()];
        for triangle in self.indices.as_chunks::<3>().0 {
            // The engine reports an index that is out of range.
            if let [Some(a), Some(b), Some(c)] = triangle.map(|index| self.positions.get(index as usize)) {
                triangle.iter().for_each(|&index| self.normals[index as usize] += (b - a).cross(c - a));
            }
        }
        self.normals.iter_mut().for_each(|normal| *normal = normal.normalize_or(Vec3::Y));
        self
    }

    fn arrays(&self) -> [Slice<'_, u8>; 5] {
        let Self { positions, indices, normals, uvs, colors } = self;
        [bytes_of(positions), bytes_of(normals), bytes_of(uvs), bytes_of(colors), bytes_of(indices)]
    }
}

impl ImportOutput for MeshData {
    const KIND: u32 = MODEL;

    fn parts(&self) -> (Vec<u8>, Vec<Slice<'_, u8>>) {
        (to_bytes(&vec![ModelPart::default().info()]), self.arrays().into())
    }
}

/// Several meshes, each with its own material, which one [`Model`](crate::Model) draws.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModelData {
    /// The meshes, all in the model's space.
    pub parts: Vec<ModelPart>,
}

/// One mesh of a [`ModelData`].
#[derive(Clone, Debug, PartialEq)]
pub struct ModelPart {
    /// The triangles.
    pub mesh: MeshData,
    /// An alpha below 1 makes the part translucent.
    pub color: Color,
    /// Multiplies `color`. It can be a part that this import has already added.
    pub image: Asset,
    /// 0 is a mirror and 1 is matte.
    pub roughness: f32,
    /// 1 is metal.
    pub metallic: f32,
    /// Shows the backs of the triangles too.
    pub double_sided: bool,
    /// Ignores lighting.
    pub unlit: bool,
}

impl ModelPart {
    /// A matte part in one color.
    pub fn new(mesh: MeshData, color: Color) -> Self {
        Self { mesh, color, image: Asset::NONE, roughness: 1.0, metallic: 0.0, double_sided: false, unlit: false }
    }

    fn info(&self) -> MeshInfo {
        let Self { color, image, roughness, metallic, double_sided, unlit, .. } = *self;
        MeshInfo { color, image, roughness, metallic, double_sided, unlit }
    }
}

impl Default for ModelPart {
    fn default() -> Self {
        Self::new(MeshData::default(), Color::WHITE)
    }
}

impl ImportOutput for ModelData {
    const KIND: u32 = MODEL;

    fn parts(&self) -> (Vec<u8>, Vec<Slice<'_, u8>>) {
        let infos: Vec<MeshInfo> = self.parts.iter().map(ModelPart::info).collect();
        (to_bytes(&infos), self.parts.iter().flat_map(|part| part.mesh.arrays()).collect())
    }
}

/// The pixels of an image.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ImageData {
    /// From 1 to [`Self::SIDE_LIMIT`].
    pub width: u32,
    /// From 1 to [`Self::SIDE_LIMIT`].
    pub height: u32,
    /// Red, green, blue and straight alpha, in rows from the top.
    pub pixels: Vec<[u8; 4]>,
    /// Whether the pixels are numbers that a shader reads as they are, such as heights, and not sRGB colors.
    pub linear: bool,
}

impl ImageData {
    /// Every graphics device can hold an image of this width and height.
    pub const SIDE_LIMIT: u32 = 8192;

    /// An sRGB image.
    pub fn new(width: u32, height: u32, pixels: Vec<[u8; 4]>) -> Self {
        Self { width, height, pixels, linear: false }
    }

    /// An sRGB image whose pixels come from their X and Y. If it is too large, none is computed and the engine refuses
    /// it.
    pub fn from_fn(width: u32, height: u32, mut pixel: impl FnMut(u32, u32) -> [u8; 4]) -> Self {
        let count = if width.max(height) <= Self::SIDE_LIMIT { width * height } else { 0 };
        Self::new(width, height, (0..count).map(|index| pixel(index % width, index / width)).collect())
    }
}

impl ImportOutput for ImageData {
    const KIND: u32 = IMAGE;

    fn parts(&self) -> (Vec<u8>, Vec<Slice<'_, u8>>) {
        let Self { width, height, linear, .. } = *self;
        (to_bytes(&ImageInfo { width, height, linear }), vec![bytes_of(&self.pixels)])
    }
}

/// The samples of a sound.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SoundData {
    /// Samples per second in each channel.
    pub rate: u32,
    /// 1 for mono, or 2 for stereo.
    pub channels: u32,
    /// From −1 to 1. In stereo, left and right alternate.
    pub samples: Vec<f32>,
}

impl SoundData {
    /// A sound with one channel.
    pub fn mono(rate: u32, samples: Vec<f32>) -> Self {
        Self { rate, channels: 1, samples }
    }
}

impl ImportOutput for SoundData {
    const KIND: u32 = SOUND;

    fn parts(&self) -> (Vec<u8>, Vec<Slice<'_, u8>>) {
        (to_bytes(&SoundInfo { rate: self.rate, channels: self.channels }), vec![bytes_of(&self.samples)])
    }
}
