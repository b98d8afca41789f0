//! The animations of models.

use super::Simulation;

#[derive(Default)]
pub struct Animations {}

impl Simulation {
    /// At the start of a frame, after the clocks.
    pub(super) fn advance_animations(&mut self) {}

    /// Counts the models in the world as used.
    pub(super) fn keep_models(&self) {}
}
