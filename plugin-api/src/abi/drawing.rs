//! Debug lines.

use super::{Capability, RawContext, Slice};
use crate::{DebugLine, Layer};

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Drawing {
    /// Adds to this frame's lines. `Layer::NONE` means the first layer. Lines for a removed layer are ignored.
    pub lines: extern "C" fn(cx: &RawContext, layer: Layer, lines: Slice<'_, DebugLine>),
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Drawing {
    const ID: &'static str = "kumiki.drawing/1";
}
