//! Keeps the names of the generated assets that a coroutine may have in its locals, where the engine cannot see them.

use std::cell::Cell;

use super::task::{State, try_with_state};
use crate::Asset;
use crate::glue::engine;

/// A loop that makes assets without end must not keep them all.
const LIMIT: usize = 4096;

/// Oldest first.
#[derive(Default)]
pub(super) struct HeldAssets(std::collections::VecDeque<Asset>);

thread_local! {
    /// Generators are called on any thread, and only the one that polls coroutines may look at their state.
    pub(super) static POLLS_COROUTINES: Cell<bool> = const { Cell::new(false) };
}

/// What a step returns is in the journal, so only a call between steps matters.
pub(crate) fn hold_in_coroutine(asset: Asset) {
    let hold = |state: &mut State| {
        if state.is_between_steps() && state.held_assets.0.back() != Some(&asset) {
            let held = &mut state.held_assets.0;
            (engine().asset_contents.hold)(asset, true);
            held.push_back(asset);
            held.drain(..held.len().saturating_sub(LIMIT)).for_each(release);
        }
    };
    POLLS_COROUTINES.get().then(|| try_with_state(hold));
}

impl Drop for HeldAssets {
    fn drop(&mut self) {
        self.0.drain(..).for_each(release);
    }
}

fn release(asset: Asset) {
    (engine().asset_contents.hold)(asset, false);
}
