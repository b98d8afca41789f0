//! Events from a window, a gamepad or a script. All input goes through them, so a list of them reproduces a run.

use glam::Vec2;
use kumiki::{InputButton, PadButton};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InputEvent {
    /// A key or a mouse button.
    Press(InputButton),
    Release(InputButton),
    /// Logical pixels from the top left corner of the window.
    CursorAt(Vec2),
    /// The mouse's own units; positive Y is toward the player.
    MouseMotion(Vec2),
    /// Lines; positive Y is away from the player.
    Scroll(Vec2),
    /// How far a button, a trigger or one stick direction is pressed, from 0 to 1. Also marks the pad as plugged in.
    Pad {
        pad: u8,
        button: PadButton,
        amount: f32,
    },
    Plug(u8),
    Unplug(u8),
    /// Holds or releases the action with this index in the settings, as if by a dedicated key.
    Action(u16, bool),
    /// Sets the axis with this index in the settings, as if by a dedicated stick.
    Axis(u16, Vec2),
    /// The window's new size in logical pixels.
    Resize(Vec2),
    /// Physical pixels per logical pixel.
    Scale(f32),
    FocusLost,
    FocusGained,
    /// A held key repeats.
    Repeat(InputButton),
    Typed(char),
    /// Adds to an input method's unfinished text, or with `None` clears it.
    Composing(Option<char>),
    /// What a key types on the player's layout.
    KeyCharacter(InputButton, char),
    /// A finger comes down at or moves to these logical pixels, or is lifted. Finger 0 also acts as the mouse.
    Touch(u8, Option<Vec2>),
}

impl InputEvent {
    /// The events for one axis of a stick, with `value` from −1 to 1. The released direction comes first.
    pub fn tilt(pad: u8, negative: PadButton, positive: PadButton, value: f32) -> [Self; 2] {
        let (away, toward) = if value < 0.0 { (positive, negative) } else { (negative, positive) };
        [Self::Pad { pad, button: away, amount: 0.0 }, Self::Pad { pad, button: toward, amount: value.abs() }]
    }

    /// Whether the event's numbers are valid. A driver may report ones that are not.
    pub(super) fn is_usable(&self) -> bool {
        match *self {
            Self::CursorAt(pair) | Self::MouseMotion(pair) | Self::Scroll(pair) | Self::Axis(_, pair) => {
                pair.is_finite()
            }
            Self::Touch(finger, at) => usize::from(finger) < super::touch::FINGERS && at.is_none_or(Vec2::is_finite),
            Self::Resize(size) => size.is_finite() && size.min_element() > 0.0,
            Self::Scale(scale) => scale.is_finite() && scale > 0.0,
            Self::Pad { amount, .. } => amount.is_finite(),
            Self::Typed(character) | Self::KeyCharacter(_, character) => !character.is_control(),
            _ => true,
        }
    }
}
