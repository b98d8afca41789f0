//! Undo and redo.

use std::collections::VecDeque;

use kumiki_base::Result;
use kumiki_runtime::Game;

use crate::changes::{Change, HandleMap};

const STEP_LIMIT: usize = 500;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Undo,
    Redo,
}

/// The undo stack and the redo stack.
#[derive(Default)]
pub struct History {
    stacks: [VecDeque<Change>; 2],
    /// No button or key has been pressed since the last change, so another change to that field joins its undo step.
    is_same_gesture: bool,
}

impl History {
    pub fn begin_gesture(&mut self) {
        self.is_same_gesture = false;
    }

    /// The change that the next undo or redo would apply.
    pub fn next(&self, direction: Direction) -> Option<&Change> {
        self.stacks[direction as usize].back()
    }

    pub fn apply(&mut self, game: &mut Game, change: Change) -> Result<()> {
        let inverse = change.apply(game, &mut HandleMap::default())?;
        let merges = match (&inverse, self.next(Direction::Undo)) {
            (Change::Set { target, path, .. }, Some(Change::Set { target: last, path: last_path, .. })) => {
                self.is_same_gesture && (target, path) == (last, last_path)
            }
            _ => false,
        };
        let [undo, redo] = &mut self.stacks;
        if !merges {
            undo.push_back(inverse);
            undo.drain(..undo.len().saturating_sub(STEP_LIMIT));
        }
        redo.clear();
        self.is_same_gesture = true;
        Ok(())
    }

    /// Undoes or redoes one step. A step that can no longer be applied is dropped.
    pub fn step(&mut self, game: &mut Game, direction: Direction) -> Result<()> {
        let Some(change) = self.stacks[direction as usize].pop_back() else { return Ok(()) };
        let mut new_handles = HandleMap::default();
        self.stacks[1 - direction as usize].push_back(change.apply(game, &mut new_handles)?);
        if !new_handles.is_empty() {
            self.stacks.iter_mut().flatten().for_each(|change| change.remap_handles(&new_handles));
        }
        self.is_same_gesture = false;
        Ok(())
    }
}
