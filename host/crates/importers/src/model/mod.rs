//! glTF models, as plain, validated data: every index is in range, and every number is finite.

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
    /// The mesh instances to draw.
    pub parts: Vec<Part>,
    pub meshes: Vec<ModelMesh>,
    pub materials: Vec<ModelMaterial>,
    /// Each node comes after its parent.
    pub nodes: Vec<Node>,
    pub skins: Vec<Skin>,
    pub clips: Vec<ModelClip>,
    /// The pose without an animation.
    pub rest: ModelPose,
    /// A hash of the bytes that the geometry and the clips came from.
    pub version: u64,
}

/// A mesh attached to a node.
#[derive(Clone, Debug)]
pub struct Part {
    /// If the node's matrix mirrors, the front of a triangle is its clockwise side.
    pub node: usize,
    pub mesh: usize,
    /// With a skin, the joints alone transform the vertices to model space, and the node's matrix is not used. Every
    /// vertex of the mesh then has weights that add up to 1, and refers only to joints in the skin.
    pub skin: Option<usize>,
    /// The part's range in [`ModelPose::weights`], with one weight for each morph target of the mesh.
    pub weights: Range<usize>,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub name: String,
    pub parent: Option<usize>,
    /// Relative to the parent, in the rest pose.
    pub transform: Transform,
    /// The matrix given in the file, which may have shear. It overrides `transform`. Always `None` for an animated
    /// node.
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
    /// The bounds of the vertices that this joint moves, before skinning.
    pub bounds: Bounds,
}

impl AssetData for ModelFile {
    fn load(asset: Asset, cx: &mut LoadContext<'_>) -> Result<Self> {
        import::import(asset.path(), cx)
    }
}
