//! The names of keys, and of the buttons of mice and gamepads.

/// Declares an enum of buttons. The numbers are part of the ABI: add at the end, never reorder.
macro_rules! buttons {
    ($(#[$doc:meta])* $name:ident prefixed $prefix:literal, starting at $first:literal: $head:ident $($rest:ident)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[repr(u16)]
        #[non_exhaustive]
        pub enum $name {
            #[doc = concat!("`", $prefix, stringify!($head), "` in settings and scripts.")]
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

/// A [`Key`], a [`MouseButton`] or a [`PadButton`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct InputButton(u16);

impl InputButton {
    /// Returns the number that identifies this button in the ABI.
    pub const fn code(self) -> u16 {
        self.0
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
