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
    #[field(runtime)]
    pub focused: bool,
    /// Whether the cursor is over the button. The engine sets this.
    #[field(runtime)]
    pub hovered: bool,
    /// Whether the button is being held down. The engine sets this.
    #[field(runtime)]
    pub pressed: bool,
    /// True in the one frame in which the button is clicked. The engine sets this, and also sends [`Clicked`].
    #[field(runtime)]
    pub clicked: bool,
    /// Whether the keys go to this button in this frame: it has the focus, and no other menu is over it. The engine
    /// sets this.
    #[field(runtime)]
    pub has_keys: bool,
    /// While it has the focus, left and right do not move the focus, as for a slider.
    pub keeps_left_right: bool,
    /// The same for up and down.
    pub keeps_up_down: bool,
    /// While it has the focus, no key clicks it, and the cursor takes the focus away only by a click, as for a text
    /// field that is being edited.
    pub keeps_confirm: bool,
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
            has_keys: false,
            keeps_left_right: false,
            keeps_up_down: false,
            keeps_confirm: false,
        }
    }
}

/// Keeps the mouse from the buttons that are drawn under a rectangle, as a panel does.
#[component(of = "Blocker")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Blocker {
    /// The width and height in pixels, centered on the object.
    pub size: Vec2,
    /// Keeps all input from all buttons but its descendants and those in later layers. Of several, the topmost applies.
    pub modal: bool,
}

/// Sent to a [`Button`]'s object when the button is clicked, whether by mouse, keyboard or gamepad.
#[message(of = "Clicked")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Clicked {}
