//! Telling which plugin started a thread, for when that thread crashes.

use std::ffi::c_void;
use std::sync::{Mutex, PoisonError};

use kumiki_base::activity::Label;

use super::sys::crash::{library_of, library_on_stack};

/// The libraries that start threads of their own, which carry no label. They are never unloaded.
static THREADED: Mutex<Vec<(usize, Label)>> = Mutex::new(Vec::new());

/// Says that `code` is in the library of a plugin that starts threads.
pub fn register_threaded_library(code: *const c_void, plugin: &str) {
    let label = Label::new(plugin, "a thread of its own", "");
    THREADED.lock().unwrap_or_else(PoisonError::into_inner).extend(library_of(code).map(|library| (library, label)));
}

/// The plugin whose own thread this is, going by the calls on its stack. A signal handler may ask.
pub fn plugin_on_stack() -> Option<Label> {
    let threaded = THREADED.try_lock().ok()?;
    library_on_stack(|library| threaded.iter().find(|known| known.0 == library).map(|known| known.1))
}
