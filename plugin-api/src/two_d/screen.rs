//! Conversions between the screen and a layer's space.

use glam::{Vec2, Vec3};

use crate::glue::engine;
use crate::{Field, Layer, ReadContext, Result};

/// A ray in a layer's space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Field)]
#[repr(C)]
pub struct Ray {
    /// Where the ray starts.
    pub origin: Vec3,
    /// A unit vector along the ray.
    pub direction: Vec3,
}

impl Ray {
    /// Returns the point at this distance along the ray.
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    /// Returns where the ray hits the plane through `point`, or `None` if it misses. For the ground, use
    /// `hit_plane(Vec3::ZERO, Vec3::Y)`.
    pub fn hit_plane(&self, point: Vec3, normal: Vec3) -> Option<Vec3> {
        let distance = (point - self.origin).dot(normal) / self.direction.dot(normal);
        (distance >= 0.0 && distance.is_finite()).then(|| self.at(distance))
    }
}

/// *Screen units* are those of a 2D layer without a camera: the origin is at the center, and Y is up.
///
/// The methods that take a layer fail if the layer has been removed, or if its `Camera` or that camera's `Transform` is
/// mutably borrowed.
impl ReadContext {
    /// Returns the width and height of the screen in screen units.
    pub fn screen_size(&self) -> Vec2 {
        let mut size = [0.0; 2];
        (engine().screen.size)(self.raw(), (&mut size).into());
        size.into()
    }

    /// Returns the cursor's position in screen units.
    pub fn cursor_on_screen(&self) -> Vec2 {
        let mut cursor = [0.0; 2];
        (engine().screen.cursor)(self.raw(), (&mut cursor).into());
        cursor.into()
    }

    /// Returns the point of the layer's XY plane under the cursor. If the cursor's ray misses the plane, this returns
    /// the X and Y of the ray's origin.
    #[track_caller]
    pub fn cursor_position(&self, layer: Layer) -> Result<Vec2> {
        let ray = self.cursor_ray(layer)?;
        Ok(ray.hit_plane(Vec3::ZERO, Vec3::Z).unwrap_or(ray.origin).truncate())
    }

    /// Returns the ray from the layer's camera through the cursor.
    #[track_caller]
    pub fn cursor_ray(&self, layer: Layer) -> Result<Ray> {
        self.screen_ray(layer, self.cursor_on_screen())
    }

    /// Returns the ray from the layer's camera through a point in screen units.
    #[track_caller]
    pub fn screen_ray(&self, layer: Layer, point: Vec2) -> Result<Ray> {
        let mut ray = [[0.0; 3]; 2];
        self.check((engine().screen.ray)(self.raw(), layer, (&point.to_array()).into(), (&mut ray).into()))?;
        Ok(Ray { origin: ray[0].into(), direction: ray[1].into() })
    }

    /// Projects a point of the layer to screen units. Returns `None` if the point is behind the camera.
    #[track_caller]
    pub fn world_to_screen(&self, layer: Layer, point: Vec3) -> Result<Option<Vec2>> {
        let mut shown = [0.0; 2];
        self.check((engine().screen.project)(self.raw(), layer, (&point.to_array()).into(), (&mut shown).into()))?;
        Ok(Some(Vec2::from(shown)).filter(|shown| shown.is_finite()))
    }
}
