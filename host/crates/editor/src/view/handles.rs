//! The handles that move, rotate and scale the selection.

use std::f32::consts::TAU;

use egui::{Color32, Pos2, Rect, Shape, Stroke};
use glam::{Quat, Vec3};
use kumiki::{Object, Transform, Value};
use kumiki_runtime::editing::Action;
use kumiki_world::{Builtins, Pose, World};

use super::geometry::intersect_plane;
use super::projection::{Projection, ViewContext};
use crate::theme::{AXES, PANEL};

/// In points.
const LENGTH: f32 = 70.0;
const HIT_RADIUS: f32 = 8.0;
/// If the sine of the angle between the view ray and the ground is below this, drag in the view plane instead.
const MIN_GROUND_SINE: f32 = 0.15;
const SNAP_DEGREES: f32 = 15.0;
const SNAP_SCALE: f32 = 0.1;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tool {
    #[default]
    Move,
    Rotate,
    Scale,
}

#[derive(Clone, Copy)]
pub struct Options {
    pub tool: Tool,
    /// The handles follow the axes of the last selected object. Those for scaling always do.
    pub is_local: bool,
    pub snaps: bool,
    /// The grid's spacing in 3D and in 2D.
    pub steps: [f32; 2],
}

impl Default for Options {
    fn default() -> Self {
        Self { tool: Tool::Move, is_local: false, snaps: false, steps: [0.5, 8.0] }
    }
}

/// A part of the handles, or of an object, that can be dragged.
#[derive(Clone, Copy, PartialEq)]
pub enum Grip {
    Axis(usize),
    /// Scales along all axes.
    Center,
    /// The point of a selected object under the cursor. It moves the selection, whatever the tool.
    Body(Vec3),
}

#[derive(Clone, Copy)]
pub struct Handles {
    options: Options,
    projection: Projection,
    pivot: Vec3,
    axes: Quat,
}

impl Handles {
    /// They are at the middle of the selected objects.
    pub fn of(cx: ViewContext<'_>, options: Options) -> Option<Self> {
        let (world, objects) = (cx.game.simulation.world(), handled(cx.game.simulation.world(), cx.game.selection()));
        let last = *objects.last().filter(|&&it| world.enabled(it, Builtins::TRANSFORM).is_some())?;
        let pivot = objects.iter().map(|&it| cx.game.drawn_pose(it).position).sum::<Vec3>() / objects.len() as f32;
        let axes = if options.is_local || options.tool == Tool::Scale {
            cx.game.drawn_pose(last).rotation
        } else {
            Quat::IDENTITY
        };
        Some(Self { options, projection: Projection::of(cx, last)?, pivot, axes })
    }

    /// Each grip with its line on the screen. An axis that points at the camera has none.
    pub fn grips(&self) -> Vec<(Grip, Vec<Pos2>)> {
        let Self { projection, pivot, axes, options } = self;
        let at =
            |offset: Vec3| projection.project(*pivot + *axes * offset * projection.units_per_point(*pivot) * LENGTH);
        let line = |axis: usize| match options.tool {
            Tool::Rotate => {
                let start = Vec3::AXES[(axis + 1) % 3];
                let points =
                    (0..=48).map(|step| at(Quat::from_axis_angle(Vec3::AXES[axis], TAU * step as f32 / 48.0) * start));
                points.collect::<Option<Vec<Pos2>>>().filter(|_| !projection.is_2d || axis == 2)
            }
            // The line starts away from the center, which is left free for dragging the object itself.
            _ => at(Vec3::ZERO)
                .zip(at(Vec3::AXES[axis]))
                .filter(|(root, tip)| root.distance(*tip) > LENGTH / 5.0)
                .map(|(root, tip)| vec![root.lerp(tip, 0.3), tip]),
        };
        let center = at(Vec3::ZERO).filter(|_| options.tool == Tool::Scale).map(|at| (Grip::Center, vec![at, at]));
        (0..3).filter_map(|axis| Some((Grip::Axis(axis), line(axis)?))).chain(center).collect()
    }

    pub fn grip_at(&self, cursor: Pos2) -> Option<Grip> {
        let distance = |ends: &[Pos2]| {
            let along = (cursor - ends[0]).dot(ends[1] - ends[0]) / ends[0].distance_sq(ends[1]).max(1e-6);
            cursor.distance(ends[0].lerp(ends[1], along.clamp(0.0, 1.0)))
        };
        let grips =
            self.grips().into_iter().map(|(grip, line)| (grip, line.windows(2).map(distance).fold(f32::MAX, f32::min)));
        grips.filter(|it| it.1 < HIT_RADIUS).min_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0)
    }

    pub fn shapes(&self, active: Option<Grip>) -> Vec<Shape> {
        let mut shapes = Vec::new();
        for (grip, line) in self.grips() {
            let color = match grip {
                _ if active == Some(grip) => Color32::WHITE,
                Grip::Axis(axis) => AXES[axis],
                _ => Color32::LIGHT_GRAY,
            };
            let (tip, way) = (line[line.len() - 1], (line[1] - line[0]).normalized());
            shapes.extend(
                [(4.5, PANEL), (2.5, color)].map(|(width, color)| Shape::line(line.clone(), Stroke::new(width, color))),
            );
            let head = vec![tip + way * 10.0, tip - way * 3.0 + way.rot90() * 5.0, tip - way * 3.0 - way.rot90() * 5.0];
            shapes.extend(match self.options.tool {
                Tool::Move => Some(Shape::convex_polygon(head, color, Stroke::new(1.0, PANEL))),
                Tool::Scale => {
                    Some(Shape::rect_filled(Rect::from_center_size(tip, egui::Vec2::splat(10.0)), 1.0, color))
                }
                Tool::Rotate => None,
            });
        }
        shapes.extend(
            self.projection.project(self.pivot).map(|center| Shape::circle_filled(center, 3.0, Color32::WHITE)),
        );
        shapes
    }
}

pub struct Drag {
    pub grip: Grip,
    /// As they were when the drag started. Otherwise a camera that follows an object would make it run away.
    handles: Handles,
    pressed_at: Pos2,
    /// Each object with its transform, its pose and its parent's pose at the start.
    starts: Vec<(Object, Transform, Pose, Pose)>,
}

impl Drag {
    pub fn new(world: &World, selection: &[Object], handles: Handles, grip: Grip, pressed_at: Pos2) -> Self {
        let starts = handled(world, selection).into_iter().filter_map(|object| {
            let parent = world.parent(object).map(|parent| world.current_pose(parent)).unwrap_or_default();
            Some((object, world.builtin(object, Builtins::TRANSFORM)?, world.current_pose(object), parent))
        });
        Self { grip, handles, pressed_at, starts: starts.collect() }
    }

    pub fn verb(&self) -> &'static str {
        match (self.grip, self.handles.options.tool) {
            (Grip::Body(_), _) | (_, Tool::Move) => "move",
            (_, Tool::Rotate) => "rotate",
            (_, Tool::Scale) => "scale",
        }
    }

    /// What makes the objects follow the cursor. `toggles_snap` inverts the option.
    pub fn actions(&self, world: &World, cursor: Pos2, toggles_snap: bool) -> Vec<Action> {
        let (pivot, snaps, mut actions) = (self.handles.pivot, self.handles.options.snaps != toggles_snap, Vec::new());
        for &(object, start, pose, parent) in &self.starts {
            let local = |position: Vec3, rotation: Quat| Pose { position, rotation, ..pose }.relative_to(&parent);
            let (moved, scale) = match (self.grip, self.handles.options.tool) {
                (Grip::Axis(axis), Tool::Rotate) => {
                    let turn = self.turn(axis, cursor, snaps);
                    (turn.and_then(|turn| local(pivot + turn * (pose.position - pivot), turn * pose.rotation)), None)
                }
                (Grip::Body(_), _) | (_, Tool::Move) => {
                    (self.offset(cursor, snaps).and_then(|by| local(pose.position + by, pose.rotation)), None)
                }
                _ => {
                    let (factors, axes) = (self.factors(cursor, snaps), self.handles.axes);
                    let moved =
                        local(pivot + axes * (factors * (axes.inverse() * (pose.position - pivot))), pose.rotation);
                    (moved, Some(Vec3::select(factors.cmpeq(Vec3::ONE), start.scale, rounded(start.scale * factors))))
                }
            };
            let (Some(moved), Some(now)) = (moved, world.builtin::<Transform>(object, Builtins::TRANSFORM)) else {
                continue;
            };
            // Rounding errors must not move the other axes.
            let is_still = (moved.position - start.position).abs().cmplt(Vec3::splat(1e-4));
            let position = Vec3::select(is_still, start.position, rounded(moved.position));
            let changes = [
                ("position", (position != now.position && position.is_finite()).then(|| Value::of(&position))),
                ("rotation", (self.verb() == "rotate").then(|| Value::of(&moved.rotation.normalize()))),
                ("scale", scale.filter(|&scale| scale != now.scale).map(|scale| Value::of(&scale))),
            ];
            actions.extend(
                changes
                    .into_iter()
                    .filter_map(|(field, value)| Some(Action::set_field(object, "Transform", field, value?))),
            );
        }
        actions
    }

    /// Returns `None` if the cursor is beyond the horizon.
    fn offset(&self, cursor: Pos2, snaps: bool) -> Option<Vec3> {
        let Handles { projection, pivot, axes, options } = self.handles;
        let (way, rotation) = (projection.ray(self.pressed_at).direction, projection.view.rotation);
        let (origin, x, y) = match self.grip {
            Grip::Axis(axis) => (pivot, axes * Vec3::AXES[axis], (axes * Vec3::AXES[axis]).cross(way).try_normalize()?),
            Grip::Body(point) if projection.is_2d => (point, Vec3::X, Vec3::Y),
            Grip::Body(point) if way.y.abs() > MIN_GROUND_SINE => (point, Vec3::X, Vec3::Z),
            _ => (pivot, rotation * Vec3::X, rotation * Vec3::Y),
        };
        let [from, to] = [self.pressed_at, cursor].map(|point| intersect_plane(origin, x, y, projection.ray(point)));
        let (start, step) = (self.starts.last()?.2.position, options.steps[usize::from(projection.is_2d)]);
        // Along an axis of the world it is the position that snaps, and along any other the distance.
        let along = |axis: Vec3, distance: f32| {
            let start = if axis.abs().max_element() > 0.9999 { start.dot(axis) } else { 0.0 };
            axis * if snaps { snapped(start + distance, step) - start } else { distance }
        };
        let across = if matches!(self.grip, Grip::Axis(_)) { Vec3::ZERO } else { along(y, to.y - from.y) };
        (to.z >= 0.0).then(|| along(x, to.x - from.x) + across)
    }

    /// The cursor's angle around the pivot, as the screen shows it.
    fn turn(&self, axis: usize, cursor: Pos2, snaps: bool) -> Option<Quat> {
        let Handles { projection, pivot, axes, .. } = self.handles;
        let (center, axis) = (projection.project(pivot)?, axes * Vec3::AXES[axis]);
        let degrees = ((cursor - center).angle() - (self.pressed_at - center).angle()).to_degrees();
        let degrees = degrees * axis.dot(projection.ray(center).direction).signum();
        Some(Quat::from_axis_angle(axis, snapped(degrees, if snaps { SNAP_DEGREES } else { 0.1 }).to_radians()))
    }

    fn factors(&self, cursor: Pos2, snaps: bool) -> Vec3 {
        let (center, by) =
            (self.handles.projection.project(self.handles.pivot).unwrap_or(self.pressed_at), cursor - self.pressed_at);
        let arm = self.pressed_at - center;
        let factor = if self.grip == Grip::Center {
            ((by.x - by.y) / LENGTH / 2.0).exp()
        } else {
            1.0 + by.dot(arm) / arm.length_sq().max(1.0)
        };
        let step = if snaps { SNAP_SCALE } else { 0.01 };
        let factor = snapped(factor, step).max(step);
        match self.grip {
            Grip::Axis(axis) => Vec3::select(Vec3::AXES[axis].cmpeq(Vec3::ONE), Vec3::splat(factor), Vec3::ONE),
            _ => Vec3::new(factor, factor, if self.handles.projection.is_2d { 1.0 } else { factor }),
        }
    }
}

pub fn snapped(value: f32, step: f32) -> f32 {
    (value / step).round() * step
}

/// To thousandths, which read well in a file.
pub fn rounded(vector: Vec3) -> Vec3 {
    (vector * 1000.0).round() / 1000.0
}

/// The objects that the handles act on: those that share the space of the last one.
fn handled(world: &World, selection: &[Object]) -> Vec<Object> {
    let space = |&object: &Object| (world.layer_of(object), world.anchor_of(object).is_some());
    topmost(world, selection)
        .into_iter()
        .filter(|it| selection.last().is_some_and(|last| space(last) == space(it)))
        .collect()
}

/// The objects that have no ancestor among the others. Those follow them.
pub fn topmost(world: &World, objects: &[Object]) -> Vec<Object> {
    let all: foldhash::HashSet<&Object> = objects.iter().collect();
    objects
        .iter()
        .copied()
        .filter(|&it| !world.self_and_ancestors(it).skip(1).any(|above| all.contains(&above)))
        .collect()
}
