//! The Kumiki game engine: the `kumiki` executable, as a library for tests and embedding.
//!
//! `docs/architecture.md` says how the modules work together, and which may use which.

mod app;
mod audio;
mod cli;
mod describe;
mod extract;
mod inspector;
mod licenses;
mod log;
mod mods;
mod platform;
mod plugins;
mod project;
mod render;
mod watch;
mod window;

pub use app::{Canvas, Game, GameOptions, Pacing};
pub use cli::main;
pub use kumiki_base::{Code, Problem};
pub use kumiki_builtins::input::InputEvent;
pub use kumiki_sim::{Edit, Simulation};
