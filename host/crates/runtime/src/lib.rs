//! A running game: the simulation, with its folder, its window and whatever drives it.

mod audio;
mod canvas;
mod check;
pub mod editing;
mod game;
mod interrupt;
mod launch;
mod options;
mod overlay;
mod play;
mod profile;
mod script;
mod supervision;
mod test_runner;
pub mod window;

pub use canvas::Canvas;
pub use check::check;
pub use game::plugins::{PluginReport, PluginState};
pub use game::{Game, GameOptions};
pub use kumiki_replay::{Checkpoint, ROLLBACK_FRAMES};
pub use kumiki_sim::TimeControl;
pub use launch::{Mode, launch};
pub use options::PlayOptions;
pub use overlay::{MakeOverlay, Overlay, Redraw};
pub use profile::user_folder;
pub use test_runner::test;
