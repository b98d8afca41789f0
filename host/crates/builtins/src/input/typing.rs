//! Typed text, key repeats, and what the keys type on the player's layout.

use std::collections::BTreeMap;

use kumiki::abi::text::TextInput;
use kumiki::abi::{RawContext, Text};
use kumiki::{Field, InputButton, Key};
use kumiki_sim::enter;

use super::{Input, InputEvent, WindowCommand, clipboard};

/// The keys with which a text field edits its text.
const EDITING_KEYS: [Key; 10] =
    [Key::Backspace, Key::Delete, Key::Enter, Key::Tab, Key::Left, Key::Right, Key::Up, Key::Down, Key::Home, Key::End];

pub static TABLE: TextInput = TextInput {
    typed,
    composition,
    repeats,
    key_character,
    set_caret,
    clipboard: clipboard::read,
    set_clipboard: clipboard::write,
};

/// The field names are part of the recording format.
#[derive(Clone, Default, Field)]
pub(super) struct Typing {
    typed: String,
    composition: String,
    /// The code of each key that was pressed or repeated in this frame.
    repeats: Vec<u16>,
    pub characters: BTreeMap<u16, char>,
}

impl Typing {
    pub fn begin_frame(&mut self) {
        self.typed.clear();
        self.repeats.clear();
    }

    /// Text that follows an editing key waits a frame, so that a field can apply each frame's text and then its keys.
    pub fn must_wait(&self, event: InputEvent) -> bool {
        let is_editing = |&key: &Key| self.repeats.contains(&InputButton::from(key).code());
        matches!(event, InputEvent::Typed(_)) && EDITING_KEYS.iter().any(is_editing)
    }

    pub fn apply(&mut self, event: InputEvent) {
        match event {
            InputEvent::Typed(character) => self.typed.push(character),
            InputEvent::Composing(Some(character)) => self.composition.push(character),
            InputEvent::Composing(None) | InputEvent::FocusLost => self.composition.clear(),
            InputEvent::Press(button) | InputEvent::Repeat(button) => self.repeats.push(button.code()),
            InputEvent::KeyCharacter(button, character) => _ = self.characters.insert(button.code(), character),
            _ => {}
        }
    }
}

extern "C" fn typed(cx: &RawContext) -> Text<'_> {
    lend(cx, |typing| &typing.typed)
}

extern "C" fn composition(cx: &RawContext) -> Text<'_> {
    lend(cx, |typing| &typing.composition)
}

#[expect(unsafe_code, reason = "this is the boundary")]
fn lend(cx: &RawContext, text: fn(&Typing) -> &str) -> Text<'_> {
    // SAFETY: the text changes only between callbacks, and the plugin has the context only during one.
    Text::new(enter(cx, |sim| unsafe { &*std::ptr::from_ref(text(&sim.subsystem::<Input>().typing)) }))
}

extern "C" fn repeats(cx: &RawContext, code: u16) -> u32 {
    enter(cx, |sim| sim.subsystem::<Input>().typing.repeats.iter().filter(|&&it| it == code).count() as u32)
}

extern "C" fn key_character(cx: &RawContext, code: u16) -> u32 {
    enter(cx, |sim| sim.subsystem::<Input>().typing.characters.get(&code).map_or(0, |&it| it.into()))
}

extern "C" fn set_caret(cx: &RawContext, caret: Option<&[f32; 2]>) {
    enter(cx, |sim| sim.enqueue_for_subsystem(WindowCommand::Caret(caret.map(|&it| it.into()))));
}
