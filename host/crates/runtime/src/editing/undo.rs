//! Undo and redo.

use kumiki_base::Result;
use kumiki_scene::documents::Revision;
use kumiki_scene::editing;

use super::Workspace;
use super::changes::{Change, HandleMap, apply_all};
use crate::Game;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Undo,
    Redo,
}

#[derive(Clone, Default)]
pub(super) struct UndoStep {
    pub label: String,
    /// What was open in the editor.
    pub opened: Option<String>,
    pub revision: Revision,
    /// The changes to the live world that take the step back, or on the redo stack make it again.
    pub inverses: Vec<Change>,
    /// Those changes include what the revision does to the live objects.
    pub is_silent: bool,
}

impl UndoStep {
    fn absorb(&mut self, next: Self) {
        self.revision.absorb(next.revision);
        let is_known = |new: &Change| {
            self.inverses.iter().any(|known| match (known, new) {
                (Change::Set { target, path, .. }, Change::Set { target: new, path: new_path, .. }) => {
                    (target, path) == (new, new_path)
                }
                _ => false,
            })
        };
        let new: Vec<Change> = next.inverses.into_iter().filter(|new| !is_known(new)).collect();
        self.inverses.splice(0..0, new);
    }
}

impl Workspace {
    pub fn begin_gesture(&mut self) {
        self.is_same_gesture = false;
    }

    /// What the next undo or redo would do. While a scene plays, undo stops where the play began.
    pub fn next_step(&self, direction: Direction) -> Option<&str> {
        let start = self.play.as_ref().filter(|_| direction == Direction::Undo).map_or(0, |play| play.start);
        self.stacks[direction as usize][start..].last().map(|step| step.label.as_str())
    }

    /// The handles in the steps mean nothing in a world that has been replaced.
    pub(super) fn forget_live_changes(&mut self) {
        for stack in &mut self.stacks {
            stack.iter_mut().for_each(|step| (step.inverses, step.is_silent) = (Vec::new(), false));
        }
        let has_text = |step: &UndoStep| !step.revision.splices.is_empty();
        if let Some(play) = &mut self.play {
            play.start = self.stacks[0][..play.start].iter().filter(|step| has_text(step)).count();
        }
        self.stacks.iter_mut().for_each(|stack| stack.retain(has_text));
    }
}

impl Game {
    /// Returns the step's label, or `None` if there is no step.
    pub fn undo_or_redo(&mut self, direction: Direction) -> Result<Option<String>> {
        self.refuse_in_replay()?;
        self.update_workspace();
        let has_step = self.workspace.next_step(direction).is_some();
        let Some(mut step) = has_step.then(|| self.workspace.stacks[direction as usize].pop()).flatten() else {
            return Ok(None);
        };
        if let Some(opened) =
            step.opened.as_ref().filter(|_| self.simulation.is_editing() && step.opened != self.workspace.opened)
        {
            // The step is taken back even if that file cannot be shown.
            _ = self.open_in_editor(opened);
        }
        let revision = if direction == Direction::Undo { step.revision.reversed() } else { step.revision.clone() };
        let apply = |game: &mut Self| editing::apply(&mut game.simulation, &revision, step.is_silent);
        if revision.is_structural {
            self.keeping_selection(apply)
        } else {
            apply(self)
        }
        let mut new_handles = HandleMap::default();
        // Gameplay may have destroyed an object since, and the rest of the step still counts.
        let outcome =
            apply_all(std::mem::take(&mut step.inverses), self, &mut new_handles).map(|it| step.inverses = it);
        let (label, stacks) = (step.label.clone(), &mut self.workspace.stacks);
        stacks[1 - direction as usize].extend((outcome.is_ok() || !revision.splices.is_empty()).then_some(step));
        if !new_handles.is_empty() {
            stacks
                .iter_mut()
                .flatten()
                .flat_map(|step| &mut step.inverses)
                .for_each(|it| it.remap_handles(&new_handles));
        }
        self.workspace.is_same_gesture = false;
        self.note_edit();
        outcome.map(|()| Some(label))
    }

    pub(super) fn new_step(&self, label: &str) -> UndoStep {
        UndoStep { label: label.to_owned(), opened: self.workspace.opened.clone(), ..UndoStep::default() }
    }

    pub(super) fn push_step(&mut self, step: UndoStep) {
        if !step.revision.splices.is_empty() || !step.inverses.is_empty() {
            let workspace = &mut self.workspace;
            let joins = workspace.is_same_gesture && workspace.next_step(Direction::Undo) == Some(&step.label);
            let [undo, redo] = &mut workspace.stacks;
            match undo.last_mut().filter(|last| joins && last.is_silent == step.is_silent) {
                Some(last) => last.absorb(step),
                None => undo.push(step),
            }
            redo.clear();
            workspace.is_same_gesture = true;
        }
        self.note_edit();
    }
}
