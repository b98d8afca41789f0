//! The Kumiki game engine: the `kumiki` executable, as a library for tests and embedding.
//!
//! `docs/architecture.md` says how the modules work together, and which may use which.

mod activity;
mod app;
mod assets;
mod audio;
mod cli;
mod describe;
mod extract;
mod files;
mod frame;
mod inspector;
mod licenses;
mod log;
mod mods;
mod platform;
mod plugins;
mod problems;
mod project;
mod recording;
mod render;
mod timeline;
mod values;
mod window;
mod world;

pub use app::{Canvas, Game, GameOptions, Pacing};
pub use cli::main;
pub use frame::{Edit, InputEvent, Simulation};
pub use problems::{Code, Problem};
