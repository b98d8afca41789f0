//! Every change to a game passes through here, so that the recording and the timeline miss nothing.

use std::path::Path;
use std::rc::Rc;

use kumiki::Object;
use kumiki_assets::settings::Bindings;
use kumiki_base::{Code, Result, diagnostic};
use kumiki_builtins::input::{BindingsRecord, Input, InputEvent, RealInput};
use kumiki_replay::recording::{Playback, Recorder};
use kumiki_replay::timeline::{Entry, MEMORY_BUDGET, Timeline};
use kumiki_replay::{Checkpoint, EncodedCheckpoint, ReplayEvent, RollbackCheck};
use kumiki_scene::Defaults;
use kumiki_scene::template::prefab_file;
use kumiki_sim::{Edit, ExternalRead};

use crate::Game;
use crate::game::rewind::Loop;

#[derive(Default)]
pub(crate) struct History {
    pub timeline: Option<Timeline>,
    pub recorder: Option<Recorder>,
    pub playback: Option<Playback>,
    pub looping: Option<Loop>,
    pub rollback: Option<RollbackCheck>,
    /// Tracks the real devices from a seek until the next frame that takes the player's input.
    pub real_input: Option<RealInput>,
    /// The simulation's content version when it was last checked.
    pub content_version: u64,
    pub defaults: Defaults,
    pub has_outgrown_budget: bool,
}

impl Game {
    /// The only way to change the world between frames. Returns the spawned object, or else `Object::NONE`.
    pub fn edit(&mut self, edit: Edit) -> Result<Object> {
        self.refuse_in_replay()?;
        self.track_reloads();
        if self.history.looping.is_some() && matches!(edit, Edit::Assign { .. } | Edit::EditLayer { .. }) {
            return self.edit_in_loop(edit);
        }
        self.clear_loop();
        self.perform(ReplayEvent::Edit(edit), None)
    }

    /// Spawns a prefab in the first layer.
    pub(crate) fn spawn_prefab(&mut self, prefab: &str, name: &str) -> Result<Object> {
        self.refuse_in_replay()?;
        self.clear_loop();
        let layer = self.simulation.world().layers.order().first().copied().unwrap_or_default();
        let prefab = prefab_file(self.simulation.assets().folders(), prefab);
        self.perform(ReplayEvent::Spawn { prefab, layer, name: name.to_owned() }, None)
    }

    /// The only entry point for the player's input.
    pub fn push_input(&mut self, event: InputEvent) {
        match (&mut self.history.real_input, event) {
            _ if self.history.playback.is_some() => {}
            _ if self.simulation.subsystem::<Input>().knows(event) => {}
            (Some(real), _) => real.push(event),
            (None, InputEvent::Resize(_) | InputEvent::Scale(_) | InputEvent::KeyCharacter(..)) => {
                _ = self.perform(ReplayEvent::Window(event.into()), None)
            }
            (None, _) => self.simulation.split::<Input>().0.push(event),
        }
    }

    pub(crate) fn rebind(&mut self, bindings: Bindings) {
        match &mut self.history.real_input {
            _ if self.history.playback.is_some() => {}
            Some(real) => real.bindings = bindings,
            None if bindings == *self.simulation.subsystem::<Input>().bindings() => {}
            None => {
                tracing::info!("reloaded the actions and axes");
                _ = self.perform(ReplayEvent::Rebind(BindingsRecord::from(&bindings)), None);
            }
        }
    }

    pub(crate) fn load(&mut self, file: &Path) -> Result<()> {
        self.refuse_in_replay()?;
        self.track_reloads();
        self.simulation.load(file)?;
        self.clear_loop();
        self.mark_jump();
        if let Some(timeline) = &mut self.history.timeline {
            let event = ReplayEvent::Jump(Box::new(EncodedCheckpoint::take(&mut self.simulation)?));
            timeline.push(Entry { event, reads: Vec::new() });
            timeline.add_keyframe(Rc::new(Checkpoint::take(&mut self.simulation)?), false);
        }
        Ok(())
    }

    /// Whether a replay has no frame left.
    pub(crate) fn has_replay_ended(&self) -> bool {
        let History { playback, looping, .. } = &self.history;
        playback.as_ref().is_some_and(|playback| !playback.has_frames()) && looping.is_none() && !self.has_future()
    }

    /// Returns whether the recording is complete, and the replay matched its recording.
    pub(crate) fn close_history(&mut self) -> bool {
        self.track_reloads();
        let is_whole = self.history.recorder.take().is_none_or(|recorder| recorder.close(&mut self.simulation));
        self.history.playback.take().is_none_or(Playback::close) && is_whole
    }

    /// Runs one frame: of the loop, of the replay, or with the player's input.
    pub(crate) fn advance(&mut self) {
        let History { timeline, recorder, playback, rollback, .. } = &self.history;
        if timeline.is_none() && recorder.is_none() && playback.is_none() && rollback.is_none() {
            self.deliver_jobs();
            self.simulation.step();
            return self.synchronize_jobs();
        }
        self.track_reloads();
        if self.history.looping.is_some() {
            self.advance_loop();
        } else if self.history.playback.is_none() {
            self.resync_input();
            self.deliver_jobs();
            _ = self.perform(ReplayEvent::next_frame(&self.simulation), None);
            self.synchronize_jobs();
        } else if self.has_future() {
            self.repeat_frame(true);
        } else {
            self.replay(true);
        }
    }

    /// Applies the recorded events up to and including the next frame if `wants_frame`, and any after the last frame.
    pub(crate) fn replay(&mut self, mut wants_frame: bool) {
        while let Some(playback) = self.history.playback.as_mut().filter(|it| wants_frame || !it.has_frames())
            && let Some((event, reads)) = playback.next_event(&mut self.simulation)
        {
            wants_frame &= !matches!(event, ReplayEvent::Frame(_));
            // An event that fails now but did not when it was recorded shows up as a difference.
            _ = self.perform(event, Some(&reads));
            self.history.playback.iter_mut().for_each(|playback| playback.compare(&mut self.simulation));
        }
    }

    /// Applies a replay event, and writes it to the recording.
    pub(crate) fn apply_event(
        &mut self,
        event: &ReplayEvent,
        recorded: Option<&[ExternalRead]>,
    ) -> (Result<Object>, Vec<ExternalRead>) {
        self.history.recorder.iter_mut().for_each(|recorder| recorder.before(event, &mut self.simulation));
        let outcome = event.perform(&mut self.simulation, recorded);
        self.history.recorder.iter_mut().for_each(|recorder| recorder.after(event, &mut self.simulation));
        outcome
    }

    /// Like [`Self::apply_event`], and also adds the event to the timeline.
    pub(crate) fn perform(&mut self, event: ReplayEvent, recorded: Option<&[ExternalRead]>) -> Result<Object> {
        self.track_reloads();
        let taken = self.history.rollback.as_mut().map_or(Ok(()), |check| check.before(&event, &mut self.simulation));
        let (outcome, reads) = self.apply_event(&event, recorded);
        if let Some(check) = self.history.rollback.as_mut().filter(|_| outcome.is_ok()) {
            if let Err(cause) = taken.and_then(|()| check.after(Entry { event, reads }, &mut self.simulation)) {
                self.history.rollback = None;
                self.simulation.problems.report(Code::SaveFailed, diagnostic!("cannot go back, because {cause}"));
            }
            return outcome;
        }
        if let Some(timeline) = self.history.timeline.as_mut().filter(|_| outcome.is_ok()) {
            timeline.push(Entry { event, reads });
            self.update_timeline();
        }
        outcome
    }

    /// Takes a keyframe after each reload and each file change, since no replay event reproduces those.
    pub(crate) fn track_reloads(&mut self) {
        let content_version = self.simulation.content_version();
        if std::mem::replace(&mut self.history.content_version, content_version) != content_version {
            if self.history.timeline.is_some() && self.history.playback.is_none() {
                let edits = self.history.defaults.apply_changes(&mut self.simulation);
                self.history.looping.iter_mut().for_each(|looping| looping.edits.extend_from_slice(&edits));
            }
            self.mark_jump();
            self.begin_epoch();
            self.history.looping.iter_mut().for_each(Loop::request_restart);
        }
    }

    pub(crate) fn mark_jump(&mut self) {
        self.history.recorder.iter_mut().for_each(Recorder::mark_jump);
        self.history.rollback.iter_mut().for_each(RollbackCheck::forget);
    }

    pub(crate) fn begin_epoch(&mut self) {
        if let Some(timeline) = &mut self.history.timeline {
            timeline.begin_epoch();
            _ = self.take_keyframe(true);
        }
    }

    pub(crate) fn update_timeline(&mut self) {
        if self.history.timeline.as_ref().is_some_and(Timeline::is_keyframe_due) {
            // If the snapshot fails, the next crash recovery checkpoint reports that.
            _ = self.take_keyframe(false);
        }
        let pinned = self.loop_range().map_or(u64::MAX, |range| *range.start());
        let fits = self.history.timeline.as_mut().is_none_or(|timeline| timeline.trim(pinned));
        if !fits && !std::mem::replace(&mut self.history.has_outgrown_budget, true) {
            let budget = MEMORY_BUDGET >> 20;
            let message =
                diagnostic!("the world is too large for the timeline's {budget} MiB, so the timeline is shorter");
            self.simulation.problems.report(Code::TimelineLimit, message);
        }
    }

    /// A checkpoint of the current state, which the timeline and crash recovery share.
    pub(crate) fn keyframe(&mut self) -> Result<Rc<Checkpoint>> {
        self.track_reloads();
        self.history.timeline.as_ref().and_then(Timeline::current).map_or_else(|| self.take_keyframe(false), Ok)
    }

    fn take_keyframe(&mut self, is_required: bool) -> Result<Rc<Checkpoint>> {
        let checkpoint = Checkpoint::take(&mut self.simulation).map(Rc::new);
        match (&mut self.history.timeline, &checkpoint) {
            (Some(timeline), Ok(checkpoint)) => timeline.add_keyframe(Rc::clone(checkpoint), is_required),
            (Some(timeline), Err(_)) => timeline.postpone_keyframe(),
            (None, _) => {}
        }
        checkpoint
    }

    fn has_future(&self) -> bool {
        self.history.timeline.as_ref().is_some_and(|timeline| timeline.upcoming().is_some())
    }

    /// After a seek, brings the simulation's input state and bindings in line with the real ones.
    fn resync_input(&mut self) {
        if let Some(real) = self.history.real_input.take() {
            if real.bindings != *self.simulation.subsystem::<Input>().bindings() {
                _ = self.perform(ReplayEvent::Rebind(BindingsRecord::from(&real.bindings)), None);
            }
            real.events_from(&self.simulation.subsystem::<Input>().latest_devices())
                .into_iter()
                .for_each(|event| self.push_input(event));
        }
    }

    pub(crate) fn refuse_in_replay(&self) -> Result<()> {
        self.history.playback.as_ref().map_or(Ok(()), |_| Err(diagnostic!("a replay cannot be changed")))
    }
}
