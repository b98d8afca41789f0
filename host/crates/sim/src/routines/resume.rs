//! Starting coroutines, and resuming those that are due.

use kumiki::Object;
use kumiki::abi::manifest::Trigger;
use kumiki::abi::routines::{Clock, Restart, Resume, STEP_LIMIT};
use kumiki::abi::{Sink, Status};
use kumiki_base::{Code, Failure, diagnostic};
use kumiki_world::TypeKey;

use super::coroutines::{NEVER, Record, Run, Timing};
use super::tasks::{CoroutineTask, TaskFactory};
use super::wake_queue::CoroutineKey;
use super::{CHAIN_LIMIT, RoutineId};
use crate::Simulation;
use crate::commands::command::Command;
use crate::schedule::call::Running;
use crate::schedule::profiler::Work;

/// Stops coroutines that multiply from frame to frame before they exhaust memory.
const COROUTINE_LIMIT: usize = 1_000_000;

impl Simulation {
    /// Registers a coroutine, to be run when the running callback returns. Returns its id, or 0 if it is dropped.
    pub(crate) fn start_coroutine(&mut self, object: Object, routine: RoutineId, arguments: &[u8]) -> u64 {
        let all = &self.coroutines;
        let is_it = |key: CoroutineKey| all.get(key).is_some_and(|it| (it.object, it.routine) == (object, routine));
        if let Some(place) = all.returned.iter().position(|&(key, is_given)| !is_given && is_it(key)) {
            self.coroutines.returned[place].1 = true;
            return self.coroutines.returned[place].0.0;
        }
        let is_full = self.coroutines.count() >= COROUTINE_LIMIT;
        if is_full {
            self.report_runaway(routine, &format!("there are {COROUTINE_LIMIT} coroutines already"));
        }
        if is_full || !self.world.objects.is_alive(object) || !self.count_request(self.running.plugin()) {
            self.count_dropped(self.running.plugin());
            return 0;
        }
        self.coroutines.last_id += 1;
        let key = self.add_coroutine(Record {
            id: self.coroutines.last_id,
            object,
            routine,
            arguments: arguments.into(),
            starter: self.starter_on(object),
            run: Run::Fresh,
            held: None,
            timing: self.timing_from_now(object),
            timer: NEVER,
            is_stopped: false,
            inboxes: Vec::new(),
        });
        let chain = self.coroutines.current.map_or(0, |(_, chain)| chain + 1);
        self.coroutines.starting.push((key, chain));
        key.0
    }

    /// Prevents a coroutine from running again, and queues a command to end it.
    pub(crate) fn stop_coroutine(&mut self, key: CoroutineKey) {
        if self.set_stopped(key, true) {
            self.enqueue(self.running.plugin(), Command::StopCoroutine(key));
        }
    }

    /// Returns whether the flag changed.
    pub(crate) fn set_stopped(&mut self, key: CoroutineKey, stopped: bool) -> bool {
        self.coroutines.get_mut(key).is_some_and(|record| std::mem::replace(&mut record.is_stopped, stopped) != stopped)
    }

    /// Cancels the coroutines started by a callback that panicked.
    pub(crate) fn discard_starts(&mut self) {
        while let Some((key, _)) = self.coroutines.starting.pop() {
            self.end_coroutine(key, false);
        }
    }

    /// Runs each coroutine that the last callback started to its first wait. Nested starts run depth first.
    #[cold]
    pub(crate) fn run_starts(&mut self) {
        let (layer, running) = (self.context.layer.get(), self.running);
        let mut stack = Vec::new();
        stack.extend(self.coroutines.starting.drain(..).rev());
        while let Some((key, chain)) = stack.pop() {
            if chain < CHAIN_LIMIT {
                self.resume(key, chain);
                stack.extend(self.coroutines.starting.drain(..).rev());
                continue;
            }
            if let Some(record) = self.coroutines.get(key) {
                self.report_runaway(
                    record.routine,
                    &format!("{CHAIN_LIMIT} starts or restarts led to it with no wait between"),
                );
            }
            // The rest of the chain's branches would only run into the limit too.
            self.end_coroutine(key, false);
            while let Some((key, _)) = stack.pop_if(|&mut (_, chain)| chain > 0) {
                self.end_coroutine(key, false);
            }
        }
        self.enter_layer(layer);
        self.running = running;
    }

    /// Collects the coroutines that are due in this frame, before anything in the frame can start or wake one.
    pub(crate) fn collect_due_coroutines(&mut self) {
        self.coroutines.begin_frame();
        let mut due = std::mem::take(&mut self.coroutines.due);
        for (layer, state) in self.world.layers.in_order().filter(|(_, state)| state.settings.update) {
            self.coroutines.wake_queue(layer).take_due(state.clock, &mut due);
        }
        due.sort_unstable();
        due.dedup();
        self.coroutines.due = due;
    }

    pub(crate) fn run_coroutines<const MEASURED: bool>(&mut self) {
        let mut due = std::mem::take(&mut self.coroutines.due);
        for key in due.drain(..) {
            // A stale timer may fire for a coroutine that has since moved to a paused layer, or become inactive.
            let timing = self.coroutines.get(key).map(|record| record.timing);
            if matches!(timing, Some(Timing::Offset(layer, _)) if self.world.layers[layer].settings.update) {
                let routine = self.coroutines.get(key).filter(|_| MEASURED).map(|record| record.routine);
                self.resume(key, 0);
                if self.coroutines.has_starts() {
                    self.run_starts();
                }
                if let Some(routine) = routine {
                    self.profiler.lap(Work::Coroutine, self.routines[routine].label);
                }
            }
        }
        self.coroutines.due = due;
        self.queue.flush();
    }

    #[inline(always)]
    fn resume(&mut self, key: CoroutineKey, chain: u32) {
        let Some(record) = self.coroutines.get_mut(key).filter(|it| !it.is_stopped && it.held.is_none()) else {
            return;
        };
        let (me, routine, timing) = (record.object, record.routine, record.timing);
        let task = match std::mem::replace(&mut record.run, Run::Fresh) {
            Run::Live(task) => Ok(task),
            Run::Fresh => match self.routines[routine].code() {
                Some(code) => CoroutineTask::new(code, &record.arguments),
                None => return,
            },
            other => return record.run = other,
        };
        let mut task = match task {
            Ok(task) => task,
            Err(failure) => return self.end_in_failure(key, routine, me, Status::PANICKED, failure),
        };
        self.enter_layer(match timing {
            Timing::Offset(layer, _) => layer,
            Timing::Stopped(_) => self.world.layer_of(me).unwrap_or_default(),
        });
        let mut arguments = Vec::new();
        let mut resume = Resume {
            me,
            now: self.clock_of(timing),
            unscaled_ticks_per_frame: self.clock.ticks_per_frame,
            wake: NEVER,
            overflowed: false,
            restart: Restart { routine: 0, arguments: Sink::new(&mut arguments) },
        };
        self.coroutines.current = Some((key, chain));
        self.running = Running::coroutine(self.routines[routine].plugin);
        let status = self.call_plugin(self.routines[routine].label, |cx| task.resume(cx, &mut resume));
        self.coroutines.current = None;
        if resume.overflowed {
            self.report_long_journal(routine);
        }
        if status == Status::OK {
            return self.put_to_sleep(key, task, resume.now, resume.wake);
        }
        match status {
            Status::FINISHED => self.end_coroutine(key, true),
            Status::RESTARTED => {
                match self.routines.checked(resume.restart.routine, self.routines[routine].plugin, false) {
                    Some(next) => self.restart(key, next, arguments, chain),
                    None => self.end_in_failure(
                        key,
                        routine,
                        me,
                        Status::FAILED,
                        Failure::new(super::UNKNOWN_ROUTINE, "", 0),
                    ),
                }
            }
            _ => self.end_in_failure(key, routine, me, status, Failure::take()),
        }
        self.drop_run(routine, Run::Live(task));
    }

    #[inline]
    fn put_to_sleep(&mut self, key: CoroutineKey, task: CoroutineTask, now: Clock, wake: Clock) {
        let Some(record) = self.coroutines.get_mut(key) else { return };
        record.run = Run::Live(task);
        let Timing::Offset(layer, offset) = record.timing else { return };
        if wake.frames <= now.frames + 1 || wake.ticks <= now.ticks {
            return self.coroutines.wake_queue(layer).wake_next(key);
        }
        let on_layer = |wake: u64, now: u64, offset: u64| match wake {
            u64::MAX => wake,
            _ => now.wrapping_add(offset).saturating_add(wake - now),
        };
        let due = Clock {
            frames: on_layer(wake.frames, now.frames, offset.frames),
            ticks: on_layer(wake.ticks, now.ticks, offset.ticks),
        };
        let set = std::mem::replace(&mut record.timer, due);
        self.coroutines.wake_queue(layer).set_timers(key, due, set);
    }

    #[cold]
    fn end_in_failure(&mut self, key: CoroutineKey, routine: RoutineId, me: Object, status: Status, failure: Failure) {
        self.report_routine(routine, me, status, failure);
        self.end_coroutine(key, false);
    }

    fn restart(&mut self, key: CoroutineKey, routine: RoutineId, arguments: Vec<u8>, chain: u32) {
        if let Some(record) = self.coroutines.get_mut(key) {
            (record.routine, record.arguments, record.run) = (routine, arguments.into(), Run::Fresh);
            self.coroutines.starting.push((key, chain + 1));
        }
    }

    /// A new coroutine's clock starts equal to its layer's, so it needs no offset until it is stopped.
    fn timing_from_now(&self, object: Object) -> Timing {
        match self.world.layer_of(object).filter(|_| self.world.is_active(object)) {
            Some(layer) => Timing::Offset(layer, Clock::default()),
            None => Timing::Stopped(Clock::default()),
        }
    }

    /// The behavior that is starting a coroutine on its own object, directly or through one of its coroutines.
    fn starter_on(&self, object: Object) -> Option<TypeKey> {
        match self.running.callback() {
            None => self.coroutines.get(self.coroutines.current?.0).filter(|record| record.object == object)?.starter,
            Some(id) => {
                let Trigger::Behavior { component, .. } = self.registry[id].trigger else { return None };
                let ty = self.registry[self.link_of(id, component)].ty;
                self.fast_borrow_of(ty).is_some_and(|borrow| borrow.object_index == object.index()).then_some(ty)
            }
        }
    }

    #[cold]
    pub(super) fn report_routine(&mut self, routine: RoutineId, object: Object, status: Status, failure: Failure) {
        let (plugin, what) = (self.routines[routine].plugin, self.routines[routine].describe());
        let consequence =
            if self.routines[routine].is_effect { "; it restarts at a reload or a load" } else { "; it has ended" };
        self.report_failure(plugin, &what, object, status, failure, consequence);
    }

    #[cold]
    pub(super) fn report_runaway(&mut self, routine: RoutineId, why: &str) {
        let what = self.routines[routine].describe();
        self.problems.report_once(Code::Runaway, what.clone(), || {
            diagnostic!("{what} was not started, because {why}").help("look for code that starts itself without end")
        });
    }

    #[cold]
    pub(super) fn report_long_journal(&mut self, routine: RoutineId) {
        let (what, routine) = (self.routines[routine].describe(), &self.routines[routine]);
        let consequence = match routine.code() {
            _ if routine.is_effect => "frames, so it restarts at a reload or a load; make it loop with `restart`",
            Some(TaskFactory { tasks: None, .. }) => "steps, and its library keeps no more; rebuild it for this engine",
            _ => {
                "steps that it must keep, so saves grow and loads slow down as it runs; mark the `async fn` that loops \
                 `#[kumiki::subroutine]`, and have the loop change only locals that are fields"
            }
        };
        self.problems.report_once(Code::JournalLimit, what.clone(), || {
            diagnostic!("{what} has passed {STEP_LIMIT} {consequence}")
        });
    }
}
