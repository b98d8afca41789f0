//! Keyboard and mouse.

mod key;

use glam::Vec2;
pub use key::{InputButton, Key, MouseButton};

use crate::abi::frame::InputState;

/// The keyboard and mouse in this frame.
#[derive(Clone, Copy)]
pub struct Input<'a>(pub(crate) &'a InputState);

impl<'a> Input<'a> {
    pub(crate) fn new(cx: &'a crate::abi::RawContext) -> Self {
        Self((crate::glue::engine().frame.input)(cx))
    }

    /// Whether the key or mouse button is down.
    #[inline]
    pub fn held(&self, button: impl Into<InputButton>) -> bool {
        self.0.held.contains(button.into().code())
    }

    /// Whether it went down since the last frame. Each press is seen in exactly one frame, however short it was.
    #[inline]
    pub fn pressed(&self, button: impl Into<InputButton>) -> bool {
        self.0.pressed.contains(button.into().code())
    }

    /// Whether it came up since the last frame.
    #[inline]
    pub fn released(&self, button: impl Into<InputButton>) -> bool {
        self.0.released.contains(button.into().code())
    }

    /// −1 while only `negative` is held, 1 while only `positive` is, and otherwise 0.
    #[inline]
    pub fn axis(&self, negative: Key, positive: Key) -> f32 {
        f32::from(self.held(positive)) - f32::from(self.held(negative))
    }

    /// The cursor, in pixels from the window's top left corner.
    pub fn cursor(&self) -> Vec2 {
        self.0.cursor.into()
    }

    /// How many pixels the cursor moved since the last frame.
    pub fn cursor_motion(&self) -> Vec2 {
        self.0.cursor_motion.into()
    }

    /// How many lines the wheel turned since the last frame. Positive Y is away from the player.
    pub fn scroll(&self) -> Vec2 {
        self.0.scroll.into()
    }

    /// The size of the window in pixels.
    pub fn window_size(&self) -> Vec2 {
        self.0.window_size.into()
    }
}
