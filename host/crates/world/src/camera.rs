//! Layer cameras: the view used for rendering and cursor picking, and screen anchors.

use glam::{Quat, UVec2, Vec2, Vec3};
use kumiki::{Anchor, Camera, Layer, Object, Place, Projection, Ray, Space, Transform};

use crate::{Builtins, Pose, World};

const DEFAULT_EYE: Vec3 = Vec3::new(0.0, 6.0, 12.0);
const DEFAULT_HEIGHT_IN_3D: f32 = 10.0;

/// The size of one image, text or button pixel in a 3D layer, in world units.
const PIXEL_IN_3D: f32 = 0.01;

/// Everything in front of a camera has a negative sort height, so anchored objects start this far above it.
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
    /// Returns the whole window or, given a virtual `resolution`, the largest centered area with that aspect ratio.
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

    /// Projects a point to screen units. Returns `None` if it is behind the camera.
    pub fn project(&self, point: Vec3, screen_height: f32) -> Option<Vec2> {
        let seen = self.rotation.normalize().conjugate() * (point - self.position);
        let distance = if matches!(self.lens, Lens::Perspective { .. }) { -seen.z } else { 1.0 };
        (-seen.z > self.near.min(0.0)).then(|| seen.truncate() * screen_height / (self.height() * distance))
    }

    /// The sort key of a 2D drawable within its layer. The one with the greater key is drawn on top.
    #[inline]
    pub fn height_of(&self, position: Vec3, space: Space, anchor: Option<Place>) -> f32 {
        // Adding zero turns −0 into 0, which `total_cmp` would tell apart.
        0.0 + match (space, anchor) {
            (Space::TwoD, _) => position.z,
            (Space::ThreeD, Some(_)) => position.z + SCREEN_HEIGHT_IN_3D,
            (Space::ThreeD, None) => (position - self.position).dot(self.rotation * Vec3::Z),
        }
    }

    /// The visible height. For a perspective lens it is measured at distance 1.
    fn height(&self) -> f32 {
        match self.lens {
            Lens::Perspective { vertical_radians } => 2.0 * (vertical_radians / 2.0).tan(),
            Lens::Orthographic { height } => height,
        }
    }
}

/// The size of one image, text or button pixel, in the units of its space.
pub fn pixel_size(space: Space, anchor: Option<Place>) -> f32 {
    if space == Space::ThreeD && anchor.is_none() { PIXEL_IN_3D } else { 1.0 }
}

impl World {
    /// The view of the layer's camera. Without a camera, returns a default view of the origin.
    pub fn view(&self, layer: Layer, screen: Vec2, pose: impl Fn(Object) -> Pose) -> View {
        let camera = self.camera_of(layer).and_then(|eye| Some((pose(eye), self.builtin(eye, Builtins::CAMERA)?)));
        view(self.layers[layer].settings.camera, camera, screen)
    }

    /// The object whose camera renders the layer. Reads no component data.
    pub fn camera_of(&self, layer: Layer) -> Option<Object> {
        self.first_with(layer, Builtins::CAMERA)
    }

    /// The screen position of the nearest enabled anchor on the object or its ancestors.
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
        // A 2D camera sits in the same plane as what it renders, so it sees as far behind as ahead.
        (Space::TwoD, _) => (orthographic(screen.y), -camera.far),
        (_, Projection::Orthographic) => (orthographic(DEFAULT_HEIGHT_IN_3D), camera.near),
        (_, Projection::Perspective) => (Lens::Perspective { vertical_radians: camera.fov.to_radians() }, camera.near),
    };
    View { position: pose.position, rotation: pose.rotation, lens, near, far: camera.far }
}
