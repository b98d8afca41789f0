//! What is drawn over a game and can take its input: the inspector, which is in a crate above this one.

use kumiki::Layer;
use kumiki_render::Gpu;
use kumiki_world::View;

use crate::Game;
use crate::window::{Event, Window};

pub type MakeOverlay = fn(&Window) -> Box<dyn Overlay>;

pub trait Overlay {
    /// While it is open, the game cannot grab the cursor.
    fn is_open(&self) -> bool;

    /// Gets each event of the window, and passes on those that are the game's.
    fn handle_event(&mut self, event: Event, game: &mut Game);

    /// Runs before the game is drawn. Returns a camera to use in place of one layer's own.
    fn update(&mut self, game: &mut Game, window: &Window) -> Option<(Layer, View)>;

    /// Runs after the game is drawn.
    fn paint(&mut self, game: &Game, gpu: &Gpu, target: &wgpu::Texture);

    /// What `stats` says of it.
    fn report(&self, game: &Game) -> serde_json::Value;
}
