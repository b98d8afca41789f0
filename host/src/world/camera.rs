//! What a layer's camera sees, for drawing and for the cursor.

use glam::{Quat, UVec2, Vec2, Vec3};
use kumiki::{Camera, Layer, Object, Projection, Space, Transform};

use super::{Builtins, Pose, World};

const DEFAULT_EYE: Vec3 = Vec3::new(0.0, 6.0, 12.0);

/// A camera. It looks along its own −Z, with +Y up.
#[derive(Clone, Copy, Debug, Default)]
pub struct View {
    pub position: Vec3,
    pub rotation: Quat,
    pub lens: Lens,
    pub near: f32,
    pub far: f32,
}

#[derive(Clone, Copy, Debug)]
pub enum Lens {
    Perspective { vertical_radians: f32 },
    Orthographic { height: f32 },
}

impl Default for Lens {
    fn default() -> Self {
        Self::Orthographic { height: 1.0 }
    }
}

/// The part of a window that shows the game, in pixels from its top left corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    pub corner: Vec2,
    pub size: Vec2,
}

impl Viewport {
    /// All of the window, or with a virtual `resolution` the largest centered part of that shape.
    pub fn within(window: Vec2, resolution: Option<UVec2>) -> Self {
        let fitted = |shape: Vec2| (shape * (window / shape).min_element()).round().max(Vec2::ONE);
        let size = resolution.map_or(window, |resolution| fitted(resolution.as_vec2()));
        Self { corner: ((window - size) / 2.0).floor(), size }
    }
}

impl World {
    /// The view of the layer's camera, or else one that shows what is near the origin.
    pub fn view(&self, layer: Layer, _screen: Vec2, pose: impl Fn(Object) -> Pose) -> View {
        let camera = self.first::<Camera>(layer, Builtins::CAMERA).map(|(object, camera)| (pose(object), camera));
        view(self.layers[layer].settings.camera, camera)
    }
}

fn view(space: Space, camera: Option<(Pose, Camera)>) -> View {
    let (pose, camera) = camera.unwrap_or_else(|| {
        let mut eye = Transform::at(if space == Space::ThreeD { DEFAULT_EYE } else { Vec3::ZERO });
        eye.look_at(Vec3::ZERO);
        (Pose::of(&eye), Camera::default())
    });
    let (lens, near) = match (space, camera.projection) {
        // A 2D camera sits among the things that it shows, so it sees as far behind as ahead.
        (Space::TwoD, _) => (Lens::Orthographic { height: camera.height }, -camera.far),
        (_, Projection::Orthographic) => (Lens::Orthographic { height: camera.height }, camera.near),
        (_, Projection::Perspective) => (Lens::Perspective { vertical_radians: camera.fov.to_radians() }, camera.near),
    };
    View { position: pose.position, rotation: pose.rotation, lens, near, far: camera.far }
}
