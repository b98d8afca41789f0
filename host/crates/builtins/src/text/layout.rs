//! Text shaping, wrapping and alignment. Lengths are multiples of the font size, so one layout works at any scale.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use cosmic_text::{Buffer, CacheKey, FontSystem, LayoutGlyph, Metrics, Shaping};
use glam::Vec2;
use kumiki_importers::font::FontFile;
use xxhash_rust::xxh3::Xxh3Default;

use super::fonts::{FontSet, Fonts, attributes};
use super::wrapping::wrap;
use super::{TextStyle, catch_font_panic};

/// The font size at which cosmic-text works.
const SIZE: f32 = 64.0;

pub struct Layout {
    pub fonts: FontSet,
    pub glyphs: Vec<Glyph>,
}

pub struct Glyph {
    /// The cache key, without the font size and the subpixel offset.
    pub key: CacheKey,
    /// Where the baseline of its line starts, with Y up.
    pub line: Vec2,
    /// The offset from `line`.
    pub offset: Vec2,
}

impl Layout {
    /// A hash that is equal for all texts with the same layout.
    pub fn cache_key(style: &TextStyle, text: &str, file: Option<&Arc<FontFile>>) -> u64 {
        let mut hasher = Xxh3Default::new();
        let lengths =
            [style.width.unwrap_or(0.0), style.line_height, style.alignment.x, style.alignment.y].map(f32::to_bits);
        (text, file.map(|file| file.hash), style.bold, style.han_forms, lengths).hash(&mut hasher);
        hasher.finish()
    }

    pub fn new(style: &TextStyle, text: &str, file: Option<&Arc<FontFile>>, fonts: &mut Fonts) -> Self {
        let text = without_controls(text);
        let mut attempt = |fallback| {
            let set = FontSet { file: file.map(|file| file.hash), fallback };
            let system = fonts.open(set, file);
            Self { fonts: set, glyphs: catch_font_panic(|| shape_text(style, &text, system)).unwrap_or_default() }
        };
        let own = attempt(None);
        if own.glyphs.iter().any(|glyph| glyph.key.glyph_id == 0) { attempt(Some(style.han_forms)) } else { own }
    }
}

/// Converts every kind of line break to `\n`, and removes all other control characters except tabs.
fn without_controls(text: &str) -> String {
    let is_break = |character: char| matches!(character, '\r' | '\u{85}' | '\u{2028}' | '\u{2029}');
    let mut text = text.replace("\r\n", "\n").replace(is_break, "\n");
    text.retain(|character| !character.is_control() || matches!(character, '\n' | '\t'));
    text
}

/// Without wrapping.
fn shape(style: &TextStyle, text: &str, fonts: &mut FontSystem) -> Buffer {
    let mut buffer = Buffer::new_empty(Metrics::relative(SIZE, style.line_height));
    buffer.set_text(text, &attributes(style.bold), Shaping::Advanced, None);
    buffer.shape_until_scroll(fonts, false);
    buffer
}

/// The size of a text as a multiple of its font's size. It uses no installed font, so it is the same everywhere.
pub(super) fn measure(style: &TextStyle, text: &str, file: Option<&Arc<FontFile>>, fonts: &mut Fonts) -> Vec2 {
    let fonts = fonts.open(FontSet { file: file.map(|file| file.hash), fallback: None }, file);
    let advance = |glyph: &LayoutGlyph| if glyph.glyph_id == 0 { SIZE } else { glyph.w };
    let size = catch_font_panic(|| {
        let buffer = shape_wrapped(style, &without_controls(text), fonts, advance);
        let corners =
            buffer.layout_runs().map(|run| (run.glyphs.iter().map(advance).sum(), run.line_top + run.line_height));
        corners.map(Vec2::from).fold(Vec2::ZERO, Vec2::max)
    });
    size.unwrap_or_default() / SIZE
}

fn shape_wrapped(style: &TextStyle, text: &str, fonts: &mut FontSystem, advance: fn(&LayoutGlyph) -> f32) -> Buffer {
    let buffer = shape(style, text, fonts);
    let overflows = |&width: &f32| buffer.layout_runs().any(|run| run.glyphs.iter().map(advance).sum::<f32>() > width);
    let Some(width) = style.width.map(|it| it * SIZE).filter(overflows) else { return buffer };
    let hyphen: f32 = shape(style, "-", fonts).layout_runs().map(|run| run.line_w).sum();
    let lines = buffer.layout_runs().flat_map(|paragraph| {
        let mut advances: Vec<(usize, f32)> = paragraph.glyphs.iter().map(|it| (it.start, advance(it))).collect();
        advances.sort_by_key(|&(start, _)| start);
        wrap(paragraph.text, &advances, hyphen, width)
    });
    shape(style, &lines.collect::<Vec<_>>().join("\n"), fonts)
}

fn shape_text(style: &TextStyle, text: &str, fonts: &mut FontSystem) -> Vec<Glyph> {
    let buffer = shape_wrapped(style, text, fonts, |glyph| glyph.w);
    let height = buffer.layout_runs().last().map_or(0.0, |run| run.line_top + run.line_height);
    let mut glyphs = Vec::new();
    for run in buffer.layout_runs() {
        let left = run.glyphs.iter().map(|glyph| glyph.x).fold(f32::INFINITY, f32::min);
        let corner = Vec2::new(-run.line_w * (1.0 + style.alignment.x), height * (1.0 - style.alignment.y)) / 2.0;
        let placed = |glyph: &LayoutGlyph| Glyph {
            key: glyph.physical((0.0, 0.0), 0.0).cache_key,
            line: (corner - Vec2::Y * run.line_y) / SIZE,
            offset: Vec2::new(glyph.x - left, -glyph.y) / SIZE + Vec2::new(glyph.x_offset, glyph.y_offset),
        };
        glyphs.extend(run.glyphs.iter().map(placed));
    }
    glyphs
}
