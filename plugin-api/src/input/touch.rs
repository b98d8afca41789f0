//! Fingers on a touch screen.

use glam::Vec2;

use crate::ReadContext;
use crate::abi::screen::FINGER_LIMIT;
use crate::glue::engine;

/// A finger on the screen.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Touch {
    /// The lowest number that was free when it came down. Finger 0 also acts as the cursor and the left mouse button.
    pub finger: u32,
    /// In screen units.
    pub position: Vec2,
    /// Whether it came down in this frame.
    pub began: bool,
}

impl ReadContext {
    /// Returns the fingers that touch the screen. Even the shortest tap is here for one frame.
    pub fn touches(&self) -> impl Iterator<Item = Touch> {
        (0..FINGER_LIMIT).filter_map(|finger| {
            let (mut at, mut began) = ([0.0; 2], false);
            let is_down = (engine().touches.finger)(self.raw(), finger, (&mut at).into(), (&mut began).into());
            is_down.then(|| Touch { finger, position: at.into(), began })
        })
    }
}
