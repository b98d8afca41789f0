//! What the editor draws over the scene: outlines, icons and the grid.

use egui::{Color32, Pos2, Rect, Shape, Stroke, vec2};
use glam::Vec3;
use kumiki::abi::manifest::Class;
use kumiki::{Color, DebugLine, Object, Transform};
use kumiki_world::World;

use super::geometry::{MESH_TYPES, PickShape, bounds_of, corners, item_quad, subtrees};
use super::handles::snapped;
use super::projection::{Projection, ViewContext};
use crate::theme::{ACCENT, AXES, PANEL};

/// How many of the selected objects are outlined.
const OUTLINE_LIMIT: usize = 512;
/// An object with more descendants than this gets one box around them all.
const PARTS_LIMIT: usize = 3;
const ICON_LIMIT: usize = 300;
/// In points.
pub const ICON_RADIUS: f32 = 10.0;
/// The number of grid lines on each side of the middle.
const GRID_LINES: i32 = 20;

#[derive(Clone, Copy)]
pub enum Icon {
    Light,
    Camera,
    Sound,
}

const ICONS: [(&str, Icon); 5] = [
    ("PointLight", Icon::Light),
    ("SpotLight", Icon::Light),
    ("Sun", Icon::Light),
    ("Camera", Icon::Camera),
    ("Sound", Icon::Sound),
];

/// The objects in view that have nothing else to be seen or clicked by.
pub fn icons(cx: ViewContext<'_>) -> Vec<(Object, Icon, Pos2)> {
    let (world, views) = (cx.game.simulation.world(), Projection::all(cx));
    let all = ICONS.iter().filter_map(|&(name, icon)| Some((world.types.find(Class::Component, name)?, icon)));
    let objects = all.flat_map(|(ty, icon)| {
        world.running_tables(ty).flat_map(|it| world.tables[it].objects()).map(move |&it| (it, icon))
    });
    let seen = objects.filter_map(|(object, icon)| {
        let (projection, position) =
            (views.iter().find(|it| Some(it.0) == world.layer_of(object))?.1, cx.game.drawn_pose(object).position);
        let is_looked_through = matches!(icon, Icon::Camera) && position.distance(projection.view.position) < 1e-3;
        Some((object, icon, projection.project(position).filter(|&at| cx.rect.contains(at) && !is_looked_through)?))
    });
    seen.take(ICON_LIMIT).collect()
}

pub fn icon_shapes(icon: Icon, at: Pos2, is_selected: bool) -> Vec<Shape> {
    let color = if is_selected { ACCENT } else { Color32::from_gray(235) };
    let (stroke, point) = (Stroke::new(1.3, color), |x: f32, y: f32| at + vec2(x, y));
    let parts = match icon {
        Icon::Light => {
            let rays = (0..8).map(|ray| egui::Vec2::angled(ray as f32 * std::f32::consts::FRAC_PI_4));
            rays.map(|way| Shape::line_segment([at + way * 5.0, at + way * 7.5], stroke))
                .chain([Shape::circle_filled(at, 3.2, color)])
                .collect()
        }
        Icon::Camera => vec![
            Shape::rect_filled(Rect::from_min_max(point(-7.0, -4.0), point(2.5, 4.0)), 1.0, color),
            Shape::convex_polygon(vec![point(2.0, 0.0), point(7.0, -4.0), point(7.0, 4.0)], color, Stroke::NONE),
        ],
        Icon::Sound => vec![
            Shape::rect_filled(Rect::from_min_max(point(-6.0, -2.5), point(-2.0, 2.5)), 0.0, color),
            Shape::convex_polygon(vec![point(-4.0, 0.0), point(1.5, -6.0), point(1.5, 6.0)], color, Stroke::NONE),
            Shape::line(vec![point(4.0, -3.5), point(5.8, 0.0), point(4.0, 3.5)], stroke),
        ],
    };
    [vec![Shape::circle_filled(at, ICON_RADIUS, PANEL.gamma_multiply(0.75))], parts].concat()
}

/// Outlines what the selection draws, and shows where its lights and cameras reach.
pub fn outlines(cx @ ViewContext { game, .. }: ViewContext<'_>) -> Vec<Shape> {
    let (world, mut shapes) = (game.simulation.world(), Vec::new());
    let (simple, complex): (Vec<Object>, Vec<Object>) = game
        .selection()
        .iter()
        .take(OUTLINE_LIMIT)
        .partition(|&&it| subtrees(world, &[it]).nth(PARTS_LIMIT + 1).is_none());
    let all: Vec<Object> = subtrees(world, &simple).collect();
    let mut outline = |projection: &Projection, ends, width: f32| {
        shapes.extend(projection.project_line(ends).map(|ends| Shape::line_segment(ends, Stroke::new(width, ACCENT))));
    };
    for (object, projection) in complex.iter().filter_map(|&object| Some((object, Projection::of(cx, object)?))) {
        let boxes = bounds_of(&game.simulation, None, &[object]).into_iter();
        let boxes = boxes.map(|[min, max]| Transform { scale: max - min, ..Transform::at((min + max) / 2.0) });
        boxes
            .flat_map(|it| DebugLine::of_box(it, Color::WHITE))
            .for_each(|it| outline(&projection, [it.from, it.to], 1.5));
    }
    for (object, projection) in all.iter().filter_map(|&object| Some((object, Projection::of(cx, object)?))) {
        let pose = game.drawn_pose(object);
        let shapes = MESH_TYPES.into_iter().filter_map(|ty| PickShape::of(&game.simulation, object, ty));
        shapes.for_each(|shape| shape.edges(&pose).for_each(|ends| outline(&projection, ends, 1.5)));
        for ends in if game.selection().contains(&object) { reach(world, object, projection.is_2d) } else { Vec::new() }
        {
            outline(&projection, ends.map(|end| pose.position + pose.rotation * end), 0.7);
        }
    }
    let mut sequences: Vec<u64> =
        subtrees(world, game.selection()).take(OUTLINE_LIMIT).map(|object| world.update_rank(object).1).collect();
    sequences.sort_unstable();
    for (_, projection, list) in Projection::all(cx) {
        for item in list.draw2d.items.iter().filter(|item| sequences.binary_search(&item.order.1).is_ok()) {
            let (corners, projection) =
                (corners(item_quad(item, &list.draw2d)), projection.anchored(item.plane.anchor));
            (0..4).for_each(|at| outline(&projection, [corners[at], corners[(at + 1) % 4]], 1.5));
        }
    }
    shapes
}

/// Lines in the object's own space, without its scale.
fn reach(world: &World, object: Object, is_2d: bool) -> Vec<[Vec3; 2]> {
    let number = |ty: &str, field: &str| {
        world.value(object, world.types.find(Class::Component, ty)?)?.ok()?.field(field)?.to::<f32>()
    };
    let pyramid = |length: f32, degrees: f32, aspect: f32| {
        let (half, ahead) = (length * degrees.min(80.0).to_radians().tan(), Vec3::NEG_Z * length);
        let ends = [(1.0, 1.0), (1.0, -1.0), (-1.0, -1.0), (-1.0, 1.0)]
            .map(|(x, y)| ahead + Vec3::new(x * aspect, y, 0.0) * half);
        (0..4).flat_map(move |at| [[Vec3::ZERO, ends[at]], [ends[at], ends[(at + 1) % 4]]])
    };
    let sphere =
        number("PointLight", "range").into_iter().flat_map(|it| DebugLine::of_sphere(Vec3::ZERO, it, Color::WHITE));
    let cone = number("SpotLight", "range")
        .zip(number("SpotLight", "outer_angle"))
        .map(|(range, angle)| pyramid(range, angle, 1.0));
    let frustum = number("Camera", "fov").filter(|_| !is_2d).map(|fov| pyramid(1.5, fov / 2.0, 16.0 / 9.0));
    let ray = number("Sun", "intensity").map(|_| [Vec3::ZERO, Vec3::NEG_Z * 3.0]);
    sphere.map(|line| [line.from, line.to]).chain([cone, frustum].into_iter().flatten().flatten()).chain(ray).collect()
}

/// The ground plane around `middle`. Lines that would be too close together are left out.
pub fn grid(projection: &Projection, middle: Vec3, mut step: f32) -> Vec<Shape> {
    while step < projection.units_per_point(middle) * 12.0 && step < 1e6 {
        step *= 2.0;
    }
    let (other, count) = if projection.is_2d { (1, GRID_LINES * 4) } else { (2, GRID_LINES) };
    let mut middle = middle;
    [0, other].into_iter().for_each(|axis| middle[axis] = snapped(middle[axis], step));
    let lines = [(0, other), (other, 0)].into_iter().flat_map(|(along, across)| {
        (-count..=count).filter_map(move |index| {
            let (center, half) =
                (middle + Vec3::AXES[across] * step * index as f32, Vec3::AXES[along] * step * count as f32);
            let color = if center[across].abs() < step / 2.0 {
                AXES[along].gamma_multiply(0.5)
            } else {
                Color32::from_white_alpha(30)
            };
            Some(Shape::line_segment(projection.project_line([center - half, center + half])?, Stroke::new(1.0, color)))
        })
    });
    lines.collect()
}
