//! Playing sounds.

use super::Capability;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Sounds {}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Sounds {
    const ID: &'static str = "kumiki.sounds/1";
}
