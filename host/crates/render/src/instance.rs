//! The built-in shapes, and one instance of a mesh as the shaders read it.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

/// The built-in meshes, all centered on the origin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BuiltinShape {
    /// Side 1.
    Cube,
    /// Diameter 1.
    Sphere,
    /// Diameter 1, height 2, along Y.
    Capsule,
    /// 1 by 1 in X and Z, and visible from both sides.
    Plane,
}

impl BuiltinShape {
    pub const ALL: [Self; 4] = [Self::Cube, Self::Sphere, Self::Capsule, Self::Plane];

    /// Half the size of the shape's bounding box.
    #[inline]
    pub(crate) fn half_size(self) -> Vec3 {
        match self {
            Self::Cube | Self::Sphere => Vec3::splat(0.5),
            Self::Capsule => Vec3::new(0.5, 1.0, 0.5),
            Self::Plane => Vec3::new(0.5, 0.0, 0.5),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Instance {
    /// The top three rows of the model matrix. It may mirror, shear or be singular.
    pub rows: [[f32; 4]; 3],
    /// Linear RGB, and straight alpha from 0 to 1.
    pub color: [f32; 4],
}

impl Instance {
    /// The number of rows that one instance takes in the shaders' data buffer.
    pub(crate) const ROWS: u32 = 4;

    #[inline]
    pub fn vectors(&self) -> [Vec4; 3] {
        [Vec4::from_array(self.rows[0]), Vec4::from_array(self.rows[1]), Vec4::from_array(self.rows[2])]
    }

    /// Returns false for an instance that is fully transparent or has a non-finite value.
    #[inline]
    pub(crate) fn is_visible(&self) -> bool {
        let ([x, y, z], color) = (self.vectors(), Vec4::from_array(self.color));
        x.is_finite() && y.is_finite() && z.is_finite() && color.is_finite() && color.w > 0.0
    }
}
