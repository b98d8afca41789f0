//! The position, rotation and scale of an object.

use glam::{Mat3, Mat4, Quat, Vec3};

use crate::component;

/// An object's position, rotation and scale relative to its parent.
///
/// Space is right-handed: +X is right, +Y is up and −Z is forward.
#[component(of = "Transform")]
#[derive(Clone, Copy, Debug, PartialEq)]
// The layout is part of the ABI, so that every plugin works on the engine's memory directly.
#[repr(C, align(16))]
pub struct Transform {
    /// Files and scripts write the rotation as Euler angles `[x, y, z]` in degrees, composed Y·X·Z.
    pub rotation: Quat,
    /// The position in the parent's space.
    pub position: Vec3,
    /// The scale along the object's own axes.
    pub scale: Vec3,
}

impl Transform {
    /// At the origin, with no rotation and a scale of 1. This is the default.
    pub const IDENTITY: Self = Self::at(Vec3::ZERO);

    /// A transform at `position`, with no rotation and a scale of 1.
    #[inline]
    pub const fn at(position: Vec3) -> Self {
        Self { rotation: Quat::IDENTITY, position, scale: Vec3::ONE }
    }

    /// Returns this transform with the given rotation.
    #[inline]
    #[must_use]
    pub const fn with_rotation(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// Returns this transform with the given scale.
    #[inline]
    #[must_use]
    pub const fn with_scale(self, scale: Vec3) -> Self {
        Self { scale, ..self }
    }

    /// Applies `rotation` on top of the current rotation, about the parent's axes.
    #[inline]
    pub fn rotate(&mut self, rotation: Quat) {
        self.rotation = (rotation * self.rotation).normalize();
    }

    /// Rotates about the parent's X axis.
    #[inline]
    pub fn rotate_x_degrees(&mut self, degrees: f32) {
        self.rotate(Quat::from_rotation_x(degrees.to_radians()));
    }

    /// Rotates about the parent's Y axis, counterclockwise as seen from above.
    #[inline]
    pub fn rotate_y_degrees(&mut self, degrees: f32) {
        self.rotate(Quat::from_rotation_y(degrees.to_radians()));
    }

    /// Rotates about the parent's Z axis.
    #[inline]
    pub fn rotate_z_degrees(&mut self, degrees: f32) {
        self.rotate(Quat::from_rotation_z(degrees.to_radians()));
    }

    /// Rotates so that [`Self::forward`] points at `target`, with +Y as up. Does nothing if the position is `target`.
    pub fn look_at(&mut self, target: Vec3) {
        if let Some(back) = (self.position - target).try_normalize() {
            let right = Vec3::Y.cross(back).try_normalize().unwrap_or(Vec3::X);
            self.rotation = Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back));
        }
    }

    /// Returns this transform rotated as by [`Self::look_at`].
    #[must_use]
    pub fn looking_at(mut self, target: Vec3) -> Self {
        self.look_at(target);
        self
    }

    /// The object's own −Z axis.
    #[inline]
    pub fn forward(&self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }

    /// The object's own +X axis.
    #[inline]
    pub fn right(&self) -> Vec3 {
        self.rotation * Vec3::X
    }

    /// The object's own +Y axis.
    #[inline]
    pub fn up(&self) -> Vec3 {
        self.rotation * Vec3::Y
    }

    /// Returns the matrix that scales, then rotates, then translates.
    #[inline]
    pub fn to_matrix(&self) -> Mat4 {
        Mat4::from_scale_rotation_translation(self.scale, self.rotation, self.position)
    }
}

impl Default for Transform {
    #[inline]
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// A view of only the position of a [`Transform`], for placing an object without changing its rotation and scale.
#[component(of = "Transform")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct At(#[field(name = "position")] pub Vec3);
