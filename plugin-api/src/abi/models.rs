//! What is in a model file, and its animations. Each call that needs a file waits for it.

use super::{Capability, RawContext, Sink, Status, Text};
use crate::{Asset, Object, Transform};

/// The object has no `Animation`, or that has another clip than the one asked about.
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
    /// Writes the object's `Animation`, or asks for one to be added.
    pub animate: extern "C" fn(cx: &RawContext, object: Object, play: &Play<'_>) -> Status,
    /// [`ABSENT`], [`PLAYING`] or [`ENDED`], for one clip or for whichever the object has.
    pub progress: extern "C" fn(cx: &RawContext, object: Object, clip: Option<&Text<'_>>, out: &mut u32) -> Status,
    /// Relative to the object.
    pub node_transform: extern "C" fn(cx: &RawContext, object: Object, node: Text<'_>, out: &mut Transform) -> Status,
    /// A list of names with seconds, in the value form.
    pub clips: extern "C" fn(cx: &RawContext, model: Asset, out: Sink<'_>) -> Status,
    /// A number that changes when the file does.
    pub version: extern "C" fn(cx: &RawContext, model: Asset, out: &mut u64) -> Status,
    /// Three `f32` for each position and three `u32` for each triangle, in the machine's byte order.
    pub triangles: extern "C" fn(cx: &RawContext, model: Asset, positions: Sink<'_>, indices: Sink<'_>) -> Status,
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Models {
    const ID: &'static str = "kumiki.models/1";
}
