//! Runs the game's jobs. A replay and a repeated frame never come here: their events have the jobs' outputs.

use kumiki_builtins::jobs::Jobs;
use kumiki_replay::ReplayEvent;

use crate::Game;

impl Game {
    /// Starts the jobs that the game has asked for, and cancels those that it no longer wants.
    #[inline]
    pub(crate) fn synchronize_jobs(&mut self) {
        if !self.simulation.subsystem::<Jobs>().is_idle() {
            let ((now, oldest), (jobs, core)) = (self.job_times(), self.simulation.split::<Jobs>());
            jobs.synchronize(&core, now, oldest);
        }
    }

    /// Lets the jobs' messages and results enter the game.
    #[inline]
    pub(crate) fn deliver_jobs(&mut self) {
        if !self.simulation.subsystem::<Jobs>().is_idle() {
            self.synchronize_jobs();
            let now = self.timeline_position();
            for event in self.simulation.split::<Jobs>().0.take_events(now) {
                _ = self.perform(ReplayEvent::Job(event), None);
            }
        }
    }

    /// Waits for the jobs that end by themselves. Their outputs enter before the next frame.
    pub(crate) fn settle_jobs(&mut self) {
        if self.history.playback.is_none() && self.history.looping.is_none() {
            let ((now, oldest), (jobs, core)) = (self.job_times(), self.simulation.split::<Jobs>());
            jobs.settle(&core, now, oldest);
        }
    }

    /// The present position, and the oldest that a rewind can reach.
    fn job_times(&self) -> (u64, u64) {
        let now = self.timeline_position();
        (now, self.timeline_range().map_or(now, |range| *range.start()))
    }
}
