//! Time, input, random numbers and quitting.

use super::{Context, Random, ReadContext};
use crate::Input;
use crate::glue::engine;

impl ReadContext {
    /// Returns the running layer's timestep in seconds: the fixed timestep times the layer's time scale.
    #[inline(always)]
    pub fn delta(&self) -> f32 {
        self.raw().delta.get()
    }

    /// Returns the fixed timestep in seconds, ignoring the layer's time scale.
    pub fn unscaled_delta(&self) -> f32 {
        (engine().frame.time)(self.raw()).unscaled_delta
    }

    /// Returns the seconds on the running layer's clock, which stops while the layer is paused.
    pub fn time(&self) -> f64 {
        (engine().frame.time)(self.raw()).layer_seconds
    }

    /// Returns the total duration of all frames so far in seconds, ignoring pauses and time scales.
    pub fn unscaled_time(&self) -> f64 {
        (engine().frame.time)(self.raw()).unscaled_seconds
    }

    /// Returns the frame number. The first frame is 1, and the number is 0 while the first scene starts.
    pub fn frame(&self) -> u64 {
        (engine().frame.time)(self.raw()).frame
    }

    /// Returns this frame's state of the keyboard, the mouse and the gamepads.
    #[inline]
    pub fn input(&self) -> Input<'_> {
        Input::new(self.raw())
    }
}

impl Context {
    /// Returns this plugin's random number generator, which is determined by the game's seed.
    pub fn random(&self) -> Random<'_> {
        Random(self)
    }

    /// Quits the game after this frame.
    pub fn quit(&self) {
        (engine().frame.quit)(self.raw());
    }
}
