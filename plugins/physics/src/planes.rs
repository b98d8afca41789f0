//! Finds the nearest point that lies in front of several planes.

use rapier3d::prelude::Vector;

/// Allows the points with `normal.dot(point) >= offset`.
#[derive(Clone, Copy)]
pub struct Plane {
    pub normal: Vector,
    pub offset: f32,
}

/// Returns `None` if the planes leave no room.
pub fn nearest_allowed(target: Vector, planes: &[Plane]) -> Option<Vector> {
    nearest_within(target, planes, [Vector::ZERO; 3])
}

/// The point may not move along the `fixed` directions, which are orthonormal or zero.
fn nearest_within(target: Vector, planes: &[Plane], fixed: [Vector; 3]) -> Option<Vector> {
    let mut point = target;
    for (index, plane) in planes.iter().enumerate() {
        if plane.normal.dot(point) >= plane.offset - 1e-6 {
            continue;
        }
        // The answer then lies on this plane, which leaves one dimension less for the earlier ones.
        let free = fixed.iter().fold(plane.normal, |free, &axis| free - axis * free.dot(axis));
        let (direction, slope) = Some(free.normalize_and_length()).filter(|&(_, slope)| slope > 1e-2)?;
        let on_plane = target + direction * (plane.offset - plane.normal.dot(target)) / slope;
        point = nearest_within(on_plane, &planes[..index], [direction, fixed[0], fixed[1]])?;
    }
    Some(point)
}
