//! The platform backend for Windows.

mod aborts;
pub mod crash;
pub mod process;

pub use aborts::AbortSites;
pub use crash::is_being_debugged;
pub use process::{die_with_parent, tie_to_parent};

/// WASAPI prints nothing.
pub fn silence_sound_library() {}
