//! What a window or a script tells the simulation.

use glam::Vec2;
use kumiki::InputButton;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InputEvent {
    Press(InputButton),
    Release(InputButton),
    /// Pixels from the top left corner of the window.
    CursorAt(Vec2),
    /// Lines; positive Y is away from the player.
    Scroll(Vec2),
    /// The window's new size in pixels.
    Resize(Vec2),
    FocusLost,
}
