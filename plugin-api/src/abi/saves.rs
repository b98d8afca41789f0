//! Saving and loading the whole world, by a name within the player's profile.

use super::{Capability, RawContext, Text};

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Saves {
    pub save: extern "C" fn(cx: &RawContext, name: Text<'_>),
    pub load: extern "C" fn(cx: &RawContext, name: Text<'_>),
    pub exists: extern "C" fn(cx: &RawContext, name: Text<'_>) -> bool,
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Saves {
    const ID: &'static str = "kumiki.saves/1";
}
