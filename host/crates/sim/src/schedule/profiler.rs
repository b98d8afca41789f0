//! The frame profiler: where the time goes, and who queued commands. It measures only for as long as requested.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use foldhash::HashMap;
use kumiki_base::Instant;
use kumiki_base::activity::Label;

use crate::Simulation;
use crate::commands::command::QueuedCommand;

/// How many frames' times are remembered.
pub const HISTORY_FRAMES: usize = 240;

const ENGINE: &str = "the engine";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Work {
    Processor,
    Behavior,
    Coroutine,
    Engine,
}

impl Work {
    pub fn name(self) -> &'static str {
        match self {
            Self::Processor => "processor",
            Self::Behavior => "behavior",
            Self::Coroutine => "coroutine",
            Self::Engine => "engine",
        }
    }
}

/// One processor, one callback of a behavior type, the coroutines of one function, or a stage of the engine's own.
pub struct Part {
    pub plugin: &'static str,
    pub name: &'static str,
    pub work: Work,
    pub time: Duration,
}

/// Mean times per frame.
#[derive(Default)]
pub struct Timings {
    pub frames: u32,
    /// Slowest first. Together they are the whole frame.
    pub parts: Vec<Part>,
}

impl Timings {
    pub fn total(&self) -> Duration {
        self.parts.iter().map(|part| part.time).sum()
    }

    /// Slowest first, with the engine as one of them.
    pub fn plugins(&self) -> Vec<(&'static str, Duration)> {
        let mut times: BTreeMap<&str, Duration> = BTreeMap::new();
        self.parts.iter().for_each(|part| *times.entry(part.plugin).or_default() += part.time);
        let mut times: Vec<_> = times.into_iter().collect();
        times.sort_by_key(|&(_, time)| Reverse(time));
        times
    }
}

#[derive(Default)]
pub(crate) struct Profiler {
    /// How many more frames to measure.
    frames_left: u64,
    /// While a frame is measured: when it began, and when its last lap ended.
    clock: Option<(Instant, Instant)>,
    frames: u32,
    /// Keyed by the address of the name, which is fast to hash and survives reloads.
    parts: HashMap<usize, Part>,
    history: VecDeque<Duration>,
    /// By sender and kind.
    commands: BTreeMap<(u32, &'static str), usize>,
}

impl Profiler {
    /// Returns whether the frame is measured.
    #[inline]
    pub fn begin_frame(&mut self) -> bool {
        if self.frames_left > 0 {
            self.frames_left -= 1;
            self.commands.clear();
            let now = Instant::now();
            self.clock = Some((now, now));
        } else if !self.history.is_empty() {
            *self = Self::default();
        }
        self.clock.is_some()
    }

    pub fn end_frame(&mut self) {
        if self.history.len() == HISTORY_FRAMES {
            self.history.pop_front();
        }
        self.history.extend(self.clock.take().map(|(begun, ended)| ended - begun));
        self.frames = self.frames.saturating_add(1);
    }

    /// Attributes the time since the last lap to this code.
    pub fn lap(&mut self, work: Work, label: Label) {
        let call_site = label.call_site();
        self.add(work, &call_site.plugin, &call_site.name);
    }

    pub fn lap_engine(&mut self, stage: &'static str) {
        self.add(Work::Engine, ENGINE, stage);
    }

    #[inline]
    pub fn count(&mut self, batch: &[QueuedCommand]) {
        if self.clock.is_some() {
            batch.iter().for_each(|it| *self.commands.entry((it.sender.0, it.command.kind())).or_default() += 1);
        }
    }

    fn add(&mut self, work: Work, plugin: &'static str, name: &'static str) {
        let Some((_, last)) = &mut self.clock else { return };
        let now = Instant::now();
        let new = || Part { plugin, name, work, time: Duration::ZERO };
        self.parts.entry(name.as_ptr().addr()).or_insert_with(new).time += now - std::mem::replace(last, now);
    }
}

impl Simulation {
    /// Measures the next `frames` frames. The results are cleared in the first frame that is not measured.
    pub fn measure(&mut self, frames: u64) {
        self.profiler.frames_left = frames;
    }

    /// The frames measured since the last call.
    pub fn take_timings(&mut self) -> Timings {
        let frames = std::mem::take(&mut self.profiler.frames);
        let mean = |(_, part): (usize, Part)| Part { time: part.time / frames.max(1), ..part };
        let mut parts: Vec<Part> = self.profiler.parts.drain().map(mean).collect();
        parts.sort_by_key(|part| (Reverse(part.time), part.name));
        Timings { frames, parts }
    }

    /// How long each of the last frames took, oldest first.
    pub fn frame_times(&self) -> &VecDeque<Duration> {
        &self.profiler.history
    }

    /// The commands of the last frame, if it was measured: how many of each kind from each sender.
    pub fn last_commands(&self) -> BTreeMap<&str, BTreeMap<&'static str, usize>> {
        let mut senders: BTreeMap<&str, BTreeMap<_, _>> = BTreeMap::new();
        for (&(sender, kind), &count) in &self.profiler.commands {
            senders.entry(&self.registry.plugins[sender as usize].name).or_default().insert(kind, count);
        }
        senders
    }
}
