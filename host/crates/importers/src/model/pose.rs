//! Evaluates a model's pose from its object's `Animation`.

use glam::{Mat4, Quat, Vec3};
use kumiki::{Animation, AnimationLayer, Transform};

use super::bones::Skeleton;
use super::clip::rotation;
use super::{Bounds, ModelClip, ModelFile, Property, weight_of};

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
    /// while the layer is paused. If nothing is playing, returns the file's own [`ModelFile::rest`] at no cost.
    pub fn pose<'a>(&'a mut self, file: &'a ModelFile, animation: &Animation, seconds_back: f32) -> &'a ModelPose {
        if !animation.is_used() {
            return &file.rest;
        }
        self.mix(file, animation, seconds_back);
        self.pose.weights.clone_from(&self.mixed.weights);
        self.pose.update_matrices(file, self.mixed.nodes.iter().copied());
        &self.pose
    }

    /// The pose of this frame, with each node relative to its parent.
    pub fn local_pose(&mut self, file: &ModelFile, animation: &Animation) -> &LocalPose {
        self.mix(file, animation, 0.0);
        self.mixed.find_animated(file, animation);
        &self.mixed
    }

    /// The pose of a model whose nodes are objects. `matrix_of` gives a node's matrix in model space, if it has an object.
    pub fn pose_from(
        &mut self,
        file: &ModelFile,
        weights: &[f32],
        matrix_of: impl Fn(usize) -> Option<Mat4>,
    ) -> &ModelPose {
        self.pose.weights.clone_from(&file.rest.weights);
        self.pose
            .weights
            .iter_mut()
            .zip(weights)
            .filter(|(_, it)| it.is_finite())
            .for_each(|(own, given)| *own = *given);
        self.pose.nodes.clear();
        for (index, node) in file.nodes.iter().enumerate() {
            let at_rest =
                || node.parent.map_or(Mat4::IDENTITY, |it| self.pose.nodes[it]) * node.matrix_at(node.transform);
            self.pose.nodes.push(matrix_of(index).unwrap_or_else(at_rest));
        }
        self.pose.update_joints(file);
        &self.pose
    }

    fn mix(&mut self, file: &ModelFile, animation: &Animation, seconds_back: f32) {
        let fade_weight = animation.fading_weight(seconds_back);
        let fading =
            animation.fading.iter().map(|it| (&it.clip, it.time, it.speed, it.looping, it.weight * fade_weight));
        let time = file.clip(&animation.clip).map_or(0.0, |clip| clip.time_of(animation));
        let playing = (&animation.clip, time, file.speed_of(animation), animation.looping, 1.0 - fade_weight);
        let mut total = 0.0;
        self.mixed.rest(file);
        for (name, time, speed, looping, weight) in fading.chain([playing]).filter(|layer| layer.4 > 0.0) {
            let is_first = total == 0.0;
            total += weight;
            let local_pose = if is_first { &mut self.mixed } else { self.single.rest(file) };
            if let Some(clip) = file.clip(name) {
                local_pose.play(file, clip, rewound(clip, time, seconds_back * speed, looping));
            }
            if !is_first {
                self.mixed.mix(&self.single, weight / total);
            }
        }
        for layer in animation.layers.iter().filter(|layer| layer.weight > 0.0) {
            let Some(clip) = file.clip(&layer.clip) else { continue };
            let time = match file.clip(&animation.clip).filter(|main| layer.in_step && main.seconds > 0.0) {
                Some(main) => {
                    rewound(main, time, seconds_back * playing.2, animation.looping) / main.seconds * clip.seconds
                }
                None => rewound(clip, layer.time, seconds_back * layer.speed, layer.looping),
            };
            self.mixed.blend(file, clip, time, layer);
        }
        self.mixed.apply_settings(file, animation);
    }
}

/// Does not rewind a clip that has stopped at one of its ends.
fn rewound(clip: &ModelClip, time: f32, step: f32, looping: bool) -> f32 {
    let is_moving = looping || (time > 0.0 && time < clip.seconds);
    clip.advanced(time, if is_moving { -step } else { 0.0 }, looping)
}

impl ModelFile {
    /// From the nodes, and the weights that [`Self::rest`] has already.
    pub(super) fn compute_rest_pose(&mut self) {
        let mut rest = std::mem::take(&mut self.rest);
        rest.update_matrices(self, self.nodes.iter().map(|node| node.transform));
        self.rest = rest;
    }
}

impl ModelPose {
    /// Computes the matrices and the bounds from each node's transform.
    fn update_matrices(&mut self, file: &ModelFile, transforms: impl Iterator<Item = Transform>) {
        self.nodes.clear();
        for (node, transform) in file.nodes.iter().zip(transforms) {
            let local = node.matrix_at(transform);
            self.nodes.push(node.parent.map_or(local, |parent| self.nodes[parent] * local));
        }
        self.update_joints(file);
    }

    fn update_joints(&mut self, file: &ModelFile) {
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
pub struct LocalPose {
    pub nodes: Vec<Transform>,
    pub weights: Vec<f32>,
    /// Whether the animation writes each node's position, rotation, scale and morph weights.
    pub animated: Vec<[bool; 4]>,
    /// A channel's value, and then its first one.
    samples: Vec<f32>,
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

    fn blend(&mut self, file: &ModelFile, clip: &ModelClip, time: f32, layer: &AnimationLayer) {
        let (weight, additive) = (weight_of(layer.weight), layer.additive);
        for channel in &clip.channels {
            let (node, width) = match channel.property {
                Property::Position { node } | Property::Scale { node } => (node, 3),
                Property::Rotation { node } => (node, 4),
                Property::Weights { part } => (file.parts[part].node, file.parts[part].weights.len()),
            };
            if !file.is_within(node, &layer.mask) {
                continue;
            }
            self.samples.resize(2 * width, 0.0);
            let (value, first) = self.samples.split_at_mut(width);
            channel.sample(time, value);
            if additive {
                channel.sample(0.0, first);
            }
            let own = &mut self.nodes[node];
            let numbers = match channel.property {
                Property::Rotation { .. } => {
                    own.rotation = match additive {
                        true => {
                            own.rotation * Quat::IDENTITY.slerp(rotation(first).conjugate() * rotation(value), weight)
                        }
                        false => own.rotation.lerp(rotation(value), weight),
                    };
                    continue;
                }
                Property::Position { .. } => &mut own.position.as_mut()[..],
                Property::Scale { .. } => &mut own.scale.as_mut()[..],
                Property::Weights { part } => &mut self.weights[file.parts[part].weights.clone()],
            };
            for ((number, value), first) in numbers.iter_mut().zip(value).zip(first) {
                *number += (*value - if additive { *first } else { *number }) * weight;
            }
        }
    }

    /// The root bone, the bones and the morph weights that the game has set.
    fn apply_settings(&mut self, file: &ModelFile, animation: &Animation) {
        if let Some(root) = file.node(&animation.root_bone) {
            let (to_model, position) = (file.parent_matrix(root), &mut self.nodes[root].position);
            let moved = to_model.transform_vector3(*position - file.nodes[root].transform.position).with_y(0.0);
            *position -=
                Some(to_model.inverse().transform_vector3(moved)).filter(|it| it.is_finite()).unwrap_or_default();
        }
        for (node, pose) in animation.bones.iter().filter_map(|(name, pose)| Some((file.node(name)?, pose))) {
            Skeleton { file, nodes: &mut self.nodes }.apply(node, pose);
        }
        for part in file.parts.iter().filter(|_| !animation.morphs.is_empty()) {
            for (weight, name) in
                self.weights[part.weights.clone()].iter_mut().zip(&file.meshes[part.mesh].target_names)
            {
                *weight = animation.morphs.get(name).copied().filter(|it| it.is_finite()).unwrap_or(*weight);
            }
        }
    }

    fn find_animated(&mut self, file: &ModelFile, animation: &Animation) {
        self.animated.clear();
        self.animated.resize(file.nodes.len(), [false; 4]);
        let whole = animation.fading.iter().map(|it| &it.clip).chain([&animation.clip]).map(|clip| (clip, ""));
        let layers = animation.layers.iter().filter(|it| it.weight > 0.0).map(|it| (&it.clip, it.mask.as_str()));
        for (clip, mask) in whole.chain(layers).filter_map(|(name, mask)| Some((file.clip(name)?, mask))) {
            for channel in &clip.channels {
                let (node, property) = match channel.property {
                    Property::Position { node } => (node, 0),
                    Property::Rotation { node } => (node, 1),
                    Property::Scale { node } => (node, 2),
                    Property::Weights { part } => (file.parts[part].node, 3),
                };
                self.animated[node][property] |= file.is_within(node, mask);
            }
        }
        for (node, pose) in animation.bones.iter().filter_map(|(name, pose)| Some((file.node(name)?, pose))) {
            let written =
                [pose.position.is_some(), pose.rotation.is_some() || pose.look_at.is_some(), pose.scale.is_some()];
            self.animated[node].iter_mut().zip(written).for_each(|(own, written)| *own |= written);
            let ancestors = std::iter::successors(file.nodes[node].parent, |&it| file.nodes[it].parent);
            ancestors.take(if pose.reach.is_some() { 2 } else { 0 }).for_each(|bent| self.animated[bent][1] = true);
        }
        for part in file.parts.iter().filter(|_| !animation.morphs.is_empty()) {
            self.animated[part.node][3] |=
                file.meshes[part.mesh].target_names.iter().any(|it| animation.morphs.contains_key(it));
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
