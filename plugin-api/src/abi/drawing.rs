//! Debug lines.

use super::Capability;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Drawing {}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Drawing {
    const ID: &'static str = "kumiki.drawing/1";
}
