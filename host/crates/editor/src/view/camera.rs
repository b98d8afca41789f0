//! The free camera. It replaces one layer's camera in the window only, and the simulation never sees it.

use egui::Pos2;
use glam::{EulerRot, Quat, Vec3};
use kumiki::{Key, Layer};
use kumiki_world::{Lens, View};

use super::projection::Projection;

const RADIANS_PER_POINT: f32 = 0.005;
const MAX_PITCH: f32 = 1.55;
const UNITS_PER_SECOND: f32 = 8.0;
const SPRINT_FACTOR: f32 = 5.0;
/// The assumed distance to the scene, which sets the speed of panning and zooming.
const FOCUS_DISTANCE: f32 = 12.0;
const ZOOM_PER_POINT: f32 = 0.003;

#[derive(Clone, Copy)]
pub struct EditorCamera {
    pub layer: Layer,
    pub projection: Projection,
}

impl EditorCamera {
    /// An orthographic camera pans instead, since rotating it shows nothing useful.
    pub fn rotate(&mut self, by: egui::Vec2) {
        let View { rotation, lens: Lens::Perspective { .. }, .. } = &mut self.projection.view else {
            return self.pan(by);
        };
        let (yaw, pitch, _) = rotation.to_euler(EulerRot::YXZ);
        let pitch = (pitch - by.y * RADIANS_PER_POINT).clamp(-MAX_PITCH, MAX_PITCH);
        *rotation = Quat::from_euler(EulerRot::YXZ, yaw - by.x * RADIANS_PER_POINT, pitch, 0.0);
    }

    /// Moves the camera so that the scene follows the cursor.
    pub fn pan(&mut self, by: egui::Vec2) {
        let scale =
            self.projection.units_per_point(self.projection.view.position + self.projection.forward() * FOCUS_DISTANCE);
        self.projection.view.position += self.projection.view.rotation * Vec3::new(-by.x, by.y, 0.0) * scale;
    }

    /// Zooms toward the point under the cursor.
    pub fn zoom(&mut self, points: f32, cursor: Pos2) {
        let before = self.projection.ray(cursor);
        match &mut self.projection.view.lens {
            Lens::Perspective { .. } => {
                self.projection.view.position += before.direction * points * ZOOM_PER_POINT * FOCUS_DISTANCE
            }
            Lens::Orthographic { height } => {
                *height = (*height * (-points * ZOOM_PER_POINT).exp()).clamp(1e-3, 1e7);
                self.projection.view.position += before.origin - self.projection.ray(cursor).origin;
            }
        }
    }

    pub fn fly(&mut self, keys: &[Key], seconds: f32) {
        let axis = |less, more| f32::from(keys.contains(&more)) - f32::from(keys.contains(&less));
        let (right, ahead, up) = (axis(Key::A, Key::D), axis(Key::S, Key::W), axis(Key::Q, Key::E));
        let seconds = seconds * if keys.contains(&Key::LeftShift) { SPRINT_FACTOR } else { 1.0 };
        let view = &mut self.projection.view;
        view.position += match view.lens {
            Lens::Orthographic { height } => view.rotation * Vec3::new(right, ahead, 0.0) * height * seconds,
            _ => (view.rotation * Vec3::new(right, 0.0, -ahead) + Vec3::Y * up) * UNITS_PER_SECOND * seconds,
        };
    }

    pub fn focus_on(&mut self, position: Vec3) {
        self.projection.view.position =
            position - self.projection.forward() * if self.projection.is_2d { 0.0 } else { FOCUS_DISTANCE / 2.0 };
    }
}
