//! The capabilities for coroutines and effects.

use kumiki::abi::manifest::Class;
use kumiki::abi::routines::{Restarts, Routines};
use kumiki::abi::{InvalidArgument, RawContext, Sink, Slice};
use kumiki::{Coroutine, Layer, Object};

use super::{command, enter};
use crate::Simulation;
use crate::commands::command::Command;
use crate::routines::{RoutineId, UNKNOWN_ROUTINE, Watched};

pub static TABLE: Routines =
    Routines { start, stop, stop_all, play, state, end_step, watch_coroutine, watch_object, listen, receive };

pub static RESTARTS: Restarts = Restarts { is_held, restart };

impl Simulation {
    fn checked_routine(&self, id: u32, is_effect: bool) -> RoutineId {
        self.routines.checked(id, self.caller(), is_effect).unwrap_or_else(|| InvalidArgument(UNKNOWN_ROUTINE).raise())
    }
}

extern "C" fn is_held(cx: &RawContext, coroutine: Coroutine) -> bool {
    enter(cx, |sim| sim.coroutines.is_held(coroutine.0))
}

extern "C" fn restart(cx: &RawContext, coroutine: Coroutine) {
    command(cx, |_| Command::RestartCoroutine(coroutine.0));
}

extern "C" fn start(cx: &RawContext, object: Object, routine: u32, arguments: Slice<'_, u8>) -> Coroutine {
    Coroutine(enter(cx, |sim| sim.start_coroutine(object, sim.checked_routine(routine, false), arguments.get())))
}

extern "C" fn stop(cx: &RawContext, coroutine: Coroutine) {
    enter(cx, |sim| sim.coroutines.key(coroutine.0).map(|key| sim.stop_coroutine(key)));
}

extern "C" fn stop_all(cx: &RawContext, object: Object) {
    enter(cx, |sim| {
        sim.for_each_coroutine_on(object, |sim, key| {
            if sim.coroutines.get(key).is_some_and(|record| sim.routines[record.routine].plugin == sim.caller()) {
                sim.stop_coroutine(key);
            }
        });
    });
}

extern "C" fn play(cx: &RawContext, layer: Layer, routine: u32, arguments: Slice<'_, u8>) {
    command(cx, |sim| {
        let first = || sim.world.layers.order().first().copied().unwrap_or_default();
        let layer = if layer == Layer::NONE { first() } else { layer };
        Command::Play(layer, sim.checked_routine(routine, true), arguments.get().into())
    });
}

extern "C" fn state(cx: &RawContext, coroutine: Coroutine) -> u32 {
    enter(cx, |sim| sim.coroutines.state(coroutine.0))
}

unsafe extern "C" fn end_step(cx: &RawContext) {
    enter(cx, |sim| sim.end_borrows());
}

extern "C" fn watch_coroutine(cx: &RawContext, other: Coroutine) {
    enter(cx, |sim| sim.watch(Watched::Coroutine(other.0)));
}

extern "C" fn watch_object(cx: &RawContext, object: Object) {
    enter(cx, |sim| sim.watch(Watched::Object(object)));
}

extern "C" fn listen(cx: &RawContext, binding: u32) {
    enter(cx, |sim| sim.listen(sim.checked_link(binding, Some(Class::Message))));
}

extern "C" fn receive(cx: &RawContext, binding: u32, mut out: Sink<'_>) {
    out.append(&enter(cx, |sim| sim.take_message(sim.checked_link(binding, Some(Class::Message)))).unwrap_or_default());
}
