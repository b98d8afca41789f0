//! Frustum culling for the opaque instances of a shape batch.

use std::iter::successors;

use glam::{Vec3A, Vec4};

use super::bounds::{Frustum, OrientedBox};
use super::offsets::InstanceOffsets;
use crate::camera::Camera;
use crate::shape_batch::{CLUSTER_SIZE, Cluster};
use crate::{BuiltinShape, Instance, ShapeBatch};

/// A cluster of one shape that fits in the view widened by this factor is drawn whole. The GPU clips the excess faster
/// than it could be culled here.
const WIDENING: f32 = 1.5;

/// A shape batch, and its offset in the frame data.
#[derive(Clone, Copy)]
pub struct BatchAllocation<'a> {
    pub batch: &'a ShapeBatch,
    pub start: u32,
    /// How many of the batch's instances fit in the buffer: all, or a whole number of clusters.
    pub count: usize,
}

impl<'a> BatchAllocation<'a> {
    /// The clusters, each with the index of its first instance.
    pub(super) fn clusters(self) -> impl Iterator<Item = (usize, &'a Cluster)> {
        (0..self.count).step_by(CLUSTER_SIZE).zip(&self.batch.clusters)
    }

    #[inline]
    pub(super) fn offset_of(self, index: usize) -> u32 {
        self.start + index as u32 * Instance::ROWS
    }

    #[inline]
    pub(super) fn obb(self, index: usize, camera: &Camera) -> OrientedBox {
        OrientedBox::of_shape(self.batch.shapes()[index], &self.batch.instances()[index], camera)
    }

    /// Adds the offset of each opaque instance that may intersect `frustum` to the list for its shape.
    pub(super) fn cull(
        self,
        camera: &Camera,
        frustum: &Frustum,
        visible: &mut [InstanceOffsets; BuiltinShape::ALL.len()],
    ) {
        let wide = frustum.widened(WIDENING);
        for (first, cluster) in self.clusters() {
            let is_uniform = cluster.opaque == u64::MAX && cluster.shape.is_some();
            match (self.visible_mask(first, cluster, camera, frustum, is_uniform.then_some(&wide)), cluster.shape) {
                (u64::MAX, Some(shape)) => visible[shape as usize].add(self.offset_of(first), CLUSTER_SIZE as u32),
                (mask, _) => indices(first, mask)
                    .for_each(|index| visible[self.batch.shapes()[index] as usize].add(self.offset_of(index), 1)),
            }
        }
    }

    /// Returns a bit for each opaque instance of a cluster that may intersect `frustum`. A cluster that may intersect
    /// `frustum` and has all its centers inside `wide` is accepted whole.
    pub(super) fn visible_mask(
        self,
        first: usize,
        cluster: &Cluster,
        camera: &Camera,
        frustum: &Frustum,
        wide: Option<&Frustum>,
    ) -> u64 {
        let eye = Vec3A::from(camera.position);
        // Use the corners, because the center of a box with one very distant corner is too imprecise.
        let distances = |plane: Vec4| {
            let normal = Vec3A::from_vec4(plane);
            let (low, high) = (normal * (cluster.low - eye), normal * (cluster.high - eye));
            (low.min(high).element_sum() + plane.w, low.max(high).element_sum() + plane.w)
        };
        let margins = frustum.0.map(|plane| Vec3A::from_vec4(plane).abs().dot(cluster.half_extent));
        if cluster.opaque == 0
            || frustum.0.iter().zip(margins).any(|(&plane, margin)| distances(plane).1 + margin < 0.0)
        {
            return 0;
        }
        if wide.unwrap_or(frustum).0.iter().all(|&plane| distances(plane).0 >= 0.0) {
            return cluster.opaque;
        }
        let instances = &self.batch.instances()[first..self.count.min(first + CLUSTER_SIZE)];
        let (inside, outside) = classify_centers(instances, eye, frustum, margins);
        let undecided = indices(first, cluster.opaque & !(inside | outside));
        let intersecting = undecided.filter(|&index| self.obb(index, camera).intersects(frustum));
        intersecting.fold(cluster.opaque & inside, |mask, index| mask | 1 << (index - first))
    }
}

/// The indices of a cluster's instances whose bits are set.
#[inline]
pub(super) fn indices(first: usize, mask: u64) -> impl Iterator<Item = usize> {
    let rests = successors(Some(mask), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(move |rest| first + rest.trailing_zeros() as usize)
}

/// Returns two masks: the instances whose centers are inside, and those outside some plane by more than its margin.
/// Tests four instances at a time, and leaves any remainder undecided.
fn classify_centers(instances: &[Instance], eye: Vec3A, frustum: &Frustum, margins: [f32; 5]) -> (u64, u64) {
    let (mut inside, mut outside) = (0, 0);
    for (group, [a, b, c, d]) in instances.as_chunks().0.iter().enumerate() {
        let along = |axis: usize| Vec4::new(a.rows[axis][3], b.rows[axis][3], c.rows[axis][3], d.rows[axis][3]);
        let (x, y, z) = (along(0) - eye.x, along(1) - eye.y, along(2) - eye.z);
        let (mut least, mut least_with_margin) = (Vec4::INFINITY, Vec4::INFINITY);
        for (plane, margin) in frustum.0.iter().zip(margins) {
            let distance = x * plane.x + y * plane.y + z * plane.z + plane.w;
            (least, least_with_margin) = (least.min(distance), least_with_margin.min(distance + margin));
        }
        inside |= u64::from(least.cmpge(Vec4::ZERO).bitmask()) << (4 * group);
        outside |= u64::from(least_with_margin.cmplt(Vec4::ZERO).bitmask()) << (4 * group);
    }
    (inside, outside)
}
