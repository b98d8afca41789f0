//! Text shaping, wrapping and alignment. Lengths are multiples of the font size, so one layout works at any scale.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use cosmic_text::{AttrsList, Buffer, CacheKey, CacheKeyFlags, FontSystem, LayoutGlyph, Metrics, Shaping};
use glam::Vec2;
use kumiki::Color;
use kumiki::markup::{self, Run};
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
    /// How many characters of the text come before it.
    pub index: u32,
    /// That of its span, if it has one.
    pub color: Option<Color>,
    /// The length of its underline, or 0.
    pub underline: f32,
    /// Its character, if no font has that. It then takes up a square.
    pub missing: Option<char>,
}

impl Layout {
    /// A hash that is equal for all texts with the same layout.
    pub fn cache_key(style: &TextStyle, text: &str, file: Option<&Arc<FontFile>>) -> u64 {
        let mut hasher = Xxh3Default::new();
        let lengths =
            [style.width.unwrap_or(0.0), style.line_height, style.alignment.x, style.alignment.y].map(f32::to_bits);
        (text, file.map(|file| file.hash), style.bold, style.markup, style.han_forms, lengths).hash(&mut hasher);
        hasher.finish()
    }

    pub fn new(style: &TextStyle, text: &str, file: Option<&Arc<FontFile>>, fonts: &mut Fonts) -> Self {
        let text = Styled::new(style, text);
        let mut attempt = |fallback| {
            let set = FontSet { file: file.map(|file| file.hash), fallback };
            let system = fonts.open(set, file);
            Self { fonts: set, glyphs: catch_font_panic(|| shape_text(&text, system)).unwrap_or_default() }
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

/// A text without its tags.
struct Styled<'a> {
    style: &'a TextStyle,
    text: String,
    runs: Vec<Run>,
}

/// A line to shape, and the offset in the whole text at which it starts.
type Line = (usize, String);

impl<'a> Styled<'a> {
    fn new(style: &'a TextStyle, text: &str) -> Self {
        let text = without_controls(text);
        let (text, runs) = if style.markup { markup::parse(&text) } else { (text, Vec::new()) };
        Self { style, text, runs }
    }

    fn run_at(&self, offset: usize) -> Run {
        self.runs[..self.runs.partition_point(|run| run.start <= offset)].last().copied().unwrap_or_default()
    }

    /// The offset in the whole text of a byte of a line, which may begin with a direction mark that wrapping added.
    fn offset_of(&self, (start, line): &Line, byte: usize) -> usize {
        let added = line.chars().next().filter(|&first| !self.text[*start..].starts_with(first));
        start + byte.saturating_sub(added.map_or(0, char::len_utf8))
    }

    /// Without wrapping.
    fn shape(&self, lines: &[Line], fonts: &mut FontSystem) -> Buffer {
        let mut buffer = Buffer::new_empty(Metrics::relative(SIZE, self.style.line_height));
        let text = lines.iter().map(|(_, line)| line.as_str()).collect::<Vec<_>>().join("\n");
        buffer.set_text(&text, &attributes(self.style.bold), Shaping::Advanced, None);
        for (shaped, line) in buffer.lines.iter_mut().zip(lines).filter(|_| self.runs.iter().any(|run| run.bold)) {
            let mut spans = AttrsList::new(&attributes(self.style.bold));
            for (byte, character) in line.1.char_indices().filter(|it| self.run_at(self.offset_of(line, it.0)).bold) {
                spans.add_span(byte..byte + character.len_utf8(), &attributes(true));
            }
            shaped.set_attrs_list(spans);
        }
        buffer.shape_until_scroll(fonts, false);
        buffer
    }

    fn shape_wrapped(&self, fonts: &mut FontSystem) -> (Buffer, Vec<Line>) {
        let starts = [0].into_iter().chain(self.text.match_indices('\n').map(|(end, _)| end + 1));
        let paragraphs: Vec<Line> = starts.zip(self.text.split('\n').map(str::to_owned)).collect();
        let buffer = self.shape(&paragraphs, fonts);
        let overflows =
            |&width: &f32| buffer.layout_runs().any(|run| run.glyphs.iter().map(advance).sum::<f32>() > width);
        let Some(width) = self.style.width.map(|it| it * SIZE).filter(overflows) else { return (buffer, paragraphs) };
        let hyphen: f32 = self.shape(&[(0, "-".to_owned())], fonts).layout_runs().map(|run| run.line_w).sum();
        let lines = buffer.layout_runs().zip(&paragraphs).flat_map(|(paragraph, (offset, _))| {
            let mut advances: Vec<(usize, f32)> = paragraph.glyphs.iter().map(|it| (it.start, advance(it))).collect();
            advances.sort_by_key(|&(start, _)| start);
            wrap(paragraph.text, &advances, hyphen, width).into_iter().map(move |(start, line)| (offset + start, line))
        });
        let lines: Vec<Line> = lines.collect();
        (self.shape(&lines, fonts), lines)
    }
}

/// The size of a text as a multiple of its font's size. It uses no installed font, so it is the same everywhere.
pub(super) fn measure(style: &TextStyle, text: &str, file: Option<&Arc<FontFile>>, fonts: &mut Fonts) -> Vec2 {
    let fonts = fonts.open(FontSet { file: file.map(|file| file.hash), fallback: None }, file);
    let size = catch_font_panic(|| {
        let (buffer, _) = Styled::new(style, text).shape_wrapped(fonts);
        let corners =
            buffer.layout_runs().map(|run| (run.glyphs.iter().map(advance).sum(), run.line_top + run.line_height));
        corners.map(Vec2::from).fold(Vec2::ZERO, Vec2::max)
    });
    size.unwrap_or_default() / SIZE
}

fn advance(glyph: &LayoutGlyph) -> f32 {
    if glyph.glyph_id == 0 { SIZE } else { glyph.w }
}

fn shape_text(text: &Styled<'_>, fonts: &mut FontSystem) -> Vec<Glyph> {
    let ((buffer, lines), alignment) = (text.shape_wrapped(fonts), text.style.alignment);
    let height = buffer.layout_runs().last().map_or(0.0, |run| run.line_top + run.line_height);
    let characters: Vec<usize> = text.text.char_indices().map(|(offset, _)| offset).collect();
    let mut glyphs = Vec::new();
    for (run, line) in buffer.layout_runs().zip(&lines) {
        let left = run.glyphs.iter().map(|glyph| glyph.x).fold(f32::INFINITY, f32::min);
        // Where each missing glyph is, and how much the squares up to it have widened the line.
        let mut squares = Vec::from_iter(run.glyphs.iter().filter(|it| it.glyph_id == 0).map(|it| (it.x, SIZE - it.w)));
        squares.sort_by(|one, other| one.0.total_cmp(&other.0));
        (1..squares.len()).for_each(|index| squares[index].1 += squares[index - 1].1);
        let widened = |x: f32| squares[..squares.partition_point(|it| it.0 < x)].last().map_or(0.0, |it| it.1);
        let corner =
            Vec2::new(-(run.line_w + widened(f32::INFINITY)) * (1.0 + alignment.x), height * (1.0 - alignment.y)) / 2.0;
        let placed = |glyph: &LayoutGlyph| {
            let (offset, mut key) = (text.offset_of(line, glyph.start), glyph.physical((0.0, 0.0), 0.0).cache_key);
            let Run { italic, underline, color, .. } = text.run_at(offset);
            key.flags.set(CacheKeyFlags::FAKE_ITALIC, italic);
            Glyph {
                key,
                line: (corner - Vec2::Y * run.line_y) / SIZE,
                offset: Vec2::new(glyph.x - left + widened(glyph.x), -glyph.y) / SIZE
                    + Vec2::new(glyph.x_offset, glyph.y_offset),
                index: characters.partition_point(|&start| start < offset) as u32,
                color,
                underline: if underline { advance(glyph) / SIZE } else { 0.0 },
                missing: text.text.get(offset..).and_then(|rest| rest.chars().next()).filter(|_| glyph.glyph_id == 0),
            }
        };
        glyphs.extend(run.glyphs.iter().map(placed));
    }
    glyphs
}
