//! The free camera. It replaces one layer's camera in the window only, and the simulation never sees it.

use egui::Pos2;
use glam::{EulerRot, Quat, Vec3};
use kumiki::Key;
use kumiki_world::{Area, Lens, View};

use super::projection::Projection;

const RADIANS_PER_POINT: f32 = 0.005;
const MAX_PITCH: f32 = 1.55;
const UNITS_PER_SECOND: f32 = 8.0;
const SPRINT_FACTOR: f32 = 5.0;
const ZOOM_PER_POINT: f32 = 0.002;

#[derive(Clone)]
pub struct EditorCamera {
    /// By name, since the layer is made anew with its scene.
    pub layer: String,
    pub projection: Projection,
    /// How far ahead the point is that it orbits. It also sets the speed of panning and zooming.
    pub distance: f32,
}

/// A view of the whole box: from the front in 2D, and from above at an angle in 3D.
pub fn framing([min, max]: [Vec3; 2], is_2d: bool) -> View {
    let (center, size, area) = ((min + max) / 2.0, (max - min).max(Vec3::splat(1e-3)), Area::default());
    if is_2d {
        let lens = Lens::Orthographic { height: size.x.max(size.y) * 1.1 };
        return View { position: center, rotation: Quat::IDENTITY, lens, near: -1e4, far: 1e4, area };
    }
    let (rotation, distance) = (Quat::from_euler(EulerRot::YXZ, 0.6, -0.45, 0.0), size.length() * 1.5);
    let (position, lens) = (center + rotation * Vec3::Z * distance, Lens::Perspective { vertical_radians: 0.7 });
    View { position, rotation, lens, near: distance / 100.0, far: (distance * 10.0).max(1000.0), area }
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

    pub fn orbit(&mut self, by: egui::Vec2) {
        let ahead = self.projection.forward() * self.distance;
        self.rotate(by);
        self.projection.view.position += ahead - self.projection.forward() * self.distance;
    }

    /// Moves the camera so that the scene follows the cursor.
    pub fn pan(&mut self, by: egui::Vec2) {
        let scale =
            self.projection.units_per_point(self.projection.view.position + self.projection.forward() * self.distance);
        self.projection.view.position += self.projection.view.rotation * Vec3::new(-by.x, by.y, 0.0) * scale;
    }

    /// Zooms toward the point under the cursor.
    pub fn zoom(&mut self, points: f32, cursor: Pos2) {
        let before = self.projection.ray(cursor);
        match &mut self.projection.view.lens {
            Lens::Perspective { .. } => {
                let step = self.distance * (1.0 - (-points * ZOOM_PER_POINT).exp());
                self.projection.view.position += before.direction * step;
                self.distance = (self.distance - step).max(1.0);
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

    /// Looks at a box from the present direction. A box without a size keeps the zoom.
    pub fn focus_on(&mut self, [min, max]: [Vec3; 2]) {
        let (size, forward, view) = ((max - min).length(), self.projection.forward(), &mut self.projection.view);
        match &mut view.lens {
            _ if size == 0.0 => {}
            Lens::Orthographic { height } => *height = size * 2.0,
            Lens::Perspective { vertical_radians } => self.distance = size * 0.8 / (*vertical_radians / 2.0).tan(),
        }
        view.position = (min + max) / 2.0 - forward * if self.projection.is_2d { 0.0 } else { self.distance };
    }
}
