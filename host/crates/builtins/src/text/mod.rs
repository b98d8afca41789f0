//! Text layout, which the renderer draws and plugins measure.

mod fonts;
mod layout;
mod wrapping;

pub use fonts::installed_cjk_font;

use foldhash::HashMap;
pub use fonts::{FontSet, Fonts};
use glam::Vec2;
use kumiki::abi::text::TextLayout;
use kumiki::abi::{Pointer, RawContext, Slice};
use kumiki::value::Reader;
use kumiki::{Asset, HanForms, Text};
use kumiki_base::catch_silently;
use kumiki_importers::font::FontFile;
use kumiki_sim::{Core, Subsystem, SubsystemRegistry, enter};
pub use layout::{Glyph, Layout};

/// How many bytes of a text are drawn.
pub const TEXT_LIMIT: usize = 16_384;

/// What a layout depends on, besides its characters and its font. Lengths are multiples of the font's size.
#[derive(Clone, Copy, Debug)]
pub struct TextStyle {
    bold: bool,
    markup: bool,
    han_forms: HanForms,
    pub width: Option<f32>,
    pub line_height: f32,
    /// Which side of the text is at the origin. Each component is −1, 0 or 1, and Y is up.
    pub alignment: Vec2,
}

impl TextStyle {
    pub fn of(text: &Text, alignment: Vec2) -> Self {
        let width = Some(text.width / text.size).filter(|&width| width > 0.0 && width.is_finite());
        let line_height = if text.line_height.is_nan() { 0.0 } else { text.line_height }.clamp(0.1, 100.0);
        Self { bold: text.bold, markup: text.markup, han_forms: text.han_forms, width, line_height, alignment }
    }
}

/// The characters that are drawn. A text without a valid size has none.
pub fn drawn_characters(text: &Text) -> &str {
    let is_drawn = text.size.is_normal() && text.size > 0.0;
    &text.text[..text.text.ceil_char_boundary(if is_drawn { TEXT_LIMIT } else { 0 })]
}

#[derive(Default)]
pub struct TextMeasurer {
    fonts: Fonts,
    /// The recent results, each with whether it has been used since they were last pruned.
    sizes: HashMap<u64, (Vec2, bool)>,
}

impl Subsystem for TextMeasurer {
    fn register(registry: &mut SubsystemRegistry) {
        registry.add_capability(&TextLayout { measure });
    }

    fn new(_core: &mut Core<'_>) -> Self {
        Self::default()
    }

    fn keep_assets(&mut self, _core: &mut Core<'_>) {
        self.sizes.retain(|_, (_, is_used)| std::mem::take(is_used));
        self.fonts.evict_unused();
    }
}

extern "C" fn measure(cx: &RawContext, text: Slice<'_, u8>, mut out: Pointer<&mut [f32; 2]>) {
    let size = enter(cx, |sim| {
        let (text, (TextMeasurer { fonts, sizes }, core)) = (Reader::new(text.get()).read_new::<Text>(), sim.split());
        let file = (text.font != Asset::NONE).then(|| core.assets.wait::<FontFile>(text.font).ok()).flatten();
        let (style, characters) = (TextStyle::of(&text, Vec2::ZERO), drawn_characters(&text));
        if characters.is_empty() {
            return [0.0; 2];
        }
        let known = sizes.entry(Layout::cache_key(&style, characters, file.as_ref()));
        let (size, is_used) =
            known.or_insert_with(|| (layout::measure(&style, characters, file.as_ref(), fonts), true));
        *is_used = true;
        (*size * text.size).into()
    });
    enter(cx, |_| *out = size);
}

/// Some damage in a font file is found only when a glyph is used, and may make the font libraries panic.
pub fn catch_font_panic<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_silently(work).ok()
}
