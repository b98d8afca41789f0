//! The part of a draw list that holds built-in shapes without a material, of which there may be very many.

use std::sync::atomic::{AtomicU64, Ordering};

use glam::{Vec3, Vec3A, Vec4};

use crate::{BuiltinShape, Instance};

/// One instance for each bit of a cluster's masks.
pub(crate) const CLUSTER_SIZE: usize = u64::BITS as usize;

/// Built-in shapes that are updated together. A large batch stays on the GPU for as long as it is unchanged.
///
/// Changes take effect once [`Self::update_transforms`] has been called.
#[derive(Clone, Debug, Default)]
pub struct ShapeBatch {
    shapes: Vec<BuiltinShape>,
    instances: Vec<Instance>,
    pub(crate) clusters: Vec<Cluster>,
    /// Identifies the batch's contents, uniquely within the process.
    pub(crate) version: u64,
}

/// A summary of consecutive instances in a batch, so that culling can accept or reject them all at once.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cluster {
    /// The corners of the bounding box of the instances' centers.
    pub low: Vec3A,
    pub high: Vec3A,
    /// The farthest that any instance extends from its center.
    pub half_extent: Vec3A,
    /// A bit for each instance. An invisible instance is in neither mask.
    pub opaque: u64,
    pub transparent: u64,
    /// `None` if the instances have different shapes.
    pub shape: Option<BuiltinShape>,
}

impl ShapeBatch {
    pub fn shapes(&self) -> &[BuiltinShape] {
        &self.shapes
    }

    pub fn instances(&self) -> &[Instance] {
        &self.instances
    }

    pub fn truncate(&mut self, count: usize) {
        self.shapes.truncate(count);
        self.instances.truncate(count);
    }

    #[inline]
    pub fn push(&mut self, shape: BuiltinShape, color: [f32; 4]) {
        self.shapes.push(shape);
        self.instances.push(Instance { color, ..Instance::default() });
    }

    #[inline]
    pub fn set(&mut self, index: usize, shape: BuiltinShape, color: [f32; 4]) {
        (self.shapes[index], self.instances[index].color) = (shape, color);
    }

    /// Calls `write` to set the matrices of each cluster's instances, with the index of the first.
    #[inline]
    pub fn update_transforms(&mut self, mut write: impl FnMut(usize, &mut [Instance])) {
        static NEXT_VERSION: AtomicU64 = AtomicU64::new(1);

        self.version = NEXT_VERSION.fetch_add(1, Ordering::Relaxed);
        self.clusters.clear();
        for (instances, shapes) in self.instances.chunks_mut(CLUSTER_SIZE).zip(self.shapes.chunks(CLUSTER_SIZE)) {
            write(self.clusters.len() * CLUSTER_SIZE, instances);
            self.clusters.push(Cluster::of(shapes, instances));
        }
    }
}

impl Cluster {
    fn of(shapes: &[BuiltinShape], instances: &[Instance]) -> Self {
        let mut range = InstanceRange::of(instances.iter());
        let (mut opaque, mut transparent) = (u64::MAX >> (CLUSTER_SIZE - instances.len()), 0);
        if !(range.sum.is_finite() && range.min_color.w >= 1.0) {
            range = InstanceRange::of(instances.iter().filter(|instance| instance.is_visible()));
            opaque = 0;
            for (bit, instance) in instances.iter().enumerate().filter(|(_, instance)| instance.is_visible()) {
                *if instance.color[3] >= 1.0 { &mut opaque } else { &mut transparent } |= 1 << bit;
            }
        }
        let differ = shapes.iter().fold(false, |differ, &shape| differ | (shape != shapes[0]));
        let shape = (!differ).then_some(shapes[0]);
        let half = shape.map_or(
            BuiltinShape::ALL.map(BuiltinShape::half_size).into_iter().fold(Vec3::ZERO, Vec3::max),
            BuiltinShape::half_size,
        );
        let half_extent = |row: usize| range.low[row].abs().max(range.high[row].abs()).truncate().dot(half);
        Self {
            low: Vec3A::from_array(range.low.map(|row| row.w)),
            high: Vec3A::from_array(range.high.map(|row| row.w)),
            half_extent: Vec3A::new(half_extent(0), half_extent(1), half_extent(2)),
            opaque,
            transparent,
            shape,
        }
    }
}

/// The range of each matrix element and the minimum color over some instances.
struct InstanceRange {
    low: [Vec4; 3],
    high: [Vec4; 3],
    min_color: Vec4,
    /// Not finite if any input is not finite.
    sum: Vec4,
}

impl InstanceRange {
    #[inline]
    fn of<'a>(instances: impl Iterator<Item = &'a Instance>) -> Self {
        let (mut low, mut high) = ([Vec4::INFINITY; 3], [Vec4::NEG_INFINITY; 3]);
        let (mut min_color, mut sum) = (Vec4::ONE, Vec4::ZERO);
        for instance in instances {
            let ([x, y, z], color) = (instance.vectors(), Vec4::from_array(instance.color));
            low = [low[0].min(x), low[1].min(y), low[2].min(z)];
            high = [high[0].max(x), high[1].max(y), high[2].max(z)];
            min_color = min_color.min(color);
            sum += (x + y) + (z + color);
        }
        Self { low, high, min_color, sum }
    }
}
