//! The inputs that can be pressed: keys, buttons and named actions.

use super::{Input, InputButton, Key, MouseButton, PadButton};
use crate::abi::Text;
use crate::abi::controls::ButtonState;
use crate::glue::engine;

/// A [`Key`], a [`MouseButton`], a [`PadButton`], or the name of an action in `kumiki.toml`.
pub trait Control {
    #[doc(hidden)]
    fn button_state(self, input: &Input<'_>) -> ButtonState;
}

impl Control for &str {
    #[inline]
    fn button_state(self, input: &Input<'_>) -> ButtonState {
        (engine().controls.action)(input.cx, input.source, Text::new(self))
    }
}

impl Control for &String {
    #[inline]
    fn button_state(self, input: &Input<'_>) -> ButtonState {
        self.as_str().button_state(input)
    }
}

macro_rules! buttons {
    ($($type:ty),*) => {$(
        impl Control for $type {
            #[inline]
            fn button_state(self, input: &Input<'_>) -> ButtonState {
                (engine().controls.button)(input.cx, input.source, InputButton::from(self).code())
            }
        }
    )*};
}

buttons!(Key, MouseButton, PadButton, InputButton);
