//! Keyboard, mouse and gamepads.

mod bindings;
mod control;
mod key;
mod text;
mod touch;
mod window;

pub use control::Control;
use glam::Vec2;
pub use key::{InputButton, Key, MouseButton, PadButton};
pub use touch::Touch;

use crate::abi::controls::{PAD_LIMIT, Source};
use crate::abi::frame::InputState;
use crate::abi::{RawContext, Text};
use crate::glue::engine;

/// This frame's state of the keyboard, the mouse and the gamepads.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    cx: &'a RawContext,
    state: &'a InputState,
    source: Source,
}

impl<'a> Input<'a> {
    #[inline]
    pub(crate) fn new(cx: &'a RawContext) -> Self {
        Self { cx, state: (engine().frame.input)(cx), source: Source::ALL }
    }

    /// Whether the key, button or action is down. An action is down while any of its bindings is.
    #[inline]
    pub fn held(&self, control: impl Control) -> bool {
        control.button_state(self).held
    }

    /// Whether the control was pressed since the last frame. Every press, however brief, shows in exactly one frame.
    #[inline]
    pub fn pressed(&self, control: impl Control) -> bool {
        control.button_state(self).pressed
    }

    /// Whether the control was released since the last frame.
    #[inline]
    pub fn released(&self, control: impl Control) -> bool {
        control.button_state(self).released
    }

    /// How far the control is pressed, from 0 to 1. Only triggers and stick directions have values in between.
    #[inline]
    pub fn strength(&self, control: impl Control) -> f32 {
        control.button_state(self).strength
    }

    /// −1 while only `negative` is down, 1 while only `positive` is, and 0 for both or neither.
    #[inline]
    pub fn axis(&self, negative: impl Control, positive: impl Control) -> f32 {
        self.strength(positive) - self.strength(negative)
    }

    /// The value of an axis defined in `kumiki.toml`. X is right, Y is up, and the length is at most 1.
    pub fn axis_2d(&self, name: &str) -> Vec2 {
        let tilt = (engine().controls.axis)(self.cx, self.source, Text::new(name));
        Vec2::new(tilt.x, tilt.y)
    }

    /// The left stick, with its dead zone applied. X is right, Y is up, and the length is at most 1.
    pub fn left_stick(&self) -> Vec2 {
        self.stick(false)
    }

    /// The right stick, like [`Self::left_stick`].
    pub fn right_stick(&self) -> Vec2 {
        self.stick(true)
    }

    fn stick(&self, is_right: bool) -> Vec2 {
        let tilt = (engine().controls.stick)(self.cx, self.source, is_right);
        Vec2::new(tilt.x, tilt.y)
    }

    /// The numbers of the connected gamepads. A pad takes the lowest free number from 0, and keeps it.
    pub fn pads(&self) -> impl Iterator<Item = usize> + use<> {
        let plugged = self.state.pads;
        (0..PAD_LIMIT).filter(move |number| plugged >> number & 1 == 1)
    }

    /// Restricts buttons, actions and axes to one gamepad, for local multiplayer.
    pub fn pad(&self, number: usize) -> Self {
        Self { source: Source::pad(number), ..*self }
    }

    /// Restricts buttons, actions and axes to the keyboard and the mouse.
    pub fn keyboard(&self) -> Self {
        Self { source: Source::KEYBOARD, ..*self }
    }

    /// The cursor's position, in logical pixels from the window's top left corner.
    pub fn cursor(&self) -> Vec2 {
        self.state.cursor.into()
    }

    /// How many logical pixels the cursor moved since the last frame.
    pub fn cursor_motion(&self) -> Vec2 {
        self.state.cursor_motion.into()
    }

    /// The raw mouse motion since the last frame, in device units, with Y toward the player.
    ///
    /// It has no acceleration and does not stop at the window's edge, so it suits mouse look.
    pub fn mouse_motion(&self) -> Vec2 {
        self.state.mouse_motion.into()
    }

    /// How many lines the wheel scrolled since the last frame. Positive Y is away from the player.
    pub fn scroll(&self) -> Vec2 {
        self.state.scroll.into()
    }

    /// The size of the window in logical pixels.
    pub fn window_size(&self) -> Vec2 {
        self.state.window_size.into()
    }

    /// The number of physical pixels per logical pixel, along each axis.
    pub fn scale_factor(&self) -> f32 {
        self.state.scale_factor
    }

    /// Whether the window has the focus.
    pub fn is_focused(&self) -> bool {
        self.state.is_focused
    }

    /// Whether the game has requested a cursor grab with [`crate::Context::set_cursor_grabbed`].
    pub fn is_cursor_grabbed(&self) -> bool {
        self.state.is_cursor_grabbed
    }

    /// Whether the game or its settings have requested fullscreen.
    pub fn is_fullscreen(&self) -> bool {
        self.state.is_fullscreen
    }
}
