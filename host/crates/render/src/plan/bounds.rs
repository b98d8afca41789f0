//! Oriented bounding boxes, view frustums, and the visibility tests between them.

use glam::{Mat4, Vec3, Vec3A, Vec4};

use crate::camera::Camera;
use crate::{BuiltinShape, Instance};

/// A box in scene space.
#[derive(Clone, Copy)]
pub(super) struct OrientedBox {
    pub center: Vec3A,
    axes: [Vec3A; 3],
    /// The half extents, as multiples of `axes`.
    half: Vec3,
}

/// The planes of a view volume, except the near plane. A point's dot product with a plane is its distance inside.
pub(super) struct Frustum(pub [Vec4; 5]);

impl Frustum {
    pub fn of(clip_from_scene: Mat4) -> Self {
        let [x, y, far, w] = [0, 1, 2, 3].map(|row| clip_from_scene.row(row));
        Self([w + x, w - x, w + y, w - y, far])
    }

    /// Contains the sphere, and is open on one side.
    pub fn around(center: Vec3, radius: f32) -> Self {
        Self(
            [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z]
                .map(|normal| normal.extend(radius - normal.dot(center))),
        )
    }

    /// A frustum that is `factor` times as wide and as high, with no far plane.
    pub fn widened(&self, factor: f32) -> Self {
        let [left, right, bottom, top, _] = self.0;
        let more = (left + right) / 2.0 * (factor - 1.0);
        Self([left + more, right + more, bottom + more, top + more, Vec4::W])
    }

    pub fn intersects_sphere(&self, center: Vec3, radius: f32) -> bool {
        self.0.iter().all(|plane| plane.dot(center.extend(1.0)) + radius * plane.truncate().length() >= 0.0)
    }
}

/// The rows of an instance's matrix in scene space.
#[inline]
pub(super) fn scene_rows(instance: &Instance, camera: &Camera) -> [Vec4; 3] {
    let ([x, y, z], eye) = (instance.vectors(), camera.position);
    [x.with_w(x.w - eye.x), y.with_w(y.w - eye.y), z.with_w(z.w - eye.z)]
}

impl OrientedBox {
    /// The box with this center and half size, transformed by the matrix with these rows.
    #[inline]
    pub fn new([x, y, z]: [Vec4; 3], center: Vec3, half: Vec3) -> Self {
        let matrix = Mat4::from_cols(x, y, z, Vec4::W).transpose();
        let axes = [Vec3A::from_vec4(matrix.x_axis), Vec3A::from_vec4(matrix.y_axis), Vec3A::from_vec4(matrix.z_axis)];
        Self { center: Vec3A::from_vec4(matrix * center.extend(1.0)), axes, half }
    }

    #[inline]
    pub fn of_shape(shape: BuiltinShape, instance: &Instance, camera: &Camera) -> Self {
        Self::new(scene_rows(instance, camera), Vec3::ZERO, shape.half_size())
    }

    /// Whether the box may intersect the frustum.
    #[inline]
    pub fn intersects(&self, Frustum([left, right, bottom, top, far]): &Frustum) -> bool {
        let around = Mat4::from_cols(*left, *right, *bottom, *top).transpose();
        let (center, axis) = (self.center.extend(1.0), |axis: usize| self.axes[axis].extend(0.0) * self.half[axis]);
        let reach = |index: usize| (around * axis(index)).abs();
        let depth = |index: usize| far.dot(axis(index)).abs();
        (around * center + reach(0) + reach(1) + reach(2)).cmpge(Vec4::ZERO).all()
            && far.dot(center) + depth(0) + depth(1) + depth(2) >= 0.0
    }

    /// Whether it encloses the point, and is at most one unit wide in two directions, as a lamp is and a room is not.
    pub fn is_lamp_around(&self, point: Vec3) -> bool {
        let (offset, lengths) = (Vec3A::from(point) - self.center, self.axes.map(Vec3A::length_squared));
        (0..3).all(|axis| offset.dot(self.axes[axis]).abs() <= self.half[axis] * lengths[axis])
            && (0..3).filter(|&axis| self.half[axis] * lengths[axis].sqrt() > 0.501).count() <= 1
    }

    /// The range of depths at which an orthographic camera may see the box, or `None` if it cannot. A huge floor spans
    /// only the depths at which it crosses the view.
    pub fn visible_depths(&self, camera: &Camera) -> Option<(f32, f32)> {
        let to_view = camera.rotation.conjugate();
        let (center, axes) = (to_view * self.center, self.axes.map(|axis| to_view * axis));
        let (mut nearest, mut farthest) = (camera.near, camera.far);
        // Along each of these axes, the box must overlap the view's cross-section, which shifts with depth.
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
        // The tolerance keeps rounding errors from culling a flat box that faces the camera.
        (nearest <= farthest + 1e-3 * (1.0 + farthest.abs())).then_some((nearest, farthest))
    }
}
