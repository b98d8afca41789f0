//! What is flat: sprite animations, anchors and buttons.

use glam::Vec2;
use kumiki::Field;

use super::Simulation;

#[derive(Default)]
pub struct Screen {}

/// What a save holds of it.
#[derive(Default, Field)]
pub struct ScreenImage {}

impl Simulation {
    /// The size of the screen in the units of a 2D layer that has no camera.
    pub fn screen(&self) -> Vec2 {
        self.viewport().size
    }

    /// At the start of a frame, after the input and the clocks.
    pub(super) fn advance_screen(&mut self) {}

    /// Counts the images and fonts in the world as used.
    pub(super) fn keep_sprites_and_fonts(&self) {}

    pub(super) fn screen_image(&self) -> ScreenImage {
        ScreenImage {}
    }

    pub(super) fn restore_screen(&mut self, _image: ScreenImage) {}
}
