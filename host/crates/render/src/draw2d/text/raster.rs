//! Glyph bitmaps and their outlines.

use std::sync::OnceLock;

use cosmic_text::{Placement, SwashContent, SwashImage};
use glam::{IVec2, Vec2};

use crate::draw2d::textures::premultiply;

/// The maximum width and height of a glyph in pixels. Only a damaged font has larger glyphs.
const SIDE_LIMIT: u32 = 900;

/// Draws a character in white at a font size, into a square of RGBA pixels with this side. Its baseline is three
/// quarters of the way down, and it is centered on that.
type GlyphPainter = fn(character: char, size: f32, side: u32) -> Vec<u8>;

static PAINTER: OnceLock<GlyphPainter> = OnceLock::new();

/// For a browser, which draws with the system's fonts but does not give them out.
pub fn draw_missing_glyphs_with(painter: GlyphPainter) {
    PAINTER.get_or_init(|| painter);
}

pub fn draw_missing(character: char, size: f32) -> Option<SwashImage> {
    let side = (size * 1.4 / 4.0).ceil() as u32 * 4;
    let pixels = PAINTER.get()?(character, size, side);
    let has_color = pixels.chunks(4).any(|pixel| pixel[3] == u8::MAX && pixel[..3] != [u8::MAX; 3]);
    let (left, top) = (((size - side as f32) / 2.0).round() as i32, side as i32 / 4 * 3);
    Some(SwashImage {
        content: if has_color { SwashContent::Color } else { SwashContent::Mask },
        placement: Placement { left, top, width: side, height: side },
        data: if has_color { pixels } else { pixels.chunks(4).map(|pixel| pixel[3]).collect() },
        ..SwashImage::default()
    })
}

/// Has a transparent border, so that filtering fades its edges out.
pub struct GlyphBitmap {
    pub size: IVec2,
    /// The offset from the pen position to the top left corner, with Y up.
    pub corner: IVec2,
    pub has_color: bool,
    pub pixels: Vec<[u8; 4]>,
}

impl GlyphBitmap {
    /// Dilates the glyph by `outline` pixels. Returns `None` for a blank or oversized glyph.
    pub fn new(image: &SwashImage, outline: f32) -> Option<Self> {
        let (place, border) = (image.placement, outline.ceil() as i32 + 1);
        if place.width.min(place.height) == 0 || place.width.max(place.height) > SIDE_LIMIT {
            return None;
        }
        let size = IVec2::new(place.width as i32, place.height as i32) + 2 * border;
        let has_color = image.content == SwashContent::Color;
        let mut pixels = vec![[0; 4]; size.element_product() as usize];
        for (index, pixel) in (0..).zip(image.data.chunks_exact(if has_color { 4 } else { 1 })) {
            let (x, y) = (index % place.width as i32 + border, index / place.width as i32 + border);
            *pixels.get_mut((y * size.x + x) as usize)? = pixel.try_into().unwrap_or([0, 0, 0, pixel[0]]);
        }
        if has_color {
            premultiply(&mut pixels);
        }
        let corner = IVec2::new(place.left.saturating_sub(border), place.top.saturating_add(border));
        let raster = Self { size, corner, has_color, pixels };
        Some(if outline > 0.0 { raster.dilated(outline) } else { raster })
    }

    /// The border must be wider than `radius`.
    fn dilated(self, radius: f32) -> Self {
        let (mut pixels, reach) = (self.pixels.clone(), radius.ceil() as i32);
        let alpha = |index: i32| self.pixels[index as usize][3];
        let is_edge = |&index: &i32| {
            alpha(index) > 0 && [-1, 1, -self.size.x, self.size.x].iter().any(|step| alpha(index + step) < u8::MAX)
        };
        let around = (-reach..=reach).flat_map(|y| (-reach..=reach).map(move |x| (x, y)));
        let kernel: Vec<(i32, f32)> = around
            .map(|(x, y)| (y * self.size.x + x, (radius - Vec2::new(x as f32, y as f32).length()) * 255.0))
            .filter(|&(_, margin)| margin > -255.0)
            .collect();
        for index in (0..self.size.element_product()).filter(is_edge) {
            for &(step, margin) in &kernel {
                let dilated = &mut pixels[(index + step) as usize][3];
                *dilated = (*dilated).max((margin + f32::from(alpha(index))) as u8);
            }
        }
        Self { pixels, has_color: false, ..self }
    }
}
