//! Lines that plugins draw for one frame.

use super::Simulation;

#[derive(Default)]
pub struct DebugLines {}

impl Simulation {
    /// At the start of a frame.
    pub(super) fn clear_debug_lines(&mut self) {}

    /// Counts the materials in the world, and the assets that effects draw, as used.
    pub(super) fn keep_materials(&self) {}
}
