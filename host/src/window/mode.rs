//! The cursor's grab and fullscreen, as they have been set on the native window.

use winit::window::{CursorGrabMode, Fullscreen, Window};

pub(super) struct Mode {
    is_grabbed: bool,
    is_fullscreen: bool,
}

impl Mode {
    pub fn new(is_fullscreen: bool) -> Self {
        Self { is_grabbed: false, is_fullscreen }
    }

    /// A grab is refused while the window manager holds the cursor, so the next call tries again.
    pub fn set_grab(&mut self, window: &Window, is_wanted: bool) {
        if is_wanted == self.is_grabbed {
            return;
        }
        // Each system has one of the two ways, or both.
        let grab = || {
            [CursorGrabMode::Locked, CursorGrabMode::Confined].iter().any(|&way| window.set_cursor_grab(way).is_ok())
        };
        self.is_grabbed = is_wanted && grab();
        if !is_wanted {
            _ = window.set_cursor_grab(CursorGrabMode::None);
        }
        window.set_cursor_visible(!self.is_grabbed);
    }

    pub fn set_fullscreen(&mut self, window: &Window, is_wanted: bool) {
        if std::mem::replace(&mut self.is_fullscreen, is_wanted) != is_wanted {
            window.set_fullscreen(is_wanted.then_some(Fullscreen::Borderless(None)));
        }
    }
}
