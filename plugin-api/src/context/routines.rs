//! Starting and stopping coroutines, and playing effects.

use super::{Context, ReadContext};
use crate::abi::Slice;
use crate::abi::routines::RUNNING;
use crate::glue::engine;
use crate::{Coroutine, CoroutineCall, EffectCall, Layer, Object};

impl ReadContext {
    /// Whether the coroutine has neither ended nor been stopped.
    pub fn is_running(&self, coroutine: Coroutine) -> bool {
        (engine().routines.state)(self.raw(), coroutine) == RUNNING
    }

    /// Whether the coroutine stands still because new code has no certain place for it. It still counts as running.
    pub fn is_held(&self, coroutine: Coroutine) -> bool {
        (engine().restarts.is_held)(self.raw(), coroutine)
    }
}

impl Context {
    /// Starts a coroutine on an object. It runs to its first wait as soon as this callback returns.
    ///
    /// It stands still while the object is inactive or its layer is paused, and ends with the object. One that a
    /// behavior starts on its own object also ends with that behavior.
    pub fn start(&self, object: Object, CoroutineCall(call): CoroutineCall) -> Coroutine {
        (engine().routines.start)(self.raw(), object, call.routine(), Slice::new(&call.arguments))
    }

    /// Has a coroutine, held or not, begin again from its arguments in the next frame, under the same handle.
    /// The steps that it has taken are then taken again.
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

    /// Asks for an effect to play in the running layer, or in the first one if none is running.
    pub fn play(&self, effect: EffectCall) {
        self.play_in(self.raw().layer.get(), effect);
    }

    /// Asks for an effect to play in a layer. Its first draws show in this frame.
    pub fn play_in(&self, layer: Layer, EffectCall(call): EffectCall) {
        (engine().routines.play)(self.raw(), layer, call.routine(), Slice::new(&call.arguments));
    }
}
