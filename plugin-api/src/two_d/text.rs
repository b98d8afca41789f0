//! Text.

use glam::Vec2;

use crate::abi::Slice;
use crate::glue::engine;
use crate::value::to_bytes;
use crate::{Asset, Color, Field, ReadContext, component};

/// Draws text in the object's XY plane. Characters that the font lacks come from the system's fonts.
#[component(of = "Text")]
#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    /// The text to draw. `\n` begins a new line.
    pub text: String,
    /// A TrueType or OpenType file. Without one, the built-in font is used.
    pub font: Asset,
    /// The size of the font in pixels.
    pub size: f32,
    /// The color of the glyphs.
    pub color: Color,
    /// Uses the bold weight of built-in, variable and system fonts. Any other font file is shown as it is.
    pub bold: bool,
    /// Lines wrap at this many pixels; with 0 they never do.
    pub width: f32,
    /// The distance from one line to the next, as a multiple of `size`.
    pub line_height: f32,
    /// Which side of each line is at the object's position.
    pub align: Align,
    /// Which side of the whole text is at the object's position.
    pub vertical_align: VerticalAlign,
    /// The thickness of the outline around each glyph in pixels, up to a quarter of `size`.
    pub outline: f32,
    /// The color of the outline.
    pub outline_color: Color,
    /// The regional forms of Chinese characters, which selects the system font that shows them.
    pub han_forms: HanForms,
    /// Always faces the camera.
    pub billboard: bool,
    /// Reads the tags `[b]`, `[i]`, `[u]` and `[color=#rrggbb]` in `text`, each closed as in `[/b]`. `[[` is a bracket.
    pub markup: bool,
    /// If set, only this many characters show, each where it is in the whole text. Tags do not count.
    pub visible_characters: Option<u32>,
}

impl Text {
    /// White text of 24 pixels in the built-in font.
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            font: Asset::NONE,
            size: 24.0,
            color: Color::WHITE,
            bold: false,
            width: 0.0,
            line_height: 1.25,
            align: Align::Auto,
            vertical_align: VerticalAlign::Auto,
            outline: 0.0,
            outline_color: Color::BLACK,
            han_forms: HanForms::Japanese,
            billboard: false,
            markup: false,
            visible_characters: None,
        }
    }

    /// Returns text that shows as it is under `markup`, such as a player's name.
    pub fn escape(text: &str) -> String {
        text.replace('[', "[[")
    }

    /// The value of `visible_characters` at which the whole text shows.
    pub fn character_count(&self) -> u32 {
        (if self.markup { super::markup::parse(&self.text).0.chars().count() } else { self.text.chars().count() })
            as u32
    }

    /// Returns this text with the given size in pixels.
    #[must_use]
    pub fn with_size(self, size: f32) -> Self {
        Self { size, ..self }
    }

    /// Returns this text with the given color.
    #[must_use]
    pub fn with_color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    /// Returns this text with the given font file.
    #[must_use]
    pub fn with_font(self, font: impl Into<Asset>) -> Self {
        Self { font: font.into(), ..self }
    }
}

impl Default for Text {
    fn default() -> Self {
        Self::new("")
    }
}

impl ReadContext {
    /// Returns the width and height of a text in pixels, after wrapping. Blocks on loading its font.
    ///
    /// The result is the same on every machine: a character that only the system's fonts have counts as a square.
    pub fn measure_text(&self, text: &Text) -> Vec2 {
        let mut size = [0.0; 2];
        (engine().text_layout.measure)(self.raw(), Slice::new(&to_bytes(text)), (&mut size).into());
        size.into()
    }
}

/// Which side of a line of [`Text`] is at its object's position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Field)]
#[repr(u32)]
pub enum Align {
    /// The side that the object's own `Anchor` names. Centered if the object has no anchor, or is a button.
    #[default]
    Auto,
    /// Lines begin at the position.
    Left,
    /// Lines are centered on the position.
    Center,
    /// Lines end at the position.
    Right,
}

/// Which side of a whole [`Text`] is at its object's position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Field)]
#[repr(u32)]
pub enum VerticalAlign {
    /// The side that the object's own `Anchor` names. Centered if the object has no anchor, or is a button.
    #[default]
    Auto,
    /// The text hangs below the position.
    Top,
    /// The text is centered on the position.
    Center,
    /// The text stands above the position.
    Bottom,
}

/// The regional forms of Chinese (Han) characters, many of which are written differently in each language.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Field)]
#[repr(u32)]
pub enum HanForms {
    /// As in Japan.
    #[default]
    Japanese,
    /// As in mainland China.
    Simplified,
    /// As in Taiwan.
    Traditional,
    /// As in Korea.
    Korean,
}
