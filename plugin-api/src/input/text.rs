//! Typed text, input methods and the clipboard.

use glam::Vec2;

use super::{Input, InputButton, Key};
use crate::Context;
use crate::abi::{Sink, Text};
use crate::context::text;
use crate::glue::engine;

impl<'a> Input<'a> {
    /// The text that was typed since the last frame, as the player's layout, dead keys and input method made it. A held
    /// key repeats. It has no control characters: for Backspace and Enter, use [`Self::repeats`].
    pub fn typed(&self) -> &'a str {
        (engine().text_input.typed)(self.cx).get()
    }

    /// The text that an input method is still composing, which a text field shows at its caret.
    pub fn composition(&self) -> &'a str {
        (engine().text_input.composition)(self.cx).get()
    }

    /// How many times the key was pressed or repeated since the last frame, at the system's repeat rate.
    pub fn repeats(&self, key: Key) -> u32 {
        (engine().text_input.repeats)(self.cx, InputButton::from(key).code())
    }

    /// The name to show the player for a key or a button. [`Key::W`] is `"Z"` on a French keyboard.
    pub fn label(&self, button: impl Into<InputButton>) -> String {
        let button: InputButton = button.into();
        match char::from_u32((engine().text_input.key_character)(self.cx, button.code())) {
            Some('\0') | None => button.default_label(),
            // The capital of `ß` is `SS`, which no key shows.
            Some(character) if character.to_uppercase().len() > 1 => character.into(),
            Some(character) => character.to_uppercase().collect(),
        }
    }
}

impl Context {
    /// Enables input methods at the commit, with their popup at this point in screen units, or disables them with
    /// `None`. Enable them only while a text field has the focus, because they take keys from the game.
    pub fn set_text_caret(&self, caret: impl Into<Option<Vec2>>) {
        (engine().text_input.set_caret)(self.raw(), caret.into().map(|caret| caret.to_array()).as_ref());
    }

    /// Returns the text on the clipboard. It is recorded, so a replay gets the same.
    pub fn clipboard(&self) -> String {
        let mut answer = Vec::new();
        (engine().text_input.clipboard)(self.raw(), Sink::new(&mut answer));
        text(answer)
    }

    /// Puts text on the clipboard at the commit.
    pub fn set_clipboard(&self, text: &str) {
        (engine().text_input.set_clipboard)(self.raw(), Text::new(text));
    }
}
