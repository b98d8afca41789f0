//! Layers and scenes. Settings cross in the value form, so that they can grow.

use super::{Capability, RawContext, Sink, Slice, Status, Text};
use crate::Layer;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Layers {
    /// The layer at this place in the order, or no layer.
    pub at: extern "C" fn(cx: &RawContext, place: u32) -> Layer,
    pub find: extern "C" fn(cx: &RawContext, name: Text<'_>) -> Layer,
    pub name: extern "C" fn(cx: &RawContext, layer: Layer, out: Sink<'_>) -> Status,
    pub settings: extern "C" fn(cx: &RawContext, layer: Layer, out: Sink<'_>) -> Status,
    pub add: extern "C" fn(cx: &RawContext, name: Text<'_>, settings: Slice<'_, u8>) -> Layer,
    /// Changes the settings that `settings` mentions.
    pub edit: extern "C" fn(cx: &RawContext, layer: Layer, settings: Slice<'_, u8>),
    pub remove: extern "C" fn(cx: &RawContext, layer: Layer),
    pub reorder: extern "C" fn(cx: &RawContext, layer: Layer, place: u32),
    pub scene: extern "C" fn(cx: &RawContext, out: Sink<'_>),
    pub change_scene: extern "C" fn(cx: &RawContext, name: Text<'_>),
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Layers {
    const ID: &'static str = "kumiki.layers/1";
}
