//! Text.

use crate::{Asset, Color, Field, component};

/// Draws text in the object's XY plane. Characters that the font lacks come from the system's fonts.
#[component(of = "Text")]
#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    /// What it says. `\n` begins a new line.
    pub text: String,
    /// A TrueType or OpenType file. Without one, the built-in font.
    pub font: Asset,
    /// The size of the font in pixels.
    pub size: f32,
    /// Of the letters.
    pub color: Color,
    /// Uses the bold built-in and system fonts. A font file is shown as it is.
    pub bold: bool,
    /// Lines wrap at this many pixels; with 0 they never do.
    pub width: f32,
    /// From one line to the next, as a multiple of `size`.
    pub line_height: f32,
    /// Which side of each line is at the object's place.
    pub align: Align,
    /// Which side of the whole text is at the object's place.
    pub vertical_align: VerticalAlign,
    /// A border of this many pixels around each letter, up to a quarter of `size`.
    pub outline: f32,
    /// Of that border.
    pub outline_color: Color,
    /// Which system font shows Chinese characters.
    pub han_forms: HanForms,
    /// Always faces the camera.
    pub billboard: bool,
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
        }
    }

    /// The same with another size in pixels.
    #[must_use]
    pub fn with_size(self, size: f32) -> Self {
        Self { size, ..self }
    }

    /// The same in another color.
    #[must_use]
    pub fn with_color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    /// The same in the font of a file.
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

/// Which side of a line of [`Text`] is at its object's place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Field)]
#[repr(u32)]
pub enum Align {
    /// The side that the object's own `Anchor` names. Without one, and on a button, the center.
    #[default]
    Auto,
    /// Lines begin there.
    Left,
    /// Lines are centered there.
    Center,
    /// Lines end there.
    Right,
}

/// Which side of a whole [`Text`] is at its object's place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Field)]
#[repr(u32)]
pub enum VerticalAlign {
    /// The side that the object's own `Anchor` names. Without one, and on a button, the center.
    #[default]
    Auto,
    /// It hangs from there.
    Top,
    /// It is centered there.
    Center,
    /// It stands there.
    Bottom,
}

/// The languages that share Chinese characters write many of them differently.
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
