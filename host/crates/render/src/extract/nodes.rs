//! The poses of the meshes in a model that is placed as a prefab.

use glam::Mat4;
use kumiki::{ModelNode, Object};
use kumiki_builtins::animation::next_node;
use kumiki_importers::model::{ModelFile, ModelPose, PoseEvaluator};
use kumiki_world::{Builtins, World};

use super::interpolation::Interpolator;

#[derive(Default)]
pub struct NodePoses {
    /// The root and the address of the file's nodes that `bones` is for. The meshes of one model tend to be consecutive.
    skeleton: Option<(Object, usize)>,
    /// The matrix of each node's object, relative to the root.
    bones: Vec<Option<Mat4>>,
    /// The ancestors of the object being visited, with their matrices.
    path: Vec<(Object, Mat4)>,
    evaluator: PoseEvaluator,
}

/// The object in whose space a skinned mesh is drawn.
pub fn root_of(world: &World, object: Object) -> Option<Object> {
    world.self_and_ancestors(object).find(|&it| world.has(it, Builtins::MODEL_ROOT))
}

impl NodePoses {
    pub fn begin(&mut self) {
        self.skeleton = None;
    }

    /// A skin follows the objects below `root`.
    pub fn pose(
        &mut self,
        file: &ModelFile,
        weights: &[f32],
        root: Option<Object>,
        world: &World,
        interpolator: Interpolator<'_>,
    ) -> &ModelPose {
        if let Some(root) = root
            && let skeleton = Some((root, file.nodes.as_ptr().addr()))
            && std::mem::replace(&mut self.skeleton, skeleton) != skeleton
        {
            self.find_bones(file, root, world, interpolator);
        }
        self.evaluator.pose_from(file, weights, |node| root.and_then(|_| self.bones[node]))
    }

    fn find_bones(&mut self, file: &ModelFile, root: Object, world: &World, interpolator: Interpolator<'_>) {
        self.bones.clear();
        self.bones.resize(file.nodes.len(), None);
        self.path.clear();
        for object in std::iter::successors(Some(root), |&it| next_node(world, root, it)) {
            while self.path.pop_if(|(above, _)| Some(*above) != world.parent(object)).is_some() {}
            let matrix = self
                .path
                .last()
                .map_or(Mat4::IDENTITY, |(_, above)| *above * interpolator.local_pose(object).to_matrix());
            self.path.push((object, matrix));
            let is_own = object == root || !world.has(object, Builtins::MODEL_ROOT);
            let node = world.builtin_ref::<ModelNode>(object, Builtins::MODEL_NODE).filter(|_| is_own);
            if let Some(index) = node.and_then(|node| file.node(&node.name)) {
                self.bones[index].get_or_insert(matrix);
            }
        }
    }
}
