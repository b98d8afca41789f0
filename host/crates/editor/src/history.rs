//! Undo and redo.

use std::collections::VecDeque;

use kumiki_base::Result;
use kumiki_runtime::Game;

use crate::changes::{Change, Heirs};

const STEP_LIMIT: usize = 500;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    Undo,
    Redo,
}

/// It holds the changes that lead back, and those that lead forward again.
#[derive(Default)]
pub struct History {
    stacks: [VecDeque<Change>; 2],
    /// No button or key has gone down since the last change, so one to the same field is part of the same step.
    is_same_gesture: bool,
}

impl History {
    pub fn begin_gesture(&mut self) {
        self.is_same_gesture = false;
    }

    /// What going this way would do.
    pub fn next(&self, way: Way) -> Option<&Change> {
        self.stacks[way as usize].back()
    }

    pub fn make(&mut self, game: &mut Game, change: Change) -> Result<()> {
        let opposite = change.make(game, &mut Heirs::default())?;
        let goes_on = match (&opposite, self.next(Way::Undo)) {
            (Change::Set { holder, path, .. }, Some(Change::Set { holder: last, path: last_path, .. })) => {
                self.is_same_gesture && (holder, path) == (last, last_path)
            }
            _ => false,
        };
        let [undo, redo] = &mut self.stacks;
        if !goes_on {
            undo.push_back(opposite);
            undo.drain(..undo.len().saturating_sub(STEP_LIMIT));
        }
        redo.clear();
        self.is_same_gesture = true;
        Ok(())
    }

    /// A step that can no longer be made is dropped.
    pub fn go(&mut self, game: &mut Game, way: Way) -> Result<()> {
        let Some(change) = self.stacks[way as usize].pop_back() else { return Ok(()) };
        let mut heirs = Heirs::default();
        self.stacks[1 - way as usize].push_back(change.make(game, &mut heirs)?);
        if !heirs.is_empty() {
            self.stacks.iter_mut().flatten().for_each(|change| change.repoint(&heirs));
        }
        self.is_same_gesture = false;
        Ok(())
    }
}
