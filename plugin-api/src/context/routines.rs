//! Starting and stopping coroutines, and playing effects.

use super::{Context, ReadContext};
use crate::abi::Slice;
use crate::abi::routines::RUNNING;
use crate::glue::engine;
use crate::{Coroutine, CoroutineCall, EffectCall, Layer, Object};

impl ReadContext {
    /// Returns whether the coroutine has neither ended nor been stopped.
    pub fn is_running(&self, coroutine: Coroutine) -> bool {
        (engine().routines.state)(self.raw(), coroutine) == RUNNING
    }

    /// Returns whether the coroutine is *held*: suspended because it cannot resume in the new code. A held coroutine
    /// still counts as running.
    pub fn is_held(&self, coroutine: Coroutine) -> bool {
        (engine().restarts.is_held)(self.raw(), coroutine)
    }
}

impl Context {
    /// Starts a coroutine on an object. It runs to its first wait as soon as this callback returns.
    ///
    /// The coroutine is suspended while the object is inactive or its layer is paused, and ends when the object is
    /// destroyed. If a behavior starts it on its own object, it also ends when that behavior is removed.
    pub fn start(&self, object: Object, CoroutineCall(call): CoroutineCall) -> Coroutine {
        (engine().routines.start)(self.raw(), object, call.routine(), Slice::new(&call.arguments))
    }

    /// Restarts a coroutine, held or not, in the next frame, with its original arguments and the same handle. The steps
    /// that it has already taken run again.
    pub fn restart(&self, coroutine: Coroutine) {
        (engine().restarts.restart)(self.raw(), coroutine);
    }

    /// Stops a coroutine. It never runs again, and its locals are dropped at the commit.
    pub fn stop(&self, coroutine: Coroutine) {
        (engine().routines.stop)(self.raw(), coroutine);
    }

    /// Stops all of this plugin's coroutines on an object.
    pub fn stop_all(&self, object: Object) {
        (engine().routines.stop_all)(self.raw(), object);
    }

    /// Plays an effect in the running layer, or in the first layer if none is running. It starts at the commit.
    pub fn play(&self, effect: EffectCall) {
        self.play_in(self.raw().layer.get(), effect);
    }

    /// Plays an effect in a layer. It starts at the commit, and its first draws show in this frame.
    pub fn play_in(&self, layer: Layer, EffectCall(call): EffectCall) {
        (engine().routines.play)(self.raw(), layer, call.routine(), Slice::new(&call.arguments));
    }
}
