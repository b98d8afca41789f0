//! The part of a draw list that holds models, and built-in shapes that have a material.

use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3, Vec4};
use kumiki::{Blend, ShaderParams};
use kumiki_importers::Image;
use kumiki_importers::model::{Bounds, ModelFile, ModelPose};
use kumiki_importers::shader::{IMAGE_LIMIT, Shader};

use crate::{BuiltinShape, Instance};

/// Instances that can share draw calls.
#[derive(Debug)]
pub struct MeshBatch {
    pub key: BatchKey,
    pub items: Vec<BatchItem>,
}

#[derive(Debug)]
pub struct BatchKey {
    pub mesh: BatchMesh,
    pub material: MaterialKey,
    /// Whether each item has a [`MaterialParams`].
    pub has_material: bool,
}

/// The part of a material that the items of one draw call share.
#[derive(Clone, Debug, Default)]
pub struct MaterialKey {
    pub shader: Option<Arc<Shader>>,
    pub images: ShaderImages,
    pub unlit: bool,
    pub blend: Blend,
}

/// A material's own image, and then its shader's named ones.
pub type ShaderImages = [Option<Arc<Image>>; 1 + IMAGE_LIMIT];

#[derive(Debug)]
pub enum BatchMesh {
    Shape(BuiltinShape),
    Model(Arc<ModelFile>),
}

#[derive(Clone, Copy, Debug)]
pub struct BatchItem {
    pub instance: Instance,
    /// From [`ShaderData::add_material`].
    pub material_offset: u32,
    /// Used only for models.
    pub pose: PoseOffsets,
}

/// The per-instance values of a `Material`.
#[derive(Clone, Copy, Debug)]
pub struct MaterialParams {
    pub params: Vec4,
    /// Linear RGB.
    pub emission: Vec3,
    pub roughness: f32,
    pub metallic: f32,
    pub tiling: Vec2,
}

/// The offsets of a pose's arrays in the [`ShaderData`].
#[derive(Clone, Copy, Debug, Default)]
pub struct PoseOffsets {
    pub(crate) nodes: u32,
    pub(crate) joints: u32,
    pub(crate) weights: u32,
    pub(crate) end: u32,
    pub(crate) bounds: Bounds,
    /// How far the morph weights lie outside 0 to 1, the range that `bounds` accounts for.
    pub(crate) overshoot: f32,
}

/// Per-instance data that does not fit in an [`Instance`], laid out as `shaders/mesh.wgsl` reads it.
#[derive(Debug, Default)]
pub struct ShaderData(pub(crate) Vec<[f32; 4]>);

impl ShaderData {
    /// 128 MiB, which every device can bind.
    pub(crate) const LIMIT: usize = 1 << 23;
    pub(crate) const ROWS_PER_MATRIX: u32 = 3;

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Once this is true, further instances should reuse a pose that has been added already.
    pub fn is_half_full(&self) -> bool {
        self.0.len() > Self::LIMIT / 2
    }

    pub fn add_material(&mut self, material: MaterialParams) -> u32 {
        let MaterialParams { params, emission, roughness, metallic, tiling } = material;
        let rows = [params, emission.extend(roughness), tiling.extend(metallic).extend(0.0)];
        self.add(rows.map(|row| Vec4::select(row.is_finite_mask(), row, Vec4::ZERO).to_array()))
    }

    /// Adds a shader's named values to the material that was added last.
    pub fn add_values(&mut self, shader: &Shader, params: &ShaderParams) {
        shader.append_values(params, &mut self.0);
    }

    pub fn add_pose(&mut self, pose: &ModelPose) -> PoseOffsets {
        let rows = |matrix: &Mat4| [0, 1, 2].map(|row| matrix.row(row).to_array());
        PoseOffsets {
            nodes: self.add(pose.nodes.iter().flat_map(rows)),
            joints: self.add(pose.joints.iter().flat_map(rows)),
            weights: self.add(pose.weights.iter().map(|&weight| [weight; 4])),
            end: self.0.len() as u32,
            bounds: pose.bounds,
            overshoot: pose.weights.iter().map(|weight| (weight - weight.clamp(0.0, 1.0)).abs()).sum(),
        }
    }

    /// The top three rows of the matrix that begins at `start`.
    pub(crate) fn matrix(&self, start: u32) -> [Vec4; 3] {
        [0, 1, 2].map(|row| Vec4::from_array(self.0[start as usize + row]))
    }

    fn add(&mut self, rows: impl IntoIterator<Item = [f32; 4]>) -> u32 {
        let start = self.0.len() as u32;
        self.0.extend(rows);
        start
    }
}
