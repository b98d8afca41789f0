//! What can be pressed.

use super::{Input, InputButton, Key, MouseButton, PadButton};
use crate::abi::Text;
use crate::abi::controls::Reading;
use crate::glue::engine;

/// A [`Key`], a [`MouseButton`], a [`PadButton`], or the name of an action in `kumiki.toml`.
pub trait Control {
    #[doc(hidden)]
    fn button_state(self, input: &Input<'_>) -> Reading;
}

impl Control for &str {
    #[inline]
    fn button_state(self, input: &Input<'_>) -> Reading {
        (engine().controls.action)(input.cx, input.source, Text::new(self))
    }
}

impl Control for &String {
    #[inline]
    fn button_state(self, input: &Input<'_>) -> Reading {
        self.as_str().button_state(input)
    }
}

macro_rules! buttons {
    ($($type:ty),*) => {$(
        impl Control for $type {
            #[inline]
            fn button_state(self, input: &Input<'_>) -> Reading {
                (engine().controls.button)(input.cx, input.source, InputButton::from(self).code())
            }
        }
    )*};
}

buttons!(Key, MouseButton, PadButton, InputButton);
