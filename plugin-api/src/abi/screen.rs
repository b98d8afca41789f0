//! Conversions between the screen and a layer's space. Points on the screen are in screen units.

use super::{Capability, Pointer, RawContext, Status};
use crate::Layer;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Screen {
    /// Writes the width and the height.
    pub size: extern "C" fn(cx: &RawContext, out: Pointer<&mut [f32; 2]>),
    /// Writes the cursor's position from the center, with Y up.
    pub cursor: extern "C" fn(cx: &RawContext, out: Pointer<&mut [f32; 2]>),
    /// Writes the ray's origin and direction.
    pub ray: extern "C" fn(
        cx: &RawContext,
        layer: Layer,
        point: Pointer<&[f32; 2]>,
        out: Pointer<&mut [[f32; 3]; 2]>,
    ) -> Status,
    /// Writes NaN for a point behind the camera.
    pub project:
        extern "C" fn(cx: &RawContext, layer: Layer, point: Pointer<&[f32; 3]>, out: Pointer<&mut [f32; 2]>) -> Status,
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Screen {
    const ID: &'static str = "kumiki.screen/1";
}

/// How many fingers can touch the screen at once.
pub const FINGER_LIMIT: u32 = 10;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Touches {
    /// Returns whether this finger touches the screen. If so, writes where, and whether it came down in this frame.
    pub finger:
        extern "C" fn(cx: &RawContext, finger: u32, at: Pointer<&mut [f32; 2]>, began: Pointer<&mut bool>) -> bool,
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Touches {
    const ID: &'static str = "kumiki.touches/1";
}
