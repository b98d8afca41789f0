//! Time, input, random numbers and the end of the game.

use super::{Context, Random, ReadContext};
use crate::Input;
use crate::glue::engine;

impl ReadContext {
    /// The seconds in one frame of the running layer: the fixed step times the layer's time scale.
    #[inline(always)]
    pub fn delta(&self) -> f32 {
        self.raw().delta.get()
    }

    /// The fixed step in seconds, whatever the layer's time scale.
    pub fn unscaled_delta(&self) -> f32 {
        (engine().frame.time)(self.raw()).unscaled_delta
    }

    /// The seconds on the running layer's clock, which stands still while it is paused.
    pub fn time(&self) -> f64 {
        (engine().frame.time)(self.raw()).layer_seconds
    }

    /// The seconds of all frames so far.
    pub fn unscaled_time(&self) -> f64 {
        (engine().frame.time)(self.raw()).unscaled_seconds
    }

    /// The number of this frame. The first is 1; the first scene starts at 0.
    pub fn frame(&self) -> u64 {
        (engine().frame.time)(self.raw()).frame
    }

    /// The keyboard, the mouse and the gamepads.
    #[inline]
    pub fn input(&self) -> Input<'_> {
        Input::new(self.raw())
    }
}

impl Context {
    /// Random numbers that the game's seed decides.
    pub fn random(&self) -> Random<'_> {
        Random(self)
    }

    /// Asks for the game to end after this frame.
    pub fn quit(&self) {
        (engine().frame.quit)(self.raw());
    }
}
