//! The capability for time, input, random numbers and quitting.

use kumiki::abi::RawContext;
use kumiki::abi::frame::{Frame, InputState, Time};
use kumiki::abi::routines::TICKS_PER_SECOND;
use rand_pcg::rand_core::Rng;

use super::{command, enter};
use crate::commands::command::Command;

pub static TABLE: Frame = Frame { time, input, random, quit };

extern "C" fn time(cx: &RawContext) -> Time {
    enter(cx, |sim| {
        let unscaled_seconds = sim.clock.frame as f64 * sim.clock.step_seconds;
        let layer_seconds = sim
            .world
            .layers
            .get(cx.layer.get())
            .map_or(unscaled_seconds, |layer| layer.clock.ticks as f64 / TICKS_PER_SECOND as f64);
        Time { frame: sim.clock.frame, layer_seconds, unscaled_seconds, unscaled_delta: sim.clock.unscaled_delta }
    })
}

extern "C" fn input(cx: &RawContext) -> &InputState {
    // SAFETY: the closure cannot fail, and the state has an allocation of its own that changes only between callbacks.
    unsafe { &*enter(cx, |sim| sim.input.as_ptr()) }
}

extern "C" fn random(cx: &RawContext) -> u64 {
    enter(cx, |sim| {
        let plugin = sim.caller();
        sim.registry[plugin].random.next_u64()
    })
}

extern "C" fn quit(cx: &RawContext) {
    command(cx, |_| Command::Quit);
}
