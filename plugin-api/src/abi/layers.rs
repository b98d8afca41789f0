//! Layers and scenes. Settings cross in the value form, so that they can grow.

use super::{Capability, RawContext, Sink, Slice, Status, Text};
use crate::Layer;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Layers {
    /// The layer at this place in the order, or no layer.
    pub at: extern "C" fn(cx: &RawContext, place: u32) -> Layer,
    /// The first with this name, or no layer.
    pub find: extern "C" fn(cx: &RawContext, name: Text<'_>) -> Layer,
    /// Appends it as UTF-8.
    pub name: extern "C" fn(cx: &RawContext, layer: Layer, out: Sink<'_>) -> Status,
    /// Appends them in the value form.
    pub settings: extern "C" fn(cx: &RawContext, layer: Layer, out: Sink<'_>) -> Status,
    /// A command. The handle can be used at once.
    pub add: extern "C" fn(cx: &RawContext, name: Text<'_>, settings: Slice<'_, u8>) -> Layer,
    /// Changes the settings that `settings` mentions.
    pub edit: extern "C" fn(cx: &RawContext, layer: Layer, settings: Slice<'_, u8>),
    /// A command, which destroys the layer's objects.
    pub remove: extern "C" fn(cx: &RawContext, layer: Layer),
    /// A command. A place past the end is the last.
    pub reorder: extern "C" fn(cx: &RawContext, layer: Layer, place: u32),
    /// Appends the current scene's name as UTF-8.
    pub scene: extern "C" fn(cx: &RawContext, out: Sink<'_>),
    /// A command, which takes effect after the frame.
    pub change_scene: extern "C" fn(cx: &RawContext, name: Text<'_>),
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Layers {
    const ID: &'static str = "kumiki.layers/1";
}
