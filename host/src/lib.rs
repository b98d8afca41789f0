//! The Kumiki game engine: the `kumiki` executable, as a library for tests and embedding.
//!
//! This crate is the command line. `docs/architecture.md` describes the crates behind it.

mod cli;
mod licenses;

pub use cli::main;
pub use kumiki_base::{Code, Problem};
pub use kumiki_builtins::input::InputEvent;
pub use kumiki_runtime::{Canvas, Checkpoint, Game, GameOptions, ROLLBACK_FRAMES, TimeControl, editing};
pub use kumiki_sim::{Edit, Simulation, inspect};
