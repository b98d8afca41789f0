//! Catching up: rerunning a coroutine's function with results from its old journal, until it is back at its wait.

use super::journal::{LegacyReplay, Replay, WaitOutcome};
use super::task::{State, Task};
use super::waits::Span;

const UNREACHED: &str = "the new code does not reach its current wait";

/// The old journal that a new run replays.
pub(super) enum CatchUp {
    Sites(Replay),
    Legacy(LegacyReplay),
}

impl Task {
    pub fn catch_up(&mut self, progress: &[u8], outlines: &[u8]) -> Result<(), &'static str> {
        let old = match Replay::new(progress, outlines) {
            Some(replay) => CatchUp::Sites(replay),
            None => CatchUp::Legacy(LegacyReplay::new(progress)?),
        };
        self.state.get_mut().catch_up = Some(Box::new(old));
        loop {
            if self.poll().is_ready() || self.state.get_mut().restart.is_some() {
                return Err("the new code ends before its current wait");
            }
            if self.state.get_mut().has_caught_up()? {
                self.state.get_mut().catch_up = None;
                return Ok(());
            }
        }
    }
}

impl State {
    #[inline(always)]
    pub fn replay(&mut self) -> Option<&mut Replay> {
        match self.catch_up.as_deref_mut()? {
            CatchUp::Sites(replay) => Some(replay),
            CatchUp::Legacy(_) => None,
        }
    }

    /// Returns whether the replay has reached this resume count of the old run. Always true if nothing is being
    /// replayed.
    pub fn has_reached(&mut self, resume_count: u64) -> bool {
        let now = self.journal.resume_count;
        self.replay().is_none_or(|replay| replay.has_reached(resume_count, now))
    }

    /// Requests another poll at the current resume count, and returns whether there will be one.
    pub fn poll_again(&mut self) -> bool {
        let now = self.journal.resume_count;
        self.replay().map(|replay| replay.next_resume_count = Some(now)).is_some()
    }

    /// If the task has not caught up yet, this also advances the replay so that the next poll gets further.
    fn has_caught_up(&mut self) -> Result<bool, &'static str> {
        match self.catch_up.as_deref_mut().ok_or(UNREACHED)? {
            CatchUp::Sites(replay) => {
                if let Some(resume_count) = replay.next_resume_count.take() {
                    self.journal.resume_count = resume_count;
                    return Ok(false);
                }
                let old = || self.open.iter().filter(|wait| matches!(wait.outcome, WaitOutcome::Open { .. }));
                let new =
                    || (0..self.open.len()).filter(|&index| matches!(self.open[index].outcome, WaitOutcome::Unknown));
                let first_skippable = new().find(|&index| old().all(|wait| wait.new_fork != self.open[index].new_fork));
                if first_skippable.is_none() && old().count() == replay.open_waits {
                    self.journal.resume_count = replay.last_resume_count;
                    return replay.check_path().map(|()| true);
                }
                let to_skip = first_skippable.or(new().next()).ok_or(UNREACHED)?;
                self.open[to_skip].outcome = WaitOutcome::Skipped;
                Ok(false)
            }
            CatchUp::Legacy(replay) => match (replay.has_moved(), replay.open_waits()) {
                (_, Some(saved))
                    if self.open.iter().map(|wait| wait.kind as u64).eq(saved.iter().map(|wait| wait[0])) =>
                {
                    for (wait, &[_, begun, due]) in self.open.iter_mut().zip(saved) {
                        wait.span = Span { begun, due };
                    }
                    Ok(true)
                }
                (true, None) => Ok(false),
                _ => Err("the kinds or the order of its reads and waits have changed"),
            },
        }
    }
}
