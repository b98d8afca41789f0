//! `kumiki edit`: opening a scene, playing it, stopping, and keeping the edits that were made meanwhile.

use kumiki::Asset;
use kumiki_base::{Context, Result, diagnostic};
use kumiki_builtins::input::{Input, InputEvent};
use kumiki_scene::Instances;
use kumiki_scene::documents::TextFile;
use kumiki_scene::editing::{Transaction, apply, apply_to_text};

use super::Workspace;
use super::undo::UndoStep;
use crate::game::history::History;
use crate::{Game, TimeControl};

pub(super) struct Play {
    /// The height of the undo stack below the edits of this play.
    pub start: usize,
    redo: Vec<UndoStep>,
}

impl Workspace {
    /// The name of the open scene, or the path of the open prefab. `None` except under `kumiki edit`.
    pub fn opened(&self) -> Option<&str> {
        self.opened.as_deref()
    }

    pub fn is_playing(&self) -> bool {
        self.play.is_some()
    }

    /// The scene to go back to from a prefab.
    pub fn last_scene(&self) -> &str {
        &self.last_scene
    }

    /// The labels of the last play's edits that have been neither kept nor discarded.
    pub fn set_aside(&self) -> impl Iterator<Item = &str> {
        self.set_aside.iter().map(|step| step.label.as_str())
    }

    pub fn discard_set_aside(&mut self) {
        self.set_aside.clear();
    }
}

impl Game {
    /// Begins to edit a scene. If that cannot be loaded, this fails and the world stays empty until it can.
    pub fn start_editing(&mut self, name: &str) -> Result<()> {
        self.workspace.last_scene = self.simulation.settings().scene.clone();
        self.note_opened(name);
        self.restart_as(name, true)
    }

    /// Opens a scene by its name, or a prefab by its path. Unsaved edits of other files are kept.
    pub fn open_in_editor(&mut self, name: &str) -> Result<()> {
        self.simulation.is_editing().then_some(()).context("a file can be opened only while nothing plays")?;
        let name = name.strip_prefix("scenes/").and_then(|it| it.strip_suffix(".toml")).unwrap_or(name);
        self.simulation.check_scene(name)?;
        self.keeping_selection(|game| game.simulation.change_scene(name))?;
        self.note_opened(name);
        Ok(())
    }

    /// Makes a scene's file, and opens it.
    pub fn new_scene(&mut self, name: &str, is_2d: bool) -> Result<()> {
        const FLAT: &str =
            "[[layer]]\nname = \"world\"\ncamera = \"2d\"\n\n[[object]]\nname = \"camera\"\nCamera = {}\n";
        const SOLID: &str = "[[layer]]\nname = \"world\"\n\n[[object]]\nname = \"camera\"\n\
            Transform = { position = [0, 5, 10], rotation = [-25, 0, 0] }\nCamera = {}\n\n[[object]]\nname = \"sun\"\n\
            Transform = { position = [0, 4, 0], rotation = [-50, 30, 0] }\nSun = {}\n";
        self.simulation.is_editing().then_some(()).context("a scene can be made only while nothing plays")?;
        let path = format!("scenes/{}.toml", name.trim_end_matches(".toml"));
        TextFile::create(&self.simulation.assets().folders().new_file(&path)?, if is_2d { FLAT } else { SOLID })?;
        self.open_in_editor(&path)
    }

    /// Runs the scene as it is edited, saved or not.
    pub fn play(&mut self) -> Result<()> {
        self.workspace.opened.as_ref().context("only `kumiki edit` switches between editing and playing")?;
        self.simulation.is_editing().then_some(()).context("the scene is playing already")?;
        let scene = self.workspace.last_scene.clone();
        self.simulation.check_scene(&scene)?;
        let [undo, redo] = &mut self.workspace.stacks;
        self.workspace.play = Some(Play { start: undo.len(), redo: std::mem::take(redo) });
        let started = self.restart_as(&scene, false);
        self.enable_timeline();
        started.inspect_err(|_| _ = self.stop())
    }

    /// Gives the scene back as it was before it played. The edits made meanwhile are set aside.
    pub fn stop(&mut self) -> Result<()> {
        let Play { start, redo } = self.workspace.play.take().context("the scene is not playing")?;
        let steps = self.workspace.stacks[0].split_off(start);
        steps.iter().rev().for_each(|step| apply_to_text(&mut self.simulation, &step.revision.reversed()));
        self.workspace.stacks[1] = redo;
        self.workspace.set_aside.extend(steps.into_iter().filter(|step| !step.revision.splices.is_empty()));
        let real = self
            .history
            .real_input
            .take()
            .map(|real| real.events_from(&self.simulation.subsystem::<Input>().latest_devices()));
        (self.history, self.time_control) = (History::default(), TimeControl::default());
        real.into_iter()
            .flatten()
            .chain([InputEvent::FocusLost, InputEvent::FocusGained])
            .for_each(|it| self.push_input(it));
        self.restart_as(&self.workspace.opened.clone().unwrap_or_default(), true)
    }

    /// Makes those of the edits that were set aside which `is_chosen` selects by their indices, and discards the others.
    /// One that cannot be made stays set aside.
    pub fn keep_edits(&mut self, is_chosen: impl Fn(usize) -> bool) -> Result<()> {
        self.simulation.is_editing().then_some(()).context("edits can be kept once the scene has stopped")?;
        let mut outcome = Ok(());
        for (_, step) in (0..).zip(std::mem::take(&mut self.workspace.set_aside)).filter(|it| is_chosen(it.0)) {
            if let Err(error) = self.repeat_step(&step) {
                outcome = outcome.and(Err(diagnostic!("cannot keep `{}`: {error}", step.label)));
                self.workspace.set_aside.push(step);
            }
        }
        outcome
    }

    pub(super) fn notice_load(&mut self) {
        if std::mem::replace(&mut self.workspace.loads, self.simulation.loads()) != self.workspace.loads {
            self.workspace.forget_live_changes();
        }
    }

    /// Follows changes to files and plugins. The edited scene's objects may get new handles.
    pub(crate) fn update_workspace(&mut self) {
        self.notice_load();
        let (instances, core) = self.simulation.split::<Instances>();
        let mut changed: Vec<Asset> = instances.documents_mut().take_reloaded(core.assets);
        let documents = instances.documents();
        changed.extend(documents.conflicts().filter(|&file| documents.get(file).is_some_and(|it| !it.is_unsaved())));
        changed.into_iter().for_each(|file| self.take_in(file));
        let content_version = self.simulation.content_version();
        let is_new = std::mem::replace(&mut self.workspace.content_version, content_version) != content_version;
        self.workspace.version += u64::from(is_new);
        let instances = self.simulation.split::<Instances>().0;
        let is_outdated = std::mem::take(&mut instances.has_drifted) || (is_new && instances.scene_file().is_none());
        if let Some(name) = self.workspace.opened.clone().filter(|_| is_outdated && self.simulation.is_editing()) {
            // If the file has errors, they have been reported, and its last good version stays.
            _ = self.open_in_editor(&name);
        }
    }

    /// Lets the plugins that run in the editor catch up with the last change.
    pub fn step_in_editor(&mut self, is_animated: bool) {
        let is_changed =
            std::mem::replace(&mut self.workspace.stepped_version, self.workspace.version) != self.workspace.version;
        if self.simulation.is_editing() && (is_changed || is_animated) {
            self.deliver_jobs();
            self.simulation.step_in_editor(is_animated);
            self.synchronize_jobs();
        }
    }

    /// Runs work on the text as Stop will leave it, and then makes the edits of the current play again.
    pub(super) fn beneath_play<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let Some(start) = self.workspace.play.as_ref().map(|play| play.start) else { return work(self) };
        let steps = self.workspace.stacks[0].split_off(start);
        steps.iter().rev().for_each(|step| apply(&mut self.simulation, &step.revision.reversed(), step.is_silent));
        let outcome = work(self);
        self.mark_play_start();
        for step in steps.into_iter().filter(|step| !step.revision.splices.is_empty()) {
            if self.repeat_step(&step).is_err() {
                self.workspace.set_aside.push(step);
            }
        }
        outcome
    }

    /// The edits so far will outlast the current play.
    pub(super) fn mark_play_start(&mut self) {
        let height = self.workspace.stacks[0].len();
        if let Some(play) = self.workspace.play.as_mut().filter(|play| play.start != height) {
            *play = Play { start: height, redo: Vec::new() };
        }
    }

    pub(super) fn repeat_step(&mut self, step: &UndoStep) -> Result<()> {
        let is_silent = step.is_silent && !self.simulation.is_editing();
        let repeat =
            |game: &mut Self| Transaction::run(&mut game.simulation, is_silent, |it| it.repeat(&step.revision));
        let (revision, inverses) =
            (self.keeping_selection(repeat)?.revision, step.inverses.iter().filter(|_| is_silent).cloned().collect());
        self.workspace.begin_gesture();
        self.push_step(UndoStep { revision, inverses, is_silent, ..self.new_step(&step.label) });
        Ok(())
    }

    fn restart_as(&mut self, scene: &str, is_editing: bool) -> Result<()> {
        let outcome = self.keeping_selection(|game| game.simulation.start_over(scene, is_editing));
        self.notice_load();
        self.note_edit();
        outcome
    }

    fn note_opened(&mut self, name: &str) {
        if !name.ends_with(".toml") {
            name.clone_into(&mut self.workspace.last_scene);
        }
        self.workspace.opened = Some(name.to_owned());
        self.workspace.version += 1;
    }
}
