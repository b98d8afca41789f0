//! The platform backend for Linux and macOS.

pub mod crash;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod glibc_threads;
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(not(target_os = "macos"), path = "linux.rs")]
mod kernel;
pub mod process;

pub use crash::AbortSites;
pub use kernel::{die_with_parent, is_being_debugged, name_process, silence_sound_library, tie_to_parent};

/// Does nothing, because logging out and shutting down send signals, as Ctrl-C does.
pub fn on_session_end(_request_exit: fn()) {}
