//! The selection's gizmos: an outline, and an arrow for each axis.

use egui::{Color32, Pos2, Shape, Stroke};
use glam::Vec3;
use kumiki::Object;
use kumiki_world::Builtins;

use super::geometry::{MESH_TYPES, PickShape, item_quad};
use super::projection::{Projection, ViewContext};
use crate::theme::{ACCENT, AXES, PANEL};

/// In points.
const ARROW_LENGTH: f32 = 70.0;
/// How many of an object's descendants are outlined with it.
const OUTLINE_LIMIT: usize = 64;

/// The axis, root and tip of each arrow that does not point at the camera.
pub fn arrows(projection: &Projection, origin: Vec3) -> impl Iterator<Item = (usize, [Pos2; 2])> {
    let length = projection.units_per_point(origin) * ARROW_LENGTH;
    (0..if projection.is_2d { 2 } else { 3 }).filter_map(move |axis| {
        let [root, tip] = [projection.project(origin)?, projection.project(origin + Vec3::AXES[axis] * length)?];
        // Arrows start away from the center, which is left free for dragging the object itself.
        (root.distance(tip) > ARROW_LENGTH / 5.0).then(|| (axis, [root.lerp(tip, 0.3), tip]))
    })
}

pub fn gizmos(
    cx @ ViewContext { game, .. }: ViewContext<'_>,
    selected: Object,
    active_axis: Option<usize>,
) -> Vec<Shape> {
    let (world, mut shapes) = (game.simulation.world(), Vec::new());
    let subtree = std::iter::successors(Some(selected), |&object| world.next_in_tree(selected, object));
    let subtree: Vec<Object> = subtree.take(OUTLINE_LIMIT).collect();
    let Some(projection) = Projection::of(cx, selected) else { return shapes };
    let mut outline = |projection: &Projection, ends| {
        shapes.extend(projection.project_line(ends).map(|ends| Shape::line_segment(ends, Stroke::new(1.5, ACCENT))));
    };
    for (&object, ty) in subtree.iter().flat_map(|object| MESH_TYPES.map(|ty| (object, ty))) {
        let seen = PickShape::of(&game.simulation, object, ty).zip(Projection::of(cx, object));
        if let Some((shape, projection)) = seen {
            shape.edges(&game.drawn_pose(object)).for_each(|ends| outline(&projection, ends));
        }
    }
    let mut sequences: Vec<u64> = subtree.iter().map(|&object| world.update_rank(object).1).collect();
    sequences.sort_unstable();
    for (_, projection, list) in Projection::all(cx) {
        for item in list.draw2d.items.iter().filter(|item| sequences.binary_search(&item.order.1).is_ok()) {
            let (plane, projection) = (item_quad(item, &list.draw2d), projection.anchored(item.plane.anchor));
            let corners = [plane.x + plane.y, plane.x - plane.y, -plane.x - plane.y, plane.y - plane.x];
            (0..4).for_each(|at| outline(&projection, [at, (at + 1) % 4].map(|at| plane.origin + corners[at])));
        }
    }
    if world.enabled(selected, Builtins::TRANSFORM).is_some() {
        let origin = game.drawn_pose(selected).position;
        for (axis, [root, tip]) in arrows(&projection, origin) {
            let color = if active_axis == Some(axis) { Color32::WHITE } else { AXES[axis] };
            let dir = (tip - root).normalized();
            let head = vec![tip + dir * 4.0, tip - dir * 9.0 + dir.rot90() * 5.0, tip - dir * 9.0 - dir.rot90() * 5.0];
            shapes.push(Shape::line_segment([root, tip - dir * 8.0], Stroke::new(4.5, PANEL)));
            shapes.push(Shape::line_segment([root, tip - dir * 8.0], Stroke::new(2.5, color)));
            shapes.push(Shape::convex_polygon(head, color, Stroke::new(1.0, PANEL)));
        }
        shapes.extend(projection.project(origin).map(|center| Shape::circle_filled(center, 3.0, Color32::WHITE)));
    }
    shapes
}
