//! What a window, a gamepad or a script tells the simulation. It is the only way in, so a list of these is a run.

use glam::Vec2;
use kumiki::{InputButton, PadButton};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InputEvent {
    /// A key or a button of the mouse.
    Press(InputButton),
    Release(InputButton),
    /// Logical pixels from the top left corner of the window.
    CursorAt(Vec2),
    /// The mouse's own units; positive Y is toward the player.
    MouseMotion(Vec2),
    /// Lines; positive Y is away from the player.
    Scroll(Vec2),
    /// How far a button, a trigger or one direction of a stick is down, from 0 to 1. It plugs the pad in.
    Pad {
        pad: u8,
        button: PadButton,
        amount: f32,
    },
    Plug(u8),
    Unplug(u8),
    /// Holds or lets go the action at this place in the settings, as a key of its own would.
    Action(u16, bool),
    /// Tilts the axis at this place in the settings, as a stick of its own would.
    Axis(u16, Vec2),
    /// The window's new size in logical pixels.
    Resize(Vec2),
    /// Physical pixels to a logical one.
    Scale(f32),
    FocusLost,
    FocusGained,
}

impl InputEvent {
    /// One line of a stick, from −1 to 1. The direction that is let go comes first.
    pub fn tilt(pad: u8, negative: PadButton, positive: PadButton, value: f32) -> [Self; 2] {
        let (away, toward) = if value < 0.0 { (positive, negative) } else { (negative, positive) };
        [Self::Pad { pad, button: away, amount: 0.0 }, Self::Pad { pad, button: toward, amount: value.abs() }]
    }

    /// Whether its numbers are fit to use. A driver's may not be.
    pub(super) fn is_usable(&self) -> bool {
        match *self {
            Self::CursorAt(pair) | Self::MouseMotion(pair) | Self::Scroll(pair) | Self::Axis(_, pair) => {
                pair.is_finite()
            }
            Self::Resize(size) => size.is_finite() && size.min_element() > 0.0,
            Self::Scale(scale) => scale.is_finite() && scale > 0.0,
            Self::Pad { amount, .. } => amount.is_finite(),
            _ => true,
        }
    }
}
