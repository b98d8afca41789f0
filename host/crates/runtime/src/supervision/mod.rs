//! Crash recovery: a plugin's crash costs a second of play, not the whole run.
//!
//! Under `dev` the game is a child process of a small supervisor. The game sends a checkpoint every second of game
//! time. When a plugin crashes or is interrupted, the game reports that plugin and exits, and the supervisor starts a
//! new process from the checkpoint. The two communicate over the game's standard input and output, so nothing is left
//! on disk.

mod crash_handler;
mod supervised;
mod supervisor;
mod watchdog;
mod wire;

pub use crash_handler::install_crash_handler;
pub use supervised::SupervisedGame;
pub use supervisor::supervise;
pub use watchdog::Watchdog;
pub use wire::END_OF_SCRIPT;
