//! A running game: the simulation, with its folder, its window and whatever drives it.

mod audio;
mod canvas;
mod check;
mod game;
mod history;
mod interrupt;
mod launch;
mod mods;
mod overlay;
mod play;
mod plugins;
mod profile;
mod rewind;
mod script;
mod supervision;
mod timestep;
pub mod window;

pub use canvas::Canvas;
pub use check::check;
pub use game::{Game, GameOptions};
pub use launch::{PlayOptions, launch};
pub use overlay::{MakeOverlay, Overlay};
pub use plugins::{PluginReport, PluginState};
pub use profile::user_folder;
pub use timestep::TimeControl;
