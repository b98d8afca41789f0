//! Turns agents aside from each other, by optimal reciprocal collision avoidance (ORCA).

use std::borrow::Cow;
use std::collections::BTreeMap;

use dodgy_2d::AvoidanceOptions;
use kumiki::prelude::*;

/// How many seconds ahead agents look.
const HORIZON: f32 = 1.0;
const MOST_NEIGHBORS: usize = 8;

pub struct Walker {
    /// On the ground.
    pub position: Vec3,
    pub velocity: Vec3,
    pub wanted: Vec3,
    pub radius: f32,
    pub speed: f32,
}

/// The velocity for each walker that is nearest to the one it wants.
pub fn avoid(walkers: &[Walker], delta: f32) -> Vec<Vec3> {
    let reach = walkers.iter().map(|it| 2.0 * it.radius + it.speed * HORIZON).fold(0.01, f32::max);
    let cell =
        |walker: &Walker| ((walker.position.x / reach).floor() as i64, (walker.position.z / reach).floor() as i64);
    let mut grid: BTreeMap<(i64, i64), Vec<usize>> = BTreeMap::new();
    for (index, walker) in walkers.iter().enumerate().filter(|(_, it)| it.radius > 0.0) {
        grid.entry(cell(walker)).or_default().push(index);
    }
    let planar = |vector: Vec3| dodgy_2d::Vec2::new(vector.x, vector.z);
    let agent = |index: usize, origin: Vec3| {
        let Walker { position, velocity, radius, .. } = walkers[index];
        // The library parts agents on the same spot at random, which a replay could not repeat.
        let nudge = dodgy_2d::Vec2::from_angle(index as f32 * 2.4) * radius * 1e-3;
        dodgy_2d::Agent {
            position: planar(position - origin) + nudge,
            velocity: planar(velocity),
            radius,
            avoidance_responsibility: 1.0,
        }
    };
    let options = AvoidanceOptions { obstacle_margin: 0.0, time_horizon: HORIZON, obstacle_time_horizon: HORIZON };
    let steer = |(index, walker): (usize, &Walker)| {
        let (x, z) = cell(walker);
        let cells = (x - 1..=x + 1).flat_map(|x| grid.range((x, z - 1)..=(x, z + 1)));
        let offsets = cells.flat_map(|(_, all)| all).map(|&other| (other, walkers[other].position - walker.position));
        let is_near = |&(other, offset): &(usize, Vec3)| {
            other != index && offset.length() < reach && offset.y.abs() < 2.0 * (walker.radius + walkers[other].radius)
        };
        let mut near: Vec<_> =
            offsets.filter(is_near).map(|(other, offset)| (offset.length_squared().to_bits(), other)).collect();
        if near.is_empty() || walker.radius == 0.0 {
            return walker.wanted;
        }
        near.sort_unstable();
        let near: Vec<_> =
            near.iter().take(MOST_NEIGHBORS).map(|&(_, other)| Cow::Owned(agent(other, walker.position))).collect();
        // Keeping to the right ends the standoff of two that meet head-on.
        let wanted = planar(Quat::from_rotation_y(-0.1) * walker.wanted);
        let velocity =
            agent(index, walker.position).compute_avoiding_velocity(&near, &[], wanted, walker.speed, delta, &options);
        vec3(velocity.x, 0.0, velocity.y)
    };
    walkers.iter().enumerate().map(steer).collect()
}
