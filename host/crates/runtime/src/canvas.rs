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

    /// Submits a rendered frame, interpolated by `alpha` between the game's last two frames, without waiting for the
    /// GPU. Nothing is interpolated unless the earlier frame was drawn too.
    pub fn draw(&mut self, game: &mut Game, alpha: f32) -> Result<(), RenderError> {
        self.renderer.draw(game.draw_list(alpha, None), &self.target.texture)
    }

    /// Waits until the GPU has drawn what was submitted.
    pub fn wait(&self) -> Result<(), RenderError> {
        self.renderer.gpu().finish()
    }

    /// Waits for the GPU, and reads back what has been drawn.
    pub fn read(&self) -> Result<RenderedFrame, RenderError> {
        self.target.read(self.renderer.gpu())
    }

    /// The number of draw calls in the last rendered frame.
    pub fn draw_calls(&self) -> u32 {
        self.renderer.draw_calls()
    }
}
