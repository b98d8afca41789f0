//! Crashes and the limits of reloading, on Windows.

use std::ffi::c_void;
use std::fs::File;
use std::io;
use std::os::windows::io::AsHandle;

/// Crashes are not caught on Windows: one ends the game without a plugin being named. Hangs are.
pub fn on_crash(_handler: fn(&'static str)) {}

pub fn exit_at_once(status: i32) -> ! {
    std::process::exit(status)
}

/// Standard error, without the lock that a hung thread may hold.
pub fn standard_error() -> io::Result<File> {
    io::stderr().as_handle().try_clone_to_owned().map(File::from)
}

/// A breakpoint is no hang anyway, because it stops the watchdog too.
pub fn is_being_debugged() -> bool {
    false
}

/// Only a crash handler needs to know.
pub fn library_of(_code: *const c_void) -> Option<usize> {
    None
}

pub fn library_on_stack<T>(_find: impl FnMut(usize) -> Option<T>) -> Option<T> {
    None
}

/// The keys are those of POSIX threads.
pub fn thread_keys_run_low() -> bool {
    false
}
