//! Applies the cursor grab and fullscreen modes to the native window.

use kumiki_native::platform::{CONFINED_CURSOR_DUPLICATES_MOTION, LOCKS_CURSOR_ANYWHERE};
use winit::dpi::PhysicalPosition;
use winit::window::{CursorGrabMode, Fullscreen, Window};

pub(super) struct Mode {
    grab: Option<CursorGrabMode>,
    is_fullscreen: bool,
}

impl Mode {
    pub fn new(is_fullscreen: bool) -> Self {
        Self { grab: None, is_fullscreen }
    }

    /// A grab is refused while the window manager holds the cursor, so the next call tries again.
    pub fn set_grab(&mut self, window: &Window, is_wanted: bool) {
        if is_wanted == self.grab.is_some() {
            return;
        }
        if is_wanted && LOCKS_CURSOR_ANYWHERE {
            let size = window.inner_size();
            _ = window.set_cursor_position(PhysicalPosition::new(size.width / 2, size.height / 2));
        }
        // Each system supports at least one of the two modes.
        let mut ways = [CursorGrabMode::Locked, CursorGrabMode::Confined].into_iter().filter(|_| is_wanted);
        self.grab = ways.find(|&way| window.set_cursor_grab(way).is_ok());
        if !is_wanted {
            _ = window.set_cursor_grab(CursorGrabMode::None);
        }
        window.set_cursor_visible(self.grab.is_none());
    }

    /// Whether each raw motion is reported twice.
    pub fn duplicates_motion(&self) -> bool {
        CONFINED_CURSOR_DUPLICATES_MOTION && self.grab == Some(CursorGrabMode::Confined)
    }

    pub fn set_fullscreen(&mut self, window: &Window, is_wanted: bool) {
        if std::mem::replace(&mut self.is_fullscreen, is_wanted) != is_wanted {
            window.set_fullscreen(is_wanted.then_some(Fullscreen::Borderless(None)));
        }
    }
}
