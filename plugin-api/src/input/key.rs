//! The names of keys, and of the buttons of mice and gamepads.
#![expect(unsafe_code, reason = "`Field` is an unsafe trait")]

use crate::Field;
use crate::value::{Kind, Reader, SchemaBuilder, VariantInfo, Writer};

/// Declares an enum of buttons. The numbers are part of the ABI: add at the end, never reorder.
macro_rules! buttons {
    ($(#[$doc:meta])* $name:ident prefixed $prefix:literal, starting at $first:literal: $head:ident $($rest:ident)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Field)]
        #[repr(u16)]
        #[non_exhaustive]
        pub enum $name {
            #[doc = concat!("`", $prefix, stringify!($head), "` in settings and scripts.")]
            #[default]
            $head = $first,
            $(#[doc = concat!("`", $prefix, stringify!($rest), "` in settings and scripts.")] $rest),*
        }

        impl $name {
            /// Every variant, in order.
            pub const ALL: &[Self] = &[Self::$head, $(Self::$rest),*];

            /// The variant's name.
            pub const fn name(self) -> &'static str {
                match self { Self::$head => stringify!($head), $(Self::$rest => stringify!($rest)),* }
            }
        }
    };
}

buttons! {
    /// A key by its physical position, named as on a US layout: `W` is above `S` on every layout.
    ///
    /// `IntlBackslash` is the ISO key beside the left Shift. `IntlRo` and `IntlYen` are on Japanese keyboards.
    Key prefixed "", starting at 0:
    A B C D E F G H I J K L M N O P Q R S T U V W X Y Z
    Digit0 Digit1 Digit2 Digit3 Digit4 Digit5 Digit6 Digit7 Digit8 Digit9
    F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12
    Space Enter Escape Tab Backspace Delete Insert Home End PageUp PageDown
    Up Down Left Right
    LeftShift RightShift LeftControl RightControl LeftAlt RightAlt LeftSuper RightSuper CapsLock
    Minus Equal LeftBracket RightBracket Backslash Semicolon Quote Backquote Comma Period Slash
    Numpad0 Numpad1 Numpad2 Numpad3 Numpad4 Numpad5 Numpad6 Numpad7 Numpad8 Numpad9
    NumpadAdd NumpadSubtract NumpadMultiply NumpadDivide NumpadDecimal NumpadEnter
    IntlBackslash IntlRo IntlYen
}

buttons! {
    /// A mouse button. Scrolling the wheel counts as a press and a release in the same frame.
    MouseButton prefixed "Mouse", starting at 256:
    Left Right Middle Back Forward WheelUp WheelDown
}

buttons! {
    /// A gamepad button by its position: `South` is A on an Xbox pad and the cross on a PlayStation pad.
    ///
    /// `Up` to `Right` are the d-pad, and `LeftThumb` is a click of the left stick. A trigger or a stick direction
    /// counts as pressed at half of its travel.
    PadButton prefixed "Pad", starting at 320:
    South East West North Up Down Left Right
    LeftBumper RightBumper LeftTrigger RightTrigger LeftThumb RightThumb Select Start Home
    LeftStickUp LeftStickDown LeftStickLeft LeftStickRight
    RightStickUp RightStickDown RightStickLeft RightStickRight
}

/// A [`Key`], a [`MouseButton`] or a [`PadButton`]. As a field it is written as in settings: `"W"`, `"MouseLeft"` or
/// `"PadSouth"`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(transparent)]
pub struct InputButton(u16);

impl InputButton {
    /// Returns the number that identifies this button in the ABI.
    pub const fn code(self) -> u16 {
        self.0
    }

    /// Every key and button.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::named().map(|(button, ..)| button)
    }

    /// The name that settings and scripts use, which is the same on every layout.
    pub fn name(self) -> String {
        Self::named().find(|&(button, ..)| button == self).map_or_else(String::new, |it| [it.1, it.2].concat())
    }

    /// The label on a US keyboard.
    pub(super) fn default_label(self) -> String {
        let punctuation = (Key::Minus as u16..).zip("-=[]\\;'`,./".chars());
        if let Some((_, character)) = punctuation.into_iter().find(|&(code, _)| code == self.0) {
            return character.into();
        }
        let name = self.name();
        let name = name.trim_start_matches("Digit");
        let begins_word =
            |at: usize, character: char| !character.is_lowercase() && name[..at].ends_with(char::is_lowercase);
        name.char_indices().flat_map(|(at, it)| begins_word(at, it).then_some(' ').into_iter().chain([it])).collect()
    }

    /// Each button, with the two parts of its name.
    fn named() -> impl Iterator<Item = (Self, &'static str, &'static str)> {
        let keys = Key::ALL.iter().map(|&key| (key.into(), "", key.name()));
        let mouse = MouseButton::ALL.iter().map(|&button| (button.into(), "Mouse", button.name()));
        keys.chain(mouse).chain(PadButton::ALL.iter().map(|&button| (button.into(), "Pad", button.name())))
    }
}

// SAFETY: it is a `u16` with one of the listed numbers.
unsafe impl Field for InputButton {
    fn describe(_: &mut SchemaBuilder) -> Kind {
        let variants = Self::all().map(|button| VariantInfo::new(&button.name(), &[], "", Vec::new())).collect();
        Kind::Enum { variants, numbers: Some(Self::all().map(|button| button.0.into()).collect()) }
    }

    fn initial() -> Self {
        Self::default()
    }

    fn write(&self, out: &mut Writer) {
        out.variant(&self.name());
        out.record(0);
    }

    fn read(&mut self, input: &mut Reader<'_>) {
        let Some(written) = input.variant() else { return };
        input.skip();
        match Self::named().find(|&(_, prefix, name)| written.strip_prefix(prefix) == Some(name)) {
            Some((button, ..)) => *self = button,
            None => input.lose(),
        }
    }
}

impl From<Key> for InputButton {
    fn from(key: Key) -> Self {
        Self(key as u16)
    }
}

impl From<MouseButton> for InputButton {
    fn from(button: MouseButton) -> Self {
        Self(button as u16)
    }
}

impl From<PadButton> for InputButton {
    fn from(button: PadButton) -> Self {
        Self(button as u16)
    }
}
