//! Saving, and merging what other programs do to the open files.

use std::fmt;

use kumiki::{Asset, Object};
use kumiki_base::{Context, Result};
use kumiki_scene::Instances;
use kumiki_scene::documents::{Operation, Revision, join};
use kumiki_scene::editing::{self, Transaction};
use kumiki_world::TypeKey;

use super::undo::UndoStep;
use crate::Game;

pub struct Written {
    pub file: String,
    /// The line of the first change.
    pub line: Option<usize>,
    /// Each as `Type.field`. Empty if the file already had these values.
    pub fields: Vec<String>,
}

impl fmt::Display for Written {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) if self.fields.is_empty() => write!(out, "wrote {}:{line}", self.file),
            Some(line) => write!(out, "wrote {} to {}:{line}", self.fields.join(", "), self.file),
            None => write!(out, "{} has these values already", self.file),
        }
    }
}

impl Game {
    /// Writes every file that has unsaved edits, also those of the current play. Returns the files. One that cannot be
    /// written does not hold up the others.
    pub fn save_documents(&mut self) -> Result<Vec<Asset>> {
        let (files, mut outcome) = (Vec::from_iter(self.documents().unsaved()), Ok(()));
        for &file in &files {
            let saved = self.save_document(file).or_else(|_| {
                self.take_in(file);
                self.save_document(file)
            });
            saved.is_ok().then(|| self.mark_play_start());
            outcome = outcome.and(saved);
        }
        self.update_workspace();
        outcome.map(|()| files)
    }

    /// Writes the live value of a field, or with an empty path of a component, to one of the object's files, and saves
    /// that. Of the current play's edits, only those of that value are saved with it.
    pub fn write_back(&mut self, object: Object, ty: TypeKey, path: &[&str], file: Asset) -> Result<Written> {
        self.refuse_in_replay()?;
        self.simulation.subsystem::<Instances>().write_targets(self.simulation.world(), object)?;
        editing::check_unchanged(&mut self.simulation, file)?;
        self.take_in(file);
        let before = self.documents().get(file).map(|document| join(&document.saved)).unwrap_or_default();
        let (mut fields, mut place) = (Vec::new(), None);
        let capture = |game: &mut Self| {
            Transaction::run(&mut game.simulation, false, |transaction| {
                (fields, place) = transaction.capture(object, ty, path, file).map(|(fields, at)| (fields, Some(at)))?;
                Ok(())
            })
        };
        let revision = self.keeping_selection(capture)?.revision;
        let mut step =
            UndoStep { revision, ..self.new_step(&format!("write {}", self.simulation.world().types[ty].name)) };
        self.workspace.begin_gesture();
        match self.workspace.play.as_ref().map(|play| play.start) {
            None => {
                self.save_document(file)
                    .inspect_err(|_| editing::apply(&mut self.simulation, &step.revision.reversed(), false))?;
                self.push_step(step);
            }
            Some(start) => {
                let (address, keys) = place.context("it was set above")?;
                let played = self.workspace.stacks[0][start..].iter().flat_map(|step| &step.revision.operations);
                let is_of_value = |(of, operation): &&(Asset, Operation)| matches!(operation, Operation::Put(at, put, _) if (*of, *at) == (file, address) && (put.starts_with(&keys) || keys.starts_with(put)));
                let operations = played.filter(is_of_value).chain(&step.revision.operations).cloned().collect();
                self.push_step(step.clone());
                step.revision = Revision { operations, ..step.revision };
                self.beneath_play(|game| game.repeat_step(&step).and_then(|()| game.save_document(file)))?;
            }
        }
        let after = self.documents().get(file).map(|document| join(&document.saved)).unwrap_or_default();
        let line = (before != after)
            .then(|| before.lines().zip(after.lines()).take_while(|(old, new)| old == new).count() + 1);
        Ok(Written { file: self.simulation.assets().sources().display_path(&file.name()), line, fields })
    }

    /// Ends a conflict between a file and its unsaved edits. Taking the file can be undone.
    pub fn resolve_conflict(&mut self, file: Asset, keeps_edits: bool) -> Result<()> {
        self.beneath_play(|game| {
            editing::resolve(&mut game.simulation, file, keeps_edits).map(|it| game.push_outside_change(file, it))
        })?;
        self.update_workspace();
        Ok(())
    }

    /// Merges the file on the disk into its document, as a step of undo.
    pub(super) fn take_in(&mut self, file: Asset) {
        if editing::has_changed(&mut self.simulation, file) {
            self.restart_loop();
            self.beneath_play(|game| {
                if let Some(revision) = editing::take_in(&mut game.simulation, file) {
                    game.push_outside_change(file, revision);
                }
            });
            self.workspace.version += 1;
        }
    }

    fn push_outside_change(&mut self, file: Asset, revision: Revision) {
        self.workspace.begin_gesture();
        self.push_step(UndoStep { revision, ..self.new_step(&format!("take in {file}")) });
        self.rewrite_journal(file);
    }

    fn save_document(&mut self, file: Asset) -> Result<()> {
        let (instances, core) = self.simulation.split::<Instances>();
        instances.documents_mut().save(file, core.assets)?;
        self.workspace.begin_gesture();
        self.rewrite_journal(file);
        Ok(())
    }
}
