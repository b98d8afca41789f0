//! The contents of model files, and animation. Each call that needs a file blocks until it has loaded.

use super::{Capability, Pointer, RawContext, Sink, Status, Text};
use crate::{Asset, Object, Transform};

/// The object has no `Animation`, or its clip is not the one that was asked about.
pub const ABSENT: u32 = 0;
pub const PLAYING: u32 = 1;
pub const ENDED: u32 = 2;

#[repr(C)]
pub struct Play<'a> {
    pub clip: Text<'a>,
    pub speed: f32,
    pub fade_seconds: f32,
    pub looping: bool,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Models {
    /// Writes the object's `Animation`, or queues a command to add one.
    pub animate: extern "C" fn(cx: &RawContext, object: Object, play: Pointer<&Play<'_>>) -> Status,
    /// Writes [`ABSENT`], [`PLAYING`] or [`ENDED`], for the given clip or else for the object's current clip.
    pub progress:
        extern "C" fn(cx: &RawContext, object: Object, clip: Option<&Text<'_>>, out: Pointer<&mut u32>) -> Status,
    /// Writes the node's transform relative to the object.
    pub node_transform:
        extern "C" fn(cx: &RawContext, object: Object, node: Text<'_>, out: Pointer<&mut Transform>) -> Status,
    /// Appends an encoded list of clip names, each with its length in seconds.
    pub clips: extern "C" fn(cx: &RawContext, model: Asset, out: Sink<'_>) -> Status,
    /// Writes a hash that changes when the file's triangles or clips do.
    pub version: extern "C" fn(cx: &RawContext, model: Asset, out: Pointer<&mut u64>) -> Status,
    /// Appends three `f32`s for each position and three `u32`s for each triangle, in native byte order.
    pub triangles: extern "C" fn(cx: &RawContext, model: Asset, positions: Sink<'_>, indices: Sink<'_>) -> Status,
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Models {
    const ID: &'static str = "kumiki.models/1";
}
