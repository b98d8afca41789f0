//! Evaluates a model's pose from its object's `Animation`.

use glam::{Mat4, Vec3};
use kumiki::{Animation, Transform};

use super::clip::rotation;
use super::{Bounds, ModelClip, ModelFile, Property};

/// Everything is in model space, which is the local space of the model's object.
#[derive(Clone, Debug, Default)]
pub struct ModelPose {
    /// One for each node.
    pub nodes: Vec<Mat4>,
    /// The joint matrices of each skin in order, already multiplied by the inverse bind matrices.
    pub joints: Vec<Mat4>,
    /// The morph weights of each part in order.
    pub weights: Vec<f32>,
    /// The bounds of everything that is drawn.
    pub bounds: Bounds,
}

/// Scratch buffers for evaluating one pose after another without allocating.
#[derive(Default)]
pub struct PoseEvaluator {
    pose: ModelPose,
    mixed: LocalPose,
    single: LocalPose,
}

impl PoseEvaluator {
    /// Returns the pose as it was `seconds_back` ago on the layer's clock. That is less than a frame's delta, and zero
    /// while the layer is paused. If no clip is playing, returns the file's own [`ModelFile::rest`] at no cost.
    pub fn pose<'a>(&'a mut self, file: &'a ModelFile, animation: &Animation, seconds_back: f32) -> &'a ModelPose {
        if animation.fading.is_empty() && file.clip(&animation.clip).is_none() {
            return &file.rest;
        }
        let fade_weight = animation.fading_weight(seconds_back);
        let fading =
            animation.fading.iter().map(|it| (&it.clip, it.time, it.speed, it.looping, it.weight * fade_weight));
        let time = file.clip(&animation.clip).map_or(0.0, |clip| clip.time_of(animation));
        let playing = (&animation.clip, time, animation.speed, animation.looping, 1.0 - fade_weight);
        let mut total = 0.0;
        self.mixed.rest(file);
        for (name, time, speed, looping, weight) in fading.chain([playing]).filter(|layer| layer.4 > 0.0) {
            let is_first = total == 0.0;
            total += weight;
            let local_pose = if is_first { &mut self.mixed } else { self.single.rest(file) };
            if let Some(clip) = file.clip(name) {
                // Do not rewind a clip that has stopped at one of its ends.
                let is_moving = looping || (time > 0.0 && time < clip.seconds);
                let time = clip.advanced(time, if is_moving { -seconds_back * speed } else { 0.0 }, looping);
                local_pose.play(file, clip, time);
            }
            if !is_first {
                self.mixed.mix(&self.single, weight / total);
            }
        }
        self.pose.weights.clone_from(&self.mixed.weights);
        self.pose.update_matrices(file, self.mixed.nodes.iter().copied());
        &self.pose
    }
}

impl ModelPose {
    /// Computes the matrices and the bounds from each node's transform.
    pub(super) fn update_matrices(&mut self, file: &ModelFile, transforms: impl Iterator<Item = Transform>) {
        self.nodes.clear();
        for (node, transform) in file.nodes.iter().zip(transforms) {
            let local = node.matrix.unwrap_or_else(|| transform.to_matrix());
            self.nodes.push(node.parent.map_or(local, |parent| self.nodes[parent] * local));
        }
        self.joints.clear();
        self.bounds = Bounds::EMPTY;
        for joint in file.skins.iter().flat_map(|skin| &skin.joints) {
            let matrix = self.nodes[joint.node] * joint.inverse_bind;
            self.bounds = self.bounds.union(joint.bounds.transformed(&matrix));
            self.joints.push(matrix);
        }
        for part in file.parts.iter().filter(|part| part.skin.is_none()) {
            self.bounds = self.bounds.union(file.meshes[part.mesh].bounds.transformed(&self.nodes[part.node]));
        }
    }
}

/// The values that clips animate.
#[derive(Default)]
struct LocalPose {
    nodes: Vec<Transform>,
    weights: Vec<f32>,
}

impl LocalPose {
    fn rest(&mut self, file: &ModelFile) -> &mut Self {
        self.nodes.clear();
        self.nodes.extend(file.nodes.iter().map(|node| node.transform));
        self.weights.clone_from(&file.rest.weights);
        self
    }

    fn play(&mut self, file: &ModelFile, clip: &ModelClip, time: f32) {
        for channel in &clip.channels {
            let vector = |width: usize| {
                let mut value = [0.0; 4];
                channel.sample(time, &mut value[..width]);
                value
            };
            match channel.property {
                Property::Position { node } => self.nodes[node].position = Vec3::from_slice(&vector(3)),
                Property::Rotation { node } => self.nodes[node].rotation = rotation(&vector(4)),
                Property::Scale { node } => self.nodes[node].scale = Vec3::from_slice(&vector(3)),
                Property::Weights { part } => channel.sample(time, &mut self.weights[file.parts[part].weights.clone()]),
            }
        }
    }

    fn mix(&mut self, other: &Self, amount: f32) {
        for (node, other) in self.nodes.iter_mut().zip(&other.nodes) {
            node.position = node.position.lerp(other.position, amount);
            node.rotation = node.rotation.slerp(other.rotation, amount);
            node.scale = node.scale.lerp(other.scale, amount);
        }
        self.weights.iter_mut().zip(&other.weights).for_each(|(weight, other)| *weight += (other - *weight) * amount);
    }
}

/// Discards any shear. A singular matrix gives the identity rotation.
pub fn decompose(matrix: &Mat4) -> Transform {
    let (scale, quat, position) = matrix.to_scale_rotation_translation();
    Transform { rotation: rotation(&quat.to_array()), position, scale }
}
