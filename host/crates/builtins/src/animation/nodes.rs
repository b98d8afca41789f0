//! Moves the objects of a model that is placed as a prefab.

use kumiki::{Animation, Model, ModelNode, ModelRoot, Object, Transform};
use kumiki_importers::model::{LocalPose, ModelFile, wait_for_model};
use kumiki_sim::Core;
use kumiki_world::{Builtins, World};

use super::Animations;

/// The file whose clips an object plays.
pub fn model_of(world: &World, object: Object) -> Option<kumiki::Asset> {
    let root = world.builtin::<ModelRoot>(object, Builtins::MODEL_ROOT).map(|root| root.path);
    root.or_else(|| world.builtin::<Model>(object, Builtins::MODEL).map(|model| model.path))
}

/// The descendant of `root` after `object`. It passes over what is below another model's root.
pub fn next_node(world: &World, root: Object, object: Object) -> Option<Object> {
    let is_other = object != root && world.has(object, Builtins::MODEL_ROOT);
    if is_other { world.next_beside(root, object) } else { world.next_in_tree(root, object) }
}

impl Animations {
    /// With `only_new`, it poses just the models that have begun to play since, so that none is drawn at rest first.
    pub(super) fn pose_nodes(&mut self, core: &mut Core<'_>, only_new: bool) {
        let (ty, mut roots) = (core.world.types.key_of::<Animation>(), std::mem::take(&mut self.roots));
        roots.extend(core.world.running::<ModelRoot>(Builtins::MODEL_ROOT).map(|(object, &root)| (object, root)));
        for (root, ModelRoot { path, posed }) in roots.drain(..).filter(|(_, root)| !(only_new && root.posed)) {
            let animation = core.world.builtin_ref::<Animation>(root, ty);
            let animation = animation.filter(|it| it.is_used() && core.world.enabled(root, ty) == Some(true));
            let is_paused = core.world.layer_of(root).is_some_and(|it| !core.world.layers[it].settings.update);
            if if posed { is_paused } else { animation.is_none() } {
                continue;
            }
            let Ok(file) = wait_for_model(core.assets, path, animation) else { continue };
            let (is_playing, pose) = (
                animation.is_some(),
                self.pose_evaluator.local_pose(&file, animation.unwrap_or(&Animation::default())),
            );
            let mut object = root;
            while let Some(next) = next_node(core.world, root, object) {
                write_node(core.world, next, &file, pose);
                object = next;
            }
            if is_playing != posed {
                core.world
                    .builtin_mut(root, Builtins::MODEL_ROOT)
                    .into_iter()
                    .for_each(|it: &mut ModelRoot| it.posed = is_playing);
            }
        }
        self.roots = roots;
    }
}

/// Writes only what the clips have keys for, and what they had in the last frame, which thereby returns to rest.
fn write_node(world: &mut World, object: Object, file: &ModelFile, pose: &LocalPose) -> Option<()> {
    let is_own = world.enabled(object, Builtins::MODEL_NODE)? && !world.has(object, Builtins::MODEL_ROOT);
    let node = world.builtin_ref::<ModelNode>(object, Builtins::MODEL_NODE).filter(|_| is_own)?;
    let index = file.node(&node.name)?;
    let (animated, posed) = (pose.animated[index], pose.nodes[index]);
    let [position, rotation, scale, weights] =
        std::array::from_fn(|property| animated[property] | node.animated[property]);
    if weights || animated != node.animated {
        let node = world.builtin_mut::<ModelNode>(object, Builtins::MODEL_NODE)?;
        node.animated = animated;
        if weights {
            pose.weights.get(file.nodes[index].weights.clone())?.clone_into(&mut node.morph_weights);
        }
    }
    if position || rotation || scale {
        let own = world.builtin_mut::<Transform>(object, Builtins::TRANSFORM)?;
        own.position = if position { posed.position } else { own.position };
        own.rotation = if rotation { posed.rotation } else { own.rotation };
        own.scale = if scale { posed.scale } else { own.scale };
    }
    Some(())
}
