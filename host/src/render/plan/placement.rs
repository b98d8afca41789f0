//! An instance made fit to draw, and the tests that tell whether and where it is seen.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec3A, Vec4};

use crate::render::Instance;
use crate::render::camera::Camera;

/// An instance as the shaders get it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct GpuInstance {
    /// In scene space, and finite.
    pub instance: Instance,
    /// Where its finish, its joints and its morph weights begin in the plan's data.
    pub starts: [u32; 3],
}

#[derive(Clone, Copy)]
pub(super) struct Placement {
    /// In [`Plan::kinds`](super::Plan::kinds).
    pub kind: u32,
    pub gpu: GpuInstance,
    /// Of the box around it, in scene space.
    pub center: Vec3,
    /// Half the size of that box, before the instance's matrix.
    pub half: Vec3,
}

/// The planes around a view volume, but for the near one. Multiplying a point by them gives its distances inside.
pub(super) struct Sides {
    around: Mat4,
    far: Vec4,
}

impl Sides {
    pub fn of(clip_from_scene: Mat4) -> Self {
        let [x, y, far, w] = [0, 1, 2, 3].map(|row| clip_from_scene.row(row));
        Self { around: Mat4::from_cols(w + x, w - x, w + y, w - y).transpose(), far }
    }

    pub fn touch_sphere(&self, center: Vec3, radius: f32) -> bool {
        let mut planes = (0..4).map(|side| self.around.row(side)).chain([self.far]);
        planes.all(|plane| plane.dot(center.extend(1.0)) + radius * plane.truncate().length() >= 0.0)
    }
}

/// The rows of an instance's matrix in scene space, or `None` if it draws nothing.
#[inline]
pub(super) fn scene_rows(instance: &Instance, camera: &Camera) -> Option<[Vec4; 3]> {
    let [mut x, mut y, mut z] = instance.rows.map(Vec4::from_array);
    x.w -= camera.position.x;
    y.w -= camera.position.y;
    z.w -= camera.position.z;
    let color = Vec4::from_array(instance.color);
    (x.is_finite() && y.is_finite() && z.is_finite() && color.is_finite() && color.w > 0.0).then_some([x, y, z])
}

#[inline]
pub(super) fn mirrors([x, y, z]: [Vec4; 3]) -> bool {
    x.truncate().cross(y.truncate()).dot(z.truncate()) < 0.0
}

impl Placement {
    /// Whether the box around the instance may reach inside `sides`.
    #[inline]
    pub fn touches(&self, sides: &Sides) -> bool {
        let axes = [0, 1, 2].map(|axis| self.column(axis).extend(0.0) * self.half[axis]);
        let center = self.center.extend(1.0);
        let reach = |axis: usize| sides.around.mul_vec4(axes[axis]).abs();
        let depth = |axis: usize| sides.far.dot(axes[axis]).abs();
        (sides.around.mul_vec4(center) + reach(0) + reach(1) + reach(2)).cmpge(Vec4::ZERO).all()
            && sides.far.dot(center) + depth(0) + depth(1) + depth(2) >= 0.0
    }

    /// Bounds the depths at which an orthographic camera sees the instance, if it does at all. A vast floor spans
    /// only the depths at which it crosses the view.
    pub fn visible_depths(&self, camera: &Camera) -> Option<(f32, f32)> {
        let to_view = camera.rotation.conjugate();
        let center = to_view * Vec3A::from(self.center);
        let axes = [0, 1, 2].map(|axis| to_view * self.column(axis));
        let (mut nearest, mut farthest) = (camera.near, camera.far);
        // Along each of these, the box must overlap the view's cross-section, which slides with depth.
        for normal in [Vec3A::Z, axes[0].cross(axes[1]), axes[1].cross(axes[2]), axes[2].cross(axes[0])] {
            let normal = normal.normalize_or_zero();
            if normal.z.abs() > 1e-4 {
                let box_reach: f32 = (0..3).map(|axis| normal.dot(axes[axis]).abs() * self.half[axis]).sum();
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

    #[inline]
    fn column(&self, index: usize) -> Vec3A {
        let [x, y, z] = &self.gpu.instance.rows;
        Vec3A::new(x[index], y[index], z[index])
    }
}
