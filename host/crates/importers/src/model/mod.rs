//! Models, as plain, validated data: every index is in range, and every number is finite.

mod bones;
mod bounds;
mod clip;
mod import;
mod layers;
mod material;
mod mesh;
mod plain;
mod pose;
mod shared_clips;
mod single_part;
mod triangles;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

pub use bounds::Bounds;
use bytemuck::cast_slice;
pub use clip::{Channel, Interpolation, ModelClip, Property, check_clip};
use foldhash::HashMap;
use glam::Mat4;
use kumiki::{Transform, Value};
use kumiki_assets::{AnyAsset, AssetData, LoadContext};
use kumiki_base::Result;
pub use layers::{check_names, weight_of};
pub use material::{AlphaMode, ModelMaterial, ModelTexture, Sampling, Wrap};
pub use mesh::{ModelMesh, ModelVertex, MorphDelta, Primitive, Topology};
pub use plain::{MeshArrays, PlainMesh, all_finite, copy_checked};
pub use pose::{LocalPose, ModelPose, PoseEvaluator, decompose};
pub use shared_clips::wait_for_model;
pub use single_part::import_with_parts;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The default scene of a glTF file, or the meshes that a plugin has made.
#[derive(Debug, Default)]
pub struct ModelFile {
    /// The mesh instances to draw.
    pub parts: Vec<Part>,
    pub meshes: Vec<Arc<ModelMesh>>,
    pub materials: Arc<[ModelMaterial]>,
    /// Each node comes after its parent.
    pub nodes: Arc<Vec<Node>>,
    /// The index of each node, by its `unique_name`.
    pub node_indices: Arc<HashMap<String, usize>>,
    pub skins: Vec<Skin>,
    pub clips: Vec<Arc<ModelClip>>,
    /// The pose without an animation.
    pub rest: ModelPose,
    /// A plugin's meshes. A model that has these has no parts, nodes or clips.
    pub plain: Vec<(PlainMesh, ModelMaterial)>,
    /// The custom properties of the scene.
    pub extras: Option<Value>,
    /// Whether its nodes can move, so that they must not be baked into its vertices.
    pub is_animated: bool,
    version: OnceLock<u64>,
    variants: shared_clips::Variants,
}

impl ModelFile {
    /// A hash of the bytes that the geometry and the clips came from.
    pub fn version(&self) -> u64 {
        let arrays = self.plain.iter().flat_map(|(it, _)| [cast_slice(&it.positions), cast_slice(&it.indices)]);
        *self.version.get_or_init(|| arrays.fold(0, |hash, bytes| xxh3_64_with_seed(bytes, hash)))
    }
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

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub name: String,
    /// Never empty. It is `name`, unless an earlier node has that.
    pub unique_name: String,
    pub is_in_scene: bool,
    /// Its light and its camera.
    pub components: Vec<(String, Value)>,
    /// Its custom properties.
    pub extras: Option<Value>,
    /// The default weights of its morph targets, as a range in [`ModelPose::weights`].
    pub weights: Range<usize>,
    pub parent: Option<usize>,
    /// Relative to the parent, in the rest pose.
    pub transform: Transform,
    /// The matrix given in the file, which may have shear. It overrides `transform`, until code moves the node. Always
    /// `None` for an animated node.
    pub matrix: Option<Mat4>,
}

impl Node {
    fn matrix_at(&self, transform: Transform) -> Mat4 {
        self.matrix.filter(|_| transform == self.transform).unwrap_or_else(|| transform.to_matrix())
    }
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
    const NOUN: &str = "a model";

    fn load(path: &str, cx: &mut LoadContext) -> Result<Self> {
        import::import(path, cx)
    }

    fn from_imported(content: AnyAsset) -> Option<Arc<Self>> {
        content.downcast_ref().map(single_part::SinglePart::model).or_else(|| content.downcast().ok())
    }
}
