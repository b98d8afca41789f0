//! The interface of a UI that is drawn over the game and can take its input. The editor crate's inspector is one.

use kumiki::Layer;
use kumiki_render::Gpu;
use kumiki_world::View;

use crate::Game;
use crate::window::{Event, Window};

pub type MakeOverlay = fn(&Window) -> Box<dyn Overlay>;

pub trait Overlay {
    /// While it is open, the game cannot grab the cursor.
    fn is_open(&self) -> bool;

    /// Receives each window event, and forwards those that are meant for the game.
    fn handle_event(&mut self, event: Event, game: &mut Game);

    /// Runs before the game is drawn. Returns a camera to use in place of one layer's own.
    fn update(&mut self, game: &mut Game, window: &Window) -> Option<(Layer, View)>;

    /// Runs after the game is drawn.
    fn paint(&mut self, game: &Game, gpu: &Gpu, target: &wgpu::Texture);

    /// The overlay's part of the answer to the `stats` script command.
    fn report(&self, game: &Game) -> serde_json::Value;
}
