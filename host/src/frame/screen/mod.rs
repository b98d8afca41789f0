//! What is flat: sprite animations, anchors and buttons.

use glam::Vec2;
use kumiki::Field;

use super::Simulation;
use crate::world::Viewport;

#[derive(Default)]
pub struct Screen {}

/// What a save holds of it.
#[derive(Default, Field)]
pub struct ScreenImage {}

impl Simulation {
    /// The size of the screen in the units of a 2D layer that has no camera.
    pub fn screen(&self) -> Vec2 {
        let (window, height) = (self.viewport().size.max(Vec2::ONE), self.settings().window.height as f32);
        self.resolution().map_or(Vec2::new(height * window.x / window.y, height), |resolution| resolution.as_vec2())
    }

    /// The cursor in those units.
    pub(super) fn cursor_on_screen(&self) -> Vec2 {
        let Viewport { corner, size } = self.viewport();
        let from_center = Vec2::from(self.input.state().cursor) - corner - size / 2.0;
        from_center * self.screen() / size.max(Vec2::ONE) * Vec2::new(1.0, -1.0)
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
