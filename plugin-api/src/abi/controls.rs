//! Actions, gamepads, the cursor and the window.

use super::{Capability, RawContext, Text};

/// How many gamepads can be in use at once.
pub const PAD_LIMIT: usize = 8;

/// The devices to read input from. A number that names no device has no input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Source(pub u32);

impl Source {
    pub const ALL: Self = Self(0);
    pub const KEYBOARD: Self = Self(1);
    pub const COUNT: usize = 2 + PAD_LIMIT;

    pub fn pad(number: usize) -> Self {
        Self(2 + number.min(PAD_LIMIT) as u32)
    }
}

/// The state of a button or an action in this frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct ButtonState {
    pub strength: f32,
    pub held: bool,
    pub pressed: bool,
    pub released: bool,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Axes {
    pub x: f32,
    pub y: f32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Controls {
    /// `code` is an [`crate::InputButton::code`].
    pub button: extern "C" fn(cx: &RawContext, source: Source, code: u16) -> ButtonState,
    /// An unknown name is reported, and reads as no input.
    pub action: extern "C" fn(cx: &RawContext, source: Source, name: Text<'_>) -> ButtonState,
    /// An unknown name is reported, and reads as no input.
    pub axis: extern "C" fn(cx: &RawContext, source: Source, name: Text<'_>) -> Axes,
    /// The left or the right stick of the source's gamepads.
    pub stick: extern "C" fn(cx: &RawContext, source: Source, is_right: bool) -> Axes,
    /// A command.
    pub set_cursor_grabbed: extern "C" fn(cx: &RawContext, is_grabbed: bool),
    /// A command.
    pub set_fullscreen: extern "C" fn(cx: &RawContext, is_fullscreen: bool),
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Controls {
    const ID: &'static str = "kumiki.controls/1";
}
