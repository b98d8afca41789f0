//! Typed text, the clipboard, and measuring text.

use super::{Capability, Pointer, RawContext, Sink, Slice, Text};

#[derive(Clone, Copy)]
#[repr(C)]
pub struct TextInput {
    /// Valid and unchanged until the callback ends.
    pub typed: extern "C" fn(cx: &RawContext) -> Text<'_>,
    /// The input method's unfinished text. Valid and unchanged until the callback ends.
    pub composition: extern "C" fn(cx: &RawContext) -> Text<'_>,
    /// How many times a key was pressed or repeated in this frame. `code` is an [`crate::InputButton::code`].
    pub repeats: extern "C" fn(cx: &RawContext, code: u16) -> u32,
    /// The character that a key types on the player's layout, or 0.
    pub key_character: extern "C" fn(cx: &RawContext, code: u16) -> u32,
    /// A command. Enables input methods, with the caret at a point in screen units, or disables them.
    pub set_caret: extern "C" fn(cx: &RawContext, caret: Option<&[f32; 2]>),
    /// Appends the clipboard's text.
    pub clipboard: extern "C" fn(cx: &RawContext, out: Sink<'_>),
    /// A command.
    pub set_clipboard: extern "C" fn(cx: &RawContext, text: Text<'_>),
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for TextInput {
    const ID: &'static str = "kumiki.text-input/1";
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct TextLayout {
    /// Writes the width and the height of an encoded [`crate::Text`]. Blocks until its font has loaded.
    pub measure: extern "C" fn(cx: &RawContext, text: Slice<'_, u8>, out: Pointer<&mut [f32; 2]>),
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for TextLayout {
    const ID: &'static str = "kumiki.text-layout/1";
}
