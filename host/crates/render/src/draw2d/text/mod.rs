//! Turns labels into quads. Glyphs are rasterized at their size on screen, so they stay sharp.

mod atlas;
mod raster;

use std::sync::Weak;

use atlas::{Atlas, GlyphKey};
use cosmic_text::{CacheKey, CacheKeyFlags, SubpixelBin, SwashCache};
use foldhash::HashMap;
use glam::{Vec2, Vec4Swizzles};
use kumiki_builtins::text::{Fonts, Glyph, Layout, catch_font_panic};
use raster::GlyphBitmap;
pub use raster::draw_missing_glyphs_with;

use super::Label;
use super::quad::{ClipBasis, Fill, Quad, snap};
use super::textures::Textures;
use crate::device::Gpu;
use crate::extract::linear;

/// The atlas size and the largest rasterized font size, for each step taken when a rendered frame's glyphs do not fit.
/// Larger text is magnified, and its edges are sharpened again.
const CAPACITIES: [(u32, f32); 6] =
    [(1024, 192.0), (2048, 192.0), (4096, 192.0), (4096, 64.0), (4096, 24.0), (4096, 8.0)];

/// No glyph of an ordinary font extends farther from its pen position, as a multiple of the font size.
const GLYPH_REACH: f32 = 3.0;

const UNDERLINE_DROP: f32 = 0.13;
const UNDERLINE_THICKNESS: f32 = 0.06;

/// Where the quads of a label go.
pub struct TextTarget<'a> {
    pub gpu: &'a Gpu,
    pub textures: &'a Textures,
    /// The viewport's size in pixels.
    pub size: Vec2,
    pub quads: &'a mut Vec<Quad>,
}

pub struct TextRenderer {
    fonts: Fonts,
    /// The cached layouts, each with whether the current rendered frame has used it.
    layouts: HashMap<u64, (Layout, bool)>,
    scaler: SwashCache,
    atlas: Option<Atlas>,
    /// Indexes [`CAPACITIES`].
    capacity: usize,
    /// Whether the atlas has no glyphs from earlier rendered frames.
    is_fresh: bool,
}

impl Default for TextRenderer {
    fn default() -> Self {
        let (fonts, layouts) = Default::default();
        Self { fonts, layouts, scaler: SwashCache::new(), atlas: None, capacity: 0, is_fresh: true }
    }
}

impl TextRenderer {
    /// Evicts the layouts that the last rendered frame did not use.
    pub fn begin_frame(&mut self) {
        self.layouts.retain(|_, (_, is_used)| std::mem::take(is_used));
        if self.layouts.is_empty() && self.capacity > 0 {
            (self.atlas, self.capacity) = (None, 0);
        }
        self.is_fresh = self.atlas.is_none();
    }

    /// If a glyph did not fit, starts a new atlas and returns true. The caller must then add all labels again.
    pub fn grow_atlas(&mut self) -> bool {
        let is_at_end = self.is_fresh && self.capacity + 1 == CAPACITIES.len();
        if self.atlas.take_if(|atlas| atlas.is_full && !is_at_end).is_none() {
            return false;
        }
        self.capacity += usize::from(std::mem::replace(&mut self.is_fresh, true));
        true
    }

    pub fn glyphs(&self) -> Option<&wgpu::BindGroup> {
        self.atlas.as_ref().map(|atlas| &atlas.group)
    }

    pub fn evict_unused(&mut self) {
        self.fonts.evict_unused();
    }

    pub fn add_label(&mut self, target: TextTarget<'_>, label: &Label, text: &str, basis: ClipBasis, color: [f32; 4]) {
        let (side, largest) = CAPACITIES[self.capacity];
        let Some(scale) = GlyphScale::of(basis, target.size, largest) else { return };
        let file = label.font.as_ref().and_then(Weak::upgrade);
        let (layout, is_used) = (self.layouts.entry(Layout::cache_key(&label.style, text, file.as_ref())))
            .or_insert_with(|| (Layout::new(&label.style, text, file.as_ref(), &mut self.fonts), true));
        *is_used = true;
        let side = || side.min(target.gpu.device.limits().max_texture_dimension_2d);
        let atlas = self.atlas.get_or_insert_with(|| Atlas::new(target.gpu, target.textures, side()));
        // All outlines come first, so that none covers a neighboring letter.
        let outline = Some(((label.outline * scale.raster * 4.0).round() as u32, label.outline_color));
        for (outline, color) in outline.filter(|&(outline, _)| outline > 0).into_iter().chain([(0, color)]) {
            let is_near = |glyph: &&Glyph| basis.part(glyph.line + glyph.offset, Vec2::splat(GLYPH_REACH)).is_in_view();
            for glyph in layout.glyphs.iter().filter(|glyph| glyph.index < label.visible_characters).filter(is_near) {
                let own = glyph.color.filter(|_| outline == 0).map(|it| linear(it.with_alpha(it.a * color[3])));
                let color = own.unwrap_or(color);
                if glyph.underline > 0.0 && outline == 0 {
                    let half = Vec2::new(glyph.underline, UNDERLINE_THICKNESS) / 2.0;
                    let line = basis.part(glyph.line + Vec2::new(glyph.offset.x + half.x, -UNDERLINE_DROP), half);
                    target.quads.push(line.quad(Fill::Plain, color, [Vec2::ZERO; 2], [0.0; 2]));
                }
                let (pen, key) = scale.place(glyph);
                let draw = || {
                    let fonts = self.fonts.open(layout.fonts, file.as_ref());
                    let drawn =
                        glyph.missing.and_then(|it| raster::draw_missing(it, f32::from_bits(key.font_size_bits)));
                    let image = drawn.or_else(|| catch_font_panic(|| self.scaler.get_image_uncached(fonts, key))?)?;
                    GlyphBitmap::new(&image, outline as f32 / 4.0)
                };
                if let Some(slot) = atlas.slot(
                    target.gpu,
                    GlyphKey { fonts: layout.fonts, glyph: key, missing: glyph.missing, outline },
                    draw,
                ) {
                    let fill = if slot.has_color { Fill::ColorGlyph } else { Fill::Glyph };
                    let basis = scale.texels.part(pen + slot.center, slot.area[1] / 2.0);
                    target.quads.push(basis.quad(fill, color, slot.area, [scale.sharpening, 0.0]));
                }
            }
        }
    }
}

/// How the glyphs of one label are mapped from the atlas to the screen.
struct GlyphScale {
    /// The font size at which the glyphs are rasterized.
    raster: f32,
    /// Each axis is one texel long.
    texels: ClipBasis,
    /// The font size in pixels, if texels map one to one onto pixels.
    exact: Option<f32>,
    sharpening: f32,
}

impl GlyphScale {
    /// Returns `None` for a label that is too small to see, or behind the camera.
    fn of(basis: ClipBasis, size: Vec2, largest: f32) -> Option<Self> {
        let [x, y] = basis.pixel_axes(size);
        let pixels = x.length().max(y.length());
        if !(basis.origin.w > 0.0 && pixels >= 1.0 && pixels.is_finite()) {
            return None;
        }
        if basis.is_axis_aligned() && pixels <= largest && x.x.min(y.y) > pixels * 0.99 {
            let origin = basis.origin.with_xy(snap(basis.origin.xy(), size));
            let texels = ClipBasis { origin, ..basis }.part(Vec2::ZERO, Vec2::new(x.x, y.y).recip());
            // Quantize the size, so that growing text does not fill the atlas.
            let step = if pixels < 32.0 { 0.25 } else { 1.0 };
            return Some(Self { raster: (pixels / step).round() * step, texels, exact: Some(pixels), sharpening: 1.0 });
        }
        // Rasterize slightly larger than the size on screen, in three steps per doubling.
        let raster = ((pixels.log2() * 3.0 + 0.5).ceil() / 3.0).exp2().min(largest);
        let texels = basis.part(Vec2::ZERO, Vec2::splat(raster.recip()));
        Some(Self { raster, texels, exact: None, sharpening: (pixels / raster).max(1.0) })
    }

    /// Returns the pen position in texels, and the key of the glyph to draw there.
    fn place(&self, glyph: &Glyph) -> (Vec2, CacheKey) {
        let key = CacheKey { font_size_bits: self.raster.to_bits(), ..glyph.key };
        let Some(pixels) = self.exact else {
            let flags = key.flags | CacheKeyFlags::DISABLE_HINTING;
            return ((glyph.line + glyph.offset) * self.raster, CacheKey { flags, ..key });
        };
        // Lines start on whole pixels, so that a pixel font stays crisp however it is aligned.
        let pen = (glyph.line * pixels + 0.01).round() + glyph.offset * pixels;
        let (x, x_bin) = SubpixelBin::new(pen.x);
        (Vec2::new(x as f32, pen.y.round()), CacheKey { x_bin, ..key })
    }
}
