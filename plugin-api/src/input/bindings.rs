//! Changing the bindings in play, and rumble.

use super::{Input, InputButton};
use crate::Context;
use crate::abi::{Sink, Slice};
use crate::glue::engine;
use crate::value::{Reader, to_bytes};

impl Input<'_> {
    /// Each action of `kumiki.toml` with its buttons as the player has bound them, and then each direction of an axis
    /// that has buttons there, named as in `"move.left"`.
    pub fn bindings(&self) -> Vec<(String, Vec<InputButton>)> {
        let mut encoded = Vec::new();
        (engine().rebinding.bindings)(self.cx, Sink::new(&mut encoded));
        Reader::new(&encoded).read_new()
    }

    /// A key or a button that was pressed since the last frame, for a screen that asks for one.
    pub fn any_pressed(&self) -> Option<InputButton> {
        InputButton::all().find(|&button| self.state.pressed.contains(button.code()) && self.pressed(button))
    }
}

impl Context {
    /// Replaces the buttons of one of the [`Input::bindings`] at the commit. The profile keeps the change.
    pub fn rebind(&self, name: &str, buttons: impl IntoIterator<Item = impl Into<InputButton>>) {
        let buttons: Vec<InputButton> = buttons.into_iter().map(Into::into).collect();
        (engine().rebinding.rebind)(self.raw(), Slice::new(&to_bytes(&Some((name.to_owned(), buttons)))));
    }

    /// Goes back to the bindings of `kumiki.toml` at the commit.
    pub fn reset_bindings(&self) {
        (engine().rebinding.rebind)(self.raw(), Slice::new(&to_bytes(&None::<bool>)));
    }

    /// Shakes one gamepad, or with `None` all, replacing any earlier rumble. `strong` is for the low-pitched motor and
    /// `weak` for the high-pitched one, each from 0 to 1.
    pub fn rumble(&self, pad: impl Into<Option<usize>>, strong: f32, weak: f32, seconds: f32) {
        let pads = pad.into().map_or(u32::MAX, |pad| if pad < 32 { 1 << pad } else { 0 });
        (engine().rumble.rumble)(self.raw(), pads, strong, weak, seconds);
    }
}
