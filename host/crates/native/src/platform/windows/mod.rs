//! The platform backend for Windows.

mod aborts;
pub mod crash;
pub mod process;
mod session;

pub use aborts::AbortSites;
pub use crash::is_being_debugged;
pub use process::{die_with_parent, tie_to_parent};
pub use session::on_session_end;

/// WASAPI prints nothing.
pub fn silence_sound_library() {}

/// Does nothing, because a process is listed under its file name.
pub fn name_process(_name: &std::ffi::CStr) {}
