//! What an effect yields.

use std::iter::{Once, once};

use crate::{Color, Shape, Transform};

/// One shape to draw for one frame, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Draw {
    rotation: [f32; 4],
    position: [f32; 3],
    shape: u32,
    scale: [f32; 3],
    /// Always 0. It fills the cache line, and leaves room to name an asset.
    reserved: u32,
    color: Color,
}

const _: () = assert!(size_of::<Draw>() == 64);

impl Draw {
    /// Any of the built-in shapes.
    #[inline]
    pub fn new(shape: Shape, transform: Transform, color: Color) -> Self {
        let Transform { rotation, position, scale } = transform;
        Self {
            rotation: rotation.to_array(),
            position: position.into(),
            shape: shape as u32,
            scale: scale.into(),
            reserved: 0,
            color,
        }
    }

    /// A cube with sides of 1.
    #[inline]
    pub fn cube(transform: Transform, color: Color) -> Self {
        Self::new(Shape::Cube, transform, color)
    }

    /// A sphere that is 1 across.
    #[inline]
    pub fn sphere(transform: Transform, color: Color) -> Self {
        Self::new(Shape::Sphere, transform, color)
    }

    /// What is drawn.
    #[inline]
    pub fn shape(&self) -> Shape {
        [Shape::Cube, Shape::Sphere, Shape::Capsule, Shape::Plane].get(self.shape as usize).copied().unwrap_or_default()
    }

    /// Where it is drawn.
    #[inline]
    pub fn transform(&self) -> Transform {
        Transform {
            rotation: glam::Quat::from_array(self.rotation),
            position: self.position.into(),
            scale: self.scale.into(),
        }
    }

    /// In which color.
    #[inline]
    pub fn color(&self) -> Color {
        self.color
    }
}

impl IntoIterator for Draw {
    type Item = Self;
    type IntoIter = Once<Self>;

    #[inline]
    fn into_iter(self) -> Once<Self> {
        once(self)
    }
}
