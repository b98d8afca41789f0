//! Editing in a text field.

use std::ops::Range;

use kumiki::Input;
use kumiki::prelude::*;
use unicode_segmentation::UnicodeSegmentation;

use crate::controls::{anchor_point, cursor_in};
use crate::theme::Look;
use crate::widgets::{Changed, Submitted, TextField};

/// Where the engine was last told that the caret is.
#[resource]
#[derive(Default)]
struct Caret {
    on_screen: Option<Vec2>,
}

#[processor]
fn edit(cx: &Context, told: &mut Caret) -> Result {
    let mut caret = None;
    for (object, field, button) in
        cx.query::<(Object, &mut TextField, &Button)>()?.iter_mut().filter(|it| it.2.has_keys)
    {
        let (input, look, before) = (cx.input(), Look::current(cx)?, field.text.clone());
        let is_pressed = input.pressed(MouseButton::Left) && button.hovered;
        if is_pressed || button.pressed {
            let byte = Line::new(cx, &look, field, button.size.x).byte_at(cursor_in(cx, object)?.x);
            field.move_to(byte, !is_pressed || either(input, [Key::LeftShift, Key::RightShift]));
        }
        // While an input method composes, the keys are its own.
        let is_composing = !field.composition.is_empty() || !input.composition().is_empty();
        input.composition().clone_into(&mut field.composition);
        if !input.typed().is_empty() {
            field.insert(input.typed());
        }
        if !is_composing {
            field.apply_keys(cx);
        }
        if field.text != before {
            cx.send(object, Changed);
        }
        if !is_composing
            && (input.pressed(Key::Enter) || input.pressed(Key::NumpadEnter) || input.pressed(PadButton::South))
        {
            cx.send(object, Submitted);
        }
        let below = vec2(Line::new(cx, &look, field, button.size.x).x_of(field.caret()), -button.size.y / 2.0);
        let point = cx.world_matrix(object)?.transform_point3(below.extend(0.0));
        caret = anchor_point(cx, object)
            .map(|it| it + point.truncate())
            .or(cx.world_to_screen(cx.layer_of(object)?, point)?);
    }
    if std::mem::replace(&mut told.on_screen, caret) != caret {
        cx.set_text_caret(caret);
    }
    Ok(())
}

/// In a slow frame, a whole shortcut can be over before it is seen.
fn either(input: Input<'_>, keys: [Key; 2]) -> bool {
    keys.iter().any(|&key| input.held(key) || input.released(key))
}

impl TextField {
    pub fn caret(&self) -> usize {
        self.text.floor_char_boundary(self.caret as usize)
    }

    pub fn selected(&self) -> Range<usize> {
        let other = self.selection.map_or(self.caret(), |it| self.text.floor_char_boundary(it as usize));
        other.min(self.caret())..other.max(self.caret())
    }

    fn move_to(&mut self, byte: usize, selects: bool) {
        self.selection = selects.then(|| self.selection.unwrap_or(self.caret() as u32));
        self.caret = byte as u32;
    }

    /// Replaces the selection with as much of `text` as fits.
    fn insert(&mut self, text: &str) {
        let (range, text) =
            (self.selected(), text.trim_end_matches(['\r', '\n']).replace("\r\n", " ").replace(char::is_control, " "));
        self.text.replace_range(range.clone(), "");
        let room = (self.max_length as usize).saturating_sub(self.text.graphemes(true).count());
        let fitting: String = text.graphemes(true).take(room).collect();
        self.text.insert_str(range.start, &fitting);
        self.move_to(range.start + fitting.len(), false);
    }

    /// The next place for the caret in one direction.
    fn beside(&self, forward: bool, by_word: bool) -> usize {
        let (before, after) = self.text.split_at(self.caret());
        match (forward, by_word) {
            (true, false) => before.len() + after.graphemes(true).next().map_or(0, str::len),
            (true, true) => {
                before.len() + after.unicode_word_indices().next().map_or(after.len(), |(at, word)| at + word.len())
            }
            (false, false) => before.grapheme_indices(true).next_back().map_or(0, |it| it.0),
            (false, true) => before.unicode_word_indices().next_back().map_or(0, |it| it.0),
        }
    }

    fn apply_keys(&mut self, cx: &Context) {
        let input = cx.input();
        let shift = either(input, [Key::LeftShift, Key::RightShift]);
        // AltGr is Control and Alt on Windows.
        let control =
            either(input, [Key::LeftControl, Key::RightControl]) && !either(input, [Key::LeftAlt, Key::RightAlt]);
        let command = control || either(input, [Key::LeftSuper, Key::RightSuper]);
        for (forward, arrow, eraser) in [(false, Key::Left, Key::Backspace), (true, Key::Right, Key::Delete)] {
            for _ in 0..input.repeats(eraser) {
                if self.selected().is_empty() {
                    self.selection = Some(self.beside(forward, control) as u32);
                }
                self.insert("");
            }
            for _ in 0..input.repeats(arrow) {
                let edge = Some(self.selected())
                    .filter(|it| !it.is_empty() && !shift)
                    .map(|it| if forward { it.end } else { it.start });
                self.move_to(edge.unwrap_or(self.beside(forward, control)), shift);
            }
        }
        for (_, byte) in [(Key::Home, 0), (Key::End, self.text.len())].into_iter().filter(|it| input.pressed(it.0)) {
            self.move_to(byte, shift);
        }
        // A shortcut goes by its letter on the player's layout, or by its place if that has no Latin letters.
        let letter =
            |&key: &Key| Some(input.label(key)).filter(|it| it.is_ascii()).unwrap_or_else(|| key.name().to_owned());
        for letter in Key::ALL.iter().filter(|&&key| command && input.repeats(key) > 0).map(letter) {
            match letter.as_str() {
                "A" => (self.selection, self.caret) = (Some(0), self.text.len() as u32),
                "V" => self.insert(&cx.clipboard()),
                "C" | "X" if !self.selected().is_empty() => {
                    cx.set_clipboard(&self.text[self.selected()]);
                    if letter == "X" {
                        self.insert("");
                    }
                }
                _ => {}
            }
        }
    }
}

/// A field's text as it is shown, with the composition in it, and scrolled to keep the caret in view.
pub struct Line<'a> {
    cx: &'a ReadContext,
    pub text: Text,
    pub left: f32,
}

impl<'a> Line<'a> {
    pub fn new(cx: &'a ReadContext, look: &Look, field: &TextField, width: f32) -> Self {
        let (before, after) = field.text.split_at(field.caret());
        let (text, inner) = (
            look.text(&[before, &field.composition, after].concat(), Align::Left),
            width / 2.0 - look.theme.control_padding.x,
        );
        let line = Self { cx, text, left: 0.0 };
        Self { left: (inner - line.x_of(before.len() + field.composition.len())).min(-inner), ..line }
    }

    pub fn x_of(&self, byte: usize) -> f32 {
        let before = self.text.text[..self.text.text.floor_char_boundary(byte)].to_owned();
        self.left + self.cx.measure_text(&Text { text: before, ..self.text.clone() }).x
    }

    fn byte_at(&self, x: f32) -> usize {
        let places: Vec<usize> =
            self.text.text.grapheme_indices(true).map(|it| it.0).chain([self.text.text.len()]).collect();
        let after = places.partition_point(|&byte| self.x_of(byte) < x).min(places.len() - 1);
        let before = places[after.saturating_sub(1)];
        if x - self.x_of(before) < self.x_of(places[after]) - x { before } else { places[after] }
    }
}
