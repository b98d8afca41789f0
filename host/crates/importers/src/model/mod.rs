//! glTF models, as plain data that has been checked: every index is in range, and every number is finite.

mod bounds;
mod clip;
mod import;
mod material;
mod mesh;
mod pose;
mod triangles;

use std::ops::Range;

pub use bounds::Bounds;
pub use clip::{Channel, Interpolation, ModelClip, Property, check_clip};
use glam::Mat4;
use kumiki::{Asset, Transform};
use kumiki_assets::{AssetData, LoadContext};
use kumiki_base::Result;
pub use material::{AlphaMode, ModelMaterial, ModelTexture, Sampling, Wrap};
pub use mesh::{ModelMesh, ModelVertex, MorphDelta, Primitive, Topology};
pub use pose::{ModelPose, PoseEvaluator, decompose};

/// The default scene of a glTF file.
#[derive(Debug, Default)]
pub struct ModelFile {
    /// What there is to draw.
    pub parts: Vec<Part>,
    pub meshes: Vec<ModelMesh>,
    pub materials: Vec<ModelMaterial>,
    /// Each comes after its parent.
    pub nodes: Vec<Node>,
    pub skins: Vec<Skin>,
    pub clips: Vec<ModelClip>,
    /// The pose without an animation.
    pub rest: ModelPose,
    /// A hash of the bytes that the geometry and the clips came from.
    pub version: u64,
}

/// A mesh at a node.
#[derive(Clone, Debug)]
pub struct Part {
    /// Where the node's matrix mirrors, the front of a triangle is its clockwise side.
    pub node: usize,
    pub mesh: usize,
    /// With a skin, the joints alone take the vertices to the model's space, and the node's matrix is not used.
    /// Every vertex of the mesh then has weights that add up to 1, and only joints that the skin has.
    pub skin: Option<usize>,
    /// Its place in [`ModelPose::weights`]: one for each morph target of the mesh.
    pub weights: Range<usize>,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub name: String,
    pub parent: Option<usize>,
    /// Relative to the parent, at rest.
    pub transform: Transform,
    /// The file's own matrix, which may hold a shear. It stands in for `transform`, and no clip moves such a node.
    pub matrix: Option<Mat4>,
}

#[derive(Clone, Debug)]
pub struct Skin {
    pub joints: Vec<Joint>,
    /// A vertex's joint `n` is at `first_joint + n` in [`ModelPose::joints`].
    pub first_joint: usize,
}

#[derive(Clone, Debug)]
pub struct Joint {
    pub node: usize,
    pub inverse_bind: Mat4,
    /// Around the vertices that it moves, before it does.
    pub bounds: Bounds,
}

impl AssetData for ModelFile {
    fn load(asset: Asset, cx: &mut LoadContext<'_>) -> Result<Self> {
        import::import(asset.path(), cx)
    }
}
