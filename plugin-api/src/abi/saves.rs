//! Saving and loading the whole world, by a name within the player's profile.

use super::{Capability, RawContext, Sink, Text};

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Saves {
    /// A command, which takes effect after the frame.
    pub save: extern "C" fn(cx: &RawContext, name: Text<'_>),
    /// A command, which takes effect after the frame.
    pub load: extern "C" fn(cx: &RawContext, name: Text<'_>),
    /// Whether the profile has a save of this name.
    pub exists: extern "C" fn(cx: &RawContext, name: Text<'_>) -> bool,
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Saves {
    const ID: &'static str = "kumiki.saves/1";
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct SaveFiles {
    /// Like [`Saves::save`], with a summary for the listing.
    pub save: extern "C" fn(cx: &RawContext, name: Text<'_>, summary: Text<'_>),
    /// A command, which takes effect after the frame.
    pub delete: extern "C" fn(cx: &RawContext, name: Text<'_>),
    /// Appends an encoded list of [`crate::SaveInfo`].
    pub list: extern "C" fn(cx: &RawContext, out: Sink<'_>),
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for SaveFiles {
    const ID: &'static str = "kumiki.save-files/1";
}
