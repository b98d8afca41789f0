//! Numbers the fingers on a touch screen, and tells plugins where they are.

use glam::Vec2;
use kumiki::abi::screen::{FINGER_LIMIT, Touches};
use kumiki::abi::{Pointer, RawContext};
use kumiki_sim::enter;

use super::{Input, InputEvent};
use crate::screen::Screen;

pub(super) const FINGERS: usize = FINGER_LIMIT as usize;

pub static TABLE: Touches = Touches { finger };

/// For each finger number, the system's id of the touch that has it.
#[derive(Default)]
pub struct Fingers([Option<u64>; FINGERS]);

impl Fingers {
    /// `at` is in logical pixels, and `None` when the touch ends. A touch for which no number is free has no event.
    pub fn event(&mut self, id: u64, at: Option<Vec2>) -> Option<InputEvent> {
        let number_of = |id: Option<u64>| self.0.iter().position(|&known| known == id);
        let finger = number_of(Some(id)).or(at.and(number_of(None)))?;
        self.0[finger] = at.and(Some(id));
        Some(InputEvent::Touch(finger as u8, at))
    }
}

extern "C" fn finger(
    cx: &RawContext,
    finger: u32,
    mut at: Pointer<&mut [f32; 2]>,
    mut began: Pointer<&mut bool>,
) -> bool {
    enter(cx, |sim| {
        let input = sim.subsystem::<Input>();
        let Some(&Some(pixel)) = input.devices.touches.get(finger as usize) else { return false };
        *at = Screen::of(sim).point_at(sim, pixel).into();
        *began = input.new_touches[finger as usize];
        true
    })
}
