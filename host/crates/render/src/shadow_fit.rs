//! Fits the sun's shadow maps to a view.
//!
//! The view is split by depth into slices, and each gets a *cascade*: a square map around the slice's bounding sphere.
//! A sphere keeps its size when the camera rotates, and the square moves by whole texels, so edges do not shimmer.

use glam::{Mat3, Mat4, Vec3, Vec4};

use crate::camera::Camera;

/// How far shadows reach into a view. A perspective view measures from the near plane. An orthographic view measures
/// from the nearest visible object, and reaches farther if it is wide.
const SHADOW_DISTANCE: f32 = 100.0;
pub(crate) const MAX_CASCADES: usize = 3;
pub(crate) const CASCADE_TEXELS: u32 = 1024;
/// How far toward the sun a caster may be.
const CASTER_DISTANCE: f32 = 10_000.0;
/// Where the slices of a perspective view end, as fractions of the distance covered.
const PERSPECTIVE_ENDS: [f32; MAX_CASCADES] = [0.13, 0.36, 1.0];
/// Shadows fade out over this fraction of the last slice, at its far end.
const FADING_PART: f32 = 0.25;
/// The margin at a map's edge for snapping, filtering and the normal bias.
const MARGIN_TEXELS: f32 = 8.0;

#[derive(Clone, Copy)]
pub(crate) struct Cascade {
    /// In light space, where +Z points at the sun: the middle of the square in X and Y, and the Z of depth 0.
    pub origin: Vec3,
    /// The side of a texel in world units.
    pub texel: f32,
    /// The view depth at which the next cascade takes over.
    pub end: f32,
}

pub(crate) struct ShadowFit {
    /// Nearest first, and never empty.
    pub cascades: Vec<Cascade>,
    /// The view depth beyond which nothing is shadowed.
    pub fade_end: f32,
    pub fade_length: f32,
    /// The distance along the light between depths 0 and 1.
    pub depth_span: f32,
    light_from_scene: Mat3,
}

/// The rotation into a space whose +Z points against `direction`, which has length 1.
pub(crate) fn light_space(direction: Vec3) -> Mat3 {
    let toward_sun = -direction;
    let right = Vec3::Y.cross(toward_sun).try_normalize().unwrap_or(Vec3::X);
    Mat3::from_cols(right, toward_sun.cross(right), toward_sun).transpose()
}

impl ShadowFit {
    pub fn perspective(camera: &Camera, light_from_scene: Mat3) -> Self {
        let distance = (camera.far - camera.near).min(SHADOW_DISTANCE);
        let ends = PERSPECTIVE_ENDS.map(|part| camera.near + distance * part);
        Self::around_slices(camera, light_from_scene, camera.near, &ends, camera.far)
    }

    /// Covers the depths from `nearest` to `farthest`, since the clipping planes say little about where things are.
    pub fn orthographic(camera: &Camera, light_from_scene: Mat3, nearest: f32, farthest: f32) -> Self {
        let half_diagonal = camera.half_size.length();
        let thickest = (SHADOW_DISTANCE / MAX_CASCADES as f32).max(2.0 * half_diagonal);
        let needed = (farthest - nearest) / MAX_CASCADES as f32;
        // The thickness grows by doubling, so that the texel size rarely changes as objects move.
        let thickness = (half_diagonal * (needed / half_diagonal).max(1.0).log2().ceil().exp2()).min(thickest);
        let count = (((farthest - nearest) / thickness).ceil() as usize).clamp(1, MAX_CASCADES);
        let ends: [f32; MAX_CASCADES] = std::array::from_fn(|slice| nearest + thickness * (slice + 1) as f32);
        Self::around_slices(camera, light_from_scene, nearest, &ends[..count], farthest)
    }

    fn around_slices(camera: &Camera, light_from_scene: Mat3, mut start: f32, ends: &[f32], farthest: f32) -> Self {
        let mut cascades = Vec::with_capacity(ends.len());
        let (mut last_length, mut widest) = (0.0, 0.0_f32);
        for &end in ends {
            let cascade = Cascade::around_slice(camera, light_from_scene, start, end);
            widest = widest.max(cascade.texel * CASCADE_TEXELS as f32);
            cascades.push(cascade);
            (last_length, start) = (end - start, end);
        }
        let fade_length = last_length * FADING_PART;
        // If the cascades cover everything visible, move the fade out of view.
        let fade_end = if start + 0.01 * fade_length >= farthest { start + 2.0 * fade_length } else { start };
        Self { cascades, fade_end, fade_length, depth_span: CASTER_DISTANCE + widest, light_from_scene }
    }

    pub fn clip_from_scene(&self, cascade: &Cascade) -> Mat4 {
        let half_side = cascade.texel * CASCADE_TEXELS as f32 / 2.0;
        let scale = Vec3::new(half_side, half_side, self.depth_span).recip();
        let mut matrix = Mat4::from_mat3(Mat3::from_diagonal(scale) * self.light_from_scene);
        matrix.w_axis = Vec4::from((-cascade.origin * scale, 1.0));
        matrix
    }
}

impl Cascade {
    fn around_slice(camera: &Camera, light_from_scene: Mat3, start: f32, end: f32) -> Self {
        let half_diagonal = camera.half_size.length();
        let middle = (start + end) / 2.0;
        let (center_depth, far_corner) = if camera.is_perspective {
            ((middle * (1.0 + half_diagonal * half_diagonal)).min(end), half_diagonal * end)
        } else {
            (middle, half_diagonal)
        };
        let radius = far_corner.hypot(end - center_depth);
        let texel = round_up_coarsely(2.0 * radius / (CASCADE_TEXELS as f32 - 2.0 * MARGIN_TEXELS));

        // The grid is fixed in the world. A step is two texels, the period of the transparent casters' dither.
        let step = 2.0 * f64::from(texel);
        let eye = [0, 1].map(|row| dot_in_f64(light_from_scene.row(row), camera.position));
        let center = light_from_scene * (camera.forward() * center_depth);
        let [x, y] =
            [0, 1].map(|axis| (((eye[axis] + f64::from(center[axis])) / step).round() * step - eye[axis]) as f32);
        Self { origin: Vec3::new(x, y, center.z - radius - MARGIN_TEXELS * texel), texel, end }
    }
}

/// Rounds a positive number up to six significant bits. Far from the origin, even a rounding error in the size of a
/// texel would move the grid.
fn round_up_coarsely(value: f32) -> f32 {
    const DROPPED_BITS: u32 = (1 << (f32::MANTISSA_DIGITS - 6)) - 1;
    f32::from_bits((value.to_bits() | DROPPED_BITS).wrapping_add(1))
}

fn dot_in_f64(a: Vec3, b: Vec3) -> f64 {
    (0..3).map(|axis| f64::from(a[axis]) * f64::from(b[axis])).sum()
}
