//! Replaying a saved coroutine's journal up to its wait, and holding a coroutine that cannot resume in the new code.

use kumiki::abi::routines::{Restart, Resume};
use kumiki::abi::{Sink, Status};
use kumiki::{Coroutine, CoroutineHeld};
use kumiki_base::{Code, Diagnostic, Failure, Result, diagnostic};
use kumiki_world::Builtins;

use super::coroutines::{NEVER, Run};
use super::migration::fitted_arguments;
use super::tasks::{CoroutineTask, Progress, TaskFactory};
use super::wake_queue::CoroutineKey;
use crate::Simulation;
use crate::commands::command::Command;
use crate::plugins::registry::PluginId;
use crate::schedule::call::Running;

impl Simulation {
    /// Resumes a coroutine that has no task in its routine's current code, or holds it if that fails.
    pub(super) fn resume_saved(&mut self, key: CoroutineKey) {
        let Some(record) = self.coroutines.get(key) else { return };
        let routine = &self.routines[record.routine];
        let plugin = &self.registry[routine.plugin];
        let outcome = match routine.code().zip(routine.info()) {
            None if !plugin.is_loaded() || plugin.has_crashed() => Ok(()),
            None => Err(diagnostic!("its function is gone").help("to rename one, use `was`")),
            Some((factory, info)) => match fitted_arguments(&record.arguments, &info.arguments, &self.world) {
                (arguments, None) => self.catch_up(key, factory, arguments),
                (_, Some(why)) => Err(why),
            },
        };
        self.set_held(key, outcome.err());
        self.retime(key);
        self.coroutines.wake(key);
    }

    /// The coroutine restarts in the next frame. Does nothing if its function is not loaded.
    pub(crate) fn restart_coroutine(&mut self, id: u64) {
        let Some(record) = self.coroutines.key(id).and_then(|key| self.coroutines.get_mut(key)) else {
            return;
        };
        let Some(info) = self.routines[record.routine].info() else { return };
        (record.arguments, record.held) = (fitted_arguments(&record.arguments, &info.arguments, &self.world).0, None);
        let (routine, run) = (record.routine, std::mem::replace(&mut record.run, Run::Fresh));
        self.drop_run(routine, run);
        self.coroutines.key(id).into_iter().for_each(|key| self.resume_saved(key));
    }

    fn catch_up(&mut self, key: CoroutineKey, factory: TaskFactory, arguments: Box<[u8]>) -> Result<()> {
        let Some(record) = self.coroutines.get_mut(key) else { return Ok(()) };
        let (run, outcome) = match std::mem::replace(&mut record.run, Run::Fresh) {
            Run::Saved(progress) => match self.replay(key, factory, &arguments, &progress) {
                Ok(task) => (Run::Live(task), Ok(())),
                Err(why) => (Run::Saved(progress), Err(why)),
            },
            other => (other, Ok(())),
        };
        if let Some(record) = self.coroutines.get_mut(key) {
            (record.run, record.timer) = (run, NEVER);
            outcome.iter().for_each(|()| record.arguments.clone_from(&arguments));
        }
        outcome
    }

    fn replay(
        &mut self,
        key: CoroutineKey,
        factory: TaskFactory,
        arguments: &[u8],
        progress: &Progress,
    ) -> Result<CoroutineTask> {
        let mut task = CoroutineTask::new(factory, arguments)
            .map_err(|failure| diagnostic!("its arguments panicked {failure}"))?;
        let record = self.coroutines.get(key).expect("the caller has found it");
        let (me, routine, mut unused) = (record.object, record.routine, Vec::new());
        let resume = Resume {
            me,
            now: self.clock_of(record.timing),
            unscaled_ticks_per_frame: self.clock.ticks_per_frame,
            wake: NEVER,
            overflowed: false,
            restart: Restart { routine: 0, arguments: Sink::new(&mut unused) },
        };
        self.enter_layer(self.world.layer_of(me).unwrap_or_default());
        self.coroutines.current = Some((key, 0));
        self.running = Running::coroutine(self.routines[routine].plugin);
        // If the attempt fails, the commands that new steps have queued are discarded, as after a panic.
        let (mark, earlier_starts) = (self.queue.mark(), std::mem::take(&mut self.coroutines.starting));
        let status = self.enter_plugin(factory.label, |cx| task.catch_up(factory, cx, &resume, progress));
        let outcome = match status {
            Status::OK => Ok(task),
            Status::PANICKED => Err(diagnostic!("the new code panicked while catching up {}", Failure::take())),
            _ => Err(Diagnostic::new(Failure::take().message)),
        };
        self.end_call(if outcome.is_ok() { Status::OK } else { Status::PANICKED }, mark);
        self.coroutines.current = None;
        self.coroutines.starting.splice(..0, earlier_starts);
        outcome
    }

    /// The object gets `CoroutineHeld` only once, however many reloads and loads the coroutine stays held through.
    fn set_held(&mut self, key: CoroutineKey, why: Option<Diagnostic>) {
        let Some(record) = self.coroutines.get_mut(key) else { return };
        let was_held = std::mem::replace(&mut record.held, why.as_ref().map(|why| why.to_string().into())).is_some();
        let (Some(why), object, routine) = (why, record.object, &self.routines[record.routine]) else { return };
        let (what, build) = (routine.describe(), self.registry[routine.plugin].build);
        self.problems.report_once(Code::RoutineHeld, format!("{what} of build {build}: {why}"), || {
            diagnostic!("{what} on {} is held, because {why}", self.world.describe(object))
                .help("it resumes in a build that fits, and `cx.restart` or the inspector restarts it")
        });
        if !was_held {
            let message =
                self.world.stage_builtin(Builtins::COROUTINE_HELD, CoroutineHeld { coroutine: Coroutine(key.0) });
            self.enqueue(PluginId::ENGINE, Command::Send(object, message));
        }
    }
}
