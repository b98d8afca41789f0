//! The Kumiki game engine: the `kumiki` executable, as a library for tests and embedding.
//!
//! `docs/architecture.md` says how the modules work together, and which may use which.

mod app;
mod assets;
mod audio;
mod cli;
mod describe;
mod extract;
mod frame;
mod inspector;
mod licenses;
mod log;
mod mods;
mod platform;
mod plugins;
mod project;
mod recording;
mod render;
mod timeline;
mod watch;
mod window;

pub use app::{Canvas, Game, GameOptions, Pacing};
pub use cli::main;
pub use frame::{Edit, InputEvent, Simulation};
pub use kumiki_base::{Code, Problem};
