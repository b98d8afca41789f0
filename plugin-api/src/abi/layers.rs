//! Layers and scenes. Settings are passed in the value encoding, so that fields can be added.

use super::{Capability, RawContext, Sink, Slice, Status, Text};
use crate::Layer;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Layers {
    /// Returns the layer at this index in the layer order, or `Layer::NONE`.
    pub at: extern "C" fn(cx: &RawContext, place: u32) -> Layer,
    /// Returns the first layer with this name, or `Layer::NONE`.
    pub find: extern "C" fn(cx: &RawContext, name: Text<'_>) -> Layer,
    /// Appends the layer's name as UTF-8.
    pub name: extern "C" fn(cx: &RawContext, layer: Layer, out: Sink<'_>) -> Status,
    /// Appends the layer's encoded settings.
    pub settings: extern "C" fn(cx: &RawContext, layer: Layer, out: Sink<'_>) -> Status,
    /// A command. The handle is usable immediately.
    pub add: extern "C" fn(cx: &RawContext, name: Text<'_>, settings: Slice<'_, u8>) -> Layer,
    /// A command, which changes only the fields that `settings` contains.
    pub edit: extern "C" fn(cx: &RawContext, layer: Layer, settings: Slice<'_, u8>),
    /// A command, which destroys the layer's objects.
    pub remove: extern "C" fn(cx: &RawContext, layer: Layer),
    /// A command. An index past the end makes the layer the last.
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
