//! The quads that the 2D pipeline draws, and the projection of an item's plane to a quad.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::{DrawList2d, Plane};
use crate::camera::Camera;
use crate::pipelines::Features;

/// How a quad is filled. `quad.wgsl` has the same numbers.
#[derive(Clone, Copy)]
pub enum Fill {
    Plain,
    RoundedBox,
    SmoothImage,
    NearestImage,
    Glyph,
    ColorGlyph,
}

impl Fill {
    /// Selects the smallest shader for a set of fills, which has a bit for each. A software renderer runs every branch.
    pub fn features(set: u8) -> Features {
        let is_within = |fills: &[Self]| set & !fills.iter().fold(0, |bits, &fill| bits | 1 << fill as u8) == 0;
        Features::ONLY_SMOOTH_IMAGES.when(is_within(&[Self::SmoothImage]))
            | Features::ONLY_NEAREST_IMAGES.when(is_within(&[Self::NearestImage]))
            | Features::ONLY_GLYPHS.when(is_within(&[Self::Glyph, Self::ColorGlyph]))
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Quad {
    /// The center and the two half axes, in clip space.
    basis: [[f32; 4]; 3],
    color: [f32; 4],
    /// The corner and size in texels. For a box, the half size of the quad and the half size of the box.
    area: [f32; 4],
    /// A box's corner radius and outline, an image's last mipmap, or how much to sharpen a glyph.
    params: [f32; 2],
    /// How many times an image repeats.
    repeats: [f32; 2],
    /// The low four bits are the [`Fill`], and the rest the offset of its material.
    fill: u32,
}

impl Quad {
    #[must_use]
    pub fn repeated(self, repeats: Vec2) -> Self {
        Self { repeats: repeats.into(), ..self }
    }

    /// Its bit in a set of fills.
    pub fn fill_bit(&self) -> u8 {
        1 << (self.fill & 15)
    }

    pub fn set_material(&mut self, offset: u32) {
        self.fill |= offset << 4;
    }
}

/// An origin and two axes in clip space.
#[derive(Clone, Copy)]
pub struct ClipBasis {
    pub origin: Vec4,
    pub x: Vec4,
    pub y: Vec4,
}

impl ClipBasis {
    /// For a viewport of `size` pixels.
    #[inline]
    pub fn of(plane: &Plane, list: &DrawList2d, camera: &Camera, size: Vec2) -> Self {
        let clip = |vector: Vec3, w: f32| camera.clip_from_scene * vector.extend(w);
        let (origin, x, y) = (clip(plane.origin - camera.position, 1.0), clip(plane.x, 0.0), clip(plane.y, 0.0));
        let Some(anchor) = plane.anchor else { return Self { origin, x, y } };
        let scale = Vec2::new(size.y / size.x, 1.0) * 2.0 / list.screen_height;
        let depth = if list.anchors_are_on_top { 1.0 } else { origin.z.clamp(0.0, 1.0) };
        let [x, y] = [plane.x, plane.y].map(|axis| (axis.truncate() * scale).extend(0.0).extend(0.0));
        Self { origin: (anchor.side() + plane.origin.truncate() * scale).extend(depth).extend(1.0), x, y }
    }

    /// The rectangle within this basis that has the given center and half size.
    #[inline]
    #[must_use]
    pub fn part(&self, center: Vec2, half_size: Vec2) -> Self {
        let origin = self.origin + self.x * center.x + self.y * center.y;
        Self { origin, x: self.x * half_size.x, y: self.y * half_size.y }
    }

    /// The two axes in screen pixels, measured at the origin.
    #[inline]
    pub fn pixel_axes(&self, size: Vec2) -> [Vec2; 2] {
        let (center, distance) = (self.origin.xy() / self.origin.w, self.origin.w);
        [self.x, self.y].map(|axis| (axis.xy() - center * axis.w) / distance * size / 2.0)
    }

    /// Whether the axes are aligned with the pixel grid, with no perspective.
    #[inline]
    pub fn is_axis_aligned(&self) -> bool {
        let is_along = |along: f32, across: f32| across.abs() <= along.abs() * 1e-4;
        let is_affine = self.origin.w == 1.0 && self.x.w == 0.0 && self.y.w == 0.0;
        is_affine && is_along(self.x.x, self.x.y) && is_along(self.y.y, self.y.x)
    }

    /// Snaps the edges of an axis-aligned quad to the pixel grid. Adjacent tiles still meet exactly.
    #[must_use]
    fn snapped(&self, size: Vec2) -> Self {
        let half = Vec2::new(self.x.x, self.y.y);
        let (low, high) = (snap(self.origin.xy() - half, size), snap(self.origin.xy() + half, size));
        let (center, half) = ((low + high) / 2.0, (high - low) / 2.0);
        Self { origin: self.origin.with_xy(center), x: self.x.with_x(half.x), y: self.y.with_y(half.y) }
    }

    /// Also returns false if the basis is not finite.
    #[inline]
    pub fn is_in_view(&self) -> bool {
        let inside = |point: Vec4| Vec4::splat(point.w) + point.xxyy() * Vec4::new(1.0, -1.0, 1.0, -1.0);
        let most = inside(self.origin) + inside(self.x).abs() + inside(self.y).abs();
        most.is_finite() && most.cmpgt(Vec4::ZERO).all()
    }

    #[inline]
    pub fn quad(&self, fill: Fill, color: [f32; 4], area: [Vec2; 2], params: [f32; 2]) -> Quad {
        let basis = [self.origin.to_array(), self.x.to_array(), self.y.to_array()];
        Quad {
            basis,
            color,
            area: [area[0].x, area[0].y, area[1].x, area[1].y],
            params,
            repeats: [1.0; 2],
            fill: fill as u32,
        }
    }
}

/// The nearest corner of a pixel, in clip space.
pub fn snap(point: Vec2, size: Vec2) -> Vec2 {
    // Slightly more than 0.5, so that an edge through a pixel's center does not flip with rounding errors.
    ((point + 1.0) / 2.0 * size + 0.51).floor() / size * 2.0 - 1.0
}

#[inline]
pub fn shape(basis: ClipBasis, size: Vec2, color: [f32; 4], half_size: Vec2, params: [f32; 2]) -> Option<Quad> {
    // Multisampling antialiases a plain rectangle, and leaves no seam between adjacent ones.
    let (fill, reach) = if params == [0.0; 2] {
        (Fill::Plain, half_size)
    } else {
        // The shader antialiases the edge, which needs a margin of one pixel.
        let [x, y] = basis.pixel_axes(size);
        let pixel = Vec2::new(y.length(), x.length()) / x.perp_dot(y).abs();
        (Fill::RoundedBox, if basis.origin.w > 0.0 { half_size + pixel } else { half_size })
    };
    let basis = basis.part(Vec2::ZERO, reach);
    basis.is_in_view().then(|| basis.quad(fill, color, [reach, half_size], params))
}

/// `cell` is a corner and a size within an image of `whole` pixels.
#[inline]
pub fn image(basis: ClipBasis, size: Vec2, color: [f32; 4], cell: [UVec2; 2], whole: UVec2, nearest: bool) -> Quad {
    let basis = if nearest && basis.is_axis_aligned() { basis.snapped(size) } else { basis };
    let fill = if nearest { Fill::NearestImage } else { Fill::SmoothImage };
    basis.quad(fill, color, cell.map(|part| part.as_vec2()), [last_level(cell[0], cell[1], whole) as f32, 0.0])
}

/// The last mip level in which no texel spans two cells. The cells' corners are multiples of `corner`'s lowest bit.
#[inline]
pub fn last_level(corner: UVec2, cell: UVec2, whole: UVec2) -> u32 {
    let clean = |axis: usize| {
        if cell[axis] == whole[axis] { u32::BITS } else { (corner | cell | whole)[axis].trailing_zeros() }
    };
    clean(0).min(clean(1)).min(whole.max_element().ilog2())
}

/// The corners of a clip rectangle's bounding box, in pixels from the viewport's top left.
pub fn bounds(basis: ClipBasis, size: Vec2) -> [Vec2; 2] {
    let corners =
        [basis.x + basis.y, basis.x - basis.y, basis.y - basis.x, -basis.x - basis.y].map(|it| basis.origin + it);
    if corners.iter().any(|corner| corner.w <= 0.0) {
        return [Vec2::ZERO, size];
    }
    let pixels = corners.map(|it| ((snap(it.xy() / it.w, size) * Vec2::new(0.5, -0.5) + 0.5) * size).round());
    [pixels.into_iter().fold(size, Vec2::min), pixels.into_iter().fold(Vec2::ZERO, Vec2::max)]
}
