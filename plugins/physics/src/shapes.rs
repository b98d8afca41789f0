//! Builds the rapier shape for a collider.

use kumiki::Triangles;
use kumiki::prelude::*;
use rapier3d::prelude::{SharedShape, TriMeshFlags, Vector};

use crate::checks::{check_length, check_size};
use crate::components::{Collider, ColliderShape};
use crate::convert::ToRapier;
use crate::heights::Heights;
use crate::outlines::build_outline;
use crate::place::Place;

/// Under a non-uniform scale, a sphere or a capsule stays round and uses the largest factor for its radius.
pub fn build_shape(
    cx: &ReadContext,
    collider: &Collider,
    points: &[Vec2],
    heights: &Heights,
    place: &Place,
    convex: bool,
) -> Result<SharedShape> {
    let stretch = place.scale.abs();
    match collider.shape {
        ColliderShape::Box => {
            let size = collider.size * stretch;
            check_size("`size` times the scale", size)?;
            let Some(sheared) = place.sheared else {
                return Ok(SharedShape::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0));
            };
            let side = |corner: u8, axis: u8| f32::from(corner >> axis & 1) - 0.5;
            let corner = |it: u8| sheared * (vec3(side(it, 0), side(it, 1), side(it, 2)) * collider.size);
            let corners: Vec<Vector> = (0..8).map(|it| corner(it).to_rapier()).collect();
            SharedShape::convex_hull(&corners).ok_or_else(|| Error::new("the scale of its parents flattens it"))
        }
        ColliderShape::Sphere => {
            let radius = collider.radius * stretch.max_element();
            check_length("`radius` times the scale", radius)?;
            Ok(SharedShape::ball(radius))
        }
        ColliderShape::Capsule => {
            let (radius, height) = (collider.radius * stretch.x.max(stretch.z), collider.height * stretch.y);
            check_length("`radius` times the scale", radius)?;
            check_length("`height` times the scale", height)?;
            let tip = (place.stretch().y_axis / place.scale.y * (height / 2.0 - radius).max(0.0)).to_rapier();
            Ok(SharedShape::capsule(-tip, tip, radius))
        }
        ColliderShape::HeightField if convex => {
            Err(Error::new("a height field cannot be a dynamic body or a character"))
        }
        ColliderShape::HeightField => heights.to_shape(collider.size * place.scale),
        ColliderShape::Mesh => build_mesh(cx, collider.model, place.stretch(), convex),
        shape @ (ColliderShape::Polygon | ColliderShape::Chain) => {
            build_outline(points, place.stretch(), shape == ColliderShape::Polygon, convex || collider.sensor)
        }
    }
}

fn build_mesh(cx: &ReadContext, model: Asset, stretch: Mat3, convex: bool) -> Result<SharedShape> {
    if model == Asset::NONE {
        return Err(Error::new("a mesh needs a `model`, or a `Model` on its object"));
    }
    let Triangles { positions, indices } = cx.model_triangles(model)?;
    let corners: Vec<Vector> = positions.iter().map(|&position| (stretch * position).to_rapier()).collect();
    let reach = corners.iter().map(|corner| corner.length()).max_by(f32::total_cmp).unwrap_or(0.0);
    check_length("the model's size times the scale", reach)?;
    let shape = if convex { SharedShape::convex_hull(&corners) } else { triangle_mesh(corners, indices) };
    shape.ok_or_else(|| Error::new(format!("the triangles of {model} form no valid shape; use a box")))
}

pub fn triangle_mesh(corners: Vec<Vector>, indices: Vec<[u32; 3]>) -> Option<SharedShape> {
    // Without these flags, a body sliding over a flat floor would catch on the edges between its triangles.
    let flags = TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED | TriMeshFlags::DELETE_DEGENERATE_TRIANGLES;
    SharedShape::trimesh_with_flags(corners, indices, flags).ok()
}
