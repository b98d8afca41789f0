//! What is in a model file, and its animations.

use super::Capability;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Models {}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Models {
    const ID: &'static str = "kumiki.models/1";
}
