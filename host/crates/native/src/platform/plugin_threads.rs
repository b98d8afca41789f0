//! Finds the plugin that started a thread, so that a crash on that thread can be attributed to it.

use std::ffi::c_void;
use std::sync::{Mutex, PoisonError};

use kumiki_base::activity::Label;

use super::sys::crash::{library_of, library_on_stack};

/// The libraries that start their own threads, on which no label is set. These libraries are never unloaded.
static THREADED: Mutex<Vec<(usize, Label)>> = Mutex::new(Vec::new());

/// Registers the library that contains `code` as that of a plugin that starts threads.
pub fn register_threaded_library(code: *const c_void, plugin: &str) {
    let label = Label::new(plugin, "a thread of its own", "");
    THREADED.lock().unwrap_or_else(PoisonError::into_inner).extend(library_of(code).map(|library| (library, label)));
}

/// Finds the plugin that started this thread, by walking the stack. Safe to call from a signal handler.
pub fn plugin_on_stack() -> Option<Label> {
    let threaded = THREADED.try_lock().ok()?;
    library_on_stack(|library| threaded.iter().find(|known| known.0 == library).map(|known| known.1))
}
