//! Seeking along the timeline, and looping a range of it.

use std::ops::RangeInclusive;

use kumiki::Object;
use kumiki_base::{Context, Result, diagnostic, suppress_repeats};
use kumiki_builtins::input::RealInput;
use kumiki_replay::ReplayEvent;
use kumiki_replay::timeline::{MEMORY_BUDGET, Timeline};
use kumiki_sim::Edit;

use crate::Game;

pub(crate) const NO_TIMELINE: &str = "only `kumiki dev` keeps a timeline, so `run` cannot go back";

pub(crate) struct Loop {
    range: RangeInclusive<u64>,
    /// The manual edits made during this iteration, to be applied at the start of the next.
    pub edits: Vec<Edit>,
    needs_restart: bool,
    /// The timeline's epoch at the last restart. Only the first iteration of an epoch has anything new to log.
    logged_epoch: u64,
    should_log: bool,
}

impl Loop {
    pub fn request_restart(&mut self) {
        self.needs_restart = true;
    }
}

impl Game {
    /// Keeps a timeline from here on.
    pub fn enable_timeline(&mut self) {
        self.history.defaults.apply_changes(&mut self.simulation);
        let simulation = &self.simulation;
        self.history.content_version = simulation.content_version();
        self.history.timeline = Some(Timeline::new(simulation.frame(), simulation.frames_per_second(), MEMORY_BUDGET));
        self.update_timeline();
    }

    /// The frames that [`Self::seek`] can reach, or `None` without a timeline.
    pub fn timeline_range(&self) -> Option<RangeInclusive<u64>> {
        self.history.timeline.as_ref().map(Timeline::range)
    }

    /// Where the game is on the timeline. It counts the frames played, so a load does not make it jump.
    pub fn timeline_position(&self) -> u64 {
        self.history.timeline.as_ref().map_or(self.simulation.frame(), Timeline::position)
    }

    /// The memory that the timeline takes.
    pub fn timeline_bytes(&self) -> usize {
        self.history.timeline.as_ref().map_or(0, Timeline::size)
    }

    /// Restores the world to a position on the timeline. Seeking out of a loop's range ends the loop.
    pub fn seek(&mut self, position: u64) -> Result<()> {
        self.check_in_range(position)?;
        self.track_reloads();
        self.history.looping.take_if(|looping| !looping.range.contains(&position));
        self.history.looping.iter_mut().for_each(|looping| looping.needs_restart = false);
        self.history.real_input.get_or_insert_with(|| RealInput::of(self.simulation.subsystem())).flush();
        // Only the final state of a seek belongs in a recording.
        self.simulation.mute_read_listener(true);
        let outcome = suppress_repeats(true, || self.run_to(position));
        self.simulation.mute_read_listener(false);
        self.mark_jump();
        outcome.map_err(|cause| diagnostic!("cannot go to frame {position}, because {cause}"))
    }

    /// The position that is `frames` before the present one.
    pub(crate) fn position_before(&self, frames: u64) -> Result<u64> {
        let (range, position) = (self.timeline_range().context(NO_TIMELINE)?, self.timeline_position());
        let reach = position.saturating_sub(*range.start());
        let refusal = || diagnostic!("cannot go back {frames} frames: the timeline reaches back {reach}");
        (frames <= reach).then(|| position - frames).ok_or_else(refusal)
    }

    pub fn loop_range(&self) -> Option<RangeInclusive<u64>> {
        self.history.looping.as_ref().map(|looping| looping.range.clone())
    }

    /// Seeks to the start of `range`, and from then on plays it repeatedly with the recorded input.
    pub fn set_loop(&mut self, range: RangeInclusive<u64>) -> Result<()> {
        self.check_in_range(*range.end())?;
        if range.start() >= range.end() {
            return Err(diagnostic!("a loop must end after it starts"));
        }
        self.seek(*range.start())?;
        self.keyframe()?;
        let logged_epoch = self.history.timeline.as_ref().map_or(0, Timeline::epoch);
        self.history.looping =
            Some(Loop { range, edits: Vec::new(), needs_restart: false, logged_epoch, should_log: false });
        Ok(())
    }

    /// Ends the loop. The player takes over at the current position.
    pub fn clear_loop(&mut self) {
        if self.history.looping.take().is_some() {
            self.history.real_input.iter_mut().for_each(RealInput::flush);
        }
    }

    pub(crate) fn advance_loop(&mut self) {
        let position = self.timeline_position();
        if self.history.looping.as_ref().is_some_and(|it| it.needs_restart || position >= *it.range.end()) {
            self.restart_loop();
        }
        self.history.real_input.iter_mut().for_each(RealInput::flush);
        self.repeat_frame(self.history.looping.as_ref().is_some_and(|looping| !looping.should_log));
    }

    /// Seeks to the start of the loop, if there is one. Changes made at that point persist in every iteration.
    pub(crate) fn restart_loop(&mut self) {
        // A reload can add edits.
        self.track_reloads();
        let Some(looping) = &mut self.history.looping else { return };
        let (start, edits) = (*looping.range.start(), std::mem::take(&mut looping.edits));
        if let Err(error) = self.seek(start) {
            tracing::error!("error: the loop ends: {error}");
            return self.clear_loop();
        }
        if !edits.is_empty() {
            // An edit can fail, because objects that are spawned within the loop do not exist yet.
            edits.iter().for_each(|edit| _ = self.simulation.apply_edit(edit));
            self.begin_epoch();
        }
        if let (Some(looping), Some(timeline)) = (&mut self.history.looping, &self.history.timeline) {
            looping.should_log = std::mem::replace(&mut looping.logged_epoch, timeline.epoch()) != timeline.epoch();
        }
    }

    /// Applies an edit now, and again at the loop's start so that it persists in later iterations.
    pub(crate) fn edit_in_loop(&mut self, edit: Edit) -> Result<Object> {
        let object = self.apply_event(&ReplayEvent::Edit(edit.clone()), None).0?;
        self.history.looping.iter_mut().for_each(|looping| looping.edits.push(edit.clone()));
        self.begin_epoch();
        Ok(object)
    }

    /// Replays the timeline's events, up to and including its next frame.
    pub(crate) fn repeat_frame(&mut self, is_suppressed: bool) {
        self.history.timeline.iter_mut().for_each(Timeline::discard_stale_future);
        while let Some(entry) = self.history.timeline.as_ref().and_then(Timeline::upcoming) {
            // With changed code, an edit's object may no longer exist.
            _ = suppress_repeats(is_suppressed, || self.apply_event(&entry.event, Some(&entry.reads)));
            self.history.timeline.iter_mut().for_each(Timeline::advance);
            if entry.is_frame() {
                break;
            }
        }
        self.update_timeline();
    }

    fn run_to(&mut self, position: u64) -> Result<()> {
        let timeline = self.history.timeline.as_mut().context(NO_TIMELINE)?;
        let keyframe = timeline.keyframe_for(position).context("no snapshot could be taken")?;
        keyframe.restore(&mut self.simulation)?;
        timeline.return_to(position);
        while let Some(entry) = timeline.upcoming().filter(|it| !it.is_frame() || timeline.position() < position) {
            _ = entry.event.perform(&mut self.simulation, Some(&entry.reads));
            timeline.advance();
        }
        Ok(())
    }

    fn check_in_range(&self, position: u64) -> Result<()> {
        let range = self.timeline_range().context(NO_TIMELINE)?;
        let refusal =
            || diagnostic!("the timeline has frames {} to {}, and not {position}", range.start(), range.end());
        range.contains(&position).then_some(()).ok_or_else(refusal)
    }
}
