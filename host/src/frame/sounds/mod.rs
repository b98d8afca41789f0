//! Which sounds are playing, as the simulation knows it.

use kumiki::Field;

use super::Simulation;
use super::registry::PluginId;

#[derive(Default)]
pub struct Sounds {}

/// What a save holds of them.
#[derive(Default, Field)]
pub struct SoundsImage {}

/// Keep it within 24 bytes, the size of the other commands.
pub enum SoundCommand {}

impl Simulation {
    pub fn sound_count(&self) -> usize {
        0
    }

    /// At the end of a frame.
    pub(super) fn advance_sounds(&mut self) {}

    /// After the layers of the old scene have gone.
    pub(super) fn end_scene_sounds(&mut self) {}

    pub(super) fn apply_sound(&mut self, _sender: PluginId, command: SoundCommand) {
        match command {}
    }

    /// Counts the sounds that are playing, and those in the world, as used.
    pub(super) fn keep_sounds(&self) {}

    pub(super) fn sounds_image(&self) -> SoundsImage {
        SoundsImage {}
    }

    pub(super) fn restore_sounds(&mut self, _image: SoundsImage) {}
}
