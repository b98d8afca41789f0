//! A crash costs a second, not the run.
//!
//! Under `dev` the game is a child process, the *ward*, of a small supervisor. The ward sends a checkpoint every
//! second of game time, and when a plugin crashes or is interrupted it names that plugin as it dies. The supervisor starts a
//! new ward from the checkpoint. Both talk over the ward's standard input and output, so nothing is left on disk.

mod alarm;
mod supervisor;
mod ward;
mod watchdog;
mod wire;

pub use alarm::arm;
pub use supervisor::supervise;
pub use ward::Ward;
pub use watchdog::Watchdog;
