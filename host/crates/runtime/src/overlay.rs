//! How a window shows the editor, which this crate does not depend on.

use kumiki_render::{RenderError, Renderer};

use crate::Game;
use crate::window::{Event, Window};

pub type MakeOverlay = fn(&Window, &mut Game) -> Box<dyn Overlay>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Redraw {
    Needed,
    /// The window shows all there is to show.
    Idle,
}

pub trait Overlay {
    /// While it is open, the game cannot grab the cursor, and has only a part of the window.
    fn is_open(&self) -> bool;

    /// Receives each window event, and forwards those that are meant for the game.
    fn handle_event(&mut self, event: Event, game: &mut Game);

    /// Lays itself out, and builds the game's draw list, interpolated by `alpha`.
    fn update(&mut self, game: &mut Game, window: &Window, alpha: f32) -> Redraw;

    /// Draws the game and itself.
    fn draw(&mut self, game: &Game, renderer: &mut Renderer, target: &wgpu::Texture) -> Result<(), RenderError>;

    /// Whether the window may close now. Otherwise it asks the user, and allows that once they have answered.
    fn allows_closing(&mut self, game: &mut Game) -> bool;

    /// Whether the user has chosen to quit.
    fn wants_to_close(&self) -> bool;

    /// The overlay's part of the answer to the `stats` script command.
    fn report(&self, game: &Game) -> serde_json::Value;
}
