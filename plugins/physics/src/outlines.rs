//! Builds 2D shapes. Each is extruded along Z so far that the way out of it always lies in the plane.

use kumiki::prelude::*;
use rapier3d::prelude::{Pose, SharedShape, Vector};

use crate::checks::{check_length, check_position};
use crate::convert::ToRapier;
use crate::shapes::triangle_mesh;

/// A concave polygon that is not `solid` is only its edges, which have no seams between them.
pub fn build_outline(points: &[Vec2], stretch: Mat3, is_closed: bool, solid: bool) -> Result<SharedShape> {
    let mut points: Vec<Vec2> = points.iter().map(|point| (stretch * point.extend(0.0)).truncate()).collect();
    points.iter().try_for_each(|point| check_position("a point of its `physics.Outline`", point.extend(0.0)))?;
    points.dedup();
    let least = if is_closed { 3 } else { 2 };
    if points.len() < least {
        return Err(Error::new(format!("it needs a `physics.Outline` with at least {least} different `points`")));
    }
    let depth = points.iter().map(|point| point.distance(points[0])).fold(0.0, f32::max);
    check_length("the outline's size times the scale", depth)?;
    let ends = |point: Vec2| [-depth, depth].map(|z| point.extend(z).to_rapier());
    let prism =
        |corners: &[Vec2]| SharedShape::convex_hull(&corners.iter().flat_map(|&it| ends(it)).collect::<Vec<Vector>>());
    let shape = if is_closed && is_convex(&points) {
        prism(&points)
    } else if is_closed && solid {
        let numbers: Vec<f32> = points.iter().flat_map(Vec2::to_array).collect();
        let corners = earcutr::earcut(&numbers, &[], 2).unwrap_or_default();
        let parts =
            corners.chunks(3).filter_map(|it| Some((Pose::IDENTITY, prism(&[0, 1, 2].map(|at| points[it[at]]))?)));
        Some(parts.collect::<Vec<_>>()).filter(|parts| !parts.is_empty()).map(SharedShape::compound)
    } else if solid && !is_closed {
        return Err(Error::new("a chain has no inside, so it cannot be a sensor or move freely; use a polygon"));
    } else {
        let count = 2 * points.len() as u32;
        let starts = (0..count - if is_closed { 0 } else { 2 }).step_by(2);
        let indices =
            starts.flat_map(|at| [[at, at + 2, at + 1], [at + 1, at + 2, at + 3]]).map(|it| it.map(|at| at % count));
        triangle_mesh(points.iter().flat_map(|&point| ends(point)).collect(), indices.collect())
    };
    shape.ok_or_else(|| Error::new("the points of its `physics.Outline` enclose no area"))
}

fn is_convex(points: &[Vec2]) -> bool {
    let point = |index: usize| points[index % points.len()];
    let turns = || (0..points.len()).map(|at| (point(at + 1) - point(at)).perp_dot(point(at + 2) - point(at + 1)));
    turns().all(|turn| turn >= 0.0) != turns().all(|turn| turn <= 0.0)
}
