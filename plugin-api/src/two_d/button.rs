//! UI buttons.

use glam::Vec2;

use crate::{Color, component, message};

/// A button centered on its object, operated by mouse, keyboard and gamepad. The object's `Text` is its label.
///
/// Only the topmost layer that is drawn, is updating and has buttons takes input.
#[component(of = "Button")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Button {
    /// The width and height in pixels.
    pub size: Vec2,
    /// The radius of the corners in pixels.
    pub corner_radius: f32,
    /// The color while the button does not have the focus.
    pub color: Color,
    /// The color while the button has the focus. It is lighter under the cursor, and darker while pressed.
    pub focus_color: Color,
    /// If true, the button is dimmed, takes no focus and cannot be clicked.
    pub locked: bool,
    /// Whether the button has the focus, so that the confirm key clicks it. Set this to move the focus here.
    pub focused: bool,
    /// Whether the cursor is over the button. The engine sets this.
    pub hovered: bool,
    /// Whether the button is being held down. The engine sets this.
    pub pressed: bool,
    /// True in the one frame in which the button is clicked. The engine sets this, and also sends [`Clicked`].
    pub clicked: bool,
}

impl Button {
    /// A button of this size in pixels.
    pub fn new(width: f32, height: f32) -> Self {
        Self { size: Vec2::new(width, height), ..Self::default() }
    }
}

impl Default for Button {
    fn default() -> Self {
        Self {
            size: Vec2::new(240.0, 52.0),
            corner_radius: 8.0,
            color: Color::hex(0x2c_3344),
            focus_color: Color::hex(0x2f_6fe0),
            locked: false,
            focused: false,
            hovered: false,
            pressed: false,
            clicked: false,
        }
    }
}

/// Sent to a [`Button`]'s object when the button is clicked, whether by mouse, keyboard or gamepad.
#[message(of = "Clicked")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Clicked {}
