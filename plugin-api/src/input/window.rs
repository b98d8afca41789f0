//! Cursor grab and fullscreen.

use crate::Context;
use crate::glue::engine;

impl Context {
    /// Hides the cursor and confines it to the window, or releases it, at the commit. Use
    /// [`crate::Input::mouse_motion`] for mouse look.
    ///
    /// The cursor is released while another window has the focus, and is grabbed again when the focus returns.
    pub fn set_cursor_grabbed(&self, is_grabbed: bool) {
        (engine().controls.set_cursor_grabbed)(self.raw(), is_grabbed);
    }

    /// Switches between borderless fullscreen and a normal window at the commit.
    pub fn set_fullscreen(&self, is_fullscreen: bool) {
        (engine().controls.set_fullscreen)(self.raw(), is_fullscreen);
    }
}
