//! Tracks the presses and releases within a frame.

use std::array::from_fn;

use kumiki::abi::controls::ButtonState;
use kumiki::abi::frame::Buttons;

/// The bits are buttons or actions.
#[derive(Clone, Copy, Default)]
pub(super) struct Edges {
    pub held: Buttons,
    pub pressed: Buttons,
    pub released: Buttons,
}

impl Edges {
    pub fn steady(held: Buttons) -> Self {
        Self { held, ..Self::default() }
    }

    /// The edges after a change to `held`. Returns `None` if that would press or release something twice in the frame.
    pub fn advanced_to(&self, held: Buttons) -> Option<Self> {
        let add = |edges: Buttons, from: Buttons, to: Buttons| {
            let new: [u64; 8] = from_fn(|word| to.0[word] & !from.0[word]);
            let is_repeat = edges.0.iter().zip(new).any(|(old, new)| old & new != 0);
            (!is_repeat).then(|| Buttons(from_fn(|word| edges.0[word] | new[word])))
        };
        Some(Self {
            held,
            pressed: add(self.pressed, self.held, held)?,
            released: add(self.released, held, self.held)?,
        })
    }

    pub fn button_state(&self, bit: u16, strength: f32) -> ButtonState {
        let [held, pressed, released] = [&self.held, &self.pressed, &self.released].map(|set| set.contains(bit));
        ButtonState { strength, held, pressed, released }
    }
}
