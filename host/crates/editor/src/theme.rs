//! Fonts, colors and sizes.

use std::sync::{Arc, LazyLock};

use egui::{Color32, Context, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, Stroke, TextStyle, vec2};

pub const ACCENT: Color32 = Color32::from_rgb(255, 184, 64);
pub const SUCCESS: Color32 = Color32::from_rgb(130, 210, 140);
pub const ERROR: Color32 = Color32::from_rgb(255, 125, 115);
pub const PANEL: Color32 = Color32::from_rgb(28, 30, 36);
pub const RAISED: Color32 = Color32::from_rgb(42, 45, 54);
/// Instances of prefabs, and their overrides.
pub const PREFAB: Color32 = Color32::from_rgb(125, 185, 255);
/// X, Y and Z.
pub const AXES: [Color32; 3] =
    [Color32::from_rgb(240, 90, 90), Color32::from_rgb(120, 215, 90), Color32::from_rgb(90, 155, 255)];
pub const ROW_HEIGHT: f32 = 20.0;

static CJK_FONT: LazyLock<Option<Arc<FontData>>> = LazyLock::new(|| {
    kumiki_builtins::text::installed_cjk_font()
        .map(|(bytes, index)| FontData { index, ..FontData::from_owned(bytes) }.into())
});

pub fn apply(context: &Context) {
    let mut fonts = FontDefinitions::empty();
    let faces =
        [(FontFamily::Proportional, dejavu::sans::regular()), (FontFamily::Monospace, dejavu::sans_mono::regular())];
    for (family, bytes) in faces {
        fonts.font_data.insert(family.to_string(), FontData::from_static(bytes).into());
        let fallback = CJK_FONT.as_ref().map(|_| "CJK".to_owned());
        fonts.families.insert(family.clone(), [family.to_string()].into_iter().chain(fallback).collect());
    }
    fonts.font_data.extend(CJK_FONT.clone().map(|font| ("CJK".to_owned(), font)));
    context.set_fonts(fonts);
    context.set_theme(egui::Theme::Dark);
    context.options_mut(|options| {
        options.zoom_with_keyboard = false;
        // A slow rendered frame between a press and its release must not turn a click into a drag.
        options.input_options.max_click_duration = f64::INFINITY;
    });
    context.global_style_mut(|style| {
        style.text_styles.extend([
            (TextStyle::Small, FontId::proportional(10.5)),
            (TextStyle::Body, FontId::proportional(12.0)),
            (TextStyle::Button, FontId::proportional(12.0)),
            (TextStyle::Heading, FontId::proportional(14.0)),
            (TextStyle::Monospace, FontId::monospace(11.5)),
        ]);
        style.animation_time = 0.0;
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(5.0, 3.0);
        style.spacing.button_padding = vec2(6.0, 2.0);
        style.spacing.interact_size = vec2(36.0, ROW_HEIGHT);
        // A floating bar would cover the buttons at the ends of rows.
        style.spacing.scroll = egui::style::ScrollStyle::solid();
        style.spacing.tooltip_width = 380.0;
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill) = (PANEL, PANEL);
        (visuals.extreme_bg_color, visuals.faint_bg_color) = (Color32::from_rgb(17, 18, 22), RAISED);
        (visuals.warn_fg_color, visuals.error_fg_color) = (ACCENT, ERROR);
        visuals.selection.bg_fill = Color32::from_rgb(52, 92, 156);
        // A blinking cursor would keep an idle editor drawing.
        visuals.text_cursor.blink = false;
        visuals.selection.stroke.color = Color32::WHITE;
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.fg_stroke.color = Color32::from_gray(190);
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, Color32::from_rgb(56, 60, 70));
        widgets.inactive.fg_stroke.color = Color32::from_gray(218);
        for (widget, fill) in [(&mut widgets.inactive, [54, 58, 69]), (&mut widgets.hovered, [72, 78, 93])] {
            let fill = Color32::from_rgb(fill[0], fill[1], fill[2]);
            (widget.bg_fill, widget.weak_bg_fill, widget.corner_radius) = (fill, fill, CornerRadius::same(3));
        }
    });
}
