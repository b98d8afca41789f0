//! Buttons, which make menus.

use glam::Vec2;

use crate::{Color, component, message};

/// A button centered on its object, worked by mouse, keyboard and gamepad. The object's `Text` is its label.
///
/// Only the topmost layer that is drawn, is updating and has buttons takes input.
#[component(of = "Button")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Button {
    /// In pixels.
    pub size: Vec2,
    /// In pixels.
    pub corner_radius: f32,
    /// At rest.
    pub color: Color,
    /// While it has the focus. It is lighter under the cursor, and darker while pressed.
    pub focus_color: Color,
    /// It is dimmed, takes no focus and cannot be clicked.
    pub locked: bool,
    /// Confirming would click it. Set this to move the focus here.
    pub focused: bool,
    /// The cursor is over it. The engine sets this.
    pub hovered: bool,
    /// It is being held down. The engine sets this.
    pub pressed: bool,
    /// True in the one frame in which it is clicked. The engine sets this, and also sends [`Clicked`].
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

/// Sent to a [`Button`]'s object when it is clicked or confirmed.
#[message(of = "Clicked")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Clicked {}
