//! Readable reports of what an object's coroutines are doing. The plugins are queried only on demand.

use std::iter::successors;

use kumiki::Object;
use kumiki::abi::routines::{Awaited, Clock, TICKS_PER_SECOND, WaitInfo};

use super::coroutines::{Run, Timing, Watched};
use super::wake_queue::CoroutineKey;
use crate::Simulation;

pub struct CoroutineReport {
    pub id: u64,
    pub name: String,
    pub plugin: String,
    pub state: CoroutineState,
    /// Why the coroutine is paused or held.
    pub reason: Option<String>,
    /// The coroutine may resume before all of its waits have ended.
    pub is_race: bool,
    pub waits: Vec<WaitReport>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CoroutineState {
    Starting,
    Waiting,
    /// The coroutine's clock is stopped.
    Paused,
    Held,
}

impl CoroutineState {
    pub fn name(self) -> &'static str {
        match self {
            Self::Starting => "starting",
            Self::Waiting => "waiting",
            Self::Paused => "paused",
            Self::Held => "held",
        }
    }
}

pub struct WaitReport {
    /// The method of `co` that the wait came from.
    pub kind: &'static str,
    /// A description of what remains to wait for.
    pub what: String,
    pub file: String,
    pub line: u32,
}

impl Simulation {
    /// In the order started.
    pub fn coroutines_on(&mut self, object: Object) -> Vec<CoroutineReport> {
        let next = |after| self.coroutines.next_on(object, after);
        let keys: Vec<CoroutineKey> = successors(next(None), |&last| next(Some(last))).collect();
        keys.into_iter().filter_map(|key| self.describe_coroutine(key)).collect()
    }

    fn describe_coroutine(&mut self, key: CoroutineKey) -> Option<CoroutineReport> {
        let waiting = match &mut self.coroutines.get_mut(key)?.run {
            Run::Live(task) => task.waiting(),
            _ => Default::default(),
        };
        let record = self.coroutines.get(key)?;
        let routine = &self.routines[record.routine];
        let paused = |why: &str| (CoroutineState::Paused, Some(why.to_owned()));
        let (state, reason) = match (&record.run, record.timing) {
            _ if record.held.is_some() => (CoroutineState::Held, record.held.as_deref().map(str::to_owned)),
            _ if routine.build.is_none() => paused("its plugin is not running"),
            (_, Timing::Stopped(_)) => paused("its object is inactive"),
            (_, Timing::Offset(layer, _)) if self.world.layers.get(layer).is_some_and(|it| !it.settings.update) => {
                paused("its layer is paused")
            }
            (Run::Live(_), _) => (CoroutineState::Waiting, None),
            _ => (CoroutineState::Starting, None),
        };
        let now = self.clock_of(record.timing);
        Some(CoroutineReport {
            id: record.id,
            name: routine.name.clone(),
            plugin: self.registry[routine.plugin].name.clone(),
            state,
            reason,
            is_race: waiting.is_race,
            waits: waiting.waits.into_iter().map(|wait| self.describe_wait(key, now, wait)).collect(),
        })
    }

    fn describe_wait(&self, key: CoroutineKey, now: Clock, WaitInfo { awaited, file, line }: WaitInfo) -> WaitReport {
        let seconds = |ticks: u64| format!("{:.2} s", ticks as f64 / TICKS_PER_SECOND as f64);
        let frames_until = |frame: u64| frame.saturating_sub(now.frames).max(1);
        // Between the end of what it waits for and its next resume, a coroutine watches nothing.
        let watched = |name: &dyn Fn(Watched) -> Option<String>, otherwise: &str| {
            let names: Vec<String> = self.coroutines.watched_by(key).filter_map(name).collect();
            format!("the end of {}", if names.is_empty() { otherwise.to_owned() } else { names.join(", ") })
        };
        let (kind, what) = match awaited {
            Awaited::Frames { frame } if frames_until(frame) == 1 => ("frames", "the next frame".to_owned()),
            Awaited::Frames { frame } => ("frames", format!("{} frames", frames_until(frame))),
            Awaited::Seconds { tick } => ("seconds", seconds(tick.saturating_sub(now.ticks))),
            Awaited::UnscaledSeconds { frame } => (
                "unscaled_seconds",
                seconds(frames_until(frame).saturating_mul(self.clock.ticks_per_frame)) + ", unscaled",
            ),
            Awaited::Tween { tick } => ("tween", format!("a tween, {}", seconds(tick.saturating_sub(now.ticks)))),
            Awaited::Condition => ("until", "a condition".to_owned()),
            Awaited::Message { binding } => {
                let ty = self.registry.links.get(binding as usize).map(|link| &self.world.types[link.ty].name);
                ("message", ty.map_or_else(|| "a message".to_owned(), |ty| format!("the message {ty}")))
            }
            Awaited::Job => ("job", "a job".to_owned()),
            Awaited::Gone => {
                let name = |watched| match watched {
                    Watched::Object(object) => Some(self.world.describe(object)),
                    Watched::Coroutine(_) => None,
                };
                ("gone", watched(&name, "some objects"))
            }
            Awaited::Coroutine => {
                let name = |watched| {
                    let Watched::Coroutine(id) = watched else { return None };
                    Some(self.routines[self.coroutines.get(self.coroutines.key(id)?)?.routine].describe())
                };
                ("join", watched(&name, "a coroutine"))
            }
        };
        WaitReport { kind, what, file, line }
    }
}
