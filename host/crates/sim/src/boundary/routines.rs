//! Coroutines and effects.

use kumiki::abi::routines::{Restarts, Routines};
use kumiki::abi::{RawContext, Sink, Slice};
use kumiki::{Coroutine, Layer, Object};
use kumiki_base::{Code, diagnostic};

use super::{command, enter};
use crate::Simulation;
use crate::commands::queue::Action;
use crate::plugins::registry::LinkId;
use crate::routines::{RoutineId, UNKNOWN_ROUTINE, Watched};

pub static TABLE: Routines =
    Routines { start, stop, stop_all, play, state, end_step, watch_coroutine, watch_object, listen, receive };

pub static RESTARTS: Restarts = Restarts { is_held, restart };

impl Simulation {
    fn own_routine(&mut self, id: u32, is_effect: bool) -> Option<RoutineId> {
        let routine = self.routines.checked(id, self.caller(), is_effect);
        if routine.is_none() {
            let (plugin, kind) =
                (&self.registry[self.caller()].name, if is_effect { "an effect" } else { "a coroutine" });
            let message = diagnostic!("plugin `{plugin}` cannot start {kind}: {UNKNOWN_ROUTINE}");
            self.problems.report_distinct(Code::CallbackError, &message);
        }
        routine
    }
}

extern "C" fn is_held(cx: &RawContext, coroutine: Coroutine) -> bool {
    enter(cx, |sim| sim.coroutines.is_held(coroutine.0))
}

extern "C" fn restart(cx: &RawContext, coroutine: Coroutine) {
    command(cx, Action::RestartCoroutine(coroutine.0));
}

extern "C" fn start(cx: &RawContext, object: Object, routine: u32, arguments: Slice<'_, u8>) -> Coroutine {
    let start = |sim: &mut Simulation| {
        let routine = sim.own_routine(routine, false)?;
        Some(sim.start_coroutine(object, routine, arguments.get()))
    };
    Coroutine(enter(cx, start).unwrap_or_default())
}

extern "C" fn stop(cx: &RawContext, coroutine: Coroutine) {
    enter(cx, |sim| sim.coroutines.ticket(coroutine.0).map(|ticket| sim.stop_coroutine(ticket)));
}

extern "C" fn stop_all(cx: &RawContext, object: Object) {
    enter(cx, |sim| {
        sim.for_each_coroutine_on(object, |sim, ticket| {
            if sim.coroutines.get(ticket).is_some_and(|record| sim.routines[record.routine].plugin == sim.caller()) {
                sim.stop_coroutine(ticket);
            }
        });
    });
}

extern "C" fn play(cx: &RawContext, layer: Layer, routine: u32, arguments: Slice<'_, u8>) {
    let Some(routine) = enter(cx, |sim| sim.own_routine(routine, true)) else { return };
    let first = || enter(cx, |sim| sim.world.layers.order().first().copied().unwrap_or_default());
    command(cx, Action::Play(if layer == Layer::NONE { first() } else { layer }, routine, arguments.get().into()));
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
    enter(cx, |sim| sim.listen(LinkId(binding)));
}

extern "C" fn receive(cx: &RawContext, binding: u32, mut out: Sink<'_>) {
    out.append(&enter(cx, |sim| sim.take_message(LinkId(binding))).unwrap_or_default());
}
