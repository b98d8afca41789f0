//! The differences between operating systems, kept in one place. Each `sys` backend implements the same interface.

#![expect(unsafe_code, reason = "calls the operating system directly")]

mod libraries;
mod plugin_threads;
#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod sys;

use std::process::Command;

pub use libraries::{ARCHITECTURE, LIBRARY_EXTENSION, SYSTEM, SYSTEMS, System, library_file_name};
pub use plugin_threads::{plugin_on_stack, register_threaded_library};
pub use sys::crash::{
    describe_exit, exit_immediately, load_error_exit_status, on_crash, standard_error, tls_keys_run_low,
};
pub use sys::process::{inherit_argv0, kill_group, own_executable, set_new_process_group, take_standard_output};
pub use sys::{AbortSites, die_with_parent, is_being_debugged, name_process, on_session_end, silence_sound_library};

/// X11 can only confine a cursor, not lock it, and reports each raw motion twice while it is confined.
pub const CONFINED_CURSOR_DUPLICATES_MOTION: bool = cfg!(target_os = "linux");

/// Windows and macOS lock the cursor wherever it is, even outside the window.
pub const LOCKS_CURSOR_ANYWHERE: bool = !cfg!(target_os = "linux");

/// Whether shortcuts are typed with the Command key in place of Control.
pub const HAS_COMMAND_KEY: bool = cfg!(target_os = "macos");

/// Holds the id of the parent process that [`prepare_process`] ties this process to.
const PARENT_VARIABLE: &str = "KUMIKI_DIE_WITH";

/// Like [`die_with_parent`], for a child that calls [`prepare_process`] and so can tie itself to its parent.
///
/// This also works on macOS. On Linux it avoids a fork, after which this process would fault on every page it writes.
pub fn ask_to_die_with_parent(command: &mut Command) {
    command.env(PARENT_VARIABLE, std::process::id().to_string());
}

/// Call this at the start of `main`, while the process still has one thread.
pub fn prepare_process() {
    #[cfg(windows)]
    sys::process::attach_console();
    let parent = std::env::var(PARENT_VARIABLE).ok().and_then(|id| id.parse().ok());
    // SAFETY: no other thread exists that could be reading the environment.
    unsafe {
        // This process's own children must not inherit it.
        std::env::remove_var(PARENT_VARIABLE);
        // Without `XDG_RUNTIME_DIR`, Mesa's device selection prints an error on standard error.
        if cfg!(target_os = "linux") && ["XDG_RUNTIME_DIR", "NODEVICE_SELECT"].map(std::env::var_os) == [None, None] {
            std::env::set_var("NODEVICE_SELECT", "1");
        }
    }
    if parent.is_some_and(|parent| sys::tie_to_parent(parent).is_err()) {
        std::process::exit(1);
    }
}
