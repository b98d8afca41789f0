//! The game's time.

use kumiki::abi::routines::TICKS_PER_SECOND;

/// Each layer also has a clock of its own, which its time scale applies to.
pub struct Clock {
    /// How many frames have run.
    pub frame: u64,
    /// Rounded up.
    pub frames_per_second: u64,
    /// The length of a frame.
    pub step_seconds: f64,
    /// The length of a frame, as plugins receive it.
    pub unscaled_delta: f32,
    /// A scene is being edited: no frame is counted, and only the plugins that run in the editor are called.
    pub is_editing: bool,
    pub(crate) ticks_per_frame: u64,
}

impl Clock {
    pub(crate) fn new(frame_rate: f64) -> Self {
        Self {
            frame: 0,
            is_editing: false,
            frames_per_second: frame_rate.ceil() as u64,
            step_seconds: frame_rate.recip(),
            unscaled_delta: frame_rate.recip() as f32,
            ticks_per_frame: (TICKS_PER_SECOND as f64 / frame_rate).round() as u64,
        }
    }
}
