//! What shows the selection in the view: an outline, and an arrow for each axis.

use egui::{Color32, Pos2, Shape, Stroke};
use glam::Vec3;
use kumiki::Object;
use kumiki_world::Builtins;

use super::figures::{SOLIDS, Solid, face};
use super::sight::{Shown, Sight};
use crate::theme::{ACCENT, AXES, PANEL};

/// In points.
const ARROW_LENGTH: f32 = 70.0;
/// How many of an object's descendants are outlined with it.
const OUTLINE_LIMIT: usize = 64;

/// The axis, root and tip of each arrow that does not point at the camera.
pub fn arrows(sight: &Sight, origin: Vec3) -> impl Iterator<Item = (usize, [Pos2; 2])> {
    let length = sight.units_per_point(origin) * ARROW_LENGTH;
    (0..if sight.is_flat { 2 } else { 3 }).filter_map(move |axis| {
        let [root, tip] = [sight.project(origin)?, sight.project(origin + Vec3::AXES[axis] * length)?];
        // They start clear of the middle, where the object itself is grabbed.
        (root.distance(tip) > ARROW_LENGTH / 5.0).then(|| (axis, [root.lerp(tip, 0.3), tip]))
    })
}

pub fn marks(shown @ Shown { game, .. }: Shown<'_>, selected: Object, lit_axis: Option<usize>) -> Vec<Shape> {
    let (world, mut shapes) = (game.simulation.world(), Vec::new());
    let family = std::iter::successors(Some(selected), |&object| world.next_in_tree(selected, object));
    let family: Vec<Object> = family.take(OUTLINE_LIMIT).collect();
    let Some(sight) = Sight::of(shown, selected) else { return shapes };
    let mut outline = |sight: &Sight, ends| {
        shapes.extend(sight.project_line(ends).map(|ends| Shape::line_segment(ends, Stroke::new(1.5, ACCENT))));
    };
    for (&object, ty) in family.iter().flat_map(|object| SOLIDS.map(|ty| (object, ty))) {
        let seen = Solid::of(&game.simulation, object, ty).zip(Sight::of(shown, object));
        if let Some((solid, sight)) = seen {
            solid.edges(&game.drawn_pose(object)).for_each(|ends| outline(&sight, ends));
        }
    }
    let mut sequences: Vec<u64> = family.iter().map(|&object| world.update_rank(object).1).collect();
    sequences.sort_unstable();
    for (_, sight, list) in Sight::all(shown) {
        for item in list.draw2d.items.iter().filter(|item| sequences.binary_search(&item.order.1).is_ok()) {
            let (plane, sight) = (face(item, &list.draw2d), sight.anchored(item.plane.anchor));
            let corners = [plane.x + plane.y, plane.x - plane.y, -plane.x - plane.y, plane.y - plane.x];
            (0..4).for_each(|at| outline(&sight, [at, (at + 1) % 4].map(|at| plane.origin + corners[at])));
        }
    }
    if world.enabled(selected, Builtins::TRANSFORM).is_some() {
        let origin = game.drawn_pose(selected).position;
        for (axis, [root, tip]) in arrows(&sight, origin) {
            let color = if lit_axis == Some(axis) { Color32::WHITE } else { AXES[axis] };
            let way = (tip - root).normalized();
            let head = vec![tip + way * 4.0, tip - way * 9.0 + way.rot90() * 5.0, tip - way * 9.0 - way.rot90() * 5.0];
            shapes.push(Shape::line_segment([root, tip - way * 8.0], Stroke::new(4.5, PANEL)));
            shapes.push(Shape::line_segment([root, tip - way * 8.0], Stroke::new(2.5, color)));
            shapes.push(Shape::convex_polygon(head, color, Stroke::new(1.0, PANEL)));
        }
        shapes.extend(sight.project(origin).map(|center| Shape::circle_filled(center, 3.0, Color32::WHITE)));
    }
    shapes
}
