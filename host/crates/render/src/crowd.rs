//! The part of a draw list that holds plain solids, of which there may be very many.

use std::sync::atomic::{AtomicU64, Ordering};

use glam::{Vec3, Vec3A, Vec4};

use crate::{Instance, Solid};

/// One for each bit of a cluster's masks.
pub(crate) const CLUSTER_SIZE: usize = u64::BITS as usize;

/// Plain solids that change together. The device keeps a large crowd for as long as it stays the same.
///
/// Changes show once [`Self::place`] has been called.
#[derive(Clone, Debug, Default)]
pub struct Crowd {
    solids: Vec<Solid>,
    instances: Vec<Instance>,
    pub(crate) clusters: Vec<Cluster>,
    /// No two contents in a process share it.
    pub(crate) edition: u64,
}

/// What neighbors in a crowd have in common, so that a camera can take or leave them all at once.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cluster {
    /// The corners of the box around their centers.
    pub low: Vec3A,
    pub high: Vec3A,
    /// How far any of them reaches from its center.
    pub reach: Vec3A,
    /// A bit for each instance. One that draws nothing is in neither mask.
    pub opaque: u64,
    pub transparent: u64,
    /// `None` if they differ.
    pub solid: Option<Solid>,
}

impl Crowd {
    pub fn solids(&self) -> &[Solid] {
        &self.solids
    }

    pub fn instances(&self) -> &[Instance] {
        &self.instances
    }

    pub fn truncate(&mut self, count: usize) {
        self.solids.truncate(count);
        self.instances.truncate(count);
    }

    #[inline]
    pub fn push(&mut self, solid: Solid, color: [f32; 4]) {
        self.solids.push(solid);
        self.instances.push(Instance { color, ..Instance::default() });
    }

    #[inline]
    pub fn paint(&mut self, index: usize, solid: Solid, color: [f32; 4]) {
        (self.solids[index], self.instances[index].color) = (solid, color);
    }

    /// `place` sets the rows of a few instances at a time, and is told the index of the first.
    #[inline]
    pub fn place(&mut self, mut place: impl FnMut(usize, &mut [Instance])) {
        static EDITIONS: AtomicU64 = AtomicU64::new(1);

        self.edition = EDITIONS.fetch_add(1, Ordering::Relaxed);
        self.clusters.clear();
        for (instances, solids) in self.instances.chunks_mut(CLUSTER_SIZE).zip(self.solids.chunks(CLUSTER_SIZE)) {
            place(self.clusters.len() * CLUSTER_SIZE, instances);
            self.clusters.push(Cluster::of(solids, instances));
        }
    }
}

impl Cluster {
    fn of(solids: &[Solid], instances: &[Instance]) -> Self {
        let mut spread = Spread::of(instances.iter());
        let (mut opaque, mut transparent) = (u64::MAX >> (CLUSTER_SIZE - instances.len()), 0);
        if !(spread.sum.is_finite() && spread.least_color.w >= 1.0) {
            spread = Spread::of(instances.iter().filter(|instance| instance.shows()));
            opaque = 0;
            for (bit, instance) in instances.iter().enumerate().filter(|(_, instance)| instance.shows()) {
                *if instance.color[3] >= 1.0 { &mut opaque } else { &mut transparent } |= 1 << bit;
            }
        }
        let differ = solids.iter().fold(false, |differ, &solid| differ | (solid != solids[0]));
        let solid = (!differ).then_some(solids[0]);
        let half =
            solid.map_or(Solid::ALL.map(Solid::half_size).into_iter().fold(Vec3::ZERO, Vec3::max), Solid::half_size);
        let reach = |row: usize| spread.low[row].abs().max(spread.high[row].abs()).truncate().dot(half);
        Self {
            low: Vec3A::from_array(spread.low.map(|row| row.w)),
            high: Vec3A::from_array(spread.high.map(|row| row.w)),
            reach: Vec3A::new(reach(0), reach(1), reach(2)),
            opaque,
            transparent,
            solid,
        }
    }
}

/// The range of each number in some instances.
struct Spread {
    low: [Vec4; 3],
    high: [Vec4; 3],
    least_color: Vec4,
    /// Not finite if any number is not.
    sum: Vec4,
}

impl Spread {
    #[inline]
    fn of<'a>(instances: impl Iterator<Item = &'a Instance>) -> Self {
        let (mut low, mut high) = ([Vec4::INFINITY; 3], [Vec4::NEG_INFINITY; 3]);
        let (mut least_color, mut sum) = (Vec4::ONE, Vec4::ZERO);
        for instance in instances {
            let ([x, y, z], color) = (instance.vectors(), Vec4::from_array(instance.color));
            low = [low[0].min(x), low[1].min(y), low[2].min(z)];
            high = [high[0].max(x), high[1].max(y), high[2].max(z)];
            least_color = least_color.min(color);
            sum += (x + y) + (z + color);
        }
        Self { low, high, least_color, sum }
    }
}
