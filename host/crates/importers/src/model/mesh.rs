//! The geometry of a model.

use bytemuck::{Pod, Zeroable};

use super::Bounds;

#[derive(Debug, Default)]
pub struct ModelMesh {
    /// One for each morph target.
    pub target_names: Vec<String>,
    /// No primitive is empty.
    pub primitives: Vec<Primitive>,
    /// The bounds of all primitives.
    pub bounds: Bounds,
}

#[derive(Debug)]
pub struct Primitive {
    pub topology: Topology,
    pub vertices: Vec<ModelVertex>,
    /// Whole triangles, lines or points. The front of a triangle is its counterclockwise side.
    pub indices: Vec<u32>,
    /// An index into [`ModelFile::materials`](super::ModelFile::materials).
    pub material: usize,
    /// Without normals, triangles are flat shaded, and lines and points are unlit.
    pub has_normals: bool,
    /// Target `t` moves vertex `v` by `morphs[t * vertices.len() + v]`, before skinning.
    /// Either empty, or one target for each weight of a part that uses this mesh.
    pub morphs: Vec<MorphDelta>,
    /// The bounds of the vertices, for any morph weights from 0 to 1.
    pub bounds: Bounds,
}

/// Strips, fans and loops are converted to lists on import.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Topology {
    Triangles,
    Lines,
    Points,
}

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct ModelVertex {
    pub position: [f32; 3],
    /// Zero if the file has none.
    pub normal: [f32; 3],
    /// The bitangent is `cross(normal, xyz) * w`. Zero if the file has none; it is then derived from the UVs.
    pub tangent: [f32; 4],
    /// Two sets, with (0, 0) at an image's top left.
    pub uvs: [[f32; 2]; 2],
    /// Linear, and white if the file has none.
    pub color: [f32; 4],
    pub joints: [u16; 4],
    pub weights: [f32; 4],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct MorphDelta {
    pub position: [f32; 3],
    pub normal: [f32; 3],
}
