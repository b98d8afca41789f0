//! Time, input, random numbers and quitting.

use super::{Capability, RawContext};
use crate::Field;

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Time {
    pub frame: u64,
    pub layer_seconds: f64,
    pub unscaled_seconds: f64,
    pub unscaled_delta: f32,
}

/// A set of [`crate::InputButton`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Field)]
#[repr(transparent)]
pub struct Buttons(pub [u64; 8]);

impl Buttons {
    #[inline]
    pub fn contains(&self, code: u16) -> bool {
        self.0.get(usize::from(code / 64)).is_some_and(|word| word >> (code % 64) & 1 == 1)
    }

    pub fn set(&mut self, code: u16, on: bool) {
        if let Some(word) = self.0.get_mut(usize::from(code / 64)) {
            *word = *word & !(1 << (code % 64)) | u64::from(on) << (code % 64);
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct InputState {
    pub held: Buttons,
    pub pressed: Buttons,
    pub released: Buttons,
    pub cursor: [f32; 2],
    pub cursor_motion: [f32; 2],
    pub scroll: [f32; 2],
    pub window_size: [f32; 2],
    pub mouse_motion: [f32; 2],
    pub scale_factor: f32,
    /// A bit for each gamepad that is plugged in.
    pub pads: u8,
    pub is_focused: bool,
    pub is_cursor_grabbed: bool,
    pub is_fullscreen: bool,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Frame {
    /// The time as seen from the running layer.
    pub time: extern "C" fn(cx: &RawContext) -> Time,
    /// Valid and unchanged until the callback ends.
    pub input: extern "C" fn(cx: &RawContext) -> &InputState,
    /// Returns the next number of the calling plugin's own stream.
    pub random: extern "C" fn(cx: &RawContext) -> u64,
    /// A command.
    pub quit: extern "C" fn(cx: &RawContext),
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Frame {
    const ID: &'static str = "kumiki.frame/1";
}
