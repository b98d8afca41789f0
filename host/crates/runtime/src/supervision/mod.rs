//! A crash costs a second, not the run.
//!
//! Under `dev` the game is a child process of a small supervisor. The game sends a checkpoint every
//! second of game time, and when a plugin crashes or is interrupted it names that plugin as it dies. The supervisor
//! starts a new one from the checkpoint. Both talk over the game's standard input and output, so nothing is left on
//! disk.

mod crash_handler;
mod supervised;
mod supervisor;
mod watchdog;
mod wire;

pub use crash_handler::install_crash_handler;
pub use supervised::SupervisedGame;
pub use supervisor::supervise;
pub use watchdog::Watchdog;
