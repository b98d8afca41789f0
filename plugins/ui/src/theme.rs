//! How widgets look, and the language that they speak.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use kumiki::HanForms;
use kumiki::prelude::*;

use crate::widgets::Label;

const THEME_FILE: &str = "ui/theme.toml";

#[derive(Field)]
pub struct Theme {
    pub font: Asset,
    pub han_forms: HanForms,
    pub text_size: f32,
    pub heading_size: f32,
    pub text: Color,
    pub faint_text: Color,
    pub heading: Color,
    pub accent: Color,
    pub panel: Color,
    pub control: Color,
    pub hovered: Color,
    pub focused: Color,
    pub focus_border: Color,
    /// Of text fields, tracks and scroll bars.
    pub well: Color,
    /// Over the screen behind a modal panel.
    pub dimming: Color,
    pub corner_radius: f32,
    pub gap: f32,
    pub panel_padding: Vec2,
    pub control_padding: Vec2,
    /// Of a slider's track, a choice's option and a text field.
    pub control_width: f32,
    /// Nine-slices that replace the rounded rectangles, and are tinted with their colors.
    pub panel_sprite: Option<Sprite>,
    pub control_sprite: Option<Sprite>,
}

impl Default for Theme {
    fn default() -> Self {
        Self {
            font: Asset::NONE,
            han_forms: HanForms::Japanese,
            text_size: 24.0,
            heading_size: 36.0,
            text: Color::hex(0xf2_f4f8),
            faint_text: Color::hex(0xa9_b3c7),
            heading: Color::hex(0xff_d877),
            accent: Color::hex(0xff_c94d),
            panel: Color::hex(0x1b_2030),
            control: Color::hex(0x2c_3349),
            hovered: Color::hex(0x38_415d),
            focused: Color::hex(0x35_5393),
            focus_border: Color::hex(0xc5_d8ff),
            well: Color::hex(0x11_141f),
            dimming: Color::BLACK.with_alpha(0.7),
            corner_radius: 8.0,
            gap: 10.0,
            panel_padding: vec2(24.0, 20.0),
            control_padding: vec2(18.0, 9.0),
            control_width: 220.0,
            panel_sprite: None,
            control_sprite: None,
        }
    }
}

/// The player's language.
#[resource(profile)]
#[derive(Default)]
pub struct Language {
    /// A TOML file that gives a translation for each text, as in `"Back" = "戻る"`. Without one, texts show as written.
    pub file: Asset,
}

/// The theme and the translations, as their files are now.
pub struct Look {
    pub theme: Theme,
    pub version: [u64; 2],
    translations: BTreeMap<String, String>,
}

#[resource]
#[derive(Default)]
struct Cache {
    #[field(skip)]
    look: Mutex<Option<Arc<Look>>>,
}

impl Look {
    pub fn current(cx: &ReadContext) -> Result<Arc<Self>> {
        let (language, cache) =
            (Some(cx.resource::<Language>()?.file).filter(|&it| it != Asset::NONE), cx.resource::<Cache>()?);
        let version =
            [Some(THEME_FILE.into()), language].map(|file| file.and_then(|it| cx.asset_version(it).ok()).unwrap_or(0));
        let mut look = cache.look.lock().unwrap_or_else(PoisonError::into_inner);
        look.take_if(|look| look.version != version);
        let read = || {
            Arc::new(Self {
                theme: cx.data(THEME_FILE),
                version,
                translations: language.map(|it| cx.data(it)).unwrap_or_default(),
            })
        };
        Ok(Arc::clone(look.get_or_insert_with(read)))
    }

    pub fn translate<'a>(&'a self, text: &'a str) -> &'a str {
        self.translations.get(text).map_or(text, String::as_str)
    }

    /// Untranslated, in the theme's style.
    pub fn text(&self, text: &str, align: Align) -> Text {
        let Theme { font, han_forms, text_size: size, text: color, .. } = self.theme;
        Text { font, han_forms, size, color, align, ..Text::new(text) }
    }

    pub fn label(&self, label: &Label) -> Text {
        let mut parts = self.translate(&label.text).split('{');
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            text += &match part.split_once('}').and_then(|(name, rest)| Some((label.values.get(name)?, rest))) {
                Some((value, rest)) => (if label.markup { Text::escape(value) } else { value.clone() }) + rest,
                None => format!("{{{part}"),
            };
        }
        let Theme { heading_size, heading, text_size, text: color, .. } = self.theme;
        let (size, color) = if label.heading { (heading_size, heading) } else { (text_size, color) };
        let Label { heading: bold, outline, markup, visible_characters, .. } = *label;
        let (size, color) = (label.size.unwrap_or(size), label.color.unwrap_or(color));
        let align = if label.align == Align::Auto { Align::Left } else { label.align };
        Text { size, color, bold, outline, markup, visible_characters, ..self.text(&text, align) }
    }
}
