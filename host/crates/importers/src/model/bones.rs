//! Bones that code has written, aimed or made to reach.

use glam::{Mat4, Quat, Vec3};
use kumiki::{BonePose, Transform};

use super::ModelFile;
use super::clip::rotation;
use super::layers::weight_of;

/// A pose as each node's transform relative to its parent.
pub(super) struct Skeleton<'a> {
    pub file: &'a ModelFile,
    pub nodes: &'a mut [Transform],
}

impl Skeleton<'_> {
    /// A value that is not finite is left out.
    pub fn apply(&mut self, node: usize, pose: &BonePose) {
        let (weight, finite) = (weight_of(pose.weight), |value: Option<Vec3>| value.filter(|it| it.is_finite()));
        let own = &mut self.nodes[node];
        own.position = finite(pose.position).map_or(own.position, |it| own.position.lerp(it, weight));
        own.rotation = pose.rotation.map_or(own.rotation, |it| own.rotation.slerp(rotation(&it.to_array()), weight));
        own.scale = finite(pose.scale).map_or(own.scale, |it| own.scale.lerp(it, weight));
        if let Some(target) = finite(pose.reach) {
            self.reach(node, target, finite(pose.pole), weight);
        }
        if let Some(target) = finite(pose.look_at) {
            self.aim(node, self.matrix(Some(node)).transform_point3(pose.forward), target, weight);
        }
    }

    fn reach(&mut self, end: usize, target: Vec3, pole: Option<Vec3>, weight: f32) -> Option<()> {
        let middle = self.file.nodes[end].parent?;
        let upper = self.file.nodes[middle].parent?;
        let [shoulder, elbow, hand] = [upper, middle, end].map(|node| self.point(node));
        let (target, pole) = (hand.lerp(target, weight), elbow.lerp(pole.unwrap_or(elbow), weight));
        let (first, second, direction) =
            (shoulder.distance(elbow), elbow.distance(hand), (target - shoulder).try_normalize()?);
        // The law of cosines. Out of reach, the arm points straight at the target.
        let distance = shoulder.distance(target);
        let along = ((first * first - second * second + distance * distance) / (2.0 * distance)).max(-first).min(first);
        let aside = (pole - shoulder).reject_from_normalized(direction);
        let aside = if aside.length() > 1e-5 * first { aside.normalize() } else { direction.any_orthonormal_vector() };
        self.aim(upper, elbow, shoulder + direction * along + aside * (first * first - along * along).sqrt(), 1.0);
        self.aim(middle, self.point(end), target, 1.0);
        Some(())
    }

    /// Turns a node by the shortest arc, so that what is at `from` lies toward `to`. Both are in model space.
    fn aim(&mut self, node: usize, from: Vec3, to: Vec3, weight: f32) {
        let (to_parent, own) = (self.matrix(self.file.nodes[node].parent).inverse(), &mut self.nodes[node]);
        if let [Some(from), Some(to)] =
            [from, to].map(|it| (to_parent.transform_point3(it) - own.position).try_normalize())
        {
            own.rotation = (Quat::IDENTITY.slerp(Quat::from_rotation_arc(from, to), weight) * own.rotation).normalize();
        }
    }

    fn point(&self, node: usize) -> Vec3 {
        self.matrix(Some(node)).w_axis.truncate()
    }

    fn matrix(&self, node: Option<usize>) -> Mat4 {
        let chain = std::iter::successors(node, |&it| self.file.nodes[it].parent);
        chain.fold(Mat4::IDENTITY, |inner, it| self.file.nodes[it].matrix_at(self.nodes[it]) * inner)
    }
}
