//! How each widget is drawn.

use kumiki::Element;
use kumiki::prelude::*;

use crate::layout::{BAR_WIDTH, Placed};
use crate::text_field::Line;
use crate::theme::{Look, Theme};
use crate::widgets::{Kind, TextField, Widget};

const DISABLED_OPACITY: f32 = 0.4;
const FRAMES_PER_BLINK: u64 = 32;

/// All that a widget's drawing depends on, besides its components.
#[derive(Clone, Copy, PartialEq)]
pub struct State {
    size: Vec2,
    padding: Vec2,
    overflow: f32,
    is_disabled: bool,
    is_hovered: bool,
    is_pressed: bool,
    is_focused: bool,
    shows_caret: bool,
    look: [u64; 2],
}

impl State {
    pub fn of(
        cx: &ReadContext,
        object: Object,
        widget: &Widget,
        placed: &Placed,
        padding: Vec2,
        is_disabled: bool,
        look: [u64; 2],
    ) -> Self {
        let button = if cx.has::<Button>(object) {
            cx.get::<Button>(object).map(|it| *it).unwrap_or_default()
        } else {
            Button::default()
        };
        let shows_caret =
            button.has_keys && matches!(widget.kind, Kind::TextField(_)) && cx.frame() / FRAMES_PER_BLINK % 3 < 2;
        let Button { hovered: is_hovered, pressed: is_pressed, has_keys: is_focused, .. } = button;
        Self {
            size: placed.size,
            padding,
            overflow: placed.overflow,
            is_disabled,
            is_hovered,
            is_pressed,
            is_focused,
            shows_caret,
            look,
        }
    }
}

/// The left and right ends of a slider's track or a choice's option. Without a caption it takes the whole width.
pub fn track(theme: &Theme, width: f32, caption: &str) -> [f32; 2] {
    let right = width / 2.0 - theme.control_padding.x;
    [if caption.is_empty() { -right } else { right - theme.control_width }, right]
}

pub fn knob_radius(theme: &Theme) -> f32 {
    (theme.text_size * 0.42).round()
}

pub struct Painter<'a> {
    pub cx: &'a Context,
    pub object: Object,
    pub look: &'a Look,
    pub state: State,
}

impl Painter<'_> {
    pub fn draw(&self, widget: &Widget) -> Result {
        let (theme, State { size, padding, .. }) = (&self.look.theme, self.state);
        let (inner, radius) = (size / 2.0 - padding, knob_radius(theme));
        self.cx.clear_drawing(self.object);
        if let Some(panel) = widget.panel {
            if panel.modal && panel.dims {
                self.add(Vec2::ZERO, Rectangle::new(1e5, 1e5, theme.dimming))?;
            }
            self.surface(theme.panel_sprite, panel.color.unwrap_or(theme.panel), theme.corner_radius * 1.5)?;
        }
        match &widget.kind {
            Kind::Group => Ok(()),
            Kind::Label(label) => {
                let text = Text { width: 2.0 * inner.x + 1.0, ..self.look.label(label) };
                let side = f32::from(text.align == Align::Right) - f32::from(text.align == Align::Left);
                self.text(Vec2::X * inner.x * side, text)
            }
            Kind::Image(image) => {
                self.add(Vec2::ZERO, Sprite { size: 2.0 * inner, pivot: Vec2::splat(0.5), ..image.sprite })
            }
            Kind::Button(button) if button.detail.is_empty() => {
                if button.flat { Ok(()) } else { self.control("") }?;
                self.text(Vec2::ZERO, self.look.text(self.look.translate(&button.text), Align::Center))
            }
            Kind::Button(button) => {
                self.control(&button.text)?;
                self.text(Vec2::X * inner.x, self.look.text(&button.detail, Align::Right).with_color(theme.heading))
            }
            Kind::Toggle(toggle) => {
                let center = Vec2::X * (inner.x - theme.text_size);
                self.control(&toggle.text)?;
                self.pill(
                    center,
                    vec2(2.0 * theme.text_size, 2.0 * radius + 6.0),
                    if toggle.on { theme.accent } else { theme.well },
                )?;
                let shift = (theme.text_size - radius - 3.0) * if toggle.on { 1.0 } else { -1.0 };
                self.pill(
                    center + Vec2::X * shift,
                    Vec2::splat(2.0 * radius),
                    if toggle.on { theme.well } else { theme.faint_text },
                )
            }
            Kind::Slider(slider) => {
                let ([left, right], share) =
                    (track(theme, size.x, &slider.text), (slider.value - slider.min) / (slider.max - slider.min));
                let knob = left + radius + (right - left - 2.0 * radius) * saturate(share);
                self.control(&slider.text)?;
                self.bar([left, right], radius * 0.8, theme.well)?;
                self.bar([left, knob], radius * 0.8, theme.accent)?;
                self.pill(Vec2::X * knob, Vec2::splat(2.0 * radius), theme.text)
            }
            Kind::Choice(choice) => {
                let ([left, right], option) = (track(theme, size.x, &choice.text), choice.options.get(choice.selected));
                self.control(&choice.text)?;
                self.text(Vec2::X * left, self.look.text("◂", Align::Left).with_color(theme.accent))?;
                self.text(Vec2::X * right, self.look.text("▸", Align::Right).with_color(theme.accent))?;
                self.text(
                    Vec2::X * left.midpoint(right),
                    self.look.text(option.map_or("", |it| self.look.translate(it)), Align::Center),
                )
            }
            Kind::TextField(field) => self.text_field(field),
            Kind::Progress(progress) => {
                self.bar([-inner.x, inner.x], 2.0 * inner.y, theme.well)?;
                self.bar(
                    [-inner.x, inner.x * (2.0 * saturate(progress.value) - 1.0)],
                    2.0 * inner.y,
                    progress.color.unwrap_or(theme.accent),
                )
            }
            Kind::Scroll(_) if self.state.overflow <= 0.0 => Ok(()),
            Kind::Scroll(scroll) => {
                let (x, length) = (
                    inner.x - BAR_WIDTH / 2.0,
                    (2.0 * inner.y * size.y / (size.y + self.state.overflow)).max(3.0 * BAR_WIDTH),
                );
                let y = (inner.y - length / 2.0) * (1.0 - 2.0 * saturate(scroll.offset / self.state.overflow));
                self.pill(vec2(x, 0.0), vec2(BAR_WIDTH, 2.0 * inner.y), theme.well)?;
                self.pill(
                    vec2(x, y),
                    vec2(BAR_WIDTH, length),
                    if self.state.is_focused { theme.accent } else { theme.faint_text },
                )
            }
        }
    }

    fn text_field(&self, field: &TextField) -> Result {
        let (theme, State { size, is_focused, shows_caret, .. }) = (&self.look.theme, self.state);
        let (line, height) = (Line::new(self.cx, self.look, field, size.x), theme.text_size * 1.2);
        self.surface(theme.control_sprite, theme.well, theme.corner_radius)?;
        self.focus_border()?;
        self.add(Vec2::ZERO, ClipRect { size: size - vec2(theme.control_padding.x, 0.0) })?;
        let span = |[from, to]: [f32; 2], y: f32, height: f32, color: Color| {
            self.add(vec2(from.midpoint(to), y), Rectangle::new(to - from, height, color))
        };
        let [caret, composed] = [field.caret(), field.caret() + field.composition.len()].map(|byte| line.x_of(byte));
        if is_focused {
            span(
                [field.selected().start, field.selected().end].map(|byte| line.x_of(byte)),
                0.0,
                height,
                theme.focused,
            )?;
            span([caret, composed], -height / 2.0, 2.0, theme.accent)?;
        }
        let placeholder =
            || self.look.text(self.look.translate(&field.placeholder), Align::Left).with_color(theme.faint_text);
        self.text(Vec2::X * line.left, if line.text.text.is_empty() { placeholder() } else { line.text.clone() })?;
        if shows_caret { span([composed - 1.0, composed + 1.0], 0.0, height, theme.accent) } else { Ok(()) }
    }

    /// A control's background, and its caption at the left.
    fn control(&self, caption: &str) -> Result {
        let (theme, state) = (&self.look.theme, self.state);
        let color = if state.is_focused {
            theme.focused
        } else if state.is_hovered {
            theme.hovered
        } else {
            theme.control
        };
        self.surface(
            theme.control_sprite,
            color.lerp(Color::BLACK.with_alpha(color.a), f32::from(state.is_pressed) * 0.25),
            theme.corner_radius,
        )?;
        self.focus_border()?;
        self.text(
            Vec2::X * (state.padding.x - state.size.x / 2.0),
            self.look.text(self.look.translate(caption), Align::Left),
        )
    }

    fn focus_border(&self) -> Result {
        let (&Theme { focus_border, corner_radius, .. }, size) = (&self.look.theme, self.state.size);
        let border = Rectangle { corner_radius, outline: 2.0, ..Rectangle::new(size.x, size.y, focus_border) };
        if self.state.is_focused { self.add(Vec2::ZERO, border) } else { Ok(()) }
    }

    fn surface(&self, sprite: Option<Sprite>, color: Color, corner_radius: f32) -> Result {
        let (size, color) = (self.state.size, self.dimmed(color));
        match sprite {
            Some(sprite) => self.add(Vec2::ZERO, Sprite { size, color, ..sprite }),
            None => self.add(Vec2::ZERO, Rectangle { corner_radius, ..Rectangle::new(size.x, size.y, color) }),
        }
    }

    fn bar(&self, [left, right]: [f32; 2], height: f32, color: Color) -> Result {
        self.pill(Vec2::X * left.midpoint(right), vec2(right - left, height), color)
    }

    fn pill(&self, center: Vec2, size: Vec2, color: Color) -> Result {
        self.add(
            center,
            Rectangle { corner_radius: size.min_element() / 2.0, ..Rectangle::new(size.x, size.y, self.dimmed(color)) },
        )
    }

    fn text(&self, position: Vec2, text: Text) -> Result {
        if text.text.is_empty() { Ok(()) } else { self.add(position, Text { color: self.dimmed(text.color), ..text }) }
    }

    fn dimmed(&self, color: Color) -> Color {
        if self.state.is_disabled { color.with_alpha(color.a * DISABLED_OPACITY) } else { color }
    }

    fn add(&self, position: Vec2, element: impl Into<Element>) -> Result {
        self.cx.draw_2d(self.object, position, element)
    }
}

/// From 0 to 1, and 0 for NaN.
pub fn saturate(share: f32) -> f32 {
    if share > 0.0 { share.min(1.0) } else { 0.0 }
}
