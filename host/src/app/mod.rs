//! A running game: the simulation, with its folder, its window and whatever drives it.

mod game;
mod pace;
mod play;
mod script;

pub use game::{Game, GameOptions};
pub use play::{PlayOptions, play};
