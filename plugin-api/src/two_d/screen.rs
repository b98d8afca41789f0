//! Between the screen and a layer's space.

use glam::{Vec2, Vec3};

use crate::glue::engine;
use crate::{Field, Layer, ReadContext, Result};

/// A half-line in a layer's space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Field)]
#[repr(C)]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Of length 1.
    pub direction: Vec3,
}

impl Ray {
    /// The point this far along it.
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    /// Where it meets the plane through `point`, if it does. The ground is `hit_plane(Vec3::ZERO, Vec3::Y)`.
    pub fn hit_plane(&self, point: Vec3, normal: Vec3) -> Option<Vec3> {
        let distance = (point - self.origin).dot(normal) / self.direction.dot(normal);
        (distance >= 0.0 && distance.is_finite()).then(|| self.at(distance))
    }
}

/// *Screen units* are those of a 2D layer without a camera: the origin is at the center, and Y is up.
///
/// The methods that take a layer read its `Camera` and that camera's `Transform`, so neither may be borrowed mutably.
impl ReadContext {
    /// The width and height of the screen in screen units.
    pub fn screen_size(&self) -> Vec2 {
        let mut size = [0.0; 2];
        (engine().screen.size)(self.raw(), &mut size);
        size.into()
    }

    /// The cursor in screen units.
    pub fn cursor_on_screen(&self) -> Vec2 {
        let mut cursor = [0.0; 2];
        (engine().screen.cursor)(self.raw(), &mut cursor);
        cursor.into()
    }

    /// The point of the layer's XY plane that is under the cursor. Where there is none, the X and Y of the camera.
    #[track_caller]
    pub fn cursor_position(&self, layer: Layer) -> Result<Vec2> {
        let ray = self.cursor_ray(layer)?;
        Ok(ray.hit_plane(Vec3::ZERO, Vec3::Z).unwrap_or(ray.origin).truncate())
    }

    /// The ray from the layer's camera through the cursor.
    #[track_caller]
    pub fn cursor_ray(&self, layer: Layer) -> Result<Ray> {
        self.screen_ray(layer, self.cursor_on_screen())
    }

    /// The ray from the layer's camera through a point in screen units.
    #[track_caller]
    pub fn screen_ray(&self, layer: Layer, point: Vec2) -> Result<Ray> {
        let mut ray = [[0.0; 3]; 2];
        self.check((engine().screen.ray)(self.raw(), layer, &point.to_array(), &mut ray))?;
        Ok(Ray { origin: ray[0].into(), direction: ray[1].into() })
    }

    /// Where a point of the layer shows, in screen units. One behind the camera shows nowhere.
    #[track_caller]
    pub fn world_to_screen(&self, layer: Layer, point: Vec3) -> Result<Option<Vec2>> {
        let mut shown = [0.0; 2];
        self.check((engine().screen.project)(self.raw(), layer, &point.to_array(), &mut shown))?;
        Ok(Some(Vec2::from(shown)).filter(|shown| shown.is_finite()))
    }
}
