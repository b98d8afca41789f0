//! Moving an object by dragging it.

use egui::Pos2;
use glam::{Mat3, Vec3};
use kumiki::{Object, Transform};
use kumiki_world::{Builtins, World};

use super::geometry::intersect_plane;
use super::projection::Projection;

/// If the sine of the angle between the view ray and the ground is below this, drag in the view plane instead.
const MIN_GROUND_SINE: f32 = 0.15;

pub struct Drag {
    pub object: Object,
    pub axis: Option<usize>,
    /// Captured when the drag starts. Otherwise a camera that follows the object would make it run away.
    projection: Projection,
    /// The plane in which the cursor moves: an origin and two orthonormal axes.
    plane: [Vec3; 3],
    pressed_at: Pos2,
    start: Vec3,
    into_parent: Mat3,
}

impl Drag {
    /// Starts a drag at `position`, on the object itself or on the gizmo arrow of `axis`.
    pub fn new(
        world: &World,
        object: Object,
        projection: Projection,
        (at, position): (Pos2, Vec3),
        axis: Option<usize>,
    ) -> Option<Self> {
        let start = world.builtin::<Transform>(object, Builtins::TRANSFORM)?.position;
        let parent = world.parent(object).map(|parent| world.current_pose(parent)).unwrap_or_default();
        let (dir, rotation) = (projection.ray(at).direction, projection.view.rotation);
        let (x, y) = match axis.map(|axis| Vec3::AXES[axis]) {
            Some(axis) => (axis, axis.cross(dir).try_normalize()?),
            None if projection.is_2d => (Vec3::X, Vec3::Y),
            None if dir.y.abs() > MIN_GROUND_SINE => (Vec3::X, Vec3::Z),
            None => (rotation * Vec3::X, rotation * Vec3::Y),
        };
        // A 2D parent may have a Z scale of zero, which could not be inverted.
        let z_axis = Some(parent.linear().z_axis).filter(|&axis| axis != Vec3::ZERO).unwrap_or(Vec3::Z);
        let into_parent = Mat3 { z_axis, ..parent.linear() }.inverse();
        Some(Self { object, axis, projection, plane: [position, x, y], pressed_at: at, start, into_parent })
    }

    /// The object's local position with the cursor at `point`. Returns `None` if `point` is beyond the horizon.
    pub fn position(&self, point: Pos2) -> Option<Vec3> {
        let [position, x, y] = self.plane;
        let [from, to] =
            [self.pressed_at, point].map(|point| intersect_plane(position, x, y, self.projection.ray(point)));
        let moved = x * (to.x - from.x) + if self.axis.is_some() { Vec3::ZERO } else { y * (to.y - from.y) };
        // Round to thousandths, which read well in a file, and do not let rounding errors move the other axes.
        let moved = self.into_parent * moved;
        let rounded = ((self.start + moved) * 1000.0).round() / 1000.0;
        let position = Vec3::select(moved.abs().cmplt(Vec3::splat(1e-4)), self.start, rounded);
        (to.z >= 0.0 && position.is_finite()).then_some(position)
    }
}
