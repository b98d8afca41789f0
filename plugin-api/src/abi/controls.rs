//! Actions, gamepads, the cursor and the window.

use super::{Capability, RawContext, Sink, Slice, Text};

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

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Rebinding {
    /// Appends an encoded list that pairs each action's or direction's name with its [`crate::InputButton`]s.
    pub bindings: extern "C" fn(cx: &RawContext, out: Sink<'_>),
    /// A command. `change` is an encoded `Option` of such a pair, and `None` resets all.
    pub rebind: extern "C" fn(cx: &RawContext, change: Slice<'_, u8>),
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Rebinding {
    const ID: &'static str = "kumiki.rebinding/1";
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Rumble {
    /// A command. `pads` has a bit for each pad.
    pub rumble: extern "C" fn(cx: &RawContext, pads: u32, strong: f32, weak: f32, seconds: f32),
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Rumble {
    const ID: &'static str = "kumiki.rumble/1";
}

/// A quality is passed as its index in [`crate::Quality::ALL`].
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Graphics {
    pub quality: extern "C" fn(cx: &RawContext) -> u32,
    /// A command.
    pub set_quality: extern "C" fn(cx: &RawContext, quality: u32),
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Graphics {
    const ID: &'static str = "kumiki.graphics/1";
}

/// The engine's own profile resource. It exists only once the player has chosen a quality.
#[crate::resource(of = "PlayerGraphics")]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PlayerGraphics {
    pub quality: crate::Quality,
}

/// The engine's own profile resource. It exists only once the player has rebound something.
#[crate::resource(of = "PlayerBindings")]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PlayerBindings {
    pub buttons: std::collections::BTreeMap<String, Vec<crate::InputButton>>,
}
