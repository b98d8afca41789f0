//! World transforms.

use glam::{Mat3, Mat4, Quat, Vec3};
use kumiki::Transform;

/// A world transform, decomposed for interpolation: stretch, then rotate, then translate.
///
/// The stretch is a full matrix, because a rotated child of a non-uniformly scaled parent is sheared.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub rotation: Quat,
    pub position: Vec3,
    pub stretch: Mat3,
}

impl Pose {
    pub const IDENTITY: Self = Self { rotation: Quat::IDENTITY, position: Vec3::ZERO, stretch: Mat3::IDENTITY };

    #[inline]
    pub fn of(transform: &Transform) -> Self {
        Self {
            rotation: transform.rotation,
            position: transform.position,
            stretch: Mat3::from_diagonal(transform.scale),
        }
    }

    /// Composes two poses: returns the world pose of a child whose local pose is `inner`.
    #[must_use]
    pub fn then(&self, inner: &Self) -> Self {
        let turn = Mat3::from_quat(inner.rotation);
        Self {
            rotation: self.rotation * inner.rotation,
            position: self.position + self.rotation * (self.stretch * inner.position),
            stretch: turn.transpose() * self.stretch * turn * inner.stretch,
        }
    }

    /// The local pose that gives this world pose under `parent`. Returns `None` if that has no size.
    pub fn relative_to(&self, parent: &Self) -> Option<Self> {
        // A 2D parent may have a Z scale of zero.
        let z_axis = Some(parent.stretch.z_axis).filter(|&axis| axis != Vec3::ZERO).unwrap_or(Vec3::Z);
        let shrink = Some(Mat3 { z_axis, ..parent.stretch }.inverse()).filter(Mat3::is_finite)?;
        let rotation = parent.rotation.inverse() * self.rotation;
        let (position, turn) =
            (parent.rotation.inverse() * (self.position - parent.position), Mat3::from_quat(rotation));
        Some(Self { rotation, position: shrink * position, stretch: turn.transpose() * shrink * turn * self.stretch })
    }

    #[inline]
    #[must_use]
    pub fn lerp(&self, to: &Self, amount: f32) -> Self {
        Self {
            rotation: if self.rotation == to.rotation { to.rotation } else { self.rotation.lerp(to.rotation, amount) },
            position: self.position.lerp(to.position, amount),
            stretch: self.stretch * (1.0 - amount) + to.stretch * amount,
        }
    }

    /// The rotation and stretch, without the translation.
    #[inline]
    pub fn linear(&self) -> Mat3 {
        Mat3::from_quat(self.rotation) * self.stretch
    }

    pub fn to_matrix(self) -> Mat4 {
        let linear = self.linear();
        Mat4::from_cols(
            linear.x_axis.extend(0.0),
            linear.y_axis.extend(0.0),
            linear.z_axis.extend(0.0),
            self.position.extend(1.0),
        )
    }

    /// Leaves out any shear.
    pub fn to_transform(self) -> Transform {
        let scale = Vec3::new(self.stretch.x_axis.x, self.stretch.y_axis.y, self.stretch.z_axis.z);
        Transform { rotation: self.rotation, position: self.position, scale }
    }
}

impl Default for Pose {
    fn default() -> Self {
        Self::IDENTITY
    }
}
