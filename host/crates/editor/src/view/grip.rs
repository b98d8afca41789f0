//! An object that is being dragged.

use egui::Pos2;
use glam::{Mat3, Vec3};
use kumiki::{Object, Transform};
use kumiki_world::{Builtins, World};

use super::figures::meet;
use super::sight::Sight;

/// A view that meets the ground at less than this sine drags things upright instead of along it.
const SHALLOWEST: f32 = 0.15;

pub struct Grip {
    pub object: Object,
    pub axis: Option<usize>,
    /// As at the start. A camera that follows the object would otherwise carry it away.
    sight: Sight,
    /// The plane in which the cursor moves: a place, and two axes of length 1 at right angles.
    plane: [Vec3; 3],
    pressed_at: Pos2,
    start: Vec3,
    into_parent: Mat3,
}

impl Grip {
    /// Takes hold at `place`, of the object itself or of the arrow of one axis.
    pub fn new(
        world: &World,
        object: Object,
        sight: Sight,
        (at, place): (Pos2, Vec3),
        axis: Option<usize>,
    ) -> Option<Self> {
        let start = world.builtin::<Transform>(object, Builtins::TRANSFORM)?.position;
        let parent = world.parent(object).map(|parent| world.current_pose(parent)).unwrap_or_default();
        let (way, turn) = (sight.ray(at).direction, sight.view.rotation);
        let (x, y) = match axis.map(|axis| Vec3::AXES[axis]) {
            Some(axis) => (axis, axis.cross(way).try_normalize()?),
            None if sight.is_flat => (Vec3::X, Vec3::Y),
            None if way.y.abs() > SHALLOWEST => (Vec3::X, Vec3::Z),
            None => (turn * Vec3::X, turn * Vec3::Y),
        };
        // A 2D parent may well have no depth.
        let z_axis = Some(parent.linear().z_axis).filter(|&axis| axis != Vec3::ZERO).unwrap_or(Vec3::Z);
        let into_parent = Mat3 { z_axis, ..parent.linear() }.inverse();
        Some(Self { object, axis, sight, plane: [place, x, y], pressed_at: at, start, into_parent })
    }

    /// The object's own position with the cursor at `point`, unless that is beyond the horizon.
    pub fn position(&self, point: Pos2) -> Option<Vec3> {
        let [place, x, y] = self.plane;
        let [from, to] = [self.pressed_at, point].map(|point| meet(place, x, y, self.sight.ray(point)));
        let moved = x * (to.x - from.x) + if self.axis.is_some() { Vec3::ZERO } else { y * (to.y - from.y) };
        // Thousandths read well in a file, and rounding errors leave the other axes alone.
        let moved = self.into_parent * moved;
        let rounded = ((self.start + moved) * 1000.0).round() / 1000.0;
        let position = Vec3::select(moved.abs().cmplt(Vec3::splat(1e-4)), self.start, rounded);
        (to.z >= 0.0 && position.is_finite()).then_some(position)
    }
}
