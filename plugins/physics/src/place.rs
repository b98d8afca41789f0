//! A transform that stays exact through mirrored and unevenly scaled parents.

use kumiki::prelude::*;

/// Stretch, then rotate, then translate. Field names are part of saves.
#[derive(Clone, Copy, PartialEq, Field)]
pub struct Place {
    pub position: Vec3,
    pub rotation: Quat,
    /// The length of each axis, which is negative if the axis is mirrored.
    pub scale: Vec3,
    /// The whole stretch, where `scale` cannot express it: for a rotated child of an unevenly scaled parent.
    pub sheared: Option<Mat3>,
}

impl Default for Place {
    fn default() -> Self {
        Transform::IDENTITY.into()
    }
}

impl From<Transform> for Place {
    fn from(transform: Transform) -> Self {
        Self { position: transform.position, rotation: transform.rotation, scale: transform.scale, sheared: None }
    }
}

impl Place {
    pub fn stretch(&self) -> Mat3 {
        self.sheared.unwrap_or_else(|| Mat3::from_diagonal(self.scale))
    }

    pub fn transform_point(&self, point: Vec3) -> Vec3 {
        self.position + self.rotation * (self.stretch() * point)
    }

    pub fn inverse_transform_point(&self, point: Vec3) -> Vec3 {
        let stretched = self.rotation.inverse() * (point - self.position);
        self.sheared.map_or(stretched / self.scale, |stretch| stretch.inverse() * stretched)
    }

    /// The local rotation that gives a child this rotation in world space.
    pub fn inverse_transform_rotation(&self, rotation: Quat) -> Quat {
        self.mirror(self.rotation.inverse() * rotation)
    }

    /// The place of a child. Under an even scale, the child's scale stays the same bit for bit while it rotates,
    /// because any change would rebuild its collider's shape.
    pub fn then(&self, child: &Self) -> Self {
        let turn = self.mirror(child.rotation);
        let (position, rotation) = (self.transform_point(child.position), self.rotation * turn);
        let is_even = self.scale.abs() == Vec3::splat(self.scale.x.abs());
        let stretch = match (self.sheared, child.sheared) {
            (None, None) if is_even || turn == Quat::IDENTITY => {
                return Self { position, rotation, scale: self.scale * child.scale, sheared: None };
            }
            (None, Some(stretch)) if is_even => self.stretch() * stretch,
            _ => {
                let [before, after] = [child.rotation, turn.conjugate()].map(|it| Mat3::from_quat(it.normalize()));
                after * self.stretch() * before * child.stretch()
            }
        };
        let axes = [stretch.x_axis, stretch.y_axis, stretch.z_axis];
        let scale = Vec3::from(axes.map(Vec3::length)) * (self.scale * child.scale).signum();
        // Quarter turns leave only rounding errors.
        let is_upright = |index: usize| (axes[index] / scale[index]).abs_diff_eq(Vec3::AXES[index], 1e-5);
        Self { position, rotation, scale, sheared: (!(0..3).all(is_upright)).then_some(stretch) }
    }

    /// A rotation as it looks in the mirror that the negative axes form.
    fn mirror(&self, rotation: Quat) -> Quat {
        let signs = self.scale.signum();
        Quat::from_vec4((rotation.xyz() * signs * signs.element_product()).extend(rotation.w))
    }
}
