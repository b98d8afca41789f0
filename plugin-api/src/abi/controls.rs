//! Actions, gamepads, the cursor and the window.

use super::Capability;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Controls {}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Controls {
    const ID: &'static str = "kumiki.controls/1";
}
