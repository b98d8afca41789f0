//! Between the screen and a layer's space.

use super::Capability;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Screen {}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Screen {
    const ID: &'static str = "kumiki.screen/1";
}
