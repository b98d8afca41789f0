//! The screen that 2D layers, anchors and the cursor are measured in, and the buttons on it.

mod buttons;
mod capability;
mod targets;

pub use buttons::{Buttons, click_position};
use glam::Vec2;
use kumiki::abi::frame::InputState;
use kumiki_assets::Settings;
use kumiki_sim::Simulation;
use kumiki_world::Viewport;
pub use targets::menu_layer;

/// In the units of a 2D layer that has no camera: the origin is the center, and Y is up.
#[derive(Clone, Copy)]
pub struct Screen {
    pub size: Vec2,
    pub cursor: Vec2,
}

impl Screen {
    pub fn of(simulation: &Simulation) -> Self {
        Self::new(simulation.settings(), &simulation.input_state())
    }

    /// The cursor position, in the window's logical pixels, of a point on the screen.
    pub fn to_window(self, simulation: &Simulation, point: Vec2) -> Vec2 {
        let viewport = viewport(simulation.settings(), &simulation.input_state());
        viewport.corner + viewport.size * (0.5 + point / self.size * Vec2::new(1.0, -1.0))
    }

    /// The reverse of [`Self::to_window`].
    pub fn point_at(self, simulation: &Simulation, pixel: Vec2) -> Vec2 {
        Self::new(simulation.settings(), &InputState { cursor: pixel.into(), ..simulation.input_state() }).cursor
    }

    fn new(settings: &Settings, input: &InputState) -> Self {
        let (resolution, height) = (settings.window.resolution, settings.window.height as f32);
        let viewport = viewport(settings, input);
        let window = viewport.size.max(Vec2::ONE);
        let size = resolution.map_or(Vec2::new(height * window.x / window.y, height), |it| it.as_vec2());
        let from_center = Vec2::from(input.cursor) - viewport.corner - viewport.size / 2.0;
        Self { size, cursor: from_center * size / window * Vec2::new(1.0, -1.0) }
    }
}

fn viewport(settings: &Settings, input: &InputState) -> Viewport {
    Viewport::within(input.window_size.into(), input.scale_factor, settings.window.virtual_resolution())
}
