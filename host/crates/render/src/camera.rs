//! A validated [`View`], and its projection.

use std::f32::consts::PI;

use glam::{Mat4, Quat, Vec2, Vec3, Vec4};
use kumiki_world::{Lens, View};

pub(crate) struct Camera {
    pub position: Vec3,
    pub rotation: Quat,
    pub near: f32,
    pub far: f32,
    pub is_perspective: bool,
    /// Half the width and height of the view; for a perspective camera, at distance 1.
    pub half_size: Vec2,
    pub clip_from_scene: Mat4,
}

impl Camera {
    /// For a viewport of `size` pixels. Returns `None` for a degenerate or non-finite view.
    pub fn new(view: &View, size: Vec2) -> Option<Self> {
        let View { position, near, far, .. } = *view;
        let rotation = Quat::from_vec4(Vec4::from(view.rotation).try_normalize()?);
        let (is_perspective, half_height, z_column, w_column) = match view.lens {
            Lens::Perspective { vertical_radians } if vertical_radians > 0.0 && vertical_radians < PI && near > 0.0 => {
                // In this form `far` may be infinite.
                let slope = near / (far - near);
                let half_height = (vertical_radians / 2.0).tan();
                (true, half_height, Vec4::new(0.0, 0.0, slope, -1.0), Vec4::Z * near * (1.0 + slope))
            }
            Lens::Orthographic { height } if height > 0.0 => {
                let slope = 1.0 / (far - near);
                (false, height / 2.0, Vec4::Z * slope, Vec4::new(0.0, 0.0, 1.0 + near * slope, 1.0))
            }
            _ => return None,
        };
        let half_size = Vec2::new(half_height * (size.x / size.y), half_height);
        let projection = Mat4::from_cols(Vec4::X / half_size.x, Vec4::Y / half_size.y, z_column, w_column);
        let clip_from_scene = projection * Mat4::from_quat(rotation.conjugate());
        (near < far && position.is_finite() && half_size.is_finite() && clip_from_scene.is_finite()).then_some(Self {
            position,
            rotation,
            near,
            far,
            is_perspective,
            half_size,
            clip_from_scene,
        })
    }

    /// The `[a, b, c, d]` for which a stored depth `z` is at the distance `(a * z + b) / (c * z + d)`.
    pub fn depth_terms(&self) -> [f32; 4] {
        let (near, far, slope) = (self.near, self.far, self.near / (self.far - self.near));
        if self.is_perspective { [0.0, near * (1.0 + slope), 1.0, slope] } else { [near - far, far, 0.0, 1.0] }
    }

    pub fn forward(&self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }
}
