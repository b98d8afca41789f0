//! An instance made fit to draw, and the tests that tell whether and where it is seen.

use glam::{Mat4, Vec3, Vec3A, Vec4};

use super::camera::Camera;
use super::geometry::half_extents;
use super::{Instance, Solid};

#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub solid: Solid,
    /// In scene space. It is finite and does not mirror.
    pub instance: Instance,
}

/// The four sides of a view volume. Multiplying a point by the matrix gives its distances inside them.
pub(super) struct Sides(Mat4);

impl Sides {
    pub fn of(clip_from_scene: Mat4) -> Self {
        let [x, y, w] = [0, 1, 3].map(|row| clip_from_scene.row(row));
        Self(Mat4::from_cols(w + x, w - x, w + y, w - y).transpose())
    }
}

impl Placement {
    /// Returns `None` for an instance that draws nothing.
    pub fn new(solid: Solid, instance: &Instance, camera: &Camera) -> Option<Self> {
        let [mut x, mut y, mut z] = instance.rows.map(Vec4::from_array);
        x.w -= camera.position.x;
        y.w -= camera.position.y;
        z.w -= camera.position.z;
        let color = Vec4::from_array(instance.color);
        if !(x.is_finite() && y.is_finite() && z.is_finite() && color.is_finite() && color.w > 0.0) {
            return None;
        }
        // Every solid is symmetric in X, so this restores the winding and changes nothing else.
        if x.truncate().cross(y.truncate()).dot(z.truncate()) < 0.0 {
            (x.x, y.x, z.x) = (-x.x, -y.x, -z.x);
        }
        let rows = [x.to_array(), y.to_array(), z.to_array()];
        Some(Self { solid, instance: Instance { rows, color: color.to_array() } })
    }

    pub fn center(&self) -> Vec3 {
        self.column(3).into()
    }

    /// Whether the box around the instance may reach inside `sides`.
    pub fn touches(&self, sides: &Sides) -> bool {
        let half = half_extents(self.solid);
        let reach = |axis: usize| sides.0.mul_vec4(self.column(axis).extend(0.0)).abs() * half[axis];
        let deepest = sides.0.mul_vec4(self.column(3).extend(1.0)) + reach(0) + reach(1) + reach(2);
        deepest.cmpge(Vec4::ZERO).all()
    }

    /// Bounds the depths at which an orthographic camera sees the instance, if it does at all. A vast floor spans
    /// only the depths at which it crosses the view.
    pub fn visible_depths(&self, camera: &Camera) -> Option<(f32, f32)> {
        let to_view = camera.rotation.conjugate();
        let center = to_view * self.column(3);
        let axes = [0, 1, 2].map(|axis| to_view * self.column(axis));
        let half = half_extents(self.solid);
        let (mut nearest, mut farthest) = (camera.near, camera.far);
        // Along each of these, the box must overlap the view's cross-section, which slides with depth.
        for normal in [Vec3A::Z, axes[0].cross(axes[1]), axes[1].cross(axes[2]), axes[2].cross(axes[0])] {
            let normal = normal.normalize_or_zero();
            if normal.z.abs() > 1e-4 {
                let box_reach: f32 = (0..3).map(|axis| normal.dot(axes[axis]).abs() * half[axis]).sum();
                let view_reach = normal.truncate().abs().dot(camera.half_size);
                let middle = -normal.dot(center) / normal.z;
                let reach = (box_reach + view_reach) / normal.z.abs();
                nearest = nearest.max(middle - reach);
                farthest = farthest.min(middle + reach);
            }
        }
        // The slack keeps rounding from hiding a flat thing that faces the camera.
        (nearest <= farthest + 1e-3 * (1.0 + farthest.abs())).then_some((nearest, farthest))
    }

    fn column(&self, index: usize) -> Vec3A {
        let [x, y, z] = &self.instance.rows;
        Vec3A::new(x[index], y[index], z[index])
    }
}
