//! Drawing without a window, for programs that embed a game.

use kumiki_render::{Readback, RenderError, RenderedFrame, Renderer};

use crate::Game;

/// A texture that a game is drawn into as it would be into a window.
pub struct Canvas {
    target: Readback,
    renderer: Renderer,
}

impl Canvas {
    pub fn new(width: u32, height: u32) -> Result<Self, RenderError> {
        let renderer = Renderer::offscreen()?;
        Ok(Self { target: renderer.readback(width, height)?, renderer })
    }

    /// Submits the picture at `alpha` of the way from the game's last frame but one to its last, without waiting.
    /// Nothing is interpolated unless that earlier frame was drawn too.
    pub fn draw(&mut self, game: &mut Game, alpha: f32) -> Result<(), RenderError> {
        self.renderer.draw(game.draw_list(alpha, None), &self.target.texture)
    }

    /// Waits for what has been drawn.
    pub fn read(&self) -> Result<RenderedFrame, RenderError> {
        self.target.read(self.renderer.gpu())
    }

    /// Those of the last picture.
    pub fn draw_calls(&self) -> u32 {
        self.renderer.draw_calls()
    }
}
