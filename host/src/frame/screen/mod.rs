//! What is flat: sprite animations, anchors and buttons.

mod animation;
mod buttons;
mod checks;
mod targets;

pub use checks::TEXT_LIMIT;
use glam::Vec2;
use kumiki::{Field, Object, Sprite, Text};
use kumiki_world::{Builtins, Viewport};

use super::Simulation;
use crate::assets::Image;
use crate::assets::font::FontFile;

#[derive(Default)]
pub struct Screen {
    menu: ScreenImage,
    /// The buttons that take input, kept so that a steady frame allocates nothing.
    targets: Vec<targets::Target>,
}

/// What a save holds of it. The rest of a menu's state is in its buttons.
#[derive(Clone, Copy, Default, Field)]
pub struct ScreenImage {
    /// The button that the engine last gave the focus to.
    focus: Object,
    /// The button on which the mouse went down, until it comes up.
    armed: Object,
}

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
    pub(super) fn advance_screen(&mut self) {
        // Once a second is soon enough for a message, and spares the other frames a look at every sprite.
        if (self.frame - 1).is_multiple_of(self.frames_per_second()) {
            checks::report_mistakes(&self.world, &mut self.problems);
        }
        self.advance_sprite_animations();
        self.work_buttons();
    }

    /// Counts the images and fonts in the world as used.
    pub(super) fn keep_sprites_and_fonts(&self) {
        self.assets.keep::<Image>(self.world.all_builtin::<Sprite>(Builtins::SPRITE).map(|sprite| sprite.path));
        self.assets.keep::<FontFile>(self.world.all_builtin::<Text>(Builtins::TEXT).map(|text| text.font));
    }

    pub(super) fn screen_image(&self) -> ScreenImage {
        self.screen.menu
    }

    pub(super) fn restore_screen(&mut self, image: ScreenImage) {
        self.screen.menu = image;
    }
}
