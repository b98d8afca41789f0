//! What a layer's camera sees, for drawing and for the cursor.

use glam::{Quat, UVec2, Vec2, Vec3};
use kumiki::{Anchor, Camera, Layer, Object, Place, Projection, Ray, Space, Transform};

use crate::{Builtins, Pose, World};

const DEFAULT_EYE: Vec3 = Vec3::new(0.0, 6.0, 12.0);
const DEFAULT_HEIGHT_IN_3D: f32 = 10.0;

/// How large a pixel of an image, a text or a button is in a 3D layer.
const PIXEL_IN_3D: f32 = 0.01;

/// What a camera sees is at negative heights, so anchored things start this far above them.
const SCREEN_HEIGHT_IN_3D: f32 = 1000.0;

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

impl View {
    /// The ray through a point in screen units, on a screen of this height.
    pub fn ray(&self, point: Vec2, screen_height: f32) -> Ray {
        let (rotation, across) = (self.rotation.normalize(), point / screen_height * self.height());
        let (start, way) = match self.lens {
            Lens::Perspective { .. } => (Vec3::ZERO, across.extend(-1.0).normalize()),
            Lens::Orthographic { .. } => (across.extend(-self.near.min(0.0)), Vec3::NEG_Z),
        };
        Ray { origin: self.position + rotation * start, direction: rotation * way }
    }

    /// Where a point shows in screen units, unless it is behind the camera.
    pub fn project(&self, point: Vec3, screen_height: f32) -> Option<Vec2> {
        let seen = self.rotation.normalize().conjugate() * (point - self.position);
        let distance = if matches!(self.lens, Lens::Perspective { .. }) { -seen.z } else { 1.0 };
        (-seen.z > self.near.min(0.0)).then(|| seen.truncate() * screen_height / (self.height() * distance))
    }

    /// Of two flat things in one layer, the one for which this is greater is drawn over the other.
    #[inline]
    pub fn height_of(&self, position: Vec3, space: Space, anchor: Option<Place>) -> f32 {
        // Adding zero turns −0 into 0, which `total_cmp` would tell apart.
        0.0 + match (space, anchor) {
            (Space::TwoD, _) => position.z,
            (Space::ThreeD, Some(_)) => position.z + SCREEN_HEIGHT_IN_3D,
            (Space::ThreeD, None) => (position - self.position).dot(self.rotation * Vec3::Z),
        }
    }

    /// In perspective, at distance 1.
    fn height(&self) -> f32 {
        match self.lens {
            Lens::Perspective { vertical_radians } => 2.0 * (vertical_radians / 2.0).tan(),
            Lens::Orthographic { height } => height,
        }
    }
}

/// The units in a pixel of an image, a text or a button.
pub fn pixel_size(space: Space, anchor: Option<Place>) -> f32 {
    if space == Space::ThreeD && anchor.is_none() { PIXEL_IN_3D } else { 1.0 }
}

impl World {
    /// The view of the layer's camera, or else one that shows what is near the origin.
    pub fn view(&self, layer: Layer, screen: Vec2, pose: impl Fn(Object) -> Pose) -> View {
        let camera = self.camera_of(layer).and_then(|eye| Some((pose(eye), self.builtin(eye, Builtins::CAMERA)?)));
        view(self.layers[layer].settings.camera, camera, screen)
    }

    /// The object whose camera shows the layer. It reads no component.
    pub fn camera_of(&self, layer: Layer) -> Option<Object> {
        self.first_with(layer, Builtins::CAMERA)
    }

    /// Where the nearest enabled anchor, on the object or above it, fixes it to the screen.
    #[inline]
    pub fn anchor_of(&self, object: Object) -> Option<Place> {
        if self.types[Builtins::ANCHOR].tables().is_empty() {
            return None;
        }
        self.self_and_ancestors(object).find_map(|object| self.own_anchor(object))
    }

    pub fn own_anchor(&self, object: Object) -> Option<Place> {
        let anchor = self.builtin::<Anchor>(object, Builtins::ANCHOR)?;
        self.enabled(object, Builtins::ANCHOR)?.then_some(anchor.to)
    }
}

fn view(space: Space, camera: Option<(Pose, Camera)>, screen: Vec2) -> View {
    let (pose, camera) = camera.unwrap_or_else(|| {
        let mut eye = Transform::at(if space == Space::ThreeD { DEFAULT_EYE } else { Vec3::ZERO });
        eye.look_at(Vec3::ZERO);
        (Pose::of(&eye), Camera::default())
    });
    let orthographic =
        |automatic: f32| Lens::Orthographic { height: if camera.height == 0.0 { automatic } else { camera.height } };
    let (lens, near) = match (space, camera.projection) {
        // A 2D camera sits among the things that it shows, so it sees as far behind as ahead.
        (Space::TwoD, _) => (orthographic(screen.y), -camera.far),
        (_, Projection::Orthographic) => (orthographic(DEFAULT_HEIGHT_IN_3D), camera.near),
        (_, Projection::Perspective) => (Lens::Perspective { vertical_radians: camera.fov.to_radians() }, camera.near),
    };
    View { position: pose.position, rotation: pose.rotation, lens, near, far: camera.far }
}
