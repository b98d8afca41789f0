//! Layer cameras: the view used for rendering and cursor picking, and screen anchors.

use std::cmp::Reverse;

use glam::{Quat, UVec2, Vec2, Vec3};
use kumiki::{Anchor, Asset, Camera, Layer, Object, Place, Projection, Ray, Space, Transform};

use crate::{Builtins, Pose, World};

const DEFAULT_EYE: Vec3 = Vec3::new(0.0, 6.0, 12.0);
const DEFAULT_HEIGHT_IN_3D: f32 = 10.0;

/// The size of one image, text or button pixel in a 3D layer, in world units.
const PIXEL_IN_3D: f32 = 0.01;

/// Everything in front of a camera has a negative sort height, so anchored objects start this far above it.
const SCREEN_HEIGHT_IN_3D: f32 = 1000.0;

/// A camera. It looks along its own −Z, with +Y up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct View {
    pub position: Vec3,
    pub rotation: Quat,
    pub lens: Lens,
    pub near: f32,
    pub far: f32,
    pub area: Area,
}

/// A part of a picture, as fractions of its size from its top left corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    pub corner: Vec2,
    pub size: Vec2,
}

impl Default for Area {
    fn default() -> Self {
        Self { corner: Vec2::ZERO, size: Vec2::ONE }
    }
}

impl Area {
    /// Returns `None` unless a camera's viewport has a size and lies within the picture.
    pub fn of(camera: &Camera) -> Option<Self> {
        let [x, y, width, height] = camera.viewport;
        let (corner, size) = (Vec2::new(x, y), Vec2::new(width, height));
        let fits = corner.cmpge(Vec2::ZERO) & size.cmpgt(Vec2::ZERO) & (corner + size).cmple(Vec2::splat(1.001));
        fits.all().then_some(Self { corner, size })
    }

    /// Its center in screen units.
    fn center(self, screen: Vec2) -> Vec2 {
        (self.corner + self.size / 2.0 - 0.5) * screen * Vec2::new(1.0, -1.0)
    }

    /// Areas that only touch do not overlap.
    pub fn overlaps(self, other: Self) -> bool {
        ((self.corner + self.size).min(other.corner + other.size) - self.corner.max(other.corner)).min_element() > 1e-3
    }

    pub fn contains(self, point: Vec2, screen: Vec2) -> bool {
        (point - self.center(screen)).abs().cmple(self.size * screen / 2.0).all()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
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

/// A virtual resolution.
#[derive(Clone, Copy, Debug)]
pub struct Resolution {
    pub size: UVec2,
    /// Whether it is enlarged only by whole numbers.
    pub integer_scale: bool,
}

impl Viewport {
    /// Returns the whole window or, given a virtual `resolution`, the largest centered area with that aspect ratio.
    /// `scale_factor` is the number of physical pixels in one of `window`.
    pub fn within(window: Vec2, scale_factor: f32, resolution: Option<Resolution>) -> Self {
        let (size, scale_factor) = match resolution.map(|it| (it.size.as_vec2(), it.integer_scale)) {
            Some((shape, true)) if (window * scale_factor).round().cmpge(shape).all() => {
                (shape * ((window * scale_factor).round() / shape).min_element().floor() / scale_factor, scale_factor)
            }
            Some((shape, _)) => ((shape * (window / shape).min_element()).round().max(Vec2::ONE), 1.0),
            None => (window, 1.0),
        };
        Self { corner: ((window - size) * scale_factor / 2.0).floor() / scale_factor, size }
    }

    /// Adjacent areas meet exactly. The result is at least one pixel.
    #[must_use]
    pub fn part(self, area: Area) -> Self {
        let low = (area.corner * self.size).round().min(self.size - 1.0);
        let high = ((area.corner + area.size) * self.size).round().clamp(low + 1.0, self.size);
        Self { corner: self.corner + low, size: high - low }
    }
}

impl View {
    /// The ray through a point in screen units, on a screen of this size.
    pub fn ray(&self, point: Vec2, screen: Vec2) -> Ray {
        let across = (point - self.area.center(screen)) / (screen.y * self.area.size.y) * self.height();
        let rotation = self.rotation.normalize();
        let (start, way) = match self.lens {
            Lens::Perspective { .. } => (Vec3::ZERO, across.extend(-1.0).normalize()),
            Lens::Orthographic { .. } => (across.extend(-self.near.min(0.0)), Vec3::NEG_Z),
        };
        Ray { origin: self.position + rotation * start, direction: rotation * way }
    }

    /// Projects a point to screen units. Returns `None` if it is behind the camera.
    pub fn project(&self, point: Vec3, screen: Vec2) -> Option<Vec2> {
        let seen = self.rotation.normalize().conjugate() * (point - self.position);
        let distance = if matches!(self.lens, Lens::Perspective { .. }) { -seen.z } else { 1.0 };
        (-seen.z > self.near.min(0.0)).then(|| {
            seen.truncate() * (screen.y * self.area.size.y) / (self.height() * distance) + self.area.center(screen)
        })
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
    /// The view of the layer's main camera. Without a camera, returns a default view of the origin.
    pub fn view(&self, layer: Layer, screen: Vec2, pose: impl Fn(Object) -> Pose) -> View {
        self.view_through(layer, self.camera_of(layer), screen, pose)
    }

    /// The view of one camera, or without one the default view, in a picture of this size.
    pub fn view_through(&self, layer: Layer, eye: Option<Object>, size: Vec2, pose: impl Fn(Object) -> Pose) -> View {
        let camera = eye.and_then(|eye| Some((pose(eye), self.builtin(eye, Builtins::CAMERA)?)));
        view(self.layers[layer].settings.camera, camera, size)
    }

    /// The layer's main camera: the first of those that fill the most of the screen.
    pub fn camera_of(&self, layer: Layer) -> Option<Object> {
        self.screen_cameras(layer).min_by_key(|&(object, camera)| self.camera_rank(object, camera)).map(|it| it.0)
    }

    /// The camera that shows a point of the screen, or else the main one.
    pub fn camera_at(&self, layer: Layer, point: Vec2, screen: Vec2) -> Option<Object> {
        let under =
            self.screen_cameras(layer).filter(|(_, it)| Area::of(it).is_some_and(|it| it.contains(point, screen)));
        let topmost = under
            .min_by_key(|&(object, camera)| (Reverse(self.camera_rank(object, camera).0), self.precedence(object)));
        topmost.map(|(object, _)| object).or_else(|| self.camera_of(layer))
    }

    /// The layer's enabled cameras that have a valid viewport, in no particular order.
    pub fn cameras(&self, layer: Layer) -> impl Iterator<Item = (Object, &Camera)> {
        let tables = self.running_tables(Builtins::CAMERA).filter(move |&id| self.tables[id].key.layer == layer);
        let rows = |id| {
            self.tables[id].objects().iter().copied().zip(self.builtin_column(id, Builtins::CAMERA).unwrap_or_default())
        };
        tables.flat_map(rows).filter(|(_, camera)| Area::of(camera).is_some())
    }

    /// Cameras are drawn in this order: from the largest viewport to the smallest, and then in update order.
    pub fn camera_rank(&self, object: Object, camera: &Camera) -> (Reverse<u32>, (bool, u64)) {
        (Reverse((camera.viewport[2] * camera.viewport[3]).to_bits()), self.precedence(object))
    }

    fn screen_cameras(&self, layer: Layer) -> impl Iterator<Item = (Object, &Camera)> {
        self.cameras(layer).filter(|(_, camera)| camera.target == Asset::NONE)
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
    let area = Area::of(&camera).unwrap_or_default();
    let orthographic =
        |automatic: f32| Lens::Orthographic { height: if camera.height == 0.0 { automatic } else { camera.height } };
    let (lens, near) = match (space, camera.projection) {
        // A 2D camera sits in the same plane as what it renders, so it sees as far behind as ahead.
        (Space::TwoD, _) => (orthographic(screen.y * area.size.y), -camera.far),
        (_, Projection::Orthographic) => (orthographic(DEFAULT_HEIGHT_IN_3D), camera.near),
        (_, Projection::Perspective) => (Lens::Perspective { vertical_radians: camera.fov.to_radians() }, camera.near),
    };
    View { position: pose.position, rotation: pose.rotation, lens, near, far: camera.far, area }
}
