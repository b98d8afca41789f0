//! What a game asks of its window.

use crate::Context;
use crate::glue::engine;

impl Context {
    /// Asks for the cursor to be hidden and kept in the window, or let go. Steer by [`crate::Input::mouse_motion`].
    ///
    /// The cursor is free while another window has the focus, and is taken again when the focus returns.
    pub fn set_cursor_grabbed(&self, is_grabbed: bool) {
        (engine().controls.set_cursor_grabbed)(self.raw(), is_grabbed);
    }

    /// Asks for the window to fill its display, or to be a window again.
    pub fn set_fullscreen(&self, is_fullscreen: bool) {
        (engine().controls.set_fullscreen)(self.raw(), is_fullscreen);
    }
}
